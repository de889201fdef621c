"""The search for an unbounded function whose scale is unknown, and which may be mostly plateaus.

A rung is a law for random offsets from the start. On rung 0 they are small and alike. On rung 1
they are large, and differ by many orders of magnitude, so that a few variables rule the rest.
"""

import math

import numpy as np

from lowbudget.core.space import Array
from lowbudget.optimizers.scout.loop.attempt import Attempt

_NUDGE = 1e-4
_DRAWING_SHARE = 0.3
_PLATEAU_TIES = 4


def has_slope(attempt: Attempt, rng: np.random.Generator) -> bool:
    """Whether a nudge of the best point changes the value, and twice the nudge twice as much."""
    point, value = attempt.best, attempt.least
    nudge = _NUDGE * np.maximum(np.abs(point - attempt.objective.x0), 1) * rng.standard_normal(attempt.dim)
    change = attempt(point + nudge) - value
    return 0 < abs(change) < math.inf and abs((attempt(point + 2 * nudge) - value) / change - 2) < 0.2


def grows(attempt: Attempt, rng: np.random.Generator) -> bool:
    """Whether values rise without limit far from the start, so that the answer lies near it."""
    start, value, rise = attempt.objective.x0, attempt.values[0], 0.0
    for distance in (1e1, 1e3, 1e5):
        before, rise = abs(rise), attempt(start + distance * rng.standard_normal(attempt.dim)) - value
        if not (abs(rise) > 0 if distance == 1e1 else rise >= 10 * before):
            return False
    return True


def climb(attempt: Attempt, evaluations: int, rng: np.random.Generator) -> None:
    """Draw from all rungs, and then mostly mutate the best point. On a tie, the new point takes over."""
    objective = attempt.objective
    start, ties = objective.x0, 0
    offset = attempt.best - start
    for _ in range(evaluations):
        early = objective.remaining > (1 - _DRAWING_SHARE) * objective.budget
        if early or not offset.any() or rng.random() < (0.7 if ties >= _PLATEAU_TIES else 0.1):
            trial = _draw(rng.random(), attempt.dim, rng)
        else:
            trial = _mutate(offset, rng)
        least = attempt.least
        value = attempt(start + trial)
        if value <= least:
            offset, ties = attempt.clip(start + trial) - start, ties + 1 if value == least else 0


def _draw(rung: float, dim: int, rng: np.random.Generator) -> Array:
    decades = 2 * rung - 1 + 5 * rung * rng.standard_normal(dim)
    return rng.standard_normal(dim) * 10**decades


def _mutate(offset: Array, rng: np.random.Generator) -> Array:
    """Redraw a few variables, or change all of them in proportion to their size."""
    dim, kind = len(offset), rng.random()
    if kind < 0.35:
        chosen = rng.permutation(dim)[: int((dim / 2 + 1) ** rng.random())]
        mutant = offset.copy()
        mutant[chosen] = _draw(rng.random(), len(chosen), rng)
        return mutant
    strength, noise = 0.03 ** rng.random(), rng.standard_normal(dim)
    if kind < 0.75:
        return offset * np.exp(4 * strength * (noise + rng.normal(0, 0.5)))
    return offset + strength * (np.abs(offset) + np.median(np.abs(offset))) * noise
