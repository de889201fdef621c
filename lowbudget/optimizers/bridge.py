"""What adapters put between a library and the objective."""

import logging
from collections.abc import Callable
from typing import Any, Self

from lowbudget.core.objective import Objective, Stop

Evaluate = Callable[[Any], float]


def variable_names(dim: int) -> list[str]:
    """Names that keep their order in libraries that sort them."""
    return [f"x{index:0{len(str(dim))}}" for index in range(dim)]


def until_spent(objective: Objective) -> Evaluate:
    """The objective for a library's own loop. It ends that loop with the last evaluation."""

    def evaluate(point: Any) -> float:
        value = objective(point)
        if not objective.remaining:
            raise Stop
        return value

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


class Silence:
    """Drops the records of one logger and its children. `around` lifts that while the problem runs."""

    def __init__(self, logger: str) -> None:
        self._logger = logging.getLogger(logger)
        self._other: tuple[list[logging.Handler], bool] = ([logging.NullHandler()], False)

    def _swap(self) -> None:
        logger = self._logger
        self._other, (logger.handlers, logger.propagate) = (logger.handlers, logger.propagate), self._other

    def __enter__(self) -> Self:
        self._swap()
        return self

    def __exit__(self, *_error: object) -> None:
        self._swap()

    def around(self, evaluate: Evaluate) -> Evaluate:
        def evaluate_aloud(point: Any) -> float:
            self._swap()
            try:
                return evaluate(point)
            finally:
                self._swap()

        return evaluate_aloud
