"""The best point of the local models within a trust region, with the choices held fixed."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import null_space

from lowbudget.core.space import Array
from lowbudget.optimizers.scout.cube import Cube
from lowbudget.optimizers.scout.descent import Descent
from lowbudget.optimizers.scout.evidence import Known
from lowbudget.optimizers.scout.local.ball import least_in_ball
from lowbudget.optimizers.scout.local.neighbourhood import Neighbourhood
from lowbudget.optimizers.scout.local.subproblem import least_within_limits

_OPTIMISM, _CONSTRAINED_OPTIMISM = 1.1, 0.1
"""Standard deviations off the loss."""
_BOLDER = 1.3
"""Their factor for each local step that is still pending."""
_CAUTION, _MOST_CAUTION = 0.4, 2.0
"""Standard deviations onto each constraint, and as many again for each failed step."""
_FLOOR = 0.2
"""The least radius, as a share of the neighbours' median distance."""
_YIELDING = 0.85
"""What each failed step leaves of that floor, after one for each range."""
_LONGEST = 0.6
"""No axis of the region is longer. Between steep walls, the metric would stretch it far out of the box."""
_ROUNDINGS = 40
_WOBBLE = 0.2
"""The scatter before a rounding, in steps."""
_PENALTY = 3.0
_TINY = 1e-9
"""A point so near a bound is put on it."""
_TOLERANCE = 1e-6
_FACES = np.array([[0.0], [1.0]])


class Move(NamedTuple):
    point: Array
    radius: float
    length: float
    width: float
    """The median distance of the neighbours."""


class LocalSearch:
    def __init__(
        self, near: Neighbourhood, cube: Cube, evidence: Known, descent: Descent, rng: np.random.Generator
    ) -> None:
        self._near, self._cube, self._evidence, self._rng = near, cube, evidence, rng
        self._descent = descent
        self._limits = near.limits(min(_CAUTION * (1 + descent.failures), _MOST_CAUTION))
        optimism = (_CONSTRAINED_OPTIMISM if self._limits else _OPTIMISM) * _BOLDER ** min(descent.waiting, 8)
        self._loss, self._unit = near.loss(optimism)
        self._movable = movable = cube.movable(near.centre)
        self._stepped, self._real = movable & cube.stepped, movable & ~cube.stepped
        self._normals = cube.normals(near.centre)
        if len(self._normals):
            self._normals /= near.offsets(near.centre[None] + 1)

    def step(self) -> Move:
        cube, loss, here = self._cube, self._loss, np.zeros(self._cube.ranges)
        floor = _FLOOR * _YIELDING ** max(0, self._descent.failures - cube.ranges)
        reach = max(self._descent.radius / loss.model.unit, floor)
        offset = self._solved(here, self._movable, reach)
        offset = self._on_steps(offset, reach) if self._stepped.any() else offset
        point = self._near.points(offset[None])[0]
        point = np.where(np.abs(point - 0.5) > 0.5 - _TINY, point > 0.5, point)
        point = point if cube.is_box else cube.rounded(point[None])[0]
        length = float(np.linalg.norm(offset @ loss.model.beliefs.metric.forward))
        return Move(point, reach * loss.model.unit, length, loss.model.unit)

    def gain(self, move: Move) -> float:
        """What the model hopes for, in the units of the loss."""
        here = self._loss._replace(optimism=0).at(np.zeros((1, self._cube.ranges)))
        return self._unit * (here - self._loss.at(self._near.offsets(move.point[None]))).item()

    def _solved(self, origin: Array, free: NDArray[np.bool_], reach: float) -> Array:
        """The best offset within `reach` of `origin` that differs from it in the `free` ranges alone."""
        along = null_space(self._normals[:, free]).T if len(self._normals) else None
        if along is not None and not len(along):
            return origin
        model, longest = self._loss.model, math.inf if self._cube.is_open.any() else _LONGEST
        is_short = reach * model.unit * math.exp(-model.beliefs.metric.stretches.min()) <= longest
        if is_short and along is None and free.all() and not (self._limits or origin.any()):
            bound = partial(model.bound, optimism=self._loss.optimism)
            room = self._near.offsets(_FACES)
            return least_in_ball(
                bound, reach, model.beliefs.metric.backward * model.unit, tuple(room), self._rng
            ).clip(*room)
        forward = self._loss.forward[free]
        axes, sizes, _ = np.linalg.svd(forward if along is None else along @ forward, full_matrices=False)
        if self._limits:  # Where the loss is flat, a constraint need not be. So the region is made rounder.
            sizes = np.sqrt(sizes * np.exp(np.log(sizes).mean()))
        sizes = np.maximum(sizes, reach / longest)
        backward = (axes / sizes).T if along is None else (axes / sizes).T @ along
        lower, upper = (self._near.offsets(_FACES) - origin)[:, free]
        to_all = backward @ np.eye(len(free))[free]
        loss, *limits = (output.around(origin, to_all) for output in (self._loss, *self._limits))
        offset, ball = origin.copy(), (reach, backward, (lower, upper), self._rng)
        # Within equalities, more bounds can meet in a corner than there are directions.
        move = (
            least_within_limits(loss, limits, *ball)
            if limits or along is not None
            else least_in_ball(loss, *ball)
        )
        offset[free] += move.clip(lower, upper)
        return offset

    def _on_steps(self, offset: Array, reach: float) -> Array:
        """The best of many roundings of the offset, with the ranges that have no steps solved again."""
        stepped, roundings = self._stepped, self._roundings(offset)
        if not self._real.any():
            ranked = self._ranked(roundings)
            points = self._near.points(ranked)
            return ranked[next((at for at, point in enumerate(points) if self._evidence.is_new(point)), 0)]
        best = roundings[(self._loss.at(roundings) + _PENALTY * self._broken(roundings)).argmin()]
        # A step that a constraint does not allow is only found out by solving, so staying is tried too.
        starts = (
            [best, best * ~stepped]
            if self._limits and not len(self._normals) and np.abs(best[stepped]).max() > _TINY
            else [best]
        )
        return self._ranked(np.array([self._solved(start, self._real, reach) for start in starts]))[0]

    def _roundings(self, offset: Array) -> Array:
        """No step, the nearest steps, and scattered ones on the way there."""
        cube, near, rng, stepped, real = self._cube, self._near, self._rng, self._stepped, self._real
        shares = np.vstack([[[0], [1]], rng.uniform(0, 1.3, (_ROUNDINGS, 1))])
        points = near.points(offset * np.where(stepped, shares, 1))
        points[2:, : cube.ranges] += (
            stepped * cube.widths(near.centre) * rng.normal(0, _WOBBLE, (_ROUNDINGS, cube.ranges))
        )
        offsets = near.offsets(cube.rounded(points))
        if not real.any() or len(self._normals):
            return offsets
        # The other ranges follow a rounding along the valley that the metric has learnt.
        follow = self._loss.forward[stepped] @ np.linalg.pinv(self._loss.forward[real])
        offsets[:, real] -= (offsets - offset)[:, stepped] @ follow
        return near.offsets(near.points(offsets).clip(0, 1))

    def _broken(self, offsets: Array) -> Array:
        return np.max(
            [np.full(len(offsets), _TOLERANCE), *(limit.at(offsets) for limit in self._limits)], axis=0
        )

    def _ranked(self, offsets: Array) -> Array:
        return (
            offsets[np.lexsort((self._loss.at(offsets), self._broken(offsets)))]
            if len(offsets) > 1
            else offsets
        )
