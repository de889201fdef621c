"""The next point: where a model's lower bound is least, within a ball and within the box."""

import math
from contextlib import suppress

import nlopt
import numpy as np
from scipy.linalg import lapack

from lowbudget.core.space import Array
from lowbudget.optimizers.scout.model import Model

_OPTIMISM = 1.1
_MAX_CALLS = 12
_FIRST_STEP = 0.3
"""L-BFGS first steps as far as its gradient is long, so the bound is scaled to make that this much."""
_SCATTER = 0.4
_MAX_PUSHES = 4


def propose(model: Model, radius: float, room: tuple[Array, Array], rng: np.random.Generator) -> Array:
    """An offset from the best point, between the two of `room`. `radius` is in the model's metric."""
    metric, reach = model.beliefs.metric, radius / model.unit
    backward = metric.backward * model.unit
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
        value, slope = model.bound(point, _OPTIMISM)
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


def _into_the_box(point: Array, backward: Array, room: tuple[Array, Array]) -> tuple[Array, Array | None]:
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
