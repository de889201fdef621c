"""Scout's plan: which part gets the budget, and when."""

import math
from contextlib import suppress

import numpy as np

from lowbudget.core.objective import Objective
from lowbudget.core.space import Array
from lowbudget.optimizers.scout import ladder, opening
from lowbudget.optimizers.scout.axes import search_axes
from lowbudget.optimizers.scout.descent import descend
from lowbudget.optimizers.scout.trail import Spent, Trail

_STEP_IN_A_BOX = 2.0
_NATURAL_STEP = 1.0
_NEAR = 100.0
"""A point further from the start than this lies on a scale where natural steps get nowhere."""
_MAX_MODEL_DIM = 64
"""A model's cost grows with the cube of its variables, so more are searched a block at a time."""


def search(objective: Objective, rng: np.random.Generator) -> None:
    with suppress(Spent):
        _search(objective, rng)


def _search(objective: Objective, rng: np.random.Generator) -> None:
    trail = Trail(objective, objective.x0)
    while objective.bounded and trail.least == math.inf:
        trail(rng.uniform(trail.lower, trail.upper))
    if not objective.bounded:
        _find_scale(trail, rng)
    step = _STEP_IN_A_BOX if objective.bounded else _NATURAL_STEP
    trail.forget()
    profiles = opening.walk(trail, step, rng)
    if opening.adds_up(trail, profiles, opening.first_mix(profiles, trail.best)):
        search_axes(trail, profiles, rng)
    if objective.dim > _MAX_MODEL_DIM:
        _descend_in_blocks(objective, trail.best, step, rng)
    else:
        _descend_with_restarts(trail, step, rng)


def _find_scale(trail: Trail, rng: np.random.Generator) -> None:
    """Return once an unbounded function proves to suit natural steps. Until then, the ladder searches."""
    objective = trail.objective
    if ladder.has_slope(trail, rng) or ladder.grows(trail, rng):
        return
    ladder.climb(trail, objective.remaining // 2, rng)
    near = np.abs(trail.best - objective.x0).max() < _NEAR
    if not (near and objective.remaining >= 3 * trail.dim and ladder.has_slope(trail, rng)):
        ladder.climb(trail, objective.remaining, rng)


def _descend_with_restarts(trail: Trail, step: float, rng: np.random.Generator) -> None:
    """After the first descent, start anew: as often near the best point as anywhere."""
    descend(trail, step, rng)
    record = trail
    while True:
        if rng.random() < 0.5:
            start = record.best + 0.5 * step * rng.standard_normal(trail.dim)
        else:
            start = _anywhere(record, step, rng)
        trail = Trail(trail.objective, start)
        opening.walk(trail, step, rng)
        descend(trail, step, rng, record=record.least)
        record = trail if trail.least < record.least else record


def _anywhere(trail: Trail, step: float, rng: np.random.Generator) -> Array:
    if trail.objective.bounded:
        return rng.uniform(trail.lower, trail.upper)
    return trail.best + step * 10 ** rng.random() * rng.standard_normal(trail.dim)


def _descend_in_blocks(objective: Objective, best: Array, first: float, rng: np.random.Generator) -> None:
    """Pass over the variables in random blocks, with steps as long as the last pass's moves."""
    blocks, step = math.ceil(objective.dim / _MAX_MODEL_DIM), first / 2
    while True:
        before = best
        for block in np.array_split(rng.permutation(objective.dim), blocks):
            trail = Trail(objective, best, free=block)
            opening.walk(trail, step, rng)
            descend(trail, step, rng, evaluations=len(block))
            best = trail.whole(trail.best)
        moved = float(np.abs(best - before).mean())
        step = max(moved, step / 10) if moved else first * 1e-3 ** rng.random()
