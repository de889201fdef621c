"""Variables that linear equalities tie together, such as shares of a whole. No part is treated specially."""

import math
import operator
from collections.abc import Iterable
from decimal import MAX_PREC, Decimal, localcontext
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import compress, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lowbudget.core.constraints import Constraint, Equality
from lowbudget.core.errors import UsageError
from lowbudget.core.projection import Equations
from lowbudget.core.space import Array, Space
from lowbudget.core.variables import Choice, Float

_DIGITS = 9
"""A real share is rounded to so many digits of its range, so that its sum holds in a spreadsheet too."""
_MOST_ROUNDING = 0.025
"""The share of a sum that the rounding of its parts can explain."""
_MAX_REMEMBERED = 10_000
_FAR = 100.0
_MARGIN = 1.05
"""A plane's box reaches past the corners, so that each of them has some room."""


class Plane(NamedTuple):
    """Coordinates from -1 to 1 in which some variables move without changing any sum."""

    indices: list[int]
    origin: Array
    forward: Array
    backward: Array

    def numbers(self, coordinates: Array) -> Array:
        return self.origin + coordinates @ self.forward

    def coordinates(self, x: Array) -> Array:
        return (x[..., self.indices] - self.origin) @ self.backward


class Mixture:
    """Puts points on the equalities. It moves ranges that are on, and leaves choices and parents alone."""

    def __init__(self, space: Space, equalities: list[Equality]) -> None:
        self._space, self.equalities = space, equalities
        weights = [dict(each.weights) for each in equalities]
        self._at = [index for index, name in enumerate(space.keys) if any(name in each for each in weights)]
        self._variables = [space.variables[index] for index in self._at]
        rows = [[each.get(space.keys[index], Fraction()) for index in self._at] for each in weights]
        self._whole_rows = [_whole([*row, each.total]) for row, each in zip(rows, equalities, strict=True)]
        self.movable = [index for index in self._at if _is_movable(space, index)]
        self._moves = np.isin(self._at, self.movable)
        self._steps = np.array([getattr(each, "step", None) or 0.0 for each in self._variables])
        self._tables = {
            at: np.array(each.values, float)
            for at, each in enumerate(self._variables)
            if isinstance(each, Choice)
        }
        ends = [self._tables.get(at, [each.low, each.high]) for at, each in enumerate(self._variables)]
        self._low: Array = np.array(list(map(min, ends)))
        self._high: Array = np.array(list(map(max, ends)))
        for index in self._at:
            if space.variables[index].is_open:
                raise UsageError(f"{space.label(index)} is in an equality, so it needs two finite bounds.")
        totals = np.array([float(each.total) for each in equalities])
        self._system = Equations(np.array(rows, float), totals, self._high - self._low)
        self._is_always = np.array([not each.unless and each.applies({}) for each in equalities])
        self._solved = lru_cache(_MAX_REMEMBERED)(self._solve)
        self._refuse_the_impossible()

    @classmethod
    def of(cls, space: Space, constraints: Iterable[Constraint]) -> "Mixture | None":
        free = {space.keys[index] for index in range(space.dim) if _is_movable(space, index)}
        found = [
            each for each in constraints if isinstance(each, Equality) and free & dict(each.weights).keys()
        ]
        return cls(space, found) if found else None

    @cached_property
    def _widest(self) -> tuple[Array, Array]:
        """The least and the most that each variable can add, which includes nothing if it can be off."""
        is_optional = np.isin(self._at, list(self._space.needs))
        return (
            np.where(is_optional, np.minimum(self._low, 0), self._low),
            np.where(is_optional, np.maximum(self._high, 0), self._high),
        )

    def _refuse_the_impossible(self) -> None:
        ends = np.array(self._widest)[:, None] * self._system.matrix
        for each, least, most in zip(self.equalities, ends.min(0).sum(1), ends.max(0).sum(1), strict=True):
            total, slack = float(each.total), 1e-12 * (abs(least) + abs(most))
            if not least - slack <= total <= most + slack:
                raise UsageError(
                    f"The constraint '{each.text}' can never hold: within the bounds, its variables add up "
                    f"to between {least:.12g} and {most:.12g}, and not to {total:.12g}."
                )
        for each in compress(self.equalities, self._is_always):
            if each.total and (case := _all_off(self._space, [name for name, _ in each.weights])):
                raise UsageError(
                    f"The constraint '{each.text}' can never hold where {case}, since all its variables "
                    f'are off there. To keep it only elsewhere, write "{case} or {each.text}".'
                )
        always, (low, high) = self._system.only(self._is_always), self._widest
        steps = self._steps * (low == self._low)
        if always.solved((low + high) / 2, low, high, steps) is None:
            texts = " and ".join(dict.fromkeys(f"'{each.text}'" for each in self.equalities))
            cause = (
                "They contradict each other"
                if always.solved(low, low, high, 0 * steps) is None
                else "Its steps miss the sum"
            )
            raise UsageError(f"No point within the bounds keeps {texts}. {cause}.")

    def _state(self, x: Array) -> tuple[Array, Array, Array, NDArray[np.bool_]]:
        """For each row: what each variable adds, how low and high it may go, and which equalities apply."""
        space, amounts = self._space, x[:, self._at]
        for at, table in self._tables.items():
            amounts[:, at] = table[amounts[:, at].astype(int)]
        amounts *= (is_on := space.is_on(x)[:, self._at])
        applies = np.tile(self._is_always, (len(x), 1))
        if not applies.all():
            designs = [space.named(space.values(row)) for row in x]
            applies = np.array([[each.applies(design) for each in self.equalities] for design in designs])
        moves = is_on & self._moves
        return amounts, np.where(moves, self._low, amounts), np.where(moves, self._high, amounts), applies

    def _with(self, x: Array, amounts: Array) -> Array:
        x = x.copy()
        x[..., self.movable] = amounts[..., self._moves]
        return self._space.settled(x)

    def projected(self, x: Array) -> Array:
        """Many rows at once, and quickly. With unusual steps or factors, some may still miss a sum."""
        amounts, low, high, applies = self._state(x)
        return self._with(x, self._system.projected(amounts, low, high, applies, self._steps))

    def unrounded(self, x: Array) -> Array | None:
        """A point on the equalities of which this one may be a rounding, as 0.333 is of a third.

        A share that is on a bound or has steps stays as it is.
        """
        amounts, low, high, applies = self._state(x[None])
        stays = (amounts == low) | (amounts == high) | (self._steps > 0)
        found = self._nearest(
            x, amounts, np.where(stays, amounts, low), np.where(stays, amounts, high), applies
        )
        exponents = [Decimal(repr(each)).normalize().as_tuple().exponent for each in amounts[~stays].tolist()]
        moves, own = np.abs(found - x), self._state(found[None])[0][0]
        is_near = (
            moves.max() <= 10.0 ** min([0, *map(int, exponents)])
            and moves.sum() <= _MOST_ROUNDING * np.abs(own).sum()
        )
        return found if is_near and not self._system.only(applies[0]).misses(own) else None

    def nearest(self, x: Array) -> Array:
        """A point nearby that keeps the equalities in decimals, if its choices and conditions allow one."""
        return self._nearest(x, *self._state(x[None]))

    def _nearest(
        self, x: Array, amounts: Array, low: Array, high: Array, applies: NDArray[np.bool_]
    ) -> Array:
        found = self._system.projected(amounts, low, high, applies, self._steps)[0]
        if self._system.only(applies[0]).misses(found):
            found = self._solved(*(tuple(each.tolist()) for each in (found, low[0], high[0], applies[0])))
        numbers, is_free = found.tolist(), low[0] < high[0]
        for at in np.flatnonzero(is_free).tolist():
            if isinstance(variable := self._variables[at], Float):
                is_kept = variable.step or numbers[at] in (variable.low, variable.high)
                numbers[at] = variable.nearest(
                    numbers[at] if is_kept else round(numbers[at], self._decimals[at])
                )
        room = np.minimum(numbers - low[0], high[0] - numbers)
        pivots = [
            at for at in np.argsort(-room, kind="stable").tolist() if is_free[at] and not self._steps[at]
        ]
        exact = self._balanced(numbers, pivots, applies[0]) if pivots else numbers
        return self._with(x, np.clip(exact, low[0], high[0]) + 0.0)

    def _solve(self, *parts: tuple[float, ...]) -> Array:
        x, low, high, applies = map(np.array, parts)
        found = self._system.only(applies).solved(x, low, high, self._steps)
        return x if found is None else found

    def _balanced(self, numbers: list[float], pivots: list[int], applies: NDArray[np.bool_]) -> list[float]:
        """Gauss-Jordan in fractions: the first of the `pivots` that can, takes up what rounding has left."""
        typed, rows = [Decimal(repr(each)) for each in numbers], dict[int, list[Any]]()
        for *weights, total in compress(self._whole_rows, applies):
            with localcontext(prec=MAX_PREC):  # Sums of decimals are exact too, and far quicker.
                row = [*weights, Fraction(total - sum(map(operator.mul, weights, typed)))]
            for pivot, other in rows.items():
                row = _less(row, other, pivot)
            if (own := next((each for each in pivots if row[each]), None)) is not None:
                rows = {pivot: _less(other, row, own) for pivot, other in rows.items()} | {own: row}
        moved = {at: float(Fraction(typed[at]) + row[-1] / row[at]) for at, row in rows.items()}
        return [moved.get(at, number) for at, number in enumerate(numbers)]

    def normals(self, x: Array) -> Array:
        """A row of factors, one for each variable of the space, for each equality that applies."""
        normals = np.zeros((len(self.equalities), self._space.dim))
        normals[:, self._at] = self._system.matrix
        return normals[self._state(x[None])[3][0]]

    def drawn(self, x: Array, rng: np.random.Generator) -> Array:
        """The rows with mixtures that are uniform, given their choices. They are not yet on their steps."""
        amounts, low, high, applies = self._state(x)
        half = self._steps / 2 * (low < high)  # The ends get as much room as the other steps.
        low, high, cases = low - half, high + half, np.hstack([low, high, applies])
        for case in np.unique(cases, axis=0):
            first = (rows := np.flatnonzero((cases == case).all(axis=1)))[0]
            amounts[rows] = self._system.only(applies[first]).drawn(low[first], high[first], len(rows), rng)
        return self._with(x, amounts)

    @cached_property
    def _reach(self) -> tuple[Array, Array]:
        """The middle of all that the equalities allow, and how widely each variable can vary there."""
        return self._system.only(self._is_always).extent(*self._widest)

    @cached_property
    def _decimals(self) -> list[int]:
        widths = np.where(self._reach[1] > 0, self._reach[1], 1.0)
        return (_DIGITS - np.ceil(np.log10(widths) - 1e-6)).astype(int).tolist()

    @cached_property
    def plane(self) -> Plane | None:
        """Of the variables on a linear scale, in equalities that always apply."""
        system, (centre, widths) = self._system.only(self._is_always), self._reach
        is_linear = [not getattr(each, "log", True) for each in self._variables]
        own = np.flatnonzero(self._moves & is_linear & system.matrix.any(axis=0))
        if not len(own):
            return None
        free = own[widths[own] > 0]
        forward, backward = np.zeros(
            (2, len(axes := _even_axes(system.matrix[:, free] * widths[free])), len(centre))
        )
        forward[:, free], backward[:, free] = axes * widths[free], axes / widths[free]
        corners = system.projected(centre + _FAR * np.vstack([forward, -forward]), *self._widest)
        radius = _MARGIN * np.abs((corners - centre) @ backward.T).max(initial=0) or 1.0
        indices = [self._at[at] for at in own.tolist()]
        return Plane(indices, centre[own], radius * forward[:, own], backward[:, own].T / radius)


def _is_movable(space: Space, index: int) -> bool:
    variable = space.variables[index]
    return isinstance(variable, Float) and variable.count > 1 and index not in space.parents


def _all_off(space: Space, names: list[str]) -> str:
    """A value of one variable that turns all of these off, if there is any."""
    needs = [space.needs.get(index, {}) for index, name in enumerate(space.keys) if name in names]
    for parent in (at for at in space.outer_first if all(at in each for each in needs)):
        variable, wanted = space.variables[parent], {number for each in needs for number in each[parent]}
        numbers = () if variable.is_open else islice(variable.numbers(), len(wanted) + 1)
        if others := [number for number in numbers if number not in wanted]:
            return f"{space.keys[parent]} == {variable.value(others[0])!r}"
    return ""


def _whole(row: list[Fraction]) -> list[int]:
    scale = math.lcm(*(each.denominator for each in row))
    return [int(each * scale) for each in row]


def _less(row: list[Any], other: list[Any], pivot: int) -> list[Any]:
    """Less the multiple of the `other` that leaves nothing at the `pivot`."""
    times = Fraction(row[pivot], other[pivot])
    return [own - times * each for own, each in zip(row, other, strict=True)] if times else row


def _even_axes(normals: Array) -> Array:
    """Orthonormal rows that are normal to these, and as near as can be to the waves of Hartley's transform.

    Each wave moves all variables by about as much, so a box in these axes favours none of them.
    """
    from scipy.linalg import null_space

    count = normals.shape[1]
    basis = null_space(normals).T if count else np.empty((0, 0))
    angles = 2 * np.pi * np.outer(np.arange(count - len(basis), count), np.arange(count)) / (count or 1)
    left, _, right = np.linalg.svd((np.cos(angles) + np.sin(angles)) @ basis.T)
    return left @ right @ basis
