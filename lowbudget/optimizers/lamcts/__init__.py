"""LA-MCTS, of Wang, Fonseca and Tian (2020).

"Learning Search Space Partition for Black-box Optimization using Monte Carlo Tree Search".
"""

from dataclasses import dataclass
from importlib import import_module
from typing import Annotated, Literal

import msgspec
import numpy as np

from lowbudget.core.component import Optimizer
from lowbudget.core.library import Library
from lowbudget.core.objective import Objective


@dataclass(frozen=True)
class LaMcts(Optimizer):
    """A tree of classifiers chooses a part of the box, and `sampler` searches there."""

    box_only = True

    n_init: Annotated[int, msgspec.Meta(ge=1)] = 40
    leaf_size: Annotated[int, msgspec.Meta(ge=2)] = 20
    cp: Annotated[float, msgspec.Meta(ge=0, le=1e100)] = 1.0
    sampler: Literal["gp", "turbo"] = "gp"

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (Library("scikit-learn", ("sklearn.cluster", "sklearn.svm")),)

    def prepare(self) -> None:
        import_module("lowbudget.optimizers.lamcts.search")

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        from lowbudget.optimizers.lamcts.search import search

        search(objective, rng, self)
