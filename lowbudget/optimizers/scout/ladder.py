"""The search for an unbounded function whose scale is unknown, and which may be mostly plateaus.

A rung is a law for random offsets from the start. On rung 0 they are small and alike. On rung 1
they are large, and differ by many orders of magnitude, so that a few variables rule the rest.
"""

import math

import numpy as np

from lowbudget.core.space import Array
from lowbudget.optimizers.scout.trail import Trail

_NUDGE = 1e-4
_DRAWING_SHARE = 0.3
_PLATEAU_TIES = 4


def has_slope(trail: Trail, rng: np.random.Generator) -> bool:
    """Whether a nudge of the best point changes the value, and twice the nudge twice as much."""
    point, value = trail.best, trail.least
    nudge = _NUDGE * np.maximum(np.abs(point - trail.objective.x0), 1) * rng.standard_normal(trail.dim)
    change = trail(point + nudge) - value
    return 0 < abs(change) < math.inf and abs((trail(point + 2 * nudge) - value) / change - 2) < 0.2


def grows(trail: Trail, rng: np.random.Generator) -> bool:
    """Whether values rise without limit far from the start, so that the answer lies near it."""
    start, value, rise = trail.objective.x0, trail.values[0], 0.0
    for distance in (1e1, 1e3, 1e5):
        before, rise = abs(rise), trail(start + distance * rng.standard_normal(trail.dim)) - value
        if not (abs(rise) > 0 if distance == 1e1 else rise >= 10 * before):
            return False
    return True


def climb(trail: Trail, evaluations: int, rng: np.random.Generator) -> None:
    """Draw from all rungs, and then mostly mutate the best point. On a tie, the new point takes over."""
    objective = trail.objective
    start, ties = objective.x0, 0
    offset = trail.best - start
    for _ in range(evaluations):
        early = objective.remaining > (1 - _DRAWING_SHARE) * objective.budget
        if early or not offset.any() or rng.random() < (0.7 if ties >= _PLATEAU_TIES else 0.1):
            trial = _draw(rng.random(), trail.dim, rng)
        else:
            trial = _mutate(offset, rng)
        least = trail.least
        value = trail(start + trial)
        if value <= least:
            offset, ties = trail.clip(start + trial) - start, ties + 1 if value == least else 0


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
