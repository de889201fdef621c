"""The unit cube in which proposals are modelled, and which of its points may be proposed."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lowbudget.core.objective import View
from lowbudget.core.region import Region
from lowbudget.core.space import Array
from lowbudget.core.variables import Float

CHOSEN = 0.3
"""The coordinate of a point's choice. Those of the other choices are zero."""
_COARSE = 30
_OPEN_REACH = 2.5
_HORIZON = 1e12
"""An open end is searched within so many natural steps of the start, where nothing overflows."""
_BLIND_HORIZON = 1e6
"""The search goes further than this only as its gains lead it there, by a factor of ten at a time."""
STEP = 0.2
"""The first step along a range, as a share of it. Where an end is open, that is one natural step."""


def horizon(view: View, best: Array) -> tuple[Array, Array]:
    """The least and the greatest coordinates that may be tried."""
    start = view.x0
    reach = np.maximum((10 * np.abs(best - start)).clip(_BLIND_HORIZON, _HORIZON), np.abs(best - start))
    return np.maximum(view.lower, start - reach), np.minimum(view.upper, start + reach)


class _Steps(NamedTuple):
    """The variables with steps. Each one's value, or its logarithm, is `origin + slope * coordinate`."""

    is_log: NDArray[np.bool_]
    origin: Array
    slope: Array
    anchor: Array
    """A value that it can take."""
    step: Array
    low: Array
    high: Array

    def values(self, coordinates: Array) -> Array:
        numbers = self.origin + self.slope * coordinates
        return np.exp(numbers, out=numbers, where=self.is_log)

    def rounded(self, coordinates: Array) -> Array:
        numbers = self.anchor + np.rint((self.values(coordinates) - self.anchor) / self.step) * self.step
        numbers = np.minimum(np.maximum(numbers, self.low), self.high)
        return (np.log(numbers, out=numbers, where=self.is_log) - self.origin) / self.slope


class Cube:
    """The ranges come first, and then a coordinate for each value of each choice.

    Where an end is open, the cube is a window that grows only as the best point leaves the start.
    """

    def __init__(self, region: Region, window: tuple[Array, Array]) -> None:
        self._region, self._encoding = region, region.encoding
        encoding, self.dim = region.encoding, region.encoding.dim
        self.choices = list(encoding.choices.values())
        ranges = encoding.ranges
        self.ranges = len(ranges)
        """How many variables are no choices."""
        self.variables = encoding.owners
        """The variable of each coordinate."""
        self.count = len(encoding.places)
        self.is_open = np.isinf(encoding.upper - encoding.lower) & (self.variables < self.ranges)
        self._lower, self._upper = window[0].copy(), window[1].copy()
        self._lower[self.ranges :], self._upper[self.ranges :] = -0.5, 1 / CHOSEN - 0.5
        self.sizes = self._upper - self._lower
        """Its edges, in the optimizer's coordinates."""
        self.units = np.where(self.is_open, 1 / (STEP * self.sizes), 1)
        """Offsets over these keep their size as the window grows."""
        self.space, self.tied = encoding.space, np.flatnonzero(encoding.is_tied)
        """The space, and the axes that equalities tie together."""
        self.is_box = not (self.space.needs or len(self.tied))
        """Whether its variables are independent of each other, but for inequalities."""
        self.stepped = np.array([bool(each.step) for each in ranges.values()], bool)
        """Which of the ranges have steps."""
        is_vague = [
            each.log or (each.step and each.high - each.low < _COARSE * each.step) for each in ranges.values()
        ]
        self.vagueness = (sum(map(bool, is_vague)) + len(self.choices)) / self.count
        """The share of variables for which the start says little: choices, scales, and coarse steps."""
        self._axes = np.flatnonzero(self.stepped)
        self._steps = self._steps_of({index: each for index, each in ranges.items() if each.step})

    @classmethod
    def of(cls, view: View) -> "Cube":
        if view.bounded:
            return _whole(view.region)
        best = view.points([leader])[0] if (leader := view.history.leader) else view.x0
        is_open = np.isinf(view.upper - view.lower)
        reach = np.where(is_open, _OPEN_REACH + 1.5 * np.abs(best - view.x0), np.inf)
        lower, upper = np.clip([best - reach, best + reach], *horizon(view, best))
        return cls(view.region, (lower, upper))

    def _steps_of(self, stepped: dict[int, Float]) -> _Steps | None:
        """The encoding is linear in each value or its logarithm, so two points tell all of it."""
        if not stepped:
            return None
        encoding, at = self._encoding, list(stepped)
        table = [(each.log, each.nearest(0.0), each.step, each.low, each.high) for each in stepped.values()]
        is_log, anchor, step, low, high = np.array(table, float).T
        pair = np.tile(encoding.to_problem(encoding.x0), (2, 1))
        pair[1, at] += np.abs(pair[0, at]) + step
        first, second = self.inside(encoding.from_problem(pair))[:, self._axes]
        numbers = np.log(pair[:, at], out=pair[:, at], where=is_log > 0)
        slope = (numbers[1] - numbers[0]) / (second - first)
        return _Steps(is_log > 0, numbers[0] - slope * first, slope, anchor, step, low, high)

    def widths(self, point: Array) -> Array:
        """The length of one step in each range at a point, and zero where there are no steps."""
        widths = np.zeros(self.ranges)
        if steps := self._steps:
            sizes = np.where(steps.is_log, steps.values(point[self._axes]), 1)
            widths[self._axes] = steps.step / (sizes * steps.slope)
        return widths

    def inside(self, coordinates: Array) -> Array:
        """The cube's points for the optimizer's."""
        return (coordinates - self._lower) / self.sizes

    def outside(self, point: Array) -> Array:
        """The inverse. The cube's faces are the bounds exactly."""
        return (1 - point) * self._lower + point * self._upper

    @property
    def start(self) -> Array:
        return self.inside(self._encoding.x0)

    def rounded(self, points: Array) -> Array:
        """Rows as they would be evaluated: within the cube, on their steps, and with one of each choice."""
        rounded = points.clip(0, 1)
        if self._steps:
            rounded[:, self._axes] = self._steps.rounded(rounded[:, self._axes])
        for choice in self.choices:
            winners = points[:, choice].argmax(axis=1)[:, None]
            rounded[:, choice] = CHOSEN * (winners == np.arange(choice.stop - choice.start))
        if self.is_box:
            return rounded
        rounded[:, self.tied] = points[:, self.tied]
        return self.placed(self._encoding.settled(self.outside(rounded)))

    def placed(self, coordinates: Array) -> Array:
        """As `inside`, for rows that could be evaluated. A choice that is off has none of its values."""
        points = self.inside(coordinates)
        if self.space.needs:
            points[:, self.ranges :] *= self._encoding.is_on(coordinates)[:, self.ranges :]
        return points

    def mixtures(self, count: int, rng: np.random.Generator) -> Array:
        """Rows of the tied axes that are uniform on the equalities."""
        return self.inside(self._encoding.draw(rng, count))[:, self.tied]

    def parents(self, points: Array) -> Array:
        """For each row, the number of each variable that turns others on. The outermost come first."""
        return self._encoding.numbers(self.outside(points))[:, self.space.outer_first]

    def movable(self, point: Array) -> NDArray[np.bool_]:
        """The ranges that are on, and turn no others on or off."""
        if self.is_box:
            return np.ones(self.ranges, bool)
        is_parent = np.isin(list(self._encoding.ranges), list(self.space.parents))
        return self._encoding.is_on(self.outside(point)[None])[0, : self.ranges] & ~is_parent

    def normals(self, point: Array) -> Array:
        """A step in the ranges keeps the equalities if it is normal to these rows."""
        if not len(self.tied):
            return np.empty((0, self.ranges))
        return self._encoding.normals(self.outside(point)) * self.sizes[: self.ranges]

    def allows(self, point: Array) -> bool:
        """Whether it keeps the constraints on the variables."""
        return not self._region.is_limited or self._region.allows(self.to_problem(point))

    def moved_in(self, point: Array) -> Array:
        """The point that would be evaluated in its place."""
        return self.placed(self._encoding.from_problem(self._region.locate(self.outside(point)))[None])[0]

    def to_problem(self, point: Array) -> Array:
        return self._encoding.to_problem(self.outside(point))


@lru_cache(maxsize=8)
def _whole(region: Region) -> Cube:
    return Cube(region, (region.encoding.lower, region.encoding.upper))
