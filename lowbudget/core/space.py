"""A problem's variables, in the user's own units."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from lowbudget.core.conditions import Needs, condition_text, needs_of
from lowbudget.core.declarations import (
    label_of,
    names_of,
    pairs_of,
    start_number,
    start_values,
    starts_in,
    variables_of,
)
from lowbudget.core.errors import UsageError
from lowbudget.core.limits import MAX_DIM, whole_number
from lowbudget.core.variables import Choice, Float, Value, Variable, from_description

Array = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Space:
    """The variables, and where a search starts."""

    variables: tuple[Variable, ...]
    x0: tuple[float, ...] | None = None
    """The user's own start. It is evaluated first."""
    names: tuple[str, ...] = ()
    by_name: bool = False
    """Whether the function takes each variable as a keyword, and not all as one vector."""
    scale: float | None = None
    """The natural step of every variable, in a space that has no bounds at all."""
    further_starts: tuple[tuple[float, ...], ...] = ()
    unstated: tuple[tuple[int, ...], ...] = ()
    """For each start, the variables that the user left out. Constraints may still move those."""

    @classmethod
    def box(cls, dim: int, radius: float) -> Self:
        return cls((Float(-radius, radius),) * dim)

    @classmethod
    def unbounded(cls, dim: int, scale: float = 1.0) -> Self:
        return cls((Float(None, None),) * dim, scale=scale)

    @classmethod
    def from_user(cls, bounds: Any = None, dim: object = None, x0: Any = None, variables: Any = None) -> Self:
        """Check and convert what a user typed. `bounds` and `x0` may be lists or go by name."""
        size = None if dim is None else whole_number("dim", dim, 1, MAX_DIM)
        if variables is not None and bounds is not None:
            raise UsageError("Give variables or bounds, not both.")
        if variables is not None and not (isinstance(variables, Mapping) and variables):
            raise UsageError(
                f"variables must be a dict that gives each name its range or choices, not {variables!r:.80}."
            )
        starts = starts_in(x0, variables)
        length = size or (np.size(starts[0]) if starts and variables is None else 1)
        if hasattr(bounds, "lb") and hasattr(bounds, "ub"):
            bounds = pairs_of(bounds, length)
        declared = bounds if variables is None else variables
        if declared is not None:
            space = cls(
                variables_of(declared, variables is not None), None, names_of(declared), bool(variables)
            )
        elif size or x0 is not None:
            space = cls.unbounded(whole_number("dim", length, 1, MAX_DIM))
        else:
            raise UsageError(
                "The bounds are missing. Give bounds, as in [[0,1],[2,5]], or variables, or dim for an "
                "unbounded problem. On the command line, these are problem.bounds and so on."
            )
        if size not in (None, space.dim):
            raise UsageError(f"dim is {size}, but {space.dim} variables are declared.")
        _ = space.needs  # An impossible condition is refused here.
        if not len(space.free):
            raise UsageError("Every variable has only one value, so there is nothing to optimize.")
        if x0 is None and space.scale is None and not space.bounded:
            label = space.label(next(at for at, each in enumerate(space.variables) if each.is_open))
            raise UsageError(f"The bounds of {label} must be two finite numbers, unless there is an x0.")
        labels = ["x0"] if len(starts) == 1 else [f"start {at + 1} of x0" for at in range(len(starts))]
        found = dict(map(space._start, starts, labels))
        return replace(space.starting_at(found), unstated=tuple(found.values()))

    def _start(self, x0: Any, subject: str) -> tuple[tuple[float, ...], tuple[int, ...]]:
        """The point, and the variables that it leaves out."""
        given = start_values(self.keys, x0, subject)
        stated = {at: value for at, value in given.items() if not (value is None and at in self.needs)}
        start, wanted = self.middle.copy(), dict[int, list[float]]()
        for index in stated:
            for parent, numbers in self.needs.get(index, {}).items():
                if both := [each for each in wanted.get(parent, numbers) if each in numbers]:
                    wanted[parent], start[parent] = both, both[0]
        for index, value in stated.items():
            start[index] = start_number(self.variables[index], self.label(index), value, subject)
        for index, is_on in enumerate(self.is_on(start)):
            if is_on and index in given:
                start[index] = start_number(self.variables[index], self.label(index), given[index], subject)
            elif index in stated:
                raise UsageError(
                    f"{subject} gives {self.label(index)} a value, but it is off there: it needs "
                    f"{condition_text(self.variables[index].when)}. Leave it out."
                )
            elif self.variables[index].is_open:
                raise UsageError(f"{self.label(index)} has an open end, so {subject} must give it a value.")
        return tuple(self.settled(start).tolist()), tuple(at for at in range(self.dim) if at not in given)

    @property
    def starts(self) -> tuple[tuple[float, ...], ...]:
        """The user's own points, `x0` first. Each is evaluated once, before any other."""
        return () if self.x0 is None else (self.x0, *self.further_starts)

    def starting_at(self, starts: Iterable[Sequence[float]]) -> Self:
        points = tuple(dict.fromkeys(map(tuple, starts)))
        return replace(self, x0=points[0] if points else None, further_starts=points[1:], unstated=())

    def described(self) -> dict[str, Any]:
        """As JSON, for `from_description`."""
        return {
            "variables": [variable.described() for variable in self.variables],
            "x0": self.x0 and list(self.x0),
            "names": list(self.names),
            "by_name": self.by_name,
            "scale": self.scale,
        } | ({"further_starts": list(map(list, self.further_starts))} if self.further_starts else {})

    @classmethod
    def from_description(cls, found: Mapping[str, Any]) -> Self:
        variables, x0 = tuple(map(from_description, found["variables"])), found["x0"]
        space = cls(variables, None, tuple(found["names"]), found["by_name"], found["scale"])
        return space.starting_at([x0, *found.get("further_starts", ())] if x0 else ())

    @property
    def dim(self) -> int:
        return len(self.variables)

    @cached_property
    def lower(self) -> Array:
        return np.array([variable.low for variable in self.variables])

    @cached_property
    def upper(self) -> Array:
        return np.array([variable.high for variable in self.variables])

    @cached_property
    def bounded(self) -> bool:
        return not any(each.is_open for each in self.variables)

    @cached_property
    def free(self) -> NDArray[np.intp]:
        """The indices of the variables to search. One with a single value is held fixed."""
        return np.flatnonzero(self.lower < self.upper)

    @cached_property
    def is_plain(self) -> bool:
        """Whether all variables are real numbers on a linear scale, and always on."""
        return all(
            isinstance(each, Float) and not (each.log or each.step or each.when) for each in self.variables
        )

    @cached_property
    def needs(self) -> Needs:
        """The conditions. Raises if one is impossible."""
        return needs_of(self.variables, self.keys)

    @cached_property
    def parents(self) -> frozenset[int]:
        """The variables that turn others on and off."""
        return frozenset(parent for own in self.needs.values() for parent in own)

    @cached_property
    def outer_first(self) -> list[int]:
        """The parents, each after those that it depends on."""
        return sorted(self.parents, key=lambda index: (len(self.needs.get(index, ())), index))

    @cached_property
    def middle(self) -> Array:
        return np.array([variable.middle for variable in self.variables])

    @cached_property
    def _children(self) -> dict[tuple[int, tuple[float, ...]], list[int]]:
        """For a parent and some of its numbers, the variables that need one of those."""
        found = defaultdict(list)
        for index, own in self.needs.items():
            for test in own.items():
                found[test].append(index)
        return found

    def is_on(self, x: Array) -> NDArray[np.bool_]:
        """For each variable of a point, or of each row."""
        is_on = np.ones(x.shape, bool)
        for (parent, numbers), children in self._children.items():
            is_on[..., children] &= (x[..., parent, None] == numbers).any(axis=-1, keepdims=True)
        return is_on

    def settled(self, x: Array) -> Array:
        """With what is off at its middle, so that points which differ only there are equal."""
        if not self.needs:
            return x
        if x.ndim > 1:
            return np.where(self.is_on(x), x, self.middle)
        x, off = x.astype(float), self._off(x.tolist())  # For one point, Python is quicker than NumPy.
        x[off] = self.middle[off]
        return x

    def _off(self, numbers: Sequence[float] | Mapping[int, float]) -> list[int]:
        tests = self._children.items()
        off = {index for (at, wanted), children in tests if numbers[at] not in wanted for index in children}
        return [index for index in self.needs if index in off]

    def off(self, values: Sequence[Any]) -> list[int]:
        """The indices of the variables that these values turn off."""
        return self._off({at: self.variables[at].number(values[at]) for at in self.parents})

    @property
    def size(self) -> float:
        """The number of points if all variables were on, which is infinite for most spaces."""
        return math.prod(float(variable.count) for variable in self.variables)

    def label(self, index: int) -> str:
        return label_of(index, self.names)

    def values(self, x: Array) -> list[Value]:
        """A point as the user sees it, with `None` for a variable that is off."""
        if self.is_plain:
            return x.tolist()
        numbers = x.tolist()
        values = [variable.value(number) for variable, number in zip(self.variables, numbers, strict=True)]
        for index in self._off(numbers):
            values[index] = None
        return values

    def point(self, values: Sequence[Any]) -> Array:
        """The inverse of `values`. A value that its variable cannot express becomes NaN."""
        numbers = [each.number(value) for each, value in zip(self.variables, values, strict=True)]
        return self.settled(np.array(numbers))

    def vector(self, values: Sequence[Any]) -> NDArray[Any]:
        """Values as one array, in which a choice keeps its type."""
        return self.vectors([values])[0]

    def vectors(self, rows: Sequence[Sequence[Any]]) -> NDArray[Any]:
        if any(isinstance(each, Choice) for each in self.variables):
            return np.fromiter(chain(*rows), object).reshape(-1, self.dim)
        return np.array(rows, float).reshape(-1, self.dim)

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """The names. Variables without any are x1, x2 and so on."""
        return self.names or tuple(f"x{index + 1}" for index in range(self.dim))

    def named(self, values: Sequence[Value]) -> dict[str, Value]:
        """The variables that are on."""
        named = dict(zip(self.keys, values, strict=True))
        for index in self.off(values) if self.needs else ():
            del named[self.keys[index]]
        return named

    def outside(self, x: Array) -> list[int]:
        """The indices of the variables that do not allow their value."""
        pairs = zip(self.variables, x.tolist(), strict=True)
        return [index for index, (variable, number) in enumerate(pairs) if not variable.allows(number)]
