"""The coordinates that an optimizer works in, and their map to the problem's own and back."""

import math
from itertools import accumulate

import numpy as np

from lowbudget.core.space import Array, Space, is_open
from lowbudget.core.variables import Choice, Float

RADIUS = 5.0
"""Every box is shown to an optimizer as [-RADIUS, RADIUS] in each coordinate, as BBOB's is."""

_CHOSEN = 0.5
"""The coordinate of a point's choice. Those of the other choices are its negative, one small step away."""
_MAX_LOG = 700.0


def mapping_of(space: Space, box_only: bool) -> str:
    return "linear" if space.bounded else "tangent" if box_only else "none"


class Encoding:
    """How a space looks to an optimizer. `mapping` names the map, and is stored with the run.

    - `linear`: a box, stretched to [-5, 5].
    - `none`: a space with an open end, in units of each variable's natural step.
    - `tangent`: the same for an optimizer that needs a box. Uniform points in the box become
      Cauchy points around the start, and the box's faces lie 1.6e16 steps away.

    Fixed variables are hidden. A logarithmic variable is shown as its logarithm. One with steps is
    rounded, and reaches half a step past each end, so that all its values get an equal share. The
    coordinates of choices come last: one for each value, of which the largest wins.
    """

    def __init__(self, space: Space, box_only: bool) -> None:
        self.space, self.mapping = space, mapping_of(space, box_only)
        free = {index: space.variables[index] for index in space.free.tolist()}
        self.ranges = {index: each for index, each in free.items() if isinstance(each, Float)}
        """The variables that have one coordinate each, in that order, by their index in the space."""
        sizes = {index: len(each.values) for index, each in free.items() if isinstance(each, Choice)}
        edges = list(accumulate(sizes.values(), initial=len(self.ranges)))
        self.choices = dict(zip(sizes, map(slice, edges, edges[1:]), strict=True))
        """The coordinates of each choice, by its index in the space."""
        self.places = {index: slice(at, at + 1) for at, index in enumerate(self.ranges)} | self.choices
        """Those of any variable."""
        self.dim = edges[-1]
        self.owners = np.repeat(np.arange(len(free)), [1] * len(self.ranges) + list(sizes.values()))
        """For each coordinate, which of those variables it belongs to, counted in their order."""
        self._at = np.array(list(self.ranges), int)
        self._is_log = np.array([each.log for each in self.ranges.values()], bool)
        self._low, self._high = np.array([_reach(each) for each in self.ranges.values()]).reshape(-1, 2).T
        self._lay_out()
        self._is_identity = (
            space.is_plain
            and self.mapping != "tangent"
            and self.dim == space.dim
            and np.array_equal(self._low, self.lower)
            and np.array_equal(self._high, self.upper)
            and bool((self._step == 1).all())
        )

    def _lay_out(self) -> None:
        """Set `_start` and `_step`, and from them `x0`, `lower` and `upper`."""
        space, low, high, count = self.space, self._low, self._high, len(self._at)
        centre = np.clip(low / 2 + high / 2, low, high) if space.bounded else np.zeros(count)
        self._start = centre if space.x0 is None else self._scaled(np.array(space.x0))
        self.upper = np.full(self.dim, np.inf if self.mapping == "none" else RADIUS)
        self.lower, self.x0 = -self.upper, np.zeros(self.dim)
        if space.bounded:
            self._step = high / (2 * RADIUS) - low / (2 * RADIUS)
            self.x0[:count] = np.clip((self._start - centre) / self._step, -RADIUS, RADIUS)
        elif space.scale:
            self._step = np.full(count, space.scale)
        else:
            ranges = zip(self.ranges.values(), self._start.tolist(), high - low, strict=True)
            self._step = np.array([_natural_step(*each) for each in ranges])
        if self.mapping == "none":
            self.x0[:count], self.lower[:count], self.upper[:count] = (self._start, low, high) / self._step
        if space.x0 is not None:
            self._mark_choices(np.array(space.x0), self.x0)

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        """Rows that are uniform in a box, and standard Gaussian around the start without one."""
        if self.mapping == "none":
            return self.x0 + rng.standard_normal((count, self.dim))
        return rng.uniform(self.lower, self.upper, (count, self.dim))

    def to_problem(self, z: Array, rounded: bool = True) -> Array:
        """The problem's point for the optimizer's: always a new array, and always within bounds."""
        z = np.minimum(np.maximum(z, self.lower), self.upper)
        if self._is_identity:
            return z
        space, own, x0 = self.space, z[: len(self._at)], self.x0[: len(self._at)]
        offset = np.tan(own * (np.pi / (2 * RADIUS))) if self.mapping == "tangent" else own - x0
        # Measuring from the start maps x0 to the user's own numbers, without rounding.
        inside = np.minimum(np.maximum(self._start + offset * self._step, self._low), self._high)
        if space.is_plain and self.dim == space.dim:
            return inside
        x = space.lower.copy()
        x[self._at] = inside
        if not space.is_plain:
            self._give_types(x, z, offset, rounded)
        return x

    def _give_types(self, x: Array, z: Array, offset: Array, rounded: bool) -> None:
        for place, (index, variable) in enumerate(self.ranges.items()):
            if self.space.x0 is not None and not offset[place]:
                x[index] = self.space.x0[index]
            elif self.space.bounded and abs(z[place]) == RADIUS:
                x[index] = variable.high if z[place] > 0 else variable.low
            else:
                number = math.exp(x[index]) if variable.log else float(x[index])
                x[index] = variable.nearest(number) if rounded else number
        for index, coordinates in self.choices.items():
            x[index] = z[coordinates].argmax()

    def from_problem(self, x: Array) -> Array:
        """The optimizer's point for the problem's, or a row for each row. It is not clipped."""
        z = np.empty((*x.shape[:-1], self.dim))
        offset = (self._scaled(x) - self._start) / self._step
        is_tangent, count = self.mapping == "tangent", len(self._at)
        z[..., :count] = np.arctan(offset) * (2 * RADIUS / np.pi) if is_tangent else offset + self.x0[:count]
        self._mark_choices(x, z)
        return z

    def _scaled(self, x: Array) -> Array:
        numbers = x[..., self._at]
        numbers[..., self._is_log] = np.log(np.maximum(numbers[..., self._is_log], math.exp(-_MAX_LOG)))
        return numbers

    def _mark_choices(self, x: Array, z: Array) -> None:
        for index, coordinates in self.choices.items():
            chosen = x[..., index, None] == np.arange(coordinates.stop - coordinates.start)
            z[..., coordinates] = np.where(chosen, _CHOSEN, -_CHOSEN)


def _reach(variable: Float) -> tuple[float, float]:
    half = (variable.step or 0) / 2
    if not variable.log:
        return variable.low - half, variable.high + half
    low = math.log(max(variable.low - half, variable.low / 2)) if variable.low else -_MAX_LOG
    return low, min(math.log(variable.high + half), _MAX_LOG)


def _natural_step(variable: Float, start: float, width: float) -> float:
    """A fifth of a closed range. Where an end is open, only the start tells a variable's size."""
    if not is_open(variable):
        return width / 5
    return 1.0 if variable.log else max(abs(start) / 2, variable.step or 0) or 1.0
