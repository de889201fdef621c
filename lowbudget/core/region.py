"""The part of a space that constraints on the variables allow."""

import itertools
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from lowbudget.core.constraints import Constraint
from lowbudget.core.encoding import Encoding
from lowbudget.core.errors import UsageError
from lowbudget.core.space import Array
from lowbudget.core.variables import Choice

_DRAWS, _SEARCHES, _HALVINGS, _MAX_MOVES = 500, 30, 30, 50
_MAX_LISTED = 200_000
"""A space of up to so many points is searched whole before it counts as empty or used up."""
_SLACK = 1e-9
"""The solver aims this far inside, since it ends on either side of its target."""


class Region:
    """Turns an optimizer's points into points that may be evaluated."""

    def __init__(self, encoding: Encoding, constraints: tuple[Constraint, ...]) -> None:
        self.encoding, self._space, self._constraints = encoding, encoding.space, constraints
        if not constraints:
            return
        for (at, start), constraint in itertools.product(enumerate(self._space.starts, 1), constraints):
            if constraint.violation(self._params(np.array(start))):
                subject = f"start {at} of x0" if self._space.further_starts else "x0"
                raise UsageError(f"{subject} breaks the constraint '{constraint.text}'.")
        if self._anchor is None:
            texts = " and ".join(dict.fromkeys(f"'{constraint.text}'" for constraint in constraints))
            raise UsageError(
                f"No point within the bounds was found that keeps {texts}. Look for a contradiction, "
                "widen the bounds, or give a point that keeps them as x0."
            )

    def allows(self, x: Array) -> bool:
        return not self._constraints or not self._violation(x)

    def excess(self, x: Array) -> Array:
        """How far the problem's point breaks each constraint, as `Constraint.excess` has it."""
        params = self._params(x)
        return np.array([constraint.excess(params) for constraint in self._constraints])

    def locate(self, z: Array) -> Array:
        """The problem's point for the optimizer's, or an allowed one nearby."""
        x = self.encoding.to_problem(z)
        if not self._constraints or self.allows(x):
            return x
        z = z.clip(self.encoding.lower, self.encoding.upper)
        return x if self.allows(x := self._nearby(z)) else self._last_allowed_towards(z)

    def candidates(self, rng: np.random.Generator) -> Iterator[Array]:
        """Allowed points: random ones first and then, if there are few, all of them."""
        draws = (self.encoding.to_problem(self._draw(rng)) for _ in range(_DRAWS))
        yield from filter(self.allows, draws)
        if self._space.size <= _MAX_LISTED:
            grid = itertools.product(*(variable.numbers() for variable in self._space.variables))
            yield from filter(self.allows, map(np.array, grid))
        elif self._constraints:
            yield from filter(self.allows, (self._nearby(self._draw(rng)) for _ in range(_SEARCHES)))

    @cached_property
    def _anchor(self) -> Array | None:
        """Any allowed point."""
        start = self.encoding.to_problem(self.encoding.x0)
        start = start if self.allows(start) else self._nearby(self.encoding.x0)
        return start if self.allows(start) else next(self.candidates(np.random.default_rng(0)), None)

    def _draw(self, rng: np.random.Generator) -> Array:
        return self.encoding.draw(rng, 1)[0]

    def _params(self, x: Array) -> dict[str, object]:
        return dict(self._space.named(self._space.values(x)))

    def _violation(self, x: Array) -> float:
        params = self._params(x)
        return sum(constraint.violation(params) for constraint in self._constraints)

    def _nearby(self, z: Array) -> Array:
        """The nearest allowed point if steps are ignored, rounded, and then mended one step at a time."""
        from scipy.optimize import Bounds, minimize

        def room(point: Array) -> Array:
            excess = self.excess(self.encoding.to_problem(point, rounded=False))
            return -np.nan_to_num(excess, nan=1e6) - _SLACK

        found = minimize(
            lambda point: (float((point - z) @ (point - z)), 2 * (point - z)),
            z,
            jac=True,
            method="SLSQP",
            bounds=Bounds(self.encoding.lower, self.encoding.upper),
            constraints={"type": "ineq", "fun": room},
            options={"ftol": 1e-12},
        )
        x = self.encoding.to_problem(found.x if np.isfinite(found.x).all() else z)
        for _ in range(_MAX_MOVES):
            if not self._violation(x) or (moved := min([x, *self._neighbours(x)], key=self._violation)) is x:
                break
            x = moved
        return x

    def _neighbours(self, x: Array) -> Iterator[Array]:
        for index, variable in enumerate(self._space.variables):
            if isinstance(variable, Choice):
                numbers = list(variable.numbers())
            else:
                steps = (-variable.step, variable.step) if variable.step else ()
                numbers = [variable.nearest(float(x[index]) + step) for step in steps]
            for number in numbers:
                yield np.concatenate((x[:index], [number], x[index + 1 :]))

    def _last_allowed_towards(self, z: Array) -> Array:
        allowed = np.array(self._anchor, float)
        inner = self.encoding.from_problem(allowed)
        for _ in range(_HALVINGS):
            middle = (inner + z) / 2
            if self.allows(x := self.encoding.to_problem(middle)):
                inner, allowed = middle, x
            else:
                z = middle
        return allowed
