"""`scout`, our own optimizer. `search.py` is the plan, and each of the other modules one part of it."""

from dataclasses import dataclass

import numpy as np

from lowbudget.core.component import Optimizer
from lowbudget.core.library import Library
from lowbudget.core.objective import Objective


@dataclass(frozen=True)
class Scout(Optimizer):
    """Finds out what kind of function it has met, and searches accordingly. It has no settings."""

    revision = 2
    self_contained = True

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (Library("nlopt", ("nlopt",)),)

    def prepare(self) -> None:
        import lowbudget.optimizers.scout.search  # noqa: F401

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        from lowbudget.optimizers.scout.search import search

        search(objective, rng)
