"""What to expect of designs that differ from one design in a variable or two."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from lowbudget.analysis.uncertainty import Flags
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial
from lowbudget.core.variables import Choice
from lowbudget.report.campaign.model import Emulator, Range
from lowbudget.report.campaign.region import Region

_STEPS = {1: 61, 2: 21}


class Slice(NamedTuple):
    """In the user's units and sign. The arrays have an axis for each variable."""

    numbers: list[Array]
    means: Array
    """NaN where an evaluation is expected to fail, or a mixture's sum cannot be kept."""
    is_infeasible: Flags
    points: Array
    """A row for each of the means."""


@dataclass(frozen=True)
class Surrogate:
    region: Region
    model: Emulator
    size: float
    """The unit of the model's values."""
    limits: list[Emulator]
    """Each is above zero where its constraint on outputs is broken."""
    failures: Emulator | None
    """Above zero where evaluations fail. A model of the values knows nothing of where there are none."""

    @classmethod
    def of(cls, region: Region, model: Emulator, size: float, done: list[Trial], failed: list[Trial]) -> Self:
        points, limits, failures = np.array([each.x for each in (*done, *failed)]), [], None
        for constraint in region.goal.on_outputs:
            excess = [constraint.excess(trial.outputs | trial.params) for trial in done]
            tamed = np.arcsinh(np.nan_to_num(excess, nan=1.0, posinf=1.0, neginf=-1.0))
            limits.append(Emulator.fitted(region.ranges, points[: len(done)], tamed))
        if failed:
            outcomes = np.repeat([-1.0, 1.0], [len(done), len(failed)])
            failures = Emulator.fitted(Range.all_of(region.space, points), points, outcomes)
        return cls(region, model, size, limits, failures)

    def slice(self, *ranges: Range) -> Slice:
        """Through the region's centre."""
        region, centre = self.region, self.region.centre
        numbers = [self._numbers(each, len(ranges)) for each in ranges]
        grid = [each.ravel() for each in np.meshgrid(*numbers, indexing="ij")]
        points = region.changed(np.tile(centre.x, (len(grid[0]), 1)), dict(zip(ranges, grid, strict=True)))
        is_centre = (points == centre.x)[:, [each.place for each in ranges]].all(axis=1)
        is_known, is_infeasible = region.keeps_sums(points), ~region.allows(points)
        if self.failures:
            is_known &= is_centre | (self.failures.means(points) <= 0)
        for limit in self.limits:
            is_infeasible |= limit.means(points) > 0
        is_infeasible[is_centre] = not centre.feasible
        with np.errstate(over="ignore"):
            means = np.where(is_known, self.size * self.model.means(points), np.nan)
        shape = list(map(len, numbers))
        return Slice(numbers, means.reshape(shape), (is_infeasible & is_known).reshape(shape), points)

    def errors(self, found: Slice) -> Array:
        """The standard deviation of each of its means."""
        with np.errstate(over="ignore"):
            return self.size * self.model.errors(found.points)

    def _numbers(self, along: Range, axes: int) -> Array:
        if isinstance(along.variable, Choice):
            return np.arange(along.high + 1)
        own = [self.region.centre.x[along.place]] * (axes == 1)
        return np.union1d(along.numbers(np.linspace(0, 1, _STEPS[axes])), own)
