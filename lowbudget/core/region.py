"""The part of a space that constraints on the variables allow."""

import itertools
from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np

from lowbudget.core.constraints import Constraint
from lowbudget.core.encoding import Encoding
from lowbudget.core.errors import UsageError
from lowbudget.core.mixture import Mixture
from lowbudget.core.space import Array, Space
from lowbudget.core.variables import Choice

_DRAWS, _BATCH, _SEARCHES, _HALVINGS, _MAX_MOVES = 500, 20, 30, 30, 50
_MAX_LISTED = 200_000
"""A space of up to so many points is searched whole before it counts as empty or used up."""
_SLACK = 1e-9
"""The solver aims this far inside, since it ends on either side of its target."""


class Region:
    """Turns an optimizer's points into points that may be evaluated."""

    def __init__(self, encoding: Encoding, constraints: tuple[Constraint, ...]) -> None:
        self.encoding, self._space, self._constraints = encoding, encoding.space, constraints
        self._whole = (
            Encoding(self._space, encoding.mapping == "tangent", encoding.mixture)
            if encoding.is_reduced
            else encoding
        )
        """Points are repaired where each variable has a coordinate, so that its bounds are a box."""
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

    @staticmethod
    @lru_cache(maxsize=8)  # A worker makes many runs on one problem.
    def of(
        space: Space, constraints: tuple[Constraint, ...], box_only: bool = False, reduced: bool = False
    ) -> "Region":
        """Raises if the constraints leave nothing to search. The last two are those of `Encoding`."""
        mixture = Mixture.of(space, constraints)
        if mixture and not Encoding(space, box_only, mixture, reduced=True).dim:
            raise UsageError("The equalities leave only one point, so there is nothing to optimize.")
        return Region(Encoding(space, box_only, mixture, reduced), constraints)

    @property
    def is_limited(self) -> bool:
        """Whether there is any constraint on the variables."""
        return bool(self._constraints)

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
        z = self._whole.from_problem(x) if self._whole.mixture else z
        z = z.clip(self._whole.lower, self._whole.upper)
        return x if self.allows(x := self._nearby(z)) else self._last_allowed_towards(z)

    def candidates(self, rng: np.random.Generator) -> Iterator[Array]:
        """Allowed points: random ones first and then, if there are few, all of them."""
        draws = (z for _ in range(_DRAWS // _BATCH) for z in self._whole.draw(rng, _BATCH))
        yield from filter(self.allows, map(self._whole.to_problem, draws))
        if self._space.size <= _MAX_LISTED:
            grid = itertools.product(*(variable.numbers() for variable in self._space.variables))
            yield from filter(self.allows, map(self._space.settled, map(np.array, grid)))
        elif self._constraints:
            yield from filter(self.allows, (self._nearby(self._draw(rng)) for _ in range(_SEARCHES)))

    @cached_property
    def _anchor(self) -> Array | None:
        """Any allowed point."""
        start = self._whole.to_problem(self._whole.x0)
        start = start if self.allows(start) else self._nearby(self._whole.x0)
        return start if self.allows(start) else next(self.candidates(np.random.default_rng(0)), None)

    def _draw(self, rng: np.random.Generator) -> Array:
        return self._whole.draw(rng, 1)[0]

    def _params(self, x: Array) -> dict[str, object]:
        return dict(self._space.named(self._space.values(x)))

    def _violation(self, x: Array) -> float:
        params = self._params(x)
        return sum(constraint.violation(params) for constraint in self._constraints)

    def _nearby(self, z: Array) -> Array:
        """The nearest allowed point if steps are ignored, rounded, and then mended one step at a time."""
        from scipy.linalg import orth
        from scipy.optimize import Bounds, minimize

        mixture = self._whole.mixture
        others = [each for each in self._constraints if not (mixture and each in mixture.equalities)]

        def room(point: Array) -> Array:
            params = self._params(self._whole.to_problem(point, rounded=False))
            excess = [each.excess(params) for each in others]
            return -np.nan_to_num(excess, nan=1e6) - _SLACK

        conditions = [{"type": "ineq", "fun": room}]
        if mixture:
            z = self._whole.from_problem(self._whole.to_problem(z))
            normals = np.zeros((self._whole.dim, len(own := self._whole.normals(z))))
            normals[: own.shape[1]] = (own * self._whole.is_on(z[None])[:, : own.shape[1]]).T
            across = orth(normals).T
            conditions.append(
                {"type": "eq", "fun": lambda point: across @ (point - z), "jac": lambda _: across}
            )
        found = minimize(
            lambda point: (float((point - z) @ (point - z)), 2 * (point - z)),
            z,
            jac=True,
            method="SLSQP",
            bounds=Bounds(self._whole.lower, self._whole.upper),
            constraints=conditions,
            options={"ftol": 1e-12},
        )
        x = self._whole.to_problem(found.x if np.isfinite(found.x).all() else z)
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
                yield self._mended(np.concatenate((x[:index], [number], x[index + 1 :])))
        tied = itertools.compress(self._whole.ranges.items(), self._whole.is_tied)
        for pair in itertools.permutations([(index, each) for index, each in tied if each.step], 2):
            moved = x.copy()
            for (index, share), sign in zip(pair, (-1, 1), strict=True):
                moved[index] = share.nearest(float(x[index]) + sign * (share.step or 0))
            yield self._space.settled(moved)

    def _mended(self, x: Array) -> Array:
        x = self._space.settled(x)
        return self._whole.mixture.nearest(x) if self._whole.mixture else x

    def _last_allowed_towards(self, z: Array) -> Array:
        allowed = np.array(self._anchor, float)
        inner = self._whole.from_problem(allowed)
        for _ in range(_HALVINGS):
            middle = (inner + z) / 2
            if self.allows(x := self._whole.to_problem(middle)):
                inner, allowed = middle, x
            else:
                z = middle
        return allowed
