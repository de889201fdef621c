"""One run of a nevergrad optimizer, on the parametrization that fits the problem."""

from typing import Any

import numpy as np

from lowbudget.core.objective import Objective, Outcome
from lowbudget.core.seeds import library_seed
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial
from lowbudget.optimizers.asktell import Session
from lowbudget.optimizers.nevergrad.repairs import Threads
from lowbudget.optimizers.parameters import Parameter, Parameters


class Run(Session):
    def __init__(
        self, algorithm: str, objective: Objective, rng: np.random.Generator, least_size: int
    ) -> None:
        from nevergrad.optimization import registry

        self._parameters = Parameters(objective)
        self._size, self._threads = max(len(self._parameters), least_size), Threads()
        self._is_typed = any(each.kind != "real" for each in self._parameters)
        space = self._tuple(objective) if self._is_typed else self._array(objective)
        space.random_state = np.random.RandomState(library_seed(rng))
        workers = max(objective.parallel, len(objective.history.pending) + 1)
        self._optimizer = registry[algorithm](space, budget=objective.remaining, num_workers=workers)
        self._first: Any = None
        """It is asked for before any point is added, since it is often the start."""
        try:
            self._first = self._threads.ask(self._optimizer)
        except BaseException:
            self.close()
            raise

    def ask(self) -> tuple[Any, Array]:
        candidate, self._first = self._first, None
        if candidate is None:
            candidate = self._threads.ask(self._optimizer)
        return candidate, self._point(candidate)

    def add(self, point: Array) -> Any:
        if self._first is not None and np.array_equal(self._point(self._first), point):
            return self.ask()[0]
        values = self._padded(self._parameters.values(point))
        return self._optimizer.parametrization.spawn_child(
            tuple(values) if self._is_typed else np.array(values)
        )

    def tell(self, ticket: Any, outcome: Outcome, trial: Trial) -> None:
        self._optimizer.tell(ticket, outcome.loss)

    def can_wait(self) -> bool:
        """A wizard with one worker may have chosen an algorithm that cannot."""
        return bool(self._optimizer.num_workers > 1)

    def close(self) -> None:
        self._threads.close()

    def _point(self, candidate: Any) -> Array:
        return self._parameters.point(candidate.value[: len(self._parameters)])

    def _padded(self, items: list[Any]) -> list[Any]:
        return (items * 2)[: self._size]

    def _array(self, objective: Objective) -> Any:
        from nevergrad.parametrization.parameter import Array

        start = np.resize(objective.x0, self._size)
        if not objective.bounded:
            return Array(init=start)
        lower, upper = objective.lower[0], objective.upper[0]
        # Nevergrad chooses this sigma by itself only when it also chooses the start.
        return Array(init=start, lower=lower, upper=upper).set_mutation(sigma=(upper - lower) / 6)

    def _tuple(self, objective: Objective) -> Any:
        from nevergrad.parametrization.parameter import Tuple

        pairs = list(zip(self._parameters, self._parameters.values(objective.x0), strict=True))
        return Tuple(*(_parameter(each, value, objective.start_given) for each, value in self._padded(pairs)))


def _parameter(parameter: Parameter, start: float, is_given: bool) -> Any:
    from nevergrad.parametrization.parameter import Choice, Log, Scalar

    _, kind, low, high = parameter
    if kind == "choice":
        # Unless it is deterministic, the same coordinates give different values, which passes for noise.
        choice = Choice(parameter.values, deterministic=True)
        if is_given:
            choice.value = start
        return choice
    if kind == "real" and not np.isfinite(high - low):
        return Scalar(init=start)
    if kind != "real":
        low, high = low - 0.499, high + 0.499  # so that the ends get their share
    if kind == "log":
        return Log(init=start, lower=low, upper=high, exponent=(high / low) ** (1 / 6)).set_integer_casting()
    scalar = Scalar(init=start, lower=low, upper=high).set_mutation(sigma=(high - low) / 6)
    return scalar.set_integer_casting() if kind == "whole" else scalar
