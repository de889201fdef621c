"""Optimizers that learn nothing, to show what the others owe to their search."""

from dataclasses import dataclass

import numpy as np

from lowbudget.core.component import Optimizer
from lowbudget.core.objective import Objective

_NUMBERS_PER_DRAW = 100_000


@dataclass(frozen=True)
class RandomSearch(Optimizer):
    """Uniform points in a box, and standard Gaussian ones around the start without one."""

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        while objective.remaining:
            shape = (min(objective.remaining, _NUMBERS_PER_DRAW // objective.dim), objective.dim)
            if objective.bounded:
                points = rng.uniform(objective.lower, objective.upper, shape)
            else:
                points = objective.x0 + rng.standard_normal(shape)
            for point in points:
                objective(point)


@dataclass(frozen=True)
class CauchySearch(RandomSearch):
    """Uniform points in a box. The tangent map makes them Cauchy on an unbounded problem."""

    box_only = True


@dataclass(frozen=True)
class Centre(Optimizer):
    """The start, again and again."""

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        while objective.remaining:
            objective(objective.x0)
