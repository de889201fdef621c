"""COBYQA and SLSQP, from SciPy."""

from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import msgspec
import numpy as np

from lowbudget.components.contracts import Abilities, Optimizer
from lowbudget.components.library import Library
from lowbudget.core.objective import Objective
from lowbudget.optimizers.bridge import Apart, Replaced, until_spent
from lowbudget.optimizers.starts import Step, first_step, start

_ITERATIONS_PER_EVALUATION = 10
_LIBRARIES = (Library("scipy", ("scipy.optimize", "scipy._lib.cobyqa")),)


@dataclass(frozen=True)
class Cobyqa(Optimizer):
    """A trust region on a quadratic model, within the bounds."""

    step: Step = None

    abilities = Abilities(constraints=True)

    @property
    def libraries(self) -> tuple[Library, ...]:
        return _LIBRARIES

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        radius = first_step(self.step, objective)
        _solve("COBYQA", objective, rng, initial_tr_radius=radius, maxfev=objective.remaining)


@dataclass(frozen=True)
class Slsqp(Optimizer):
    """Quasi-Newton steps on finite differences, each of which costs an evaluation."""

    ftol: Annotated[float, msgspec.Meta(gt=0)] = 1e-11

    abilities = Abilities(constraints=True)

    @property
    def libraries(self) -> tuple[Library, ...]:
        return _LIBRARIES

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        _solve("SLSQP", objective, rng, ftol=self.ftol)


def _solve(method: str, objective: Objective, rng: np.random.Generator, **options: float) -> None:
    from scipy.optimize import Bounds, NonlinearConstraint, _cobyqa_py, minimize

    bounds = Bounds(objective.lower, objective.upper) if objective.bounded else None
    # SciPy holds a lock for a whole run of COBYQA, so a second campaign would wait for ever.
    with Replaced([(_cobyqa_py, "COBYQA_LOCK", nullcontext())]) as unlocked:
        solve = partial(minimize, x0=start(objective, rng), method=method, bounds=bounds, options=options)
        if objective.history.goal.constraints:
            # Many iterations evaluate nothing, and only change the penalty or the radius.
            options["maxiter"] = _ITERATIONS_PER_EVALUATION * objective.remaining
            apart = Apart(objective, unlocked.around(objective.constrained))
            solve(apart.loss, constraints=NonlinearConstraint(apart.excess, -np.inf, 0))
        else:
            options["maxiter"] = objective.remaining
            solve(unlocked.around(until_spent(objective)))
