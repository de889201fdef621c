"""One descent: a trust region around the best point, on a model of its neighbours."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from lowbudget.core.space import Array
from lowbudget.optimizers.scout.attempt import Attempt
from lowbudget.optimizers.scout.model import Beliefs, Model
from lowbudget.optimizers.scout.proposal import propose
from lowbudget.optimizers.scout.warping import warp

_GROW = 1.7
_SHRINK = 0.36
"""What is left of the radius after as many failed steps as there are variables, five at most."""
_FLOOR = 0.2
"""The least radius, as a share of the data's. Shorter steps would only probe the model's errors."""
_MIN_RADIUS = 1e-11
_MAX_NEIGHBOURS = 160
_FEW_NEIGHBOURS = 60
"""Up to so many points, fits are cheap enough to make several for each evaluation."""
_EVIDENCE = 1.1
"""The lead in log likelihood, over dim^1.5, with which the learnt metric earns its use."""
_CONVERGED = 1e-12
_HOPELESS = 30
"""A descent gives up when the record lies so many times further down than it can expect to get."""


class Standing(NamedTuple):
    """The least value at one step, and its neighbours' typical distance from it, in value and in space."""

    least: float
    spread: float
    width: float


class Models:
    """Keeps two models of an attempt: a plain one, and one that learns a metric and has to earn its use."""

    def __init__(self, attempt: Attempt) -> None:
        self._trail = attempt
        self._plain = self._learnt = Beliefs.initial(attempt.dim)
        self._metric = self._plain.metric
        self._extra_fits = 3

    def neighbours(self) -> tuple[Array, Array]:
        """The nearest points and their values, both less the best's. A failure counts as middling."""
        attempt = self._trail
        offsets, excess = attempt.points - attempt.best, attempt.values - attempt.least
        # Six for each variable and, as the attempt grows, up to two for each coefficient of a quadratic.
        count = max(6 * attempt.dim, min(len(excess) // 2, (attempt.dim + 1) * (attempt.dim + 2)))
        count = min(count, _MAX_NEIGHBOURS)
        if len(excess) > count:
            points = offsets @ self._metric.forward
            nearest = np.einsum("ij,ij->i", points, points).argpartition(count)[:count]
            offsets, excess = offsets[nearest], excess[nearest]
        if (failed := excess == math.inf).any():
            excess[failed] = np.median(excess[~failed]) or excess[~failed].max() or 1.0
        return offsets, excess

    def model(self, offsets: Array, excess: Array) -> Model:
        warps = warp(excess)
        for _ in range(1 + self._extra_fits):
            plain = Model(offsets, warps, self._plain)
            self._plain = plain.improved(with_metric=False)
        for _ in range(self._extra_fits + (3 if len(excess) <= _FEW_NEIGHBOURS else 1)):
            learnt = Model(offsets, warps, self._learnt)
            self._learnt = learnt.improved(with_metric=True)
        chosen = learnt if has_earned_its_use(learnt, plain) else plain
        self._metric, self._extra_fits = chosen.beliefs.metric, 0
        return chosen


def has_earned_its_use(learnt: Model, plain: Model) -> bool:
    return learnt.likelihood - plain.likelihood > _EVIDENCE * len(plain.beliefs.metric.axes) ** 1.5


def descend(
    attempt: Attempt,
    step: float,
    rng: np.random.Generator,
    record: float = math.inf,
    evaluations: float = math.inf,
) -> None:
    """Go on until more steps are pointless, given the `record` to beat, or `evaluations` are made."""
    models, radius = Models(attempt), step * (attempt.dim / 5) ** 0.25
    window: deque[Standing] = deque(maxlen=10 + 2 * attempt.dim)
    while evaluations > 0 and radius > _MIN_RADIUS and attempt.least < math.inf:
        best, least = attempt.best, attempt.least
        offsets, excess = models.neighbours()
        if not (excess.any() and offsets.any()):
            return
        model = models.model(offsets, excess)
        window.append(Standing(least, float(np.median(excess)), model.unit))
        if len(window) == window.maxlen and _is_pointless(window[0], window[-1], record):
            return
        radius = max(radius, _FLOOR * model.unit)
        offset = propose(model, radius, (attempt.lower - best, attempt.upper - best), rng)
        length = float(np.linalg.norm(offset @ model.beliefs.metric.forward))
        radius = next_radius(radius, length, attempt(best + offset) - least, attempt.dim)
        evaluations -= 1


def _is_pointless(then: Standing, now: Standing, record: float) -> bool:
    prospect = max(then.least - now.least, now.spread)
    converged = prospect <= _CONVERGED * abs(now.least)
    hopeless = _HOPELESS * prospect < now.least - record
    # Without noise, values would have drawn together as the points did.
    only_noise = now.least == then.least and now.width < then.width / 4 and now.spread > 0.8 * then.spread
    return converged or hopeless or only_noise


def next_radius(radius: float, length: float, change: float, dim: int) -> float:
    if change < 0:
        return max(0.7 * radius, _GROW * min(length, radius))
    if change == 0 and length > 0.1 * radius:  # On a plateau, only longer steps tell anything.
        return 1.2 * radius
    return _SHRINK ** (1 / min(dim, 5)) * max(min(radius, 4 * length), radius / 2)
