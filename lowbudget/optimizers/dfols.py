"""DFO-LS, of Cartis, Fiala, Marteau and Roberts."""

from dataclasses import dataclass

import numpy as np

from lowbudget.components.contracts import Abilities, Optimizer
from lowbudget.components.library import Library
from lowbudget.core.objective import Objective
from lowbudget.optimizers.bridge import residuals_until_spent
from lowbudget.optimizers.starts import Step, first_step, start

_OPEN = 1e20
"""Its own number for an end without a bound."""


@dataclass(frozen=True)
class Dfols(Optimizer):
    """A trust region on a linear model of each residual, within the bounds."""

    step: Step = None

    abilities = Abilities(noise=True, residuals=True)
    needs_residuals = True

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (Library("DFO-LS", ("dfols",), "dfols"),)

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        import dfols

        dfols.solve(
            residuals_until_spent(objective),
            start(objective, rng),
            bounds=(objective.lower.clip(-_OPEN), objective.upper.clip(max=_OPEN)),
            rhobeg=first_step(self.step, objective),
            maxfun=objective.remaining + objective.dim + 1,  # It warns of a budget within its opening.
            objfun_has_noise=objective.noisy,
            user_params={"model.abs_tol": 0.0},  # Residuals may be in any units.
            do_logging=False,
        )
