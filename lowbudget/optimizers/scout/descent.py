"""One descent: a trust region around the best point, on a model of its neighbours."""

import math
from collections import deque

import numpy as np

from lowbudget.core.space import Array
from lowbudget.optimizers.scout.model import Beliefs, Model
from lowbudget.optimizers.scout.proposal import propose
from lowbudget.optimizers.scout.trail import Trail
from lowbudget.optimizers.scout.warping import warp

_GROW, _SHRINK = 1.7, 0.73
_MIN_RADIUS = 1e-11
_MAX_NEIGHBOURS = 160
_FEW_NEIGHBOURS = 60
"""Up to so many points, fits are cheap enough to make several for each evaluation."""
_EVIDENCE = 0.8
_CONVERGED = 1e-12
_HOPELESS = 30


class Surveyor:
    """Keeps two models of a trail: a plain one, and one that learns a metric and has to earn its use."""

    def __init__(self, trail: Trail) -> None:
        self._trail, dim = trail, trail.dim
        self._plain = self._learnt = Beliefs.initial(dim)
        self._metric = self._plain.metric
        self._count = min(max(6 * dim, int(0.6 * (dim + 1) * (dim + 2))), _MAX_NEIGHBOURS)
        self._extra_fits = 3

    def neighbours(self) -> tuple[Array, Array]:
        """The nearest points and their values, both less the best's. A failure counts as middling."""
        trail = self._trail
        offsets, excess = trail.points - trail.best, trail.values - trail.least
        if len(excess) > self._count:
            points = offsets @ self._metric.forward
            nearest = np.einsum("ij,ij->i", points, points).argpartition(self._count)[: self._count]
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
        earned = learnt.likelihood - plain.likelihood > _EVIDENCE * self._trail.dim**1.5
        chosen = learnt if earned else plain
        self._metric, self._extra_fits = chosen.beliefs.metric, 0
        return chosen


def descend(
    trail: Trail,
    step: float,
    rng: np.random.Generator,
    record: float = math.inf,
    evaluations: float = math.inf,
) -> None:
    """Go on until it has converged, has no hope of beating `record`, or has made so many `evaluations`."""
    surveyor, radius = Surveyor(trail), step * (trail.dim / 5) ** 0.25
    recent: deque[float] = deque(maxlen=10 + 2 * trail.dim)
    while evaluations > 0 and radius > _MIN_RADIUS and trail.least < math.inf:
        best, least = trail.best, trail.least
        offsets, excess = surveyor.neighbours()
        recent.append(least)
        if not (excess.any() and offsets.any()):
            return
        if len(recent) == recent.maxlen:
            prospect = max(recent[0] - least, float(np.median(excess)))
            if prospect <= max(_CONVERGED * abs(least), (least - record) / _HOPELESS):
                return
        model = surveyor.model(offsets, excess)
        offset = propose(model, radius, (trail.lower - best, trail.upper - best), rng)
        length = float(np.linalg.norm(offset @ model.beliefs.metric.forward))
        radius = _next_radius(radius, length, trail(best + offset) - least)
        evaluations -= 1


def _next_radius(radius: float, length: float, change: float) -> float:
    if change < 0:
        return max(0.7 * radius, _GROW * min(length, radius))
    if change == 0 and length > 0.1 * radius:  # On a plateau, only longer steps tell anything.
        return 1.2 * radius
    return _SHRINK * max(min(radius, 4 * length), radius / 2)
