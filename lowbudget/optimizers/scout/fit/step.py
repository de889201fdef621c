"""A step of a fit from one trial: to the least of the residuals' linear model, or a probe for that model."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import null_space

from lowbudget.core.space import Array
from lowbudget.core.trial import Trial
from lowbudget.optimizers.scout.cube import Cube
from lowbudget.optimizers.scout.evidence import Known
from lowbudget.optimizers.scout.fit.linear import Linear, least_squares_step

_NEIGHBOURS, _NOISY_NEIGHBOURS = 3, 10
"""For each direction."""
_PROBE = 0.2
"""In radii."""
_SAME = 0.2
"""Another choice is not tried again so near."""
_MARGIN, _MAX_MARGIN = 6.0, 0.5
"""A step keeps off a limit on an output by this share of its length for each unit of radius, and at most."""


class Stride(NamedTuple):
    point: Array
    length: float
    gain: float
    """What the model expects the sum of squares to fall by."""


class Surroundings:
    """The trials with the choices of the centre. Offsets are in radii, and a radius spans a whole step."""

    def __init__(self, cube: Cube, evidence: Known, centre: Array, radius: float) -> None:
        self._cube, self._evidence, self._centre, self.radius = cube, evidence, centre, radius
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
            scores *= (gaps / self.radius).clip(0, 1)
        ranked = np.argsort(-scores.round(6), kind="stable")
        return next((points[at] for at in ranked if scores[at] > 0.01 and evidence.is_new(points[at])), None)

    def swaps(self, points: Array) -> list[Array]:
        """The centre with each other value of a choice, unless one of the `points` is much the same."""
        cube, found = self._cube, []
        for choice in (each for each in cube.choices if self._centre[each].any()):
            rows = np.tile(self._centre, (choice.stop - choice.start, 1))
            rows[:, choice] = np.eye(len(rows))
            found += [each for each in cube.rounded(rows) if np.abs(points - each).max(axis=1).min() > _SAME]
        return [each for each in found if cube.allows(each) and self._evidence.is_new(each)]

    def steps(self, starts: list[Trial], trials: list[Trial], points: Array, misses: int) -> Iterator[Stride]:
        """New points from the centre's trial, and from those with other choices, which borrow its slopes."""
        if not (fitted := self._fitted(starts[0], trials, points)):
            return
        for start in starts:
            heights = fitted.heights + _outputs(start) - _outputs(starts[0])
            count = len(heights) - len(start.excesses)
            model = Linear(heights[:count], fitted.slopes[:count])
            is_limit = np.isfinite(heights + fitted.slopes.sum(axis=1)) & fitted.slopes.any(axis=1)
            is_limit[:count] = False
            paid = int(is_limit[: count + len(self._evidence.on_outputs)].sum())
            limits = Linear(heights[is_limit], fitted.slopes[is_limit])
            if (point := self._least(model, limits, paid, misses)) is None:
                continue
            point[self._cube.ranges :] = points[trials.index(start), self._cube.ranges :]
            move = self._move_to(point := self._allowed(self._cube.rounded(point[None])[0]))
            gain = float(np.square(fitted.heights[:count]).sum()) - model.squares(move)
            if self._evidence.is_new(point):
                yield Stride(point, float(np.linalg.norm(move)) * self.radius, gain)

    def _least(self, model: Linear, limits: Linear, paid: int, misses: int) -> Array | None:
        """The first `paid` limits are on outputs. They may curve, so the step keeps off them."""
        here = np.zeros(self._cube.ranges)
        if (move := self._solved(model, limits, here, self._movable)) is None:
            return None
        if paid:
            depth = min(_MARGIN * self.radius * 2**misses, _MAX_MARGIN) * np.linalg.norm(move)
            limits.heights[:paid] += depth * np.linalg.norm(limits.slopes[:paid], axis=1)
            move = move if (safer := self._solved(model, limits, here, self._movable)) is None else safer
        return self._on_steps(model, limits, move) if self._widths.any() else self._placed(move[None])[0]

    def _move_to(self, point: Array) -> Array:
        return (point - self._centre)[: self._cube.ranges] / self._units

    def _fitted(self, trial: Trial, trials: list[Trial], points: Array) -> Linear | None:
        """The model of the residuals and then of the constraints, in all ranges."""
        offsets, noisy = self._offsets(points), self._evidence.noisy
        order = np.linalg.norm(offsets, axis=1).argsort(kind="stable")
        near = [at for at in order[self._is_alike(points)[order]].tolist() if trials[at] is not trial]
        if not near:
            return None
        wanted = near[: self.dim * (_NOISY_NEIGHBOURS if noisy else _NEIGHBOURS)]
        # After many steps along a valley, only a farther point may show what lies across it.
        near = near if np.linalg.matrix_rank(offsets[wanted], 1e-3) < self.dim else wanted
        outputs = np.array([_outputs(trials[at]) for at in near])
        if noisy:
            heights, slopes = Linear.averaged(_outputs(trial), offsets[near], outputs)
        else:
            heights, slopes = Linear.through(_outputs(trial), offsets[near], outputs, self.radius)
        return Linear(heights, slopes @ self._basis.T)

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


def _outputs(trial: Trial) -> Array:
    return np.append(trial.fit.short if trial.fit else (), trial.excesses)
