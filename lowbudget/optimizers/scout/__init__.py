"""`scout`, our own optimizer. It makes each point from the history alone: begin with `planning.py`."""

from dataclasses import dataclass
from importlib import import_module

import numpy as np

from lowbudget.components.contracts import Abilities, Optimizer, Proposal
from lowbudget.components.library import Library
from lowbudget.core.objective import View
from lowbudget.core.trial import Trial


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
    revision = 7
    self_contained = True

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (Library("nlopt", ("nlopt",)),)

    def prepare(self) -> None:
        import_module("lowbudget.optimizers.scout.planning")

    def propose(self, view: View, rng: np.random.Generator) -> Proposal:
        from lowbudget.optimizers.scout.planning import next_proposal

        return next_proposal(view, rng)

    def should_stop(self, view: View, trial: Trial, step: int) -> bool:
        from lowbudget.optimizers.scout.curves import is_poor_in_all

        return is_poor_in_all(view.history, trial)

    def recommend(self, view: View) -> Trial | None:
        from lowbudget.optimizers.scout.planning import recommended

        return recommended(view)
