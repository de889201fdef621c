"""One descent: a trust region around the best point, on a model of its neighbours."""

import math
from collections import deque
from functools import partial
from typing import NamedTuple

import numpy as np

from lowbudget.optimizers.scout.local.ball import least_in_ball, next_radius
from lowbudget.optimizers.scout.local.fitting import Fit, middling, nearest
from lowbudget.optimizers.scout.local.model import Data
from lowbudget.optimizers.scout.loop.attempt import Attempt
from lowbudget.optimizers.scout.warping import warp

_OPTIMISM = 1.1
_FLOOR = 0.2
"""The least radius, as a share of the data's. Shorter steps would only probe the model's errors."""
_MIN_RADIUS = 1e-11
_CONVERGED = 1e-12
_HOPELESS = 30
"""A descent gives up when the record lies so many times further down than it can expect to get."""


class Standing(NamedTuple):
    """The least value at one step, and its neighbours' typical distance from it, in value and in space."""

    least: float
    spread: float
    width: float


def descend(
    attempt: Attempt,
    step: float,
    rng: np.random.Generator,
    record: float = math.inf,
    evaluations: float = math.inf,
) -> None:
    """Go on until more steps are pointless, given the `record` to beat, or `evaluations` are made."""
    fit, radius = Fit.initial(attempt.dim), step * (attempt.dim / 5) ** 0.25
    window: deque[Standing] = deque(maxlen=10 + 2 * attempt.dim)
    while evaluations > 0 and radius > _MIN_RADIUS and attempt.least < math.inf:
        best, least = attempt.best, attempt.least
        offsets = attempt.points - best
        near = nearest(np.square(offsets @ fit.metric.forward).sum(axis=1), attempt.dim)
        offsets, excess = offsets[near], middling(attempt.values[near] - least)
        if not (excess.any() and offsets.any()):
            return
        model, fit = fit.improved(Data(offsets, warp(excess)))
        window.append(Standing(least, float(np.median(excess)), model.unit))
        if len(window) == window.maxlen and _is_pointless(window[0], window[-1], record):
            return
        radius = max(radius, _FLOOR * model.unit)
        bound, room = partial(model.bound, optimism=_OPTIMISM), (attempt.lower - best, attempt.upper - best)
        offset = least_in_ball(bound, radius / model.unit, fit.metric.backward * model.unit, room, rng)
        length = float(np.linalg.norm(offset @ fit.metric.forward))
        radius = next_radius(radius, length, attempt(best + offset) - least, attempt.dim)
        evaluations -= 1


def _is_pointless(then: Standing, now: Standing, record: float) -> bool:
    prospect = max(then.least - now.least, now.spread)
    converged = prospect <= _CONVERGED * abs(now.least)
    hopeless = _HOPELESS * prospect < now.least - record
    # Without noise, values would have drawn together as the points did.
    only_noise = now.least == then.least and now.width < then.width / 4 and now.spread > 0.8 * then.spread
    return converged or hopeless or only_noise
