"""What noisy readings say of each design: the means of its outputs, and the chance that it is feasible."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress, islice
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lowbudget.core.constraints import Constraint
from lowbudget.core.encoding import Encoding
from lowbudget.core.history import History
from lowbudget.core.measurement import as_number
from lowbudget.core.pareto import undominated
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial
from lowbudget.core.variables import is_number

_MAX_DESIGNS = 200
_LEAST_SPARE = 8
"""The noise is known with so many readings beyond those that a plane takes. A repeat counts twice."""
_PENALTY = 100.0
"""A loss that lies so many times further above the least than all lesser ones would blind the model."""
_LEAST_BELOW_PENALTY = 5
_BY_LUCK = 0.05
"""Repeats that all agree show an exact output, if noise would do that less often than this."""
_ROUNDED_TIE = 0.3
"""The chance that a noisy reading with few digits repeats itself."""
_DRAWS = 400


class Estimate(NamedTuple):
    value: float
    error: float
    noise: float
    """The standard deviation of one reading."""


class Estimates:
    """A design is the list of trials with a value at one point. An output named `None` is the objective."""

    def __init__(self, history: History, wanted: Trial | None = None, untried: Sequence[Trial] = ()) -> None:
        """Of very many designs it keeps `wanted` and those around the best. The `untried` come last."""
        self._history = history
        repeats = defaultdict[tuple[bytes, bool], list[Trial]](list)
        for trial in history:
            if trial.state == "done" and np.isfinite(trial.x).all():
                repeats[_key(trial)].append(trial)
        designs = list(repeats.values())
        everyone = [*designs, *([trial] for trial in untried)]
        points = Encoding(history.space, box_only=False).from_problem(
            np.array([own[0].x for own in everyone])
        )
        keys = [_key(trial) for trial in (wanted, history.leader) if trial]
        needed = [at for at, key in enumerate(repeats) if key in keys]
        kept = sorted({*_of_interest(history, designs, points), *needed, *range(len(designs), len(everyone))})
        self.designs, self.points = [everyone[at] for at in kept], points[kept]
        self.untried = range(len(kept) - len(untried), len(kept))
        self.places = [at for at, design in enumerate(self.designs) if design[0].outside_values is None]
        """Of the designs within the bounds."""
        self._failures = Counter(_key(trial) for trial in history if trial.state == "failed")
        self._means: dict[str | None, Array] = {}
        spare = max(0, len(designs) - len(history.space.free) - 1)
        self.knows_noise = spare + 2 * sum(len(design) - 1 for design in designs) >= _LEAST_SPARE

    def place_of(self, trial: Trial) -> int | None:
        return next((at for at, own in enumerate(self.designs) if _key(own[0]) == _key(trial)), None)

    def of(self, name: str | None, place: int) -> Estimate:
        """NaN if the design has no number for that output."""
        name = None if name == self._history.goal.objective else name
        if name not in self._means:
            self._means[name] = self._modelled(name)
        return Estimate(*self._means[name][:, place].tolist())

    def value(self, name: str | None, place: int) -> float:
        """The estimate or, while the noise is unknown, the mean of the design's own readings."""
        if self.knows_noise:
            return self.of(name, place).value
        return float(_mean([_reading(trial, name) for trial in self.designs[place]]))

    def violation(self, place: int) -> float:
        """How far the estimates break the constraints or, while the noise is unknown, the readings do."""
        design = self.designs[place]
        means = {name: self.of(name, place).value for name in self._scores if self.knows_noise}
        known = mean_outputs(design) | means | design[0].params
        return sum(each.violation(known) for each in self._history.goal.constraints)

    def is_candidate(self, place: int) -> bool:
        """Whether it has no violation, and works at least as often as it fails."""
        design = self.designs[place]
        return self._failures[_key(design[0])] <= len(design) and not self.violation(place)

    def front(self) -> list[int]:
        """The candidates whose estimates no other beats, the best in the first objective first."""
        places = [
            at
            for at in self.places
            if self.is_candidate(at) and any(each.feasible for each in self.designs[at])
        ]
        targets = self._history.goal.targets
        rows = [[each.sign * self.value(each.name, at) for each in targets] for at in places]
        kept = undominated(np.reshape(rows, (-1, len(targets))))
        return [places[at] for at in sorted(kept, key=rows.__getitem__)]

    def chances(self, place: int) -> tuple[float, ...]:
        """For each constraint on outputs, the chance that the design's true means keep it."""
        return tuple(np.mean(list(self._draws(place)), axis=0).tolist())

    def chance(self, place: int) -> float:
        """That they keep all. The errors of two outputs are taken to be independent."""
        return sum(map(all, self._draws(place))) / _DRAWS

    def has_chance(self, place: int, least: float) -> bool:
        """Whether it is a candidate with such a chance. It stops drawing as soon as it has not."""
        misses = (draw for draw in self._draws(place) if not all(draw))
        return self.is_candidate(place) and not any(islice(misses, round((1 - least) * _DRAWS), None))

    def _draws(self, place: int) -> Iterator[list[bool]]:
        """For each draw of the true means, whether each constraint holds."""
        design, found = self.designs[place], {name: self.of(name, place) for name in self._scores}
        known = mean_outputs(design) | design[0].params
        rows = {name: (own.value + own.error * self._scores[name]).tolist() for name, own in found.items()}
        for at in range(_DRAWS):
            known |= {name: row[at] for name, row in rows.items()}
            yield [not each.violation(known) for each in self._history.goal.on_outputs]

    @cached_property
    def _scores(self) -> dict[str, Array]:
        """For each output in a constraint, evenly spread normal scores in an order of its own."""
        rng, scores = (
            np.random.default_rng(0),
            [NormalDist().inv_cdf((at + 0.5) / _DRAWS) for at in range(_DRAWS)],
        )
        names = self._history.goal.constrained_outputs(self._history.space.keys)
        return {name: rng.permutation(scores) for name in names}

    def _modelled(self, name: str | None) -> Array:
        """A row for each field of `Estimate`, and a column for each design."""
        from lowbudget.optimizers.gp.averaging import averaged  # and SciPy, which only noise needs

        readings = [[_reading(trial, name) for trial in design] for design in self.designs]
        found = np.array([[_mean(own), 0.0, 0.0] for own in readings]).T
        has_number = np.isfinite(found[0])
        groups, places = list(compress(readings, has_number)), [*np.flatnonzero(has_number), *self.untried]
        if len({each for group in groups for each in group}) < 2:
            found[0, self.untried] = groups[0][0] if groups else math.nan
            return found
        is_exact = has_number if _is_exact(groups) else self._is_floor(name)
        designs = np.repeat(np.arange(len(groups)), list(map(len, groups)))
        modelled = averaged(self.points[places], designs, np.concatenate(groups))
        found[:, places] = np.where(is_exact[places], found[:, places], modelled)
        return found

    def _is_floor(self, name: str | None) -> Array:
        """A flag, or a count of faults, can keep its limit only by lying on it. There it is taken as read."""
        is_floor = np.zeros(len(self.designs), bool)
        for constraint in self._history.goal.on_outputs:
            if (name or self._history.goal.objective) in constraint.names:
                excesses = np.array([_worst(constraint, design) for design in self.designs])
                is_floor |= (excesses == 0) & ~(excesses < 0).any()
        return is_floor


def mean_outputs(design: list[Trial]) -> dict[str, Any]:
    """With the mean of the design's own readings for those that are numbers."""
    outputs = [trial.outputs for trial in design]
    return {name: _mean([each[name] for each in outputs if name in each]) for name in outputs[0]}


def _key(trial: Trial) -> tuple[bytes, bool]:
    return (trial.x + 0.0).tobytes(), trial.outside_values is None


def _of_interest(history: History, designs: list[list[Trial]], points: Array) -> list[int]:
    """The places of the designs to model."""
    is_feasible = np.array([any(trial.feasible for trial in design) for design in designs], bool)
    if history.goal.further_targets and designs:
        return _nearest_the_front(history, designs, is_feasible)
    losses = np.array([min(history.sign * trial.value for trial in design) for design in designs])
    with np.errstate(over="ignore"):
        heights = np.unique(losses)[_LEAST_BELOW_PENALTY - 1 :] - losses.min(initial=math.inf)
        cliff = heights[:-1][heights[1:] > _PENALTY * heights[:-1]].min(initial=math.inf)
        is_low = losses - losses.min(initial=math.inf) <= cliff
    kept = np.flatnonzero(is_low | ~(is_low & is_feasible).any())
    if len(kept) > _MAX_DESIGNS:
        order = np.lexsort((losses, ~is_feasible))
        centre = np.median(points[order[: 1 + is_feasible.sum() // 10]], axis=0)
        kept = kept[np.linalg.norm(points[kept] - centre, axis=1).argsort()[:_MAX_DESIGNS]]
    return kept.tolist()


def _nearest_the_front(
    history: History, designs: list[list[Trial]], is_feasible: NDArray[np.bool_]
) -> list[int]:
    """The front of the feasible readings is peeled off again and again, until there are enough."""
    losses = np.array([history.losses(design).mean(axis=0) for design in designs])
    left, order = np.flatnonzero(is_feasible), list[int]()
    while len(left) and len(order) < _MAX_DESIGNS:
        layer = np.random.default_rng(0).permutation(undominated(losses[left]))
        order, left = order + left[layer].tolist(), np.delete(left, layer)
    order += sorted(np.flatnonzero(~is_feasible).tolist(), key=lambda at: designs[at][0].violation)
    return order[:_MAX_DESIGNS]


def _is_exact(groups: list[list[float]]) -> bool:
    """Whether an output has no noise, as a cost that is worked out beside a yield that is measured."""
    if any(len(set(group)) > 1 for group in groups):
        return False
    counts = np.unique([group[0] for group in groups], return_counts=True)[1]
    ties = float(counts @ (counts - 1)) / (len(groups) * (len(groups) - 1))
    is_rounded = all(group[0] == float(f"{group[0]:.7g}") for group in groups)
    return max(ties, _ROUNDED_TIE * is_rounded) ** sum(len(group) - 1 for group in groups) < _BY_LUCK


def _worst(constraint: Constraint, design: list[Trial]) -> float:
    return max(constraint.excess(trial.outputs | trial.params) for trial in design)


def _reading(trial: Trial, name: str | None) -> float:
    cell = trial.value if name is None else trial.outputs.get(name)
    number = as_number(cell) if isinstance(cell, int | float) else None
    return math.nan if number is None else number


def _mean(cells: Sequence[Any]) -> Any:
    is_same = all(cell == cells[0] for cell in cells)
    return sum(cells) / len(cells) if not is_same and all(map(is_number, cells)) else cells[0]
