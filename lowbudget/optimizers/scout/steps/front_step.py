"""The step for several objectives: a model of each, and the point that should add most hypervolume."""

import math
from collections.abc import Callable

import numpy as np

from lowbudget.core import pareto
from lowbudget.core.history import History
from lowbudget.core.limits import HUGE
from lowbudget.core.space import Array
from lowbudget.optimizers.scout.cube import Cube
from lowbudget.optimizers.scout.evidence import Known
from lowbudget.optimizers.scout.memo import Fits
from lowbudget.optimizers.scout.steps.candidates import best_candidate, mutants
from lowbudget.optimizers.scout.steps.global_step import Models, log_improvement

_Gain = Callable[[Array, Array], Array]
"""The expected gain of points, from the models' means and deviations, with a column for each objective."""

_BEYOND = 0.1
"""The reference point lies at least so far beyond the front, as a share of its extent."""
_FIRST_WIDTH, _LAST_WIDTH = 0.6, 0.1
"""It also lies this share of the way to the worst values, since a near one hides the ends of the front."""
_WIDE = 0.4
"""In this share of the steps, it lies all the way there."""
_AT_A_BOUND = 0.25
"""Fronts often run along the bounds, so some candidates have this share of their ranges put on one."""
_NEAR_THE_FRONT, _SCALE = 100, 0.3
_DIRECTIONS = 256
_TINY = 1e-300


class _Warp:
    """The map between an objective's losses and the values of its model. It goes on straight at its ends."""

    def __init__(self, losses: Array, values: Array) -> None:
        kept = np.unique(values.round(3), return_index=True)[1]
        pairs = np.column_stack([losses[kept], values[kept]])
        if len(pairs) == 1:
            pairs = np.vstack([pairs, pairs + np.array([abs(losses[0]) or 1.0, 1.0])])
        first, last = pairs[1] - pairs[0], pairs[-1] - pairs[-2]
        self._losses, self._values = np.vstack(
            [pairs[0] - 100 * first / first[1], pairs, pairs[-1] + 100 * last / last[1]]
        ).T

    def value(self, losses: Array) -> Array:
        return np.interp(losses, self._losses, self._values)

    def loss(self, values: Array) -> Array:
        return np.interp(values, self._values, self._losses)


class FrontSearch(Models):
    """The models see warped values, but volumes are measured in the user's own."""

    roughness = (-9.0, 2.5)
    """Most of a front's volume lies in details, which a rough model would pass over."""

    def __init__(self, cube: Cube, evidence: Known, fits: Fits, history: History) -> None:
        super().__init__(cube, evidence, fits)
        self._losses = history.losses(evidence.trials).clip(-HUGE, HUGE)
        self._stated = np.array(history.goal.worst_losses)
        models = [self._warped(f"loss {at}", column) for at, column in enumerate(self._losses.T)]
        self._scales = [_Warp(own, model.values) for own, model in zip(self._losses.T, models, strict=True)]
        self._models = [model.believing(np.vstack([self._waiting, evidence.failed])) for model in models]
        if evidence.noisy:  # A lucky reading would block its part of the front.
            self._losses = self._as_losses(np.column_stack([model.means for model in models]))
        points, losses = evidence.points[evidence.feasible], self._losses[evidence.feasible]
        if len(self._waiting):
            log_chances, means, _ = self._predict(self._waiting)
            likely = log_chances > math.log(0.5)
            points = np.vstack([points, self._waiting[likely]])
            losses = np.vstack([losses, self._as_losses(means[likely])])
        kept = pareto.undominated(losses)
        self._points, self._front = points[kept], losses[kept]

    def best_point(self, progress: float, rng: np.random.Generator) -> Array:
        """Until a point is feasible, it is the one most likely to be so."""
        cube, evidence = self._cube, self._evidence
        if not len(self._front):
            return best_candidate(lambda rows: self._predict(rows)[0], evidence.points, cube, evidence, rng)
        reference = self._reference(progress, rng.random() < _WIDE)
        is_exact = len(reference) <= pareto.MAX_EXACT
        gain = self._in_boxes(reference) if is_exact else self._along_directions(reference, rng)

        def score(points: Array) -> Array:
            log_chance, means, deviations = self._predict(points)
            return log_chance + np.log(np.maximum(gain(means, deviations), _TINY))

        one, other = self._points[rng.integers(len(self._points), size=(2, _NEAR_THE_FRONT))]
        between = one + rng.uniform(-0.25, 0.75, (_NEAR_THE_FRONT, 1)) * (other - one)
        is_moved = (rng.random(one.shape) < _AT_A_BOUND) & (cube.variables < cube.ranges)
        on_bounds = np.where(is_moved, rng.integers(2, size=one.shape), between)
        near = cube.rounded(np.vstack([between, on_bounds, mutants(one, _NEAR_THE_FRONT, _SCALE, cube, rng)]))
        return best_candidate(score, near[np.argsort(-score(near))], cube, evidence, rng)

    def _reference(self, progress: float, is_wide: bool) -> Array:
        best, end, worst = self._front.min(axis=0), self._front.max(axis=0), self._losses.max(axis=0)
        width = 1.0 if is_wide else _FIRST_WIDTH + (_LAST_WIDTH - _FIRST_WIDTH) * progress
        # In the models' values, where an outlier or a penalty lies much nearer.
        best, end, worst = (self._as_values(each) for each in (best, end, worst))
        beyond = _BEYOND * np.maximum(end - best, 0.1) + width * np.maximum(worst - end, 0)
        own = self._as_losses((end + beyond)[None])[0]
        return np.where(np.isfinite(self._stated), np.minimum(self._stated, own), own)

    def _in_boxes(self, reference: Array) -> _Gain:
        """The expected hypervolume improvement (Emmerich et al., 2011). Warps count as piecewise linear."""
        lower, upper = pareto.free_boxes(self._front, reference)
        axes = []
        for scale, ends in zip(self._scales, np.vstack([lower, upper]).T, strict=True):
            corners, places = np.unique(ends, return_inverse=True)
            values = scale.value(corners[1:])
            knots = np.append(values[0] - 0.1, values)
            slopes = np.diff(scale.loss(knots)) / np.maximum(np.diff(knots), 1e-12)
            axes.append((values, slopes / (slopes.max() or 1.0), *np.split(places, 2)))

        def gain(means: Array, deviations: Array) -> Array:
            volumes = np.ones((len(means), len(lower)))
            for (values, slopes, low, high), mean, deviation in zip(axes, means.T, deviations.T, strict=True):
                below = deviation[:, None] * np.exp(
                    log_improvement((values - mean[:, None]) / deviation[:, None])
                )
                lengths = np.pad((np.diff(below, prepend=0) * slopes).cumsum(axis=1), ((0, 0), (1, 0)))
                volumes *= lengths[:, high] - lengths[:, low]
            return volumes.sum(axis=1)

        return gain

    def _along_directions(self, reference: Array, rng: np.random.Generator) -> _Gain:
        """The boxes grow too many, so this improves Chebyshev scalars with random weights, as ParEGO does.

        Their mean over many weights estimates the hypervolume (Golovin and Zhang, 2020).
        """
        count, sizes = len(reference), np.maximum(reference - self._front.min(axis=0), _TINY)
        towards, draws = pareto.directions(_DIRECTIONS, count, rng), rng.standard_normal((_DIRECTIONS, count))
        known = pareto.reach((reference - self._front) / sizes, towards)

        def gain(means: Array, deviations: Array) -> Array:
            losses = self._as_losses(means[:, None] + deviations[:, None] * draws)
            reached = ((reference - losses) / (sizes * towards)).min(axis=2)
            nearly = 1e-30 * np.exp((reached - known).max(axis=1).clip(-100, 0))  # if no draw gains
            return (np.maximum(reached, known) ** count - known**count).mean(axis=1) + nearly

        return gain

    def _predict(self, points: Array) -> tuple[Array, Array, Array]:
        means, deviations = np.stack([model.predict(points) for model in self._models], axis=2)
        return self._log_chance(points), means, deviations

    def _as_values(self, losses: Array) -> Array:
        return np.stack([each.value(losses[..., at]) for at, each in enumerate(self._scales)], axis=-1)

    def _as_losses(self, values: Array) -> Array:
        return np.stack([each.loss(values[..., at]) for at, each in enumerate(self._scales)], axis=-1)
