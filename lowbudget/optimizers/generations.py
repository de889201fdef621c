"""Evolution strategies learn from whole generations, but values come back in any number."""

from typing import Any

from lowbudget.core.history import Trial
from lowbudget.core.objective import Outcome
from lowbudget.core.space import Array


def fitted_to_rounds(usual: int, parallel: int) -> int:
    """The population that is nearest to the usual one, and fills whole rounds."""
    return max(1, round(usual / parallel)) * parallel


class Generations:
    """A `Session` that draws from one distribution until a generation's worth of values has come back."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._told: list[tuple[Any, Outcome]] = []

    def draw(self) -> tuple[Any, Array]:
        raise NotImplementedError

    def learn(self, generation: list[tuple[Any, Outcome]]) -> None:
        """From exactly one generation. It raises `Stop` if the strategy has converged."""
        raise NotImplementedError

    def ask(self) -> tuple[Any, Array]:
        if len(self._told) >= self._size:
            generation, self._told = self._told, []
            if len(generation) > self._size:
                generation.sort(key=lambda each: (each[1].excess.clip(0).sum(), each[1].loss))
            self.learn(generation[: self._size])
        return self.draw()

    def add(self, point: Array) -> Any:
        raise NotImplementedError("a strategy learns only from points that it has drawn")

    def tell(self, ticket: Any, outcome: Outcome, trial: Trial) -> None:
        self._told.append((ticket, outcome))

    def drop(self, ticket: Any) -> None:
        """Another point takes its place."""
