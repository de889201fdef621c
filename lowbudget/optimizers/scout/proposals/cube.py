"""The unit cube in which proposals are modelled, and which of its points may be proposed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lowbudget.core.objective import View
from lowbudget.core.space import Array
from lowbudget.core.variables import Float

CHOSEN = 0.3
"""The coordinate of a point's choice. Those of the other choices are zero."""
_OPEN_REACH = 2.5
_HORIZON = 1e12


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

    def __init__(self, view: View) -> None:
        self._view, self.dim = view, view.dim
        self.choices = list(view.encoding.choices.values())
        ranges = view.encoding.ranges
        self.ranges = len(ranges)
        """How many variables are no choices."""
        self.variables = view.encoding.owners
        """The variable of each coordinate."""
        self.count = len(view.encoding.places)
        self.is_open = np.isinf(view.upper - view.lower) & (self.variables < self.ranges)
        self._lower, self._upper = self._window()
        self.space, self.tied = view.history.space, np.flatnonzero(view.encoding.is_tied)
        """The space, and the axes that equalities tie together."""
        self.is_box = not (self.space.needs or len(self.tied))
        """Whether its variables are independent of each other, but for inequalities."""
        self.stepped = np.array([bool(each.step) for each in ranges.values()], bool)
        """Which of the ranges have steps."""
        self._axes = np.flatnonzero(self.stepped)
        self._steps = self._steps_of({index: each for index, each in ranges.items() if each.step})

    def _window(self) -> tuple[Array, Array]:
        view, leader = self._view, self._view.history.leader
        start = view.x0
        best = view.points([leader])[0] if leader else start
        reach = np.where(self.is_open, _OPEN_REACH + 1.5 * np.abs(best - start), np.inf)
        lower = np.maximum(view.lower, np.maximum(best - reach, np.minimum(start - _HORIZON, best - 1)))
        upper = np.minimum(view.upper, np.minimum(best + reach, np.maximum(start + _HORIZON, best + 1)))
        lower[self.ranges :], upper[self.ranges :] = -0.5, 1 / CHOSEN - 0.5
        return lower, upper

    def _steps_of(self, stepped: dict[int, Float]) -> _Steps | None:
        """The encoding is linear in each value or its logarithm, so two points tell all of it."""
        if not stepped:
            return None
        encoding, at = self._view.encoding, list(stepped)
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
        return (coordinates - self._lower) / (self._upper - self._lower)

    def outside(self, point: Array) -> Array:
        """The inverse. The cube's faces are the bounds exactly."""
        return (1 - point) * self._lower + point * self._upper

    @property
    def start(self) -> Array:
        return self.inside(self._view.x0)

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
        return self.placed(self._view.encoding.settled(self.outside(rounded)))

    def placed(self, coordinates: Array) -> Array:
        """As `inside`, for rows that could be evaluated. A choice that is off has none of its values."""
        points = self.inside(coordinates)
        if self.space.needs:
            points[:, self.ranges :] *= self._view.encoding.is_on(coordinates)[:, self.ranges :]
        return points

    def mixtures(self, count: int, rng: np.random.Generator) -> Array:
        """Rows of the tied axes that are uniform on the equalities."""
        return self.inside(self._view.encoding.draw(rng, count))[:, self.tied]

    def parents(self, points: Array) -> Array:
        """For each row, the number of each variable that turns others on. The outermost come first."""
        return self._view.encoding.numbers(self.outside(points))[:, self.space.outer_first]

    def movable(self, point: Array) -> NDArray[np.bool_]:
        """The ranges that are on, and turn no others on or off."""
        if self.is_box:
            return np.ones(self.ranges, bool)
        is_parent = np.isin(list(self._view.encoding.ranges), list(self.space.parents))
        return self._view.is_on(self.outside(point))[: self.ranges] & ~is_parent

    def normals(self, point: Array) -> Array:
        """A step in the ranges keeps the equalities if it is normal to these rows."""
        return self._view.encoding.normals(self.outside(point)) * (self._upper - self._lower)[: self.ranges]

    def allows(self, point: Array) -> bool:
        """Whether it keeps the constraints on the variables."""
        view = self._view
        return not view.history.goal.on_variables or view.region.allows(
            view.encoding.to_problem(self.outside(point))
        )

    def moved_in(self, point: Array) -> Array:
        """The point that would be evaluated in its place."""
        return self.placed(self._view.repaired(self.outside(point))[None])[0]

    def is_known(self, point: Array) -> bool:
        return self._view.history.at(self._view.encoding.to_problem(self.outside(point))) is not None
