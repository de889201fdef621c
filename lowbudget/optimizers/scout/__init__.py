"""`scout`, our own optimizer. It has a loop for the simplest problems, and proposals for all others."""

from dataclasses import dataclass
from importlib import import_module

import numpy as np

from lowbudget.components.contracts import Abilities, Optimizer, Proposal
from lowbudget.components.library import Library
from lowbudget.core.history import History, Trial
from lowbudget.core.objective import Objective, View
from lowbudget.core.variables import Float


@dataclass(frozen=True)
class Scout(Optimizer):
    """Finds out what kind of function it has met, and searches accordingly. It has no settings."""

    abilities = Abilities(
        types=True,
        constraints=True,
        noise=True,
        batches=True,
        earlier_data=True,
        conditions=True,
        equalities=True,
        residuals=True,
        stopping=True,
        objectives=True,
    )
    revision = 3
    self_contained = True

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (Library("nlopt", ("nlopt",)),)

    def prepare(self) -> None:
        import_module("lowbudget.optimizers.scout.loop.search")
        import_module("lowbudget.optimizers.scout.proposals.planning")

    def runs_its_loop(self, history: History) -> bool:
        """The loop is made for exact values of real numbers, and alone finds a scale without any bounds."""
        space, goal = history.space, history.goal
        has_steps = any(not isinstance(each, Float) or each.step for each in space.variables)
        is_more = goal.steps or goal.constraints or goal.further_targets or goal.residuals
        return not (has_steps or is_more or (goal.noisy and space.scale is None))

    def propose(self, view: View, rng: np.random.Generator) -> Proposal:
        from lowbudget.optimizers.scout.proposals.planning import next_proposal

        return next_proposal(view, rng)

    def should_stop(self, view: View, trial: Trial, step: int) -> bool:
        from lowbudget.optimizers.scout.curves import is_poor_in_all

        return is_poor_in_all(view.history, trial)

    def recommend(self, view: View) -> Trial | None:
        from lowbudget.optimizers.scout.proposals.planning import recommended

        return None if self.runs_its_loop(view.history) else recommended(view)

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        from lowbudget.optimizers.scout.loop.search import search

        search(objective, rng)
