"""The trust region, which is a ball: its radius, and where a model is least within it and the box."""

import math
from collections.abc import Callable
from contextlib import suppress

import nlopt
import numpy as np
from scipy.linalg import lapack

from lowbudget.core.space import Array

Bound = Callable[[Array], tuple[float, Array]]
"""A model's value at a point of the ball, and its gradient."""
Room = tuple[Array, Array]
"""The least and the greatest offset that the box allows."""

_GROW = 1.7
_SHRINK = 0.36
"""What is left of the radius after as many failed steps as there are variables, five at most."""
_MAX_CALLS = 7
_FIRST_STEP = 0.3
"""L-BFGS first steps as far as its gradient is long, so the bound is scaled to make that this much."""
_SCATTER = 0.4
_MAX_PUSHES = 4


def next_radius(radius: float, length: float, change: float, dim: int) -> float:
    """After a step of this `length`, which made this `change` to the least value."""
    if change < 0:
        return max(0.7 * radius, _GROW * min(length, radius))
    if change == 0 and length > 0.1 * radius:  # On a plateau, only longer steps tell anything.
        return 1.2 * radius
    return _SHRINK ** (1 / min(dim, 5)) * max(min(radius, 4 * length), radius / 2)


def least_in_ball(model: Bound, reach: float, backward: Array, room: Room, rng: np.random.Generator) -> Array:
    """The offset of the best point within `reach` of zero. A point times `backward` is its offset."""
    near_a_bound = (reach * np.linalg.norm(backward, axis=0) > np.minimum(-room[0], room[1])).any()
    tried: list[tuple[float, Array]] = []
    gain = 0.0

    def bound(free: Array, gradient: Array) -> float:
        nonlocal gain
        # The sine folds all of space smoothly into the ball, so the solver needs no constraint.
        size = math.sqrt(free @ free) or 1e-100
        ratio = reach * math.sin(size) / size
        point = ratio * free
        point, walls = _into_the_box(point, backward, room) if near_a_bound else (point, None)
        value, slope = model(point)
        if walls is not None:
            slope -= walls @ (slope @ walls)
        along = (slope @ free) * (reach * math.cos(size) - ratio) / size**2
        slope = ratio * slope + along * free
        gain = gain or _FIRST_STEP / (math.sqrt(slope @ slope) or 1.0)
        gradient[:] = gain * slope
        tried.append((value, point))
        return gain * value

    dim = len(backward)
    solver = nlopt.opt(nlopt.LD_LBFGS, dim)
    solver.set_min_objective(bound)
    solver.set_maxeval(_MAX_CALLS)
    solver.set_vector_storage(_MAX_CALLS)
    solver.set_xtol_abs(1e-3)
    with suppress(nlopt.RoundoffLimited, nlopt.runtime_error):  # Its line search is stuck: keep its best.
        solver.optimize(rng.normal(0, _SCATTER / math.sqrt(dim), dim))
    return min(tried, key=lambda pair: pair[0])[1] @ backward


def _into_the_box(point: Array, backward: Array, room: Room) -> tuple[Array, Array | None]:
    """The point pushed back to the bounds that it crosses, and orthonormal columns normal to those.

    The push is the shortest in the metric. Plain clipping would throw the point out of a narrow valley.
    """
    walls, held = None, np.zeros(len(point), bool)
    for _ in range(_MAX_PUSHES):
        offset = point @ backward
        excess = offset - np.minimum(np.maximum(offset, room[0]), room[1])
        if not excess[~held].any():
            break
        held |= excess != 0
        factors, reflectors, _, _ = lapack.dgeqrf(backward[:, held])
        walls = lapack.dorgqr(factors, reflectors)[0]
        point = point - walls @ lapack.dtrtrs(factors[: held.sum()], excess[held], trans=1)[0]
    return point, walls
