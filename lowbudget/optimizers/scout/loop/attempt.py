"""The recent evaluations of one attempt, through which every part calls the objective."""

import math

import numpy as np
from numpy.typing import NDArray

from lowbudget.core.objective import Objective
from lowbudget.core.space import Array

_CAPACITY = 600
"""Older points are forgotten, so that a step's cost does not grow with the budget."""
_HORIZON = 1e12
"""An unbounded search stays within so many natural steps of the start, where nothing overflows."""
_BLIND_HORIZON = 1e6
"""On a user's problem, it goes further only as its gains lead it there, by a factor of ten at a time."""


class Spent(Exception):
    """The budget is gone. It ends whichever part is searching."""


class Attempt:
    """Evaluates `start`, and then whatever it is called with. A failure has the value infinity.

    Its points hold only the `free` variables, if those are given. The others stay as in `start`.
    """

    def __init__(self, objective: Objective, start: Array, free: NDArray[np.intp] | None = None) -> None:
        self.objective = objective
        self._whole = start.copy()
        self._free = slice(None) if free is None else free
        self._is_wary = not (objective.bounded or objective.history.goal.benchmark)
        self.lower, self.upper = self._limits()
        self.dim = len(self.lower)
        self._points, self._values = np.empty((_CAPACITY, self.dim)), np.empty(_CAPACITY)
        self._count = self._best = 0
        self(start[self._free])

    def __call__(self, point: Array) -> float:
        if not self.objective.remaining:
            raise Spent
        point = self.clip(point)
        value = self.objective(self.whole(point))
        if self.objective.last_failed:
            value = math.inf
        if self._count and self._count % _CAPACITY == self._best:
            self._count += 1
        slot = self._count % _CAPACITY
        self._points[slot], self._values[slot] = point, value
        self._count += 1
        if value < self.least:
            self._best = slot
            if self._is_wary:
                self.lower[:], self.upper[:] = self._limits()
        return value

    def _limits(self) -> tuple[Array, Array]:
        """Around the latest point, which is the start or a gain."""
        objective, x0 = self.objective, self.objective.x0
        reach = (10 * np.abs(self._whole - x0)).clip(_BLIND_HORIZON if self._is_wary else _HORIZON, _HORIZON)
        lower, upper = np.maximum(objective.lower, x0 - reach), np.minimum(objective.upper, x0 + reach)
        return lower[self._free], upper[self._free]

    def forget(self) -> None:
        """Keep only the best point."""
        self._points[0], self._values[0] = self.best, self.least
        self._count, self._best = 1, 0

    def clip(self, point: Array) -> Array:
        return np.minimum(np.maximum(point, self.lower), self.upper)

    def whole(self, point: Array) -> Array:
        """The objective's point for one of ours."""
        self._whole[self._free] = point
        return self._whole.copy()

    @property
    def best(self) -> Array:
        return self._points[self._best].copy()

    @property
    def least(self) -> float:
        return float(self._values[self._best])

    @property
    def largest(self) -> float:
        """The size of the value that is furthest from zero, failures aside."""
        return float(np.abs(self.values).max(initial=0, where=self.values < math.inf))

    @property
    def points(self) -> Array:
        return self._points[: self._count]

    @property
    def values(self) -> Array:
        return self._values[: self._count]
