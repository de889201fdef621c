"""A step of a fit from one trial: to the least of the residuals' linear model, or a probe for that model."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import null_space

from lowbudget.core.history import Trial
from lowbudget.core.space import Array
from lowbudget.optimizers.scout.proposals.cube import Cube
from lowbudget.optimizers.scout.proposals.evidence import Evidence
from lowbudget.optimizers.scout.proposals.linear_fit import Linear, least_squares_step, weights_of

_NEIGHBOURS, _NOISY_NEIGHBOURS = 3, 10
"""For each direction."""
_PROBE = 0.3
"""In radii."""
_MARGIN = 0.5
"""The angle by which a step keeps off a limit on an output, for a radius of the whole cube."""


class Step(NamedTuple):
    point: Array
    length: float
    """In radii."""
    gain: float
    """What the model expects the sum of squares to fall by."""


class Surroundings:
    """The trials with the choices of the centre. Offsets are in radii, and a radius spans a whole step."""

    def __init__(self, cube: Cube, evidence: Evidence, centre: Array, radius: float) -> None:
        self._cube, self._evidence, self._centre, self._radius = cube, evidence, centre, radius
        self._movable = cube.movable(centre)
        self._widths = cube.widths(centre)
        self._units = np.maximum(radius, self._widths)
        self._normals = cube.normals(centre) * self._units
        self._basis = self._directions(self._movable)
        self.dim = self._basis.shape[1]

    def _directions(self, free: NDArray[np.bool_]) -> Array:
        """Orthonormal columns that change only the `free` ranges, and keep the equalities."""
        axes = np.eye(len(free))[:, free]
        return axes @ null_space(self._normals[:, free]) if len(self._normals) and free.any() else axes

    def _is_alike(self, points: Array) -> NDArray[np.bool_]:
        is_fixed = np.append(~self._movable, np.ones(self._cube.dim - self._cube.ranges, bool))
        return np.asarray((np.abs(points - self._centre)[:, is_fixed] < 1e-9).all(axis=1))

    def _offsets(self, points: Array) -> Array:
        return (points - self._centre)[:, : self._cube.ranges] / self._units @ self._basis

    def _placed(self, moves: Array) -> Array:
        """Rows as they would be evaluated."""
        points = np.tile(self._centre, (len(moves), 1))
        points[:, : self._cube.ranges] += moves * self._units
        return self._cube.rounded(points)

    def _allowed(self, point: Array) -> Array:
        return point if self._cube.allows(point) else self._cube.moved_in(point)

    def blind(self, points: Array, reach: float, least: float) -> Array:
        """Rows that span the directions in which the points within `reach` spread by less than `least`."""
        offsets = self._offsets(points[self._is_alike(points)])
        distances = np.linalg.norm(offsets, axis=1, keepdims=True)
        near = (offsets / distances.clip(_PROBE))[distances[:, 0] <= reach]
        sizes, axes = np.linalg.eigh(near.T @ near)
        return axes.T[sizes < least**2]

    def probe(self, blind: Array) -> Array | None:
        """A point along them, away from failures. One variable alone is changed, if that does as well."""
        evidence, ways = self._evidence, blind @ self._basis.T
        along = ways.T @ ways
        along = along[np.argsort(-along.diagonal().round(6), kind="stable")[:3]]
        along /= np.abs(along).max(axis=1, keepdims=True).clip(1e-9)
        moves = np.vstack([along, -along]) * np.maximum(_PROBE, self._widths / self._units)
        points = np.array(list(map(self._allowed, self._placed(moves))))
        scores = np.linalg.norm(self._offsets(points) @ blind.T, axis=1).clip(0, _PROBE) * self._is_alike(
            points
        )
        if len(evidence.failed):
            gaps = np.linalg.norm(points[:, None] - evidence.failed, axis=2).min(axis=1)
            scores *= (gaps / self._radius).clip(0, 1)
        ranked = np.argsort(-scores.round(6), kind="stable")
        return next((points[at] for at in ranked if scores[at] > 0.01 and evidence.is_new(points[at])), None)

    def step(self, trial: Trial, trials: list[Trial], points: Array, misses: int) -> Step | None:
        """`trial` is the centre's. The last `misses` steps broke a constraint."""
        if not (models := self._models(trial, trials, points)):
            return None
        model, limits = models
        here = np.zeros(self._cube.ranges)
        if (move := self._solved(model, limits, here, self._movable)) is None:
            return None
        if count := len(self._evidence.on_outputs):
            angle = min(_MARGIN * self._radius * 2**misses, 0.5)
            margins = angle * np.linalg.norm(move) * np.linalg.norm(limits.slopes[:count], axis=1)
            limits.heights[:count] += margins
            move = safer if (safer := self._solved(model, limits, here, self._movable)) is not None else move
        point = self._on_steps(model, limits, move) if self._widths.any() else self._placed(move[None])[0]
        move = self._move_to(point := self._allowed(point))
        return Step(point, float(np.linalg.norm(move)), model.squares(here) - model.squares(move))

    def _move_to(self, point: Array) -> Array:
        return (point - self._centre)[: self._cube.ranges] / self._units

    def _models(self, trial: Trial, trials: list[Trial], points: Array) -> tuple[Linear, Linear] | None:
        """Of the residuals and of the constraints, in all ranges."""
        offsets, noisy = self._offsets(points), self._evidence.noisy
        order = np.linalg.norm(offsets, axis=1).argsort(kind="stable")
        near = [at for at in order[self._is_alike(points)[order]].tolist() if trials[at] is not trial]
        wanted = self.dim * (_NOISY_NEIGHBOURS if noisy else _NEIGHBOURS)
        if not (near and trial.fit):
            return None
        # After many steps along a valley, only a farther point may show what lies across it.
        is_flat = np.linalg.matrix_rank(offsets[near[:wanted]], 1e-3) < self.dim
        near = near if is_flat else near[:wanted]
        here, *others = (
            np.append(each.fit.short, each.excesses)
            for each in [trial, *(trials[at] for at in near)]
            if each.fit
        )
        outputs, count = np.array(others), len(trial.fit.short)
        heights, slopes = Linear.fitted(here, offsets[near], outputs, weights_of(offsets[near]), not noisy)
        slopes = slopes @ self._basis.T
        is_limit = (
            (np.arange(len(here)) >= count) & np.isfinite(heights + slopes.sum(axis=1)) & slopes.any(axis=1)
        )
        return Linear(heights[:count], slopes[:count]), Linear(heights[is_limit], slopes[is_limit])

    def _solved(self, model: Linear, limits: Linear, origin: Array, free: NDArray[np.bool_]) -> Array | None:
        """The best move that differs from `origin` in the `free` ranges alone, and stays in the cube."""
        if not (basis := self._directions(free)).size:
            return origin
        place = self._centre[: self._cube.ranges] / self._units + origin
        heights = [limits.heights + limits.slopes @ origin, -place[free], (place - 1 / self._units)[free]]
        found = least_squares_step(
            Linear(model.heights + model.slopes @ origin, model.slopes @ basis),
            Linear(np.concatenate(heights), np.vstack([limits.slopes @ basis, -basis[free], basis[free]])),
        )
        return None if found is None else origin + basis @ found

    def _on_steps(self, model: Linear, limits: Linear, move: Array) -> Array:
        """The best new point among the nearest rounding and those beside it, with the rest solved again."""
        stepped, real = self._movable & self._cube.stepped, self._movable & ~self._cube.stepped
        beside = np.diag(self._widths / self._units)[stepped]
        points = self._placed(move + np.vstack([0 * move, -move * stepped, beside / 2, -beside / 2]))
        moves = np.unique(list(map(self._move_to, points)), axis=0)
        moves = moves[np.argsort(list(map(model.squares, moves)))[: 6 if real.any() else None]]
        solved = [
            self._solved(model, limits, each * ~real if not len(self._normals) else each, real)
            for each in moves
        ]
        points = self._placed(np.array([each for each in solved if each is not None] or moves))

        def rank(point: Array) -> tuple[bool, float, float]:
            move = self._move_to(point)
            broken = float((limits.heights + limits.slopes @ move).max(initial=0))
            return not self._evidence.is_new(point), round(broken, 9), model.squares(move)

        return min(points, key=rank)
