"""The coordinates that an optimizer works in, and their map to the problem's own and back."""

import math
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from lowbudget.core.mixture import Mixture
from lowbudget.core.space import Array, Space
from lowbudget.core.variables import Choice, Float, Variable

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
    coordinates of choices come last: one for each value, of which the largest wins. An ordered choice
    is a range of positions.

    Every point is put on the equalities of the `mixture`. If it is `reduced`, the variables in those
    share the fewer coordinates that are left, which follow the ranges.
    """

    def __init__(
        self, space: Space, box_only: bool, mixture: Mixture | None = None, reduced: bool = False
    ) -> None:
        self.space, self.mapping, self.mixture = space, mapping_of(space, box_only), mixture
        self._plane = plane = mixture.plane if mixture and reduced else None
        free = {
            index: space.variables[index]
            for index in space.free.tolist()
            if not (plane and index in plane.indices)
        }
        sizes = {
            index: len(each.values)
            for index, each in free.items()
            if isinstance(each, Choice) and not each.ordered
        }
        self.ranges = {index: _as_range(each) for index, each in free.items() if index not in sizes}
        """The variables that have one coordinate each, in that order, by their index in the space."""
        self.shared = slice(len(self.ranges), len(self.ranges) + (len(plane.forward) if plane else 0))
        edges = list(accumulate(sizes.values(), initial=self.shared.stop))
        self.choices = dict(zip(sizes, map(slice, edges, edges[1:]), strict=True))
        """The coordinates of each choice, by its index in the space."""
        self.places = {index: slice(at, at + 1) for at, index in enumerate(self.ranges)} | self.choices
        """Those of any variable that has its own."""
        self.dim = edges[-1]
        self.owners = np.repeat(np.arange(edges[0] + len(sizes)), [1] * edges[0] + list(sizes.values()))
        """For each coordinate, which variable it belongs to, counted in this order."""
        self.is_tied = np.array([bool(mixture and index in mixture.movable) for index in self.ranges], bool)
        """For each range, whether equalities move it."""
        self._at = np.array(list(self.ranges), int)
        self._positions = {
            index for index in self.ranges if index in space.parents or isinstance(free[index], Choice)
        }
        """The ranges that mean nothing between their steps."""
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

    @property
    def is_reduced(self) -> bool:
        return self._plane is not None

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
        if self._plane:
            self.lower[self.shared], self.upper[self.shared] = -RADIUS, RADIUS
        if self._plane and space.x0 is not None:
            self.x0[self.shared] = RADIUS * self._plane.coordinates(np.array(space.x0)).clip(-1, 1)

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        """Rows that are uniform in a box, and standard Gaussian around the start without one.

        Mixtures are uniform among those that keep their equalities.
        """
        if self.mapping == "none":
            z = self.x0 + rng.standard_normal((count, self.dim))
        else:
            z = rng.uniform(self.lower, self.upper, (count, self.dim))
        if self.mixture:
            is_drawn = np.append(self.is_tied, np.arange(len(self.ranges), self.dim) < self.shared.stop)
            z[:, is_drawn] = self.from_problem(self.mixture.drawn(self.numbers(z), rng))[:, is_drawn]
        return z

    def to_problem(self, z: Array, rounded: bool = True) -> Array:
        """The problem's point for the optimizer's: always a new array, and always within bounds.

        Unless it is `rounded`, it is neither on its steps nor on the equalities.
        """
        z = np.minimum(np.maximum(z, self.lower), self.upper)
        x = z if self._is_identity else self._typed(z, rounded)
        return self.mixture.nearest(x) if self.mixture and rounded else x

    def _offsets(self, z: Array) -> Array:
        own, x0 = z[..., : len(self._at)], self.x0[: len(self._at)]
        return np.tan(own * (np.pi / (2 * RADIUS))) if self.mapping == "tangent" else own - x0

    def _inside(self, offset: Array) -> Array:
        # Measuring from the start maps x0 to the user's own numbers, without rounding.
        return np.minimum(np.maximum(self._start + offset * self._step, self._low), self._high)

    def _typed(self, z: Array, rounded: bool) -> Array:
        space, inside = self.space, self._inside(offset := self._offsets(z))
        if space.is_plain and self.dim == space.dim:
            return inside
        x = space.lower.copy()
        x[self._at] = inside
        if self._plane:
            x[self._plane.indices] = self._plane.numbers(z[self.shared] / RADIUS)
        if space.is_plain:
            return x
        for place, (index, variable) in enumerate(self.ranges.items()):
            if space.x0 is not None and not offset[place]:
                x[index] = space.x0[index]
            elif space.bounded and abs(z[place]) == RADIUS:
                x[index] = variable.high if z[place] > 0 else variable.low
            else:
                number = math.exp(x[index]) if variable.log else float(x[index])
                is_due = (rounded and not self.is_tied[place]) or index in self._positions
                x[index] = variable.nearest(number) if is_due else number
        for index, coordinates in self.choices.items():
            x[index] = z[coordinates].argmax()
        return space.settled(x)

    def numbers(self, z: Array) -> Array:
        """The problem's rows, quickly. Only what must be a whole number is rounded."""
        numbers, x = self._inside(self._offsets(z)), np.tile(self.space.lower, (len(z), 1))
        x[:, self._at] = np.exp(numbers, out=numbers, where=self._is_log)
        for index in self._positions:
            x[:, index] = list(map(self.ranges[index].nearest, x[:, index].tolist()))
        for index, coordinates in self.choices.items():
            x[:, index] = z[:, coordinates].argmax(axis=1)
        return x

    def settled(self, z: Array) -> Array:
        """Many rows at once, with what is off at its middle and with mixtures on their equalities."""
        x = self.space.settled(self.numbers(z))
        return self.from_problem(self.mixture.projected(x) if self.mixture else x)

    def is_on(self, z: Array) -> NDArray[np.bool_]:
        """For each coordinate of each row, whether its variable is on."""
        is_on, found = self.space.is_on(self.numbers(z)), np.ones(z.shape, bool)
        for index in self.space.needs.keys() & self.places.keys():
            found[:, self.places[index]] = is_on[:, index, None]
        return found

    def normals(self, z: Array) -> Array:
        """For each equality, how fast its sum changes along each range at a point."""
        if not self.mixture:
            return np.empty((0, len(self.ranges)))
        x = self.to_problem(z)
        return self.mixture.normals(x)[:, self._at] * self._step * np.where(self._is_log, x[self._at], 1)

    def from_problem(self, x: Array) -> Array:
        """The optimizer's point for the problem's, or a row for each row. It is not clipped."""
        z = np.empty((*x.shape[:-1], self.dim))
        offset = (self._scaled(x) - self._start) / self._step
        is_tangent, count = self.mapping == "tangent", len(self._at)
        z[..., :count] = np.arctan(offset) * (2 * RADIUS / np.pi) if is_tangent else offset + self.x0[:count]
        if self._plane:
            z[..., self.shared] = RADIUS * self._plane.coordinates(x)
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


def _as_range(variable: Variable) -> Float:
    return Float(0, variable.high, step=1) if isinstance(variable, Choice) else variable


def _reach(variable: Float) -> tuple[float, float]:
    half = (variable.step or 0) / 2
    if not variable.log:
        return variable.low - half, variable.high + half
    low = math.log(max(variable.low - half, variable.low / 2)) if variable.low else -_MAX_LOG
    return low, min(math.log(variable.high + half), _MAX_LOG)


def _natural_step(variable: Float, start: float, width: float) -> float:
    """A fifth of a closed range. Where an end is open, only the start tells a variable's size."""
    if not variable.is_open:
        return width / 5
    return 1.0 if variable.log else max(abs(start) / 2, variable.step or 0) or 1.0
