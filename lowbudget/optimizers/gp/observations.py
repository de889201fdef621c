"""The data of a model: points of the unit cube, and values in which failures do no harm."""

import math

import numpy as np

from lowbudget.core.objective import Objective
from lowbudget.core.space import Array
from lowbudget.optimizers.starts import start_is_due


def latin_hypercube(count: int, dim: int, rng: np.random.Generator) -> Array:
    """Points of the unit cube, one in each of `count` slices of every axis."""
    slices = rng.permuted(np.tile(np.arange(count), (dim, 1)), axis=1).T
    return (slices + rng.random((count, dim))) / count


def initial_design(objective: Objective, count: int, rng: np.random.Generator) -> Array:
    """A Latin hypercube, cut to the budget. The user's start is the first point of a run's first one."""
    design = latin_hypercube(min(count, objective.remaining), objective.dim, rng)
    if start_is_due(objective):
        design[0] = (objective.x0 - objective.lower) / (objective.upper - objective.lower)
    return design


class Observations:
    """Points of the unit cube, and their values. That of a failed evaluation is infinite."""

    def __init__(self, dim: int) -> None:
        self.points, self._values = np.empty((0, dim)), np.empty(0)

    def add(self, point: Array, value: float) -> None:
        self.points = np.concatenate((self.points, point[None]))
        self._values = np.concatenate((self._values, (value,)))

    def extend(self, other: "Observations") -> None:
        self.points = np.concatenate((self.points, other.points))
        self._values = np.concatenate((self._values, other._values))

    @property
    def best(self) -> float:
        """The least value, which is infinite while every evaluation has failed."""
        return float(self._values.min(initial=math.inf))

    @property
    def values(self) -> Array:
        """A failure counts as the worst valid value, or as worse than that if all of those are equal.

        The objective's own stand-in is huge before the first valid value, and would flatten the rest.
        """
        valid = np.isfinite(self._values)
        if valid.all():
            return self._values
        worst = float(self._values[valid].max()) if valid.any() else 0.0
        return np.where(valid, self._values, worst if worst > self.best else worst + (abs(worst) or 1.0))


def evaluate(objective: Objective, point: Array) -> float:
    """The value at a point of the unit cube, which is infinite if the evaluation failed."""
    value = objective(objective.lower + (objective.upper - objective.lower) * point)
    return math.inf if objective.last_failed else value


def observe(objective: Objective, design: Array) -> Observations:
    seen = Observations(objective.dim)
    for point in design:
        seen.add(point, evaluate(objective, point))
    return seen
