"""CMA-ES with restarts, with and without a surrogate, from pycma."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lowbudget.core.component import Optimizer
from lowbudget.core.library import Library
from lowbudget.core.objective import Objective
from lowbudget.core.space import Array
from lowbudget.optimizers.bridge import until_spent
from lowbudget.optimizers.starts import Step, first_step, new_start, start

PYCMA = Library("cma", ("cma",))

_RESTARTS = 9
"""Each doubles the population."""


@dataclass(frozen=True)
class CmaFmin2(Optimizer):
    """`cma.fmin2`, as COCO's example experiment calls it."""

    step: Step = None

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (PYCMA,)

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        import cma

        _solve(cma.fmin2, self.step, objective, rng)


@dataclass(frozen=True)
class LqCma(Optimizer):
    """A linear or quadratic model ranks each generation, of which only a part is evaluated."""

    step: Step = None

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (PYCMA,)

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        import cma

        _solve(cma.fmin_lq_surr2, self.step, objective, rng)


def _solve(
    fmin: Callable[..., object], step: float | None, objective: Objective, rng: np.random.Generator
) -> None:
    dim, evaluate = objective.dim, until_spent(objective)
    runs = itertools.count()

    def next_start() -> Array:
        point = new_start(objective, rng) if next(runs) else start(objective, rng)
        # pycma does not support one dimension, so it gets a second variable that has no effect.
        return np.resize(point, max(dim, 2))

    options: dict[str, Any] = {
        "seed": math.nan,  # Any other value reseeds NumPy's global generator.
        "randn": lambda *shape: rng.standard_normal(shape),
        "verbose": -9,
        "signals_filename": "",  # Else a file in the working directory could change the options.
    }
    if objective.bounded:
        options["bounds"] = [objective.lower[0], objective.upper[0]]
    fmin(lambda x: evaluate(x[:dim]), next_start, first_step(step, objective), options, restarts=_RESTARTS)
