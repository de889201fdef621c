"""Evolution strategies learn from whole generations, but values come back in any number."""

import math
from typing import Any

from lowbudget.core.objective import Outcome
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial
from lowbudget.optimizers.asktell import Session


def fitted_to_rounds(dim: int, parallel: int) -> int:
    """The population that is nearest to the usual one of CMA-ES, and fills whole rounds."""
    return max(1, round((4 + int(3 * math.log(dim))) / parallel)) * parallel


class Generations(Session):
    """It draws from one distribution until a generation's worth of values has come back."""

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

    def tell(self, ticket: Any, outcome: Outcome, trial: Trial) -> None:
        self._told.append((ticket, outcome))
