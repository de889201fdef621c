"""Points that keep linear equalities within bounds: the nearest ones, and random ones."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lowbudget.core.space import Array

_CLOSE = 1e-12
"""A sum is kept if it misses by less than this share of its terms."""
_MAX_STEPS, _MAX_NODES = 30, 10_000
_DAMPING = 1e-6
_FAR = 100.0
_INNER = 0.9
_MAX_WALK = 200


class Equations(NamedTuple):
    """`matrix @ x == totals`. A distance is measured in each variable's width."""

    matrix: Array
    totals: Array
    widths: Array

    def only(self, rows: NDArray[np.bool_]) -> Self:
        return self._replace(matrix=self.matrix[rows], totals=self.totals[rows])

    def _gaps(self, x: Array) -> Array:
        """What each sum lacks, and zero where that is only rounding."""
        gaps = self.totals - x @ self.matrix.T
        return gaps * (np.abs(gaps) > _CLOSE * (np.abs(x) @ np.abs(self.matrix.T)))

    def misses(self, x: Array) -> bool:
        return bool(self._gaps(x).any())

    def projected(
        self,
        x: Array,
        low: Array,
        high: Array,
        applies: NDArray[np.bool_] | None = None,
        steps: Array | None = None,
    ) -> Array:
        """The nearest row for each. The bounds, and which equalities apply, may differ from row to row."""
        applies = np.ones((len(x), len(self.totals)), bool) if applies is None else applies
        low, high = np.broadcast_to(low, x.shape), np.broadcast_to(high, x.shape)
        ideal = self._continuous(x, low, high, applies)
        if steps is None or not steps.any():
            return ideal
        has_steps = steps > 0

        def completed(rows: Array) -> Array:
            if has_steps.all():
                return rows
            return self._continuous(
                rows, np.where(has_steps, rows, low), np.where(has_steps, rows, high), applies
            )

        rows = completed(
            np.where(has_steps, low + np.rint((ideal - low) / (steps + ~has_steps)) * steps, ideal)
        )
        moves = np.vstack([np.diag(steps), -np.diag(steps)])
        sizes = np.abs(self.matrix) @ self.widths
        # By the largest remainder: of the steps that bring the sums nearer, that which strays least.
        for _ in range(len(moves)):
            if not (gaps := self._gaps(rows) * applies / sizes).any():
                break
            changes = (moves @ self.matrix.T / sizes) * applies[:, None]
            gains = np.abs(gaps).sum(axis=1)[:, None] - np.abs(gaps[:, None] - changes).sum(axis=2)
            fits = np.hstack([rows + steps / 2 < high, rows - steps / 2 > low]) & (gains > _CLOSE)
            strays = np.where(
                fits, np.hstack([rows - ideal, ideal - rows]) / np.tile(steps + ~has_steps, 2), np.inf
            )
            if not fits.any():
                break
            rows = completed(rows + moves[strays.argmin(axis=1)] * fits.any(axis=1)[:, None])
        return rows

    def _continuous(self, x: Array, low: Array, high: Array, applies: NDArray[np.bool_]) -> Array:
        """The nearest point is `x`, shifted along the normals and then clipped.

        Newton's method on the dual finds the shift. With one equality, its first step is exact.
        """
        shifted, scaled = x.astype(float), self.matrix * self.widths**2
        sizes = np.sqrt((scaled * self.matrix).sum(axis=1))
        units = np.divide(applies, sizes, out=np.zeros(applies.shape), where=sizes > 0)
        for _ in range(_MAX_STEPS if len(self.totals) > 1 else 1):
            if not (gaps := self._gaps(shifted.clip(low, high)) * units).any():
                break
            normals = (
                units[:, :, None] * self.matrix * self.widths * ((low < shifted) & (shifted < high))[:, None]
            )
            curvature = normals @ normals.transpose(0, 2, 1) + _DAMPING * np.eye(len(sizes))
            weights = np.linalg.solve(curvature, gaps[..., None])[..., 0] * units
            direction = weights @ scaled
            shift = _shift(shifted, direction, weights @ self.matrix, weights @ self.totals, low, high)
            shifted += shift[:, None] * direction
        return shifted.clip(low, high)

    def solved(self, x: Array, low: Array, high: Array, steps: Array) -> Array | None:
        """The nearest point by integer programming, which is slow but takes any steps. `None` if none is."""
        from scipy.optimize import Bounds, LinearConstraint, milp

        count, units = len(x), np.where(steps > 0, steps, np.where(high > low, high - low, 1.0))
        factors, near, eye = self.matrix * units, (x - low) / units, np.eye(count)
        sizes = np.abs(factors).min(axis=1, where=factors != 0, initial=np.inf)
        totals, most = (self.totals - self.matrix @ low) / sizes, (high - low) / units
        found = milp(
            np.append(np.zeros(count), 1 / np.maximum(most, 1)),
            integrality=np.append(steps > 0, np.zeros(count)),
            bounds=Bounds(0, np.append(np.where(steps > 0, np.rint(most), most), np.full(count, np.inf))),
            constraints=[
                LinearConstraint(np.block([[eye, eye], [-eye, eye]]), np.append(near, -near)),
                LinearConstraint(np.hstack([factors / sizes[:, None], 0 * factors]), totals, totals),
            ],
            options={"node_limit": _MAX_NODES, "mip_rel_gap": 0.1},
        )
        return None if found.x is None else low + units * found.x[:count]

    def extent(self, low: Array, high: Array) -> tuple[Array, Array]:
        """A point well inside, and how far each variable can vary."""
        far = _FAR * np.diag(high - low)
        corners = self.projected((low + high) / 2 + np.vstack([far, -far]), low, high)
        inside, least, most = corners.mean(axis=0), corners.min(axis=0), corners.max(axis=0)
        widths = (most - least) * (most - least > 1e-9 * (high - low))
        inner = inside + _INNER * (np.array([least, most]) - inside)
        return self._replace(widths=widths).projected(inner.mean(axis=0)[None], *inner)[0], widths

    def drawn(self, low: Array, high: Array, count: int, rng: np.random.Generator) -> Array:
        """Rows that are about uniform, each the end of a walk by hit-and-run (Smith, 1984)."""
        from scipy.linalg import null_space

        centre, widths = self.extent(low, high)
        rows, own = np.tile(centre, (count, 1)), np.flatnonzero(widths)
        if not len(own) or not len(axes := null_space(self.matrix[:, own] * widths[own]).T * widths[own]):
            return rows
        points, bounds = rows[:, own], np.array([low[own], high[own]])[:, None]
        for _ in range(min(4 * len(axes) ** 2, _MAX_WALK)):
            directions = rng.standard_normal((count, len(axes))) @ axes
            with np.errstate(divide="ignore", invalid="ignore"):
                ends = (bounds - points) / directions
            back, ahead = np.fmax.reduce(ends.min(axis=0), axis=1), np.fmin.reduce(ends.max(axis=0), axis=1)
            points += (back + rng.random(count) * (ahead - back))[:, None] * directions
        rows[:, own] = points
        return rows


def _shift(x: Array, direction: Array, factors: Array, totals: Array, low: Array, high: Array) -> Array:
    """How far each row must go in its direction for its clipped sum to reach its total, or come nearest.

    That sum rises along straight pieces, which end where a variable meets a bound.
    """
    rows, is_still = np.arange(len(x)), direction == 0
    ends = np.sort([(bound - x) / (direction + is_still) * ~is_still for bound in (low, high)], axis=0)
    knots, rises = np.hstack(list(ends)), factors * direction
    order = knots.argsort(axis=1, kind="stable")
    knots = np.take_along_axis(knots, order, axis=1)
    slopes = np.take_along_axis(np.hstack([rises, -rises]), order, axis=1).cumsum(axis=1)[:, :-1]
    # Sums are counted from no shift, so that far knots cost no digits.
    lack = totals - (factors * x.clip(low, high)).sum(axis=1)
    ahead = np.maximum(knots, 0)
    gains = np.maximum(slopes, 0) * np.diff(ahead)
    lacks = lack[:, None] - gains.cumsum(axis=1) + gains
    piece = ((lacks > 0).sum(axis=1) - 1).clip(0)
    start, end, slope = ahead[rows, piece], ahead[rows, piece + 1], slopes[rows, piece]
    return np.minimum(start + np.divide(lacks[rows, piece], slope, out=end - start, where=slope > 0), end)
