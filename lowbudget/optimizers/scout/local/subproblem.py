"""Where one model is least and others stay below zero, within a ball and within the box, by SLSQP."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import nlopt
import numpy as np

from lowbudget.core.space import Array
from lowbudget.optimizers.scout.local.ball import Bound, Room

_PENALTY = 100.0
"""The price of the slack that lets a step break limits which it cannot keep."""
_LOSS_WEIGHT = 1 / 30
"""Beside limits. At the tip of a narrow wedge of them, breaking one would otherwise be worth that price."""
_SCATTER = 0.3
_MAX_CALLS = 30
"""With fewer, it often stops outside a corner in which several limits meet."""


def least_within_limits(
    loss: Bound, limits: Sequence[Bound], reach: float, backward: Array, room: Room, rng: np.random.Generator
) -> Array:
    """As `least_in_ball`. The solver sees the point in units of the reach, and then the slack."""
    models, dim = (loss, *limits), len(backward)
    start = rng.normal(0, _SCATTER / math.sqrt(dim), dim)
    gains = np.array([1 / (np.linalg.norm(model(start * reach)[1]) * reach + 1e-9) for model in models])
    gains[0] *= _LOSS_WEIGHT if limits else 1
    # The rows are the models, the ball, the sign of the slack, and each face of the box that the ball
    # reaches. All that is linear in them is `slopes` times the unknowns, less `heights`.
    normals, distances = np.hstack([-backward, backward]).T * reach, np.concatenate([-room[0], room[1]])
    sizes = np.linalg.norm(normals, axis=1)
    faces = sizes > np.maximum(distances, 0)
    slopes = np.zeros((len(models) + 2 + faces.sum(), dim + 1))
    slopes[: len(models) + 2, -1] = [_PENALTY, *[-1] * len(limits), 0, -1]
    slopes[len(models) + 2 :, :-1] = normals[faces] / sizes[faces, None]
    heights = np.concatenate([np.zeros(len(models)), [1, 0], distances[faces] / sizes[faces]])
    tried: list[tuple[float, Array]] = []

    @lru_cache(maxsize=1)
    def terms(key: bytes) -> tuple[Array, Array]:
        """The objective, and then all that must not be positive, with a gradient for each."""
        unknowns, gradients = np.frombuffer(key), slopes.copy()
        values, point = slopes @ unknowns - heights, unknowns[:-1]
        own, rises = zip(*(model(point * reach) for model in models), strict=True)
        scaled = gains * own
        values[: len(models)] += scaled
        gradients[: len(models), :-1] = (gains * reach)[:, None] * rises
        values[len(models)] += point @ point
        gradients[len(models), :-1] = 2 * point
        broken = scaled[1:].max(initial=0) + max(0, values[len(models)], *values[len(models) + 2 :])
        tried.append((scaled[0] + _PENALTY * broken, point))
        return values, gradients

    first = np.append(start, 0)
    first[-1] = terms(first.tobytes())[0][1 : len(models)].max(initial=0)

    def objective(unknowns: Array, gradient: Array) -> float:
        values, gradients = terms(unknowns.tobytes())
        gradient[:] = gradients[0, : len(gradient)]  # It is empty where the solver needs none.
        return float(values[0])

    def constraints(excesses: Array, unknowns: Array, jacobian: Array) -> None:
        values, gradients = terms(unknowns.tobytes())
        excesses[:] = values[1:]
        if jacobian.size:
            jacobian[:] = gradients[1:]

    solver = nlopt.opt(nlopt.LD_SLSQP, dim + 1)
    solver.set_min_objective(objective)
    solver.add_inequality_mconstraint(constraints, np.zeros(len(slopes) - 1))
    solver.set_maxeval(_MAX_CALLS)
    solver.set_ftol_abs(1e-7)
    with suppress(nlopt.RoundoffLimited, nlopt.runtime_error):
        solver.optimize(first)
    point = min(tried, key=lambda pair: pair[0] if math.isfinite(pair[0]) else math.inf)[1]
    return point * (reach / max(1, math.sqrt(point @ point))) @ backward
