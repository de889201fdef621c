"""Where solvers begin, with which step, and where they begin again."""

from typing import Annotated

import msgspec
import numpy as np

from lowbudget.core.objective import Objective
from lowbudget.core.space import Array

Step = Annotated[float, msgspec.Meta(ge=1e-6, le=5)] | None
"""The first radius or sigma. The upper limit is half the box, which Powell's methods cannot exceed."""


def first_step(step: float | None, objective: Objective) -> float:
    """The option's value, else a fifth of the box, or the natural step of an unbounded problem."""
    return step or (2.0 if objective.bounded else 1.0)


def start(objective: Objective, rng: np.random.Generator) -> Array:
    """The problem's own start at first, and a new one after each restart."""
    return new_start(objective, rng) if objective.restarts else objective.x0


def new_start(objective: Objective, rng: np.random.Generator) -> Array:
    """Uniform in [-4, 4], as in COCO's experiments, or Gaussian around the start without a box."""
    if objective.bounded:
        return rng.uniform(-4.0, 4.0, objective.dim)
    return (objective.x0 + rng.standard_normal(objective.dim)).clip(objective.lower, objective.upper)


def start_is_due(objective: Objective) -> bool:
    """Whether the user gave a start that is still to be evaluated, so that a model can learn it for free."""
    return objective.start_given and objective.remaining == objective.budget
