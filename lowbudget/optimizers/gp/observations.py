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
    """Evaluates points of the unit cube, starting with `design`, and keeps them."""

    def __init__(self, objective: Objective, design: Array) -> None:
        self._objective = objective
        self._lower, self._width = objective.lower, objective.upper - objective.lower
        self.points = design
        self._values = np.array([self._evaluate(point) for point in design])

    def add(self, point: Array) -> float:
        """Evaluate one more point. Its value is infinite if that failed."""
        value = self._evaluate(point)
        self.points = np.concatenate((self.points, point[None]))
        self._values = np.concatenate((self._values, (value,)))
        return value

    def extend(self, other: "Observations") -> None:
        self.points = np.concatenate((self.points, other.points))
        self._values = np.concatenate((self._values, other._values))

    @property
    def best(self) -> float:
        """The least value, which is infinite while every evaluation has failed."""
        return float(self._values.min())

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

    def _evaluate(self, point: Array) -> float:
        value = self._objective(self._lower + self._width * point)
        return math.inf if self._objective.last_failed else value
