"""Scout's plan: which part gets the budget, and when."""

import math
from contextlib import suppress

import numpy as np

from lowbudget.core.objective import Objective
from lowbudget.core.space import Array
from lowbudget.optimizers.scout.loop import ladder, opening
from lowbudget.optimizers.scout.loop.attempt import Attempt, Spent
from lowbudget.optimizers.scout.loop.axes import search_axes
from lowbudget.optimizers.scout.loop.descent import descend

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
    attempt = Attempt(objective, objective.x0)
    while objective.bounded and attempt.least == math.inf:
        attempt(rng.uniform(attempt.lower, attempt.upper))
    if not objective.bounded:
        _find_scale(attempt, rng)
    step = _STEP_IN_A_BOX if objective.bounded else _NATURAL_STEP
    attempt.forget()
    profiles = opening.walk(attempt, step, rng)
    if opening.adds_up(attempt, profiles, opening.first_mix(profiles, attempt.best)):
        search_axes(attempt, profiles, rng)
    if objective.dim > _MAX_MODEL_DIM:
        _descend_in_blocks(objective, attempt.best, step, rng)
    else:
        _descend_with_restarts(attempt, step, rng)


def _find_scale(attempt: Attempt, rng: np.random.Generator) -> None:
    """Return once an unbounded function proves to suit natural steps. Until then, the ladder searches."""
    objective = attempt.objective
    if ladder.has_slope(attempt, rng) or ladder.grows(attempt, rng):
        return
    ladder.climb(attempt, objective.remaining // 2, rng)
    near = np.abs(attempt.best - objective.x0).max() < _NEAR
    if not (near and objective.remaining >= 3 * attempt.dim and ladder.has_slope(attempt, rng)):
        ladder.climb(attempt, objective.remaining, rng)


def _descend_with_restarts(attempt: Attempt, step: float, rng: np.random.Generator) -> None:
    """After the first descent, start anew: as often near the best point as anywhere."""
    descend(attempt, step, rng)
    record = attempt
    while True:
        if rng.random() < 0.5:
            start = record.best + 0.5 * step * rng.standard_normal(attempt.dim)
        else:
            start = _anywhere(record, step, rng)
        attempt = Attempt(attempt.objective, start)
        opening.walk(attempt, step, rng)
        descend(attempt, step, rng, record=record.least)
        record = attempt if attempt.least < record.least else record


def _anywhere(attempt: Attempt, step: float, rng: np.random.Generator) -> Array:
    if attempt.objective.bounded:
        return rng.uniform(attempt.lower, attempt.upper)
    return attempt.best + step * 10 ** rng.random() * rng.standard_normal(attempt.dim)


def _descend_in_blocks(objective: Objective, best: Array, first: float, rng: np.random.Generator) -> None:
    """Pass over the variables in random blocks, with steps as long as the last pass's moves."""
    blocks, step = math.ceil(objective.dim / _MAX_MODEL_DIM), first / 2
    while True:
        before = best
        for block in np.array_split(rng.permutation(objective.dim), blocks):
            attempt = Attempt(objective, best, free=block)
            opening.walk(attempt, step, rng)
            descend(attempt, step, rng, evaluations=len(block))
            best = attempt.whole(attempt.best)
        moved = float(np.abs(best - before).mean())
        step = max(moved, step / 10) if moved else first * 1e-3 ** rng.random()
