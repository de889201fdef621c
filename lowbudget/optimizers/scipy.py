"""SciPy's COBYQA and SLSQP."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import msgspec
import numpy as np

from lowbudget.components.contracts import Abilities, Optimizer
from lowbudget.components.library import Library
from lowbudget.core.objective import Objective
from lowbudget.optimizers.bridge import Apart, until_spent
from lowbudget.optimizers.starts import Step, first_step, start

_ITERATIONS_PER_EVALUATION = 10
_LIBRARIES = (Library("scipy", ("scipy.optimize",)),)


@dataclass(frozen=True)
class Cobyqa(Optimizer):
    """A trust region on a quadratic model, within the bounds."""

    step: Step = None

    abilities = Abilities(constraints=True)

    @property
    def libraries(self) -> tuple[Library, ...]:
        return _LIBRARIES

    def prepare(self) -> None:
        import cobyqa  # noqa: F401

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        # SciPy locks its copy of this package for a whole run, so a second campaign would wait for ever.
        from cobyqa import minimize

        radius = first_step(self.step, objective)
        _solve(minimize, objective, rng, radius_init=radius, maxfev=objective.remaining)


@dataclass(frozen=True)
class Slsqp(Optimizer):
    """Quasi-Newton steps on finite differences, each of which costs an evaluation."""

    ftol: Annotated[float, msgspec.Meta(gt=0)] = 1e-11

    abilities = Abilities(constraints=True)

    @property
    def libraries(self) -> tuple[Library, ...]:
        return _LIBRARIES

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        from scipy.optimize import minimize

        _solve(partial(minimize, method="SLSQP"), objective, rng, ftol=self.ftol)


def _solve(
    minimize: Callable[..., object], objective: Objective, rng: np.random.Generator, **options: float
) -> None:
    from scipy.optimize import Bounds, NonlinearConstraint

    bounds = Bounds(objective.lower, objective.upper) if objective.bounded else None
    solve = partial(minimize, x0=start(objective, rng), bounds=bounds, options=options)
    if objective.history.goal.constraints:
        # Many iterations evaluate nothing, and only change the penalty or the radius.
        options["maxiter"] = _ITERATIONS_PER_EVALUATION * objective.remaining
        apart = Apart(objective, objective.constrained)
        solve(apart.loss, constraints=NonlinearConstraint(apart.excess, -np.inf, 0))
    else:
        options["maxiter"] = objective.remaining
        solve(until_spent(objective))
