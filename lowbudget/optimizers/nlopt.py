"""Powell's BOBYQA, COBYLA and NEWUOA, from NLopt."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from lowbudget.components.contracts import Abilities, Optimizer
from lowbudget.components.library import Library
from lowbudget.core.errors import UsageError
from lowbudget.core.objective import Objective
from lowbudget.optimizers.bridge import MARGIN, Apart
from lowbudget.optimizers.starts import Step, first_step, start

_LAST_RADIUS = 1e-8
"""As a share of the first. With none, a solver that has converged spends its budget on rounding errors."""


@dataclass(frozen=True)
class _Powell(Optimizer):
    step: Step = None

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (Library("nlopt", ("nlopt",)),)


@dataclass(frozen=True)
class Bobyqa(_Powell):
    """A trust region on a quadratic model, within the bounds."""

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        _solve("LN_BOBYQA", self.step, objective, rng)


@dataclass(frozen=True)
class Cobyla(_Powell):
    """A trust region on a linear model, within the bounds. It is the only one that takes constraints."""

    abilities = Abilities(constraints=True)

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        _solve("LN_COBYLA", self.step, objective, rng)


@dataclass(frozen=True)
class Newuoa(_Powell):
    """BOBYQA's predecessor, which knows no bounds. Its points are clipped."""

    def check(self, dim: int, bounded: bool, budget: int) -> None:
        if dim < 2:
            raise UsageError("NLopt's NEWUOA needs at least two variables. For one, use optimizer=bobyqa.")

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        _solve("LN_NEWUOA", self.step, objective, rng)


def _solve(algorithm: str, step: float | None, objective: Objective, rng: np.random.Generator) -> None:
    import nlopt

    solver = nlopt.opt(getattr(nlopt, algorithm), objective.dim)
    lower, upper = objective.lower, objective.upper
    if algorithm == "LN_NEWUOA":
        solver.set_min_objective(lambda x, _gradient: objective(x.clip(lower, upper)))
    else:
        solver.set_min_objective(lambda x, _gradient: objective(x))
        solver.set_lower_bounds(lower)
        solver.set_upper_bounds(upper)
    if algorithm == "LN_COBYLA" and (count := len(objective.history.goal.constraints)):
        apart = Apart(objective, objective.constrained)
        solver.set_min_objective(lambda x, _gradient: apart.loss(x))
        solver.add_inequality_mconstraint(lambda out, x, _: np.copyto(out, apart.excess(x)), [MARGIN] * count)
    solver.set_xtol_rel(_LAST_RADIUS)
    solver.set_initial_step(first_step(step, objective))
    solver.set_maxeval(objective.remaining)
    with suppress(nlopt.RoundoffLimited):  # It has converged.
        solver.optimize(start(objective, rng))
