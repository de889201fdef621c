"""LA-MCTS, of Wang, Fonseca and Tian (2020).

"Learning Search Space Partition for Black-box Optimization using Monte Carlo Tree Search".
"""

from dataclasses import dataclass
from importlib import import_module
from typing import Annotated, Literal

import msgspec
import numpy as np

from lowbudget.components.contracts import Optimizer
from lowbudget.components.library import Library
from lowbudget.core.objective import Objective


@dataclass(frozen=True)
class LaMcts(Optimizer):
    """A tree of classifiers chooses a part of the box, and `sampler` searches there.

    As in the released code, values are not standardized, so their units matter. It differs in three ways:

    - Only the nodes on the way down are split, each by one clustering. The others cannot change the choice.
    - Candidates come from cubes that double around the leaf's points until they leave its region. A cube
      is probed at 32 corners, not 2,000 points, and at most 40 cubes are filled, uniformly.
    - The hyperparameters are fitted anew when the data have grown by 5%, not at each step. The length
      scale is at least a thousandth of the box, and values beyond 1e20 are scaled down.
    """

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
