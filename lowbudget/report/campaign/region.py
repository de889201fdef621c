"""The designs that a model speaks of: those within the ranges that were tried, with each mixture's sum."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lowbudget.analysis.uncertainty import Flags
from lowbudget.core.constraints import Equality
from lowbudget.core.goal import Goal
from lowbudget.core.space import Array, Space
from lowbudget.core.trial import Trial
from lowbudget.report.campaign.model import Range

_TRACE = 1e-6
"""A share of nothing counts as so much of its range, or it could never take up what another gives way."""


def equalities(goal: Goal) -> list[Equality]:
    """The linear ones."""
    return [each for each in goal.on_variables if isinstance(each, Equality) and each.weights]


def mixtures(space: Space, goal: Goal) -> list[Equality]:
    """The sums whose parts cannot be negative, and are in no other equality."""
    names = [name for each in equalities(goal) for name, _ in each.weights]
    lows = dict(zip(space.keys, space.lower, strict=True))
    return [
        each
        for each in equalities(goal)
        if all(
            names.count(name) == 1 and lows[name] >= 0 < weight * each.total for name, weight in each.weights
        )
    ]


@dataclass(frozen=True, eq=False)
class Region:
    space: Space
    goal: Goal
    ranges: list[Range]
    centre: Trial

    @cached_property
    def sums(self) -> list[dict[Range, float]]:
        """For each mixture, the factor of each of its parts that varies."""
        known, params = {each.name: each for each in self.ranges}, self.centre.params
        found = (each.weights for each in mixtures(self.space, self.goal) if each.applies(params))
        parts = ({known[name]: abs(float(factor)) for name, factor in own if name in known} for own in found)
        return list(filter(None, parts))

    @property
    def tied(self) -> list[str]:
        """The variables in equalities that are no mixtures. Nothing says how the others would give way."""
        others = set(equalities(self.goal)) - set(mixtures(self.space, self.goal))
        names = {name for each in others for name, _ in each.weights}
        return [each.name for each in self.ranges if each.name in names]

    def changed(self, points: Array, changes: Mapping[Range, Array]) -> Array:
        """The other parts of a mixture keep its sum, and their proportions as far as their ranges allow."""
        points = points.copy()
        for along, numbers in changes.items():
            points[:, along.place] = numbers
        for parts in self.sums:
            if not (others := [each for each in parts if each not in changes]):
                continue
            places, lows, highs = map(
                np.array, zip(*((each.place, each.low, each.high) for each in others), strict=True)
            )
            factors, before = np.array([parts[each] for each in others]), points[:, places]
            needed, before = before @ factors - self._surplus(points, parts), before.clip(_TRACE * highs)
            power = np.zeros((len(points), 1))
            for step in 32 * 0.5 ** np.arange(1, 45):  # a bisection for the logarithm of the common factor
                points[:, places] = (before * np.exp(power)).clip(lows, highs)
                power += np.where(points[:, places] @ factors < needed, step, -step)[:, None]
        return points

    def keeps_sums(self, points: Array) -> Flags:
        kept = np.ones(len(points), bool)
        for parts in self.sums:
            kept &= abs(self._surplus(points, parts)) < _TRACE * sum(
                each.high * parts[each] for each in parts
            )
        return kept

    def allows(self, points: Array) -> Flags:
        """Whether each keeps the constraints on the variables."""
        space, sums = self.space, mixtures(self.space, self.goal)
        if not (others := [each for each in self.goal.on_variables if each not in sums]):
            return self.keeps_sums(points)
        designs = (space.named(space.values(point)) for point in points)
        return self.keeps_sums(points) & [not any(each.violation(own) for each in others) for own in designs]

    def _surplus(self, points: Array, parts: dict[Range, float]) -> Array:
        return (points - self.centre.x)[:, [each.place for each in parts]] @ list(parts.values())
