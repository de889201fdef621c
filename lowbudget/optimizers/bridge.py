"""What adapters put between a library and the objective."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from lowbudget.core.objective import Objective, Outcome, Stop
from lowbudget.core.space import Array

Evaluate = Callable[[Any], float]

MARGIN = 1e-9
"""A solver that converges on the edge of a constraint ends on either side, so it aims this far inside."""

_SAME_POINT = 1e-11


def until_spent(objective: Objective) -> Evaluate:
    """The objective for a library's own loop. It ends that loop with the last evaluation."""

    def evaluate(point: Any) -> float:
        value = objective(point)
        if not objective.remaining:
            raise Stop
        return value

    return evaluate


def residuals_until_spent(objective: Objective) -> Callable[[Array], Array]:
    """The same for a solver of fits. An attempt ends if its first point has no residuals, to be restarted.

    A failed point gets the latest residuals that there were. Those, and the residuals of a point that breaks
    a constraint, are stretched until their sum of squares is the loss.
    """
    latest: Array | None = None

    def evaluate(point: Array) -> Array:
        nonlocal latest
        own = objective.residuals(trial := objective.submit(point))
        latest = latest if own is None else own
        if latest is None or not objective.remaining:
            raise Stop
        if own is not None and not trial.violation:
            return own
        direction = latest if latest.any() else np.ones(len(latest))
        return direction * (math.sqrt(objective.loss(trial)) / math.hypot(*direction))

    return evaluate


def for_a_surrogate(objective: Objective) -> Evaluate:
    """As `until_spent`, but it also ends an attempt whose first evaluation fails, to be restarted.

    With no valid value to go by, that one's stand-in is so large that a Gaussian process would
    take all later values for equal.
    """
    after_first = objective.remaining - 1

    def evaluate(point: Any) -> float:
        value = objective(point)
        if not objective.remaining or (objective.last_failed and objective.remaining == after_first):
            raise Stop
        return value

    return evaluate


class Apart:
    """For a solver that asks for the loss and for the constraints in separate calls. A point is paid once."""

    def __init__(self, objective: Objective, evaluate: Callable[[Array], Outcome]) -> None:
        self._objective, self._evaluate = objective, evaluate
        self._points = np.empty((0, objective.dim))
        self._outcomes: list[Outcome] = []

    def loss(self, point: Array) -> float:
        return self._outcome(point, 0.0).loss

    def excess(self, point: Array) -> Array:
        """COBYQA asks again at its earlier points, which it works out anew with other rounding errors."""
        return self._outcome(point, _SAME_POINT).excess + MARGIN

    def _outcome(self, point: Array, tolerance: float) -> Outcome:
        distances = np.abs(self._points - point).max(axis=1)
        if distances.min(initial=np.inf) <= tolerance * max(1, np.abs(point).max()):
            return self._outcomes[distances.argmin()]
        self._outcomes.append(self._evaluate(point))
        if not self._objective.remaining:
            raise Stop
        self._points = np.vstack((self._points, point))
        return self._outcomes[-1]
