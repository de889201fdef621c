"""Problems that are a few formulas. Their best designs often lie on a bound, which stays where it is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lowbudget.core.space import Space
from lowbudget.problems.benchmark import NamedTask
from lowbudget.problems.pareto.formulas import FORMULAS
from lowbudget.problems.pareto.problem import Outputs, Tradeoff


@dataclass(frozen=True, kw_only=True)
class Designed(Tradeoff, NamedTask):
    """Each instance reverses some of the variables' ranges, so that no corner is favoured."""

    tasks = FORMULAS

    @cached_property
    def space(self) -> Space:
        return Space(FORMULAS[self.task].variables)

    @property
    def objectives(self) -> tuple[str, ...]:
        return FORMULAS[self.task].objectives

    @property
    def constraint_count(self) -> int:
        return FORMULAS[self.task].constraints

    def outputs(self, instance: int) -> Outputs:
        formula = FORMULAS[self.task]
        low, high = np.array([(each.low, each.high) for each in formula.variables], float).T
        is_reversed = self.draws(instance).random(len(low)) < 0.5
        return lambda x: formula.outputs(*np.where(is_reversed, low + (high - x), x).tolist())
