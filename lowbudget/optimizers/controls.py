"""Optimizers whose points learn nothing, to show what the others owe to their search."""

import math
from dataclasses import dataclass
from itertools import count
from typing import Annotated

import msgspec
import numpy as np

from lowbudget.components.contracts import Abilities, Optimizer, Proposal
from lowbudget.core.objective import Objective, View
from lowbudget.core.steps import is_kept
from lowbudget.core.trial import Trial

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
            size = min(objective.remaining, _NUMBERS_PER_DRAW // objective.dim)
            for point in objective.encoding.draw(rng, size):
                objective.submit(point)


@dataclass(frozen=True)
class CauchySearch(RandomSearch):
    """Uniform points in a box. The tangent map makes them Cauchy on an unbounded problem."""

    box_only = True


@dataclass(frozen=True)
class RandomHalving(RandomSearch):
    """Successive halving without pauses (Li et al., 2020).

    The rungs are `min_steps` times each power of the `factor`. A trial goes past one only if it is among
    the best `1 / factor` of all that have got there, or is the best.
    """

    factor: Annotated[int, msgspec.Meta(ge=2)] = 3

    abilities = Abilities(batches=True, earlier_data=True, equalities=True, stopping=True)

    def should_stop(self, view: View, trial: Trial, step: int) -> bool:
        history, rung = view.history, view.history.goal.min_steps
        while next(filter(is_kept, count(rung))) < step:
            rung *= self.factor
        if step < rung:
            return False
        reports = {each.id: each.reports[step] for each in history if each.reports and step in each.reports}
        losses = {key: history.sign * history.goal.reported(each)[0] for key, each in reports.items()}
        ranked = np.sort(list(losses.values()))  # NaN comes last.
        return (
            math.isnan(losses[trial.id]) or losses[trial.id] > ranked[max(len(ranked) // self.factor - 1, 0)]
        )


@dataclass(frozen=True)
class Centre(Optimizer):
    """The start, again and again."""

    abilities = Abilities(batches=True)
    self_contained = True
    explores = False

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        while objective.remaining:
            objective.submit(objective.x0)
