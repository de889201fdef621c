"""Optimizers that learn nothing, to show what the others owe to their search."""

from dataclasses import dataclass

import numpy as np

from lowbudget.components.contracts import Abilities, Optimizer, Proposal
from lowbudget.core.objective import Objective, View

_NUMBERS_PER_DRAW = 100_000


@dataclass(frozen=True)
class RandomSearch(Optimizer):
    """Uniform points in a box, and standard Gaussian ones around the start without one."""

    abilities = Abilities(batches=True, earlier_data=True, equalities=True, objectives=True)
    self_contained = True

    def propose(self, view: View, rng: np.random.Generator) -> Proposal:
        return Proposal(view.encoding.draw(rng, 1)[0])

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        while objective.remaining:
            count = min(objective.remaining, _NUMBERS_PER_DRAW // objective.dim)
            for point in objective.encoding.draw(rng, count):
                objective.submit(point)


@dataclass(frozen=True)
class CauchySearch(RandomSearch):
    """Uniform points in a box. The tangent map makes them Cauchy on an unbounded problem."""

    box_only = True


@dataclass(frozen=True)
class Centre(Optimizer):
    """The start, again and again."""

    abilities = Abilities(batches=True)
    self_contained = True
    explores = False

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        while objective.remaining:
            objective.submit(objective.x0)
