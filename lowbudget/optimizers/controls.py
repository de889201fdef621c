"""Optimizers that learn nothing, to show what the others owe to their search."""

from dataclasses import dataclass

import numpy as np

from lowbudget.components.contracts import Abilities, Optimizer, Proposal
from lowbudget.core.objective import Objective, View
from lowbudget.core.space import Array

_NUMBERS_PER_DRAW = 100_000


@dataclass(frozen=True)
class RandomSearch(Optimizer):
    """Uniform points in a box, and standard Gaussian ones around the start without one."""

    abilities = Abilities(batches=True, earlier_data=True)
    self_contained = True

    def propose(self, view: View, rng: np.random.Generator) -> Proposal:
        return Proposal(_draw(view, 1, rng)[0])

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        while objective.remaining:
            for point in _draw(objective, min(objective.remaining, _NUMBERS_PER_DRAW // objective.dim), rng):
                objective(point)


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


def _draw(view: View, count: int, rng: np.random.Generator) -> Array:
    if view.bounded:
        return rng.uniform(view.lower, view.upper, (count, view.dim))
    return view.x0 + rng.standard_normal((count, view.dim))
