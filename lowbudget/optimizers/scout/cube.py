"""The unit cube in which proposals are modelled, and which of its points may be proposed."""

from typing import NamedTuple

import numpy as np

from lowbudget.core.objective import View
from lowbudget.core.space import Array
from lowbudget.core.variables import Float

CHOSEN = 0.4
"""The coordinate of a point's choice. Those of the other choices are zero."""
_OPEN_REACH = 2.5
_HORIZON = 1e12


class _Steps(NamedTuple):
    """A variable with steps, whose value (or its logarithm) is `origin + slope * coordinate`."""

    axis: int
    variable: Float
    origin: float
    slope: float

    def rounded(self, coordinates: Array) -> Array:
        variable, step = self.variable, self.variable.step or 1.0
        numbers = self.origin + self.slope * coordinates
        numbers = np.exp(numbers) if variable.log else numbers
        anchor = variable.nearest(0.0)
        numbers = (anchor + np.round((numbers - anchor) / step) * step).clip(variable.low, variable.high)
        return ((np.log(numbers) if variable.log else numbers) - self.origin) / self.slope


class Cube:
    """The ranges come first, and then a coordinate for each value of each choice.

    Where an end is open, the cube is a window that grows only as the best point leaves the start.
    """

    def __init__(self, view: View) -> None:
        self._view, self.dim = view, view.dim
        self.choices = list(view.encoding.choices.values())
        self.ranges = self.choices[0].start if self.choices else view.dim
        """How many variables are no choices."""
        sizes = [1] * self.ranges + [each.stop - each.start for each in self.choices]
        self.variables = np.repeat(np.arange(len(sizes)), sizes)
        """The variable of each coordinate."""
        self.count = len(sizes)
        self.is_open = np.isinf(view.upper - view.lower) & (self.variables < self.ranges)
        self._lower, self._upper = self._window()
        self.steps = self._steps()

    def _window(self) -> tuple[Array, Array]:
        view, leader = self._view, self._view.history.leader
        start = view.x0
        best = view.points([leader])[0] if leader else start
        reach = np.where(self.is_open, _OPEN_REACH + 1.5 * np.abs(best - start), np.inf)
        lower = np.maximum(view.lower, np.maximum(best - reach, np.minimum(start - _HORIZON, best - 1)))
        upper = np.minimum(view.upper, np.minimum(best + reach, np.maximum(start + _HORIZON, best + 1)))
        lower[self.ranges :], upper[self.ranges :] = -0.5, 1 / CHOSEN - 0.5
        return lower, upper

    def _steps(self) -> list[_Steps]:
        """The encoding is linear in each value or its logarithm, so two points tell all of it."""
        encoding, space = self._view.encoding, self._view.history.space
        free = ((index, space.variables[index]) for index in space.free.tolist())
        ranges = [(index, each) for index, each in free if isinstance(each, Float)]
        if not any(each.step for _, each in ranges):
            return []
        pair = np.tile(encoding.to_problem(encoding.x0), (2, 1))
        pair[1] += np.abs(pair[0]) + [getattr(each, "step", None) or 1 for each in space.variables]
        first, second = self.inside(encoding.from_problem(pair))
        found = []
        for axis, (index, variable) in enumerate(ranges):
            if variable.step:
                low, high = np.log(pair[:, index]) if variable.log else pair[:, index]
                slope = (high - low) / (second[axis] - first[axis])
                found.append(_Steps(axis, variable, low - slope * first[axis], slope))
        return found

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
        for steps in self.steps:
            rounded[:, steps.axis] = steps.rounded(rounded[:, steps.axis])
        for choice in self.choices:
            winners = points[:, choice].argmax(axis=1)[:, None]
            rounded[:, choice] = CHOSEN * (winners == np.arange(choice.stop - choice.start))
        return rounded

    def allows(self, point: Array) -> bool:
        """Whether it keeps the constraints on the variables."""
        view = self._view
        return not view.history.goal.on_variables or view.region.allows(
            view.encoding.to_problem(self.outside(point))
        )

    def moved_in(self, point: Array) -> Array:
        """The point that would be evaluated in its place."""
        view = self._view
        return self.inside(view.encoding.from_problem(view.region.locate(self.outside(point))))

    def is_known(self, point: Array) -> bool:
        return self._view.history.at(self._view.encoding.to_problem(self.outside(point))) is not None
