"""COBYQA and SLSQP, from SciPy."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Annotated

import msgspec
import numpy as np

from lowbudget.core.component import Optimizer
from lowbudget.core.library import Library
from lowbudget.core.objective import Objective
from lowbudget.optimizers.bridge import Replaced, until_spent
from lowbudget.optimizers.starts import Step, first_step, start

_LIBRARIES = (Library("scipy", ("scipy.optimize", "scipy._lib.cobyqa")),)


@dataclass(frozen=True)
class Cobyqa(Optimizer):
    """A trust region on a quadratic model, within the bounds."""

    step: Step = None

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

    @property
    def libraries(self) -> tuple[Library, ...]:
        return _LIBRARIES

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        _solve("SLSQP", objective, rng, ftol=self.ftol)


def _solve(method: str, objective: Objective, rng: np.random.Generator, **options: float) -> None:
    from scipy.optimize import Bounds, _cobyqa_py, minimize

    bounds = Bounds(objective.lower, objective.upper) if objective.bounded else None
    options["maxiter"] = objective.remaining
    # SciPy holds a lock for a whole run of COBYQA, so a second campaign would wait for ever.
    with Replaced([(_cobyqa_py, "COBYQA_LOCK", nullcontext())]) as unlocked:
        evaluate = unlocked.around(until_spent(objective))
        minimize(evaluate, start(objective, rng), method=method, bounds=bounds, options=options)
