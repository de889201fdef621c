"""The local step: the descent's model of each output, and their best point within a trust region."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lowbudget.core.space import Array
from lowbudget.optimizers.scout.cube import Cube
from lowbudget.optimizers.scout.descent import has_earned_its_use
from lowbudget.optimizers.scout.evidence import Evidence
from lowbudget.optimizers.scout.model import Beliefs, Model
from lowbudget.optimizers.scout.subproblem import Bound, Subproblem
from lowbudget.optimizers.scout.warping import Warps, warp

_FITS = 4
_FLOOR = 0.35
"""The least radius, as a share of the neighbours' median distance."""
_OPTIMISM, _BOLDER = 0.6, 1.5
"""Standard deviations off the loss, and their factor for each local step that is still pending."""
_CAUTION = 0.3
"""Standard deviations onto each constraint."""
_SHIFTS = np.array([[1e6], [1.0], [0.1]])
"""A constraint is warped by asinh(excess / shift), which keeps its zero. These are in typical excesses."""
_SCATTER = 0.3
_ROUNDING = 1e-9
"""A point so near a bound is put on it."""


class Step(NamedTuple):
    point: Array
    radius: float
    length: float
    gain: float
    """What the model hopes for, in the units of the loss."""


class Refinement:
    """Models of the neighbours of `evidence.points[centre]`. Its choices are held fixed.

    Offsets are stretched halfway to the survey's `lengths`, so that the region is long where little changes.
    """

    def __init__(self, cube: Cube, evidence: Evidence, centre: int, lengths: Array) -> None:
        self._cube, self._evidence, self._centre = cube, evidence, evidence.points[centre]
        stretches = np.sqrt(lengths / np.exp(np.log(lengths[: cube.ranges]).mean()))
        offsets, count = (evidence.points - self._centre) / stretches, cube.count
        distances = np.linalg.norm(offsets, axis=1)
        neighbours = max(6 * count, min(len(offsets) // 2, (count + 1) * (count + 2)))
        self._near = np.lexsort((np.arange(len(offsets)) != centre, distances))[:neighbours]
        self._width, self._reach = float(np.median(distances[self._near])), distances[self._near[-1]]
        self._axes = np.flatnonzero((cube.variables < cube.ranges) | offsets[self._near].any(axis=0))
        self._stretches = stretches[self._axes]
        self._offsets = offsets[self._near][:, self._axes]

    def step(self, radius: float, waiting: int, rng: np.random.Generator) -> Step | None:
        """`waiting` local steps are pending. There is no step if the neighbours are all alike."""
        cube, losses = self._cube, self._evidence.losses[self._near]
        if not (np.ptp(losses) and self._width):
            return None
        radius = max(radius, _FLOOR * self._width)
        loss, unit = self._loss(losses, _OPTIMISM * _BOLDER ** min(waiting, 8))
        excesses = (each[self._near] for each in self._evidence.excesses)
        limits = [self._limit(each) for each in excesses if 0 < np.ptp(each) >= -each.max()]
        lower, upper = self._offset(np.zeros(cube.dim)), self._offset(np.ones(cube.dim))
        problem, free = Subproblem(loss, limits, lower, upper, radius), self._axes < cube.ranges
        start = free * rng.normal(0, _SCATTER * radius / math.sqrt(cube.ranges), len(free))
        offset = problem.solve(start.clip(lower, upper), free)
        offset = self._on_steps(problem, offset, free) if cube.steps else offset
        gain = unit * (loss(np.zeros_like(offset))[0] - loss(offset)[0])
        point = self._point(offset)
        point = np.where(np.abs(point - 0.5) > 0.5 - _ROUNDING, point > 0.5, point)
        return Step(point, radius, float(np.linalg.norm(offset)), gain)

    def _on_steps(self, problem: Subproblem, offset: Array, free: NDArray[np.bool_]) -> Array:
        """The best of three roundings (back, to the nearest step, further), with the rest solved again."""
        smooth = free & ~np.isin(self._axes, [steps.axis for steps in self._cube.steps])
        points = np.array([self._point(offset * np.where(smooth, 1, share)) for share in (0, 1, 2)])
        starts = self._offset(np.unique(self._cube.rounded(points), axis=0))
        return min((problem.solve(start, smooth) for start in starts), key=problem.merit)

    def _offset(self, points: Array) -> Array:
        return (points - self._centre)[..., self._axes] / self._stretches

    def _point(self, offset: Array) -> Array:
        point = self._centre.copy()
        point[self._axes] += offset * self._stretches
        return point

    def _nearby(self, points: Array) -> Array:
        offsets = self._offset(points)
        return offsets[np.linalg.norm(offsets, axis=1) <= self._reach][-len(self._near) :]

    def _loss(self, losses: Array, optimism: float) -> tuple[Bound, float]:
        """The lower bound, and the loss that one of its units stands for near the centre."""
        failed, pending = self._nearby(self._evidence.failed), self._nearby(self._evidence.pending)
        offsets = np.vstack([self._offsets, failed])
        losses = np.append(losses, np.full(len(failed), np.median(losses[losses > losses.min()])))
        rows, log_jacobians = warp(losses - losses.min())
        warps = Warps(rows - rows[:, :1], log_jacobians)
        plain = _fitted(offsets, warps, Beliefs.initial(len(self._axes)), with_metric=False)
        learnt = _fitted(offsets, warps, plain.beliefs, with_metric=True)
        model = learnt if has_earned_its_use(learnt, plain) else plain
        values, gaps = warps.values[model.warp], np.abs(losses - losses[0])
        nearest = np.where(values != 0, gaps, np.inf).argmin()
        if len(pending):  # They are believed to give what the model predicts.
            mean = _bound(model, 0.0)
            believed = np.append(values, [mean(offset)[0] * model.scale for offset in pending])
            only = Warps(believed[None], np.zeros(1))
            model = Model(np.vstack([offsets, pending]), only, model.beliefs, model.unit)
        return _bound(model, optimism), model.scale * gaps[nearest] / abs(values[nearest])

    def _limit(self, excess: Array) -> Bound:
        shifts = _SHIFTS * (np.median(np.abs(excess)) or np.abs(excess).max())
        rows = np.arcsinh(excess / shifts)
        sizes = np.sqrt(((rows - rows[:, :1]) ** 2).mean(axis=1))
        log_jacobians = -np.log(np.hypot(excess, shifts)).sum(axis=1) - len(excess) * np.log(sizes)
        rows /= sizes[:, None]
        warps = Warps(rows - rows[:, :1], log_jacobians)
        model = _fitted(self._offsets, warps, Beliefs.initial(len(self._axes)), with_metric=False)
        return _bound(model, -_CAUTION, rows[model.warp, 0] / model.scale)


def _fitted(offsets: Array, warps: Warps, beliefs: Beliefs, with_metric: bool) -> Model:
    model = Model(offsets, warps, beliefs)
    for _ in range(_FITS - 1):
        model = Model(offsets, warps, model.improved(with_metric))
    return model


def _bound(model: Model, optimism: float, shift: float = 0.0) -> Bound:
    forward = model.beliefs.metric.forward / model.unit

    def bound(offset: Array) -> tuple[float, Array]:
        value, slope = model.bound(offset @ forward, optimism)
        return value + shift, forward @ slope

    return bound
