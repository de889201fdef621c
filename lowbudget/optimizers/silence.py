"""Keeping a library's log quiet while it thinks, and as it was while the problem runs."""

import logging
from collections.abc import Callable

from numpy.typing import ArrayLike

from lowbudget.core.objective import Objective


class Silence:
    """Drops the records of one logger and its children. `around` lifts that for each evaluation."""

    def __init__(self, logger: str) -> None:
        self._logger = logging.getLogger(logger)
        self._other: tuple[list[logging.Handler], bool] = ([logging.NullHandler()], False)

    def _swap(self) -> None:
        logger = self._logger
        self._other, (logger.handlers, logger.propagate) = (logger.handlers, logger.propagate), self._other

    def __enter__(self) -> "Silence":
        self._swap()
        return self

    def __exit__(self, *_error: object) -> None:
        self._swap()

    def around(self, objective: Objective) -> Callable[[ArrayLike], float]:
        def evaluate(point: ArrayLike) -> float:
            self._swap()
            try:
                return objective(point)
            finally:
                self._swap()

        return evaluate
