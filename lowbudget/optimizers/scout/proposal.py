"""The next point: where a model's lower bound is least, within a ball and within the box."""

import math
from contextlib import suppress

import nlopt
import numpy as np

from lowbudget.core.space import Array
from lowbudget.optimizers.scout.model import Model

_OPTIMISM = 1.3
_MAX_CALLS = 12


def propose(model: Model, radius: float, room: tuple[Array, Array], rng: np.random.Generator) -> Array:
    """An offset from the best point, between the two of `room`. `radius` is in the model's metric."""
    metric, reach = model.beliefs.metric, radius / model.unit
    forward, backward = metric.forward / model.unit, metric.backward * model.unit
    near_a_bound = (reach * np.linalg.norm(backward, axis=0) > np.minimum(-room[0], room[1])).any()
    gain = min(reach, 1) ** -1.5  # L-BFGS sizes its first step for slopes of about one.
    tried = []

    def bound(free: Array, gradient: Array) -> float:
        # The sine folds all of space smoothly into the ball, so the solver needs no constraint.
        size = math.sqrt(free @ free) or 1e-100
        ratio = reach * math.sin(size) / size
        point = ratio * free
        if near_a_bound:
            wanted = point @ backward
            offset = np.minimum(np.maximum(wanted, room[0]), room[1])
            point = offset @ forward
        value, slope = model.bound(point, _OPTIMISM)
        if near_a_bound:
            slope = backward @ (forward @ slope * (offset == wanted))
        along = (slope @ free) * (reach * math.cos(size) - ratio) / size**2
        gradient[:] = (gain * ratio) * slope + (gain * along) * free
        tried.append((value, point))
        return gain * value

    dim = len(forward)
    solver = nlopt.opt(nlopt.LD_LBFGS, dim)
    solver.set_min_objective(bound)
    solver.set_maxeval(_MAX_CALLS)
    solver.set_vector_storage(_MAX_CALLS)
    solver.set_xtol_abs(1e-3)
    with suppress(nlopt.RoundoffLimited, nlopt.runtime_error):  # Its line search is stuck: keep its best.
        solver.optimize(rng.normal(0, 0.5 / math.sqrt(dim), dim))
    return min(tried, key=lambda pair: pair[0])[1] @ backward
