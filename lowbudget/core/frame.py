"""The coordinates that an optimizer works in, and their map to the problem's own."""

import numpy as np

from lowbudget.core.space import Array, Space

RADIUS = 5.0
"""Every box is shown to an optimizer as [-RADIUS, RADIUS] in each variable, as BBOB's is."""


def mapping_of(space: Space, box_only: bool) -> str:
    return "linear" if space.bounded else "tangent" if box_only else "none"


class Frame:
    """How a space looks to an optimizer. `mapping` names the map, and is stored with the run.

    - `linear`: a box, stretched to [-5, 5]. Fixed variables are hidden.
    - `none`: an unbounded space, in units of its natural step.
    - `tangent`: an unbounded space for an optimizer that needs a box. Uniform points in the box
      become Cauchy points around the start, and the box's faces lie 1.6e16 steps away.
    """

    def __init__(self, space: Space, box_only: bool) -> None:
        self.mapping = mapping_of(space, box_only)
        self._space = space
        self._free = free = space.free
        self.dim = len(free)
        self._start, self._low, self._high = space.start[free], space.lower[free], space.upper[free]
        if space.bounded:
            self._step = self._high / (2 * RADIUS) - self._low / (2 * RADIUS)
            centre = self._low / 2 + self._high / 2
            self.x0 = np.clip((self._start - centre) / self._step, -RADIUS, RADIUS)
        else:
            self._step = np.full(self.dim, space.scale)
            self.x0 = np.zeros(self.dim) if box_only else self._start / self._step
        self.upper = np.full(self.dim, np.inf if self.mapping == "none" else RADIUS)
        self.lower = -self.upper
        self._is_identity = (
            self.mapping != "tangent"
            and self.dim == space.dim
            and np.array_equal(self._low, self.lower)
            and np.array_equal(self._high, self.upper)
            and bool((self._step == 1).all())
        )

    def to_problem(self, z: Array) -> Array:
        """The problem's point for the optimizer's: always a new array, and always within bounds."""
        z = np.minimum(np.maximum(z, self.lower), self.upper)
        if self._is_identity:
            return z
        offset = np.tan(z * (np.pi / (2 * RADIUS))) if self.mapping == "tangent" else z - self.x0
        # Measuring from the start maps x0 to the user's own numbers, without rounding.
        inside = np.minimum(np.maximum(self._start + offset * self._step, self._low), self._high)
        if self.dim == self._space.dim:
            return inside
        x = self._space.start.copy()
        x[self._free] = inside
        return x
