"""A problem's variables, in the user's own units."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from lowbudget.core.errors import UsageError, unknown
from lowbudget.core.limits import MAX_DIM, whole_number
from lowbudget.core.variables import Choice, Float, Value, Variable, from_description, is_number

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
        starts = _listed(x0)
        length = size or (np.size(starts[0]) if starts and variables is None else 1)
        if hasattr(bounds, "lb") and hasattr(bounds, "ub"):
            bounds = _pairs(bounds, length)
        declared = bounds if variables is None else variables
        if declared is not None:
            space = cls(_variables(declared, variables is not None), None, _names(declared), bool(variables))
        elif size or x0 is not None:
            space = cls.unbounded(whole_number("dim", length, 1, MAX_DIM))
        else:
            raise UsageError(
                "The bounds are missing. Give bounds, as in [[0,1],[2,5]], or variables, or dim for an "
                "unbounded problem. On the command line, these are problem.bounds and so on."
            )
        if size not in (None, space.dim):
            raise UsageError(f"dim is {size}, but {space.dim} variables are declared.")
        if not len(space.free):
            raise UsageError("Every variable has only one value, so there is nothing to optimize.")
        if x0 is None and space.scale is None and not space.bounded:
            label = space.label(next(at for at, each in enumerate(space.variables) if is_open(each)))
            raise UsageError(f"The bounds of {label} must be two finite numbers, unless there is an x0.")
        labels = ["x0"] if len(starts) == 1 else [f"start {at + 1} of x0" for at in range(len(starts))]
        return space.starting_at(_start(space, *each) for each in zip(starts, labels, strict=True))

    @property
    def starts(self) -> tuple[tuple[float, ...], ...]:
        """The user's own points, `x0` first. Each is evaluated once, before any other."""
        return () if self.x0 is None else (self.x0, *self.further_starts)

    def starting_at(self, starts: Iterable[Sequence[float]]) -> Self:
        points = tuple(dict.fromkeys(map(tuple, starts)))
        return replace(self, x0=points[0] if points else None, further_starts=points[1:])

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
        return not any(map(is_open, self.variables))

    @cached_property
    def free(self) -> NDArray[np.intp]:
        """The indices of the variables to search. One with a single value is held fixed."""
        return np.flatnonzero(self.lower < self.upper)

    @cached_property
    def is_plain(self) -> bool:
        """Whether all variables are real numbers on a linear scale."""
        return all(isinstance(each, Float) and not (each.log or each.step) for each in self.variables)

    @property
    def size(self) -> float:
        """The number of points, which is infinite for most spaces."""
        return math.prod(float(variable.count) for variable in self.variables)

    def label(self, index: int) -> str:
        return _label(index, self.names)

    def values(self, x: Array) -> list[Value]:
        """A point as the user sees it."""
        if self.is_plain:
            return x.tolist()
        return [variable.value(number) for variable, number in zip(self.variables, x.tolist(), strict=True)]

    def point(self, values: Sequence[Any]) -> Array:
        """The inverse of `values`. A value that its variable cannot express becomes NaN."""
        return np.array([each.number(value) for each, value in zip(self.variables, values, strict=True)])

    def vector(self, values: Sequence[Any]) -> NDArray[Any]:
        """Values as one array, in which a choice keeps its type."""
        return np.array(values, object if any(isinstance(each, Choice) for each in self.variables) else float)

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """The names. Variables without any are x1, x2 and so on."""
        return self.names or tuple(f"x{index + 1}" for index in range(self.dim))

    def named(self, values: Sequence[Value]) -> dict[str, Value]:
        return dict(zip(self.keys, values, strict=True))

    def outside(self, x: Array) -> list[int]:
        """The indices of the variables that do not allow their value."""
        pairs = zip(self.variables, x.tolist(), strict=True)
        return [index for index, (variable, number) in enumerate(pairs) if not variable.allows(number)]


def is_open(variable: Variable) -> bool:
    is_open_below = isinstance(variable, Float) and variable.low == (0 if variable.log else -math.inf)
    return is_open_below or variable.high == math.inf


def _label(index: int, names: Sequence[str]) -> str:
    return f"'{names[index]}'" if names else f"variable {index + 1}"


def _pairs(bounds: Any, size: int) -> list[list[float]]:
    """Of SciPy's `Bounds`, in which a single pair holds for every variable."""
    pairs = np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub)).tolist()
    return pairs * size if len(pairs) == 1 else pairs


def _names(declared: Any) -> tuple[str, ...]:
    names = tuple(declared) if isinstance(declared, Mapping) else ()
    if odd := [name for name in names if not isinstance(name, str)]:
        raise UsageError(f"A variable's name was read as {odd[0]!r}, not as text. Put it in quotes.")
    return names


def _variables(declared: Any, typed: bool) -> tuple[Variable, ...]:
    names = _names(declared)
    each = list(declared.values()) if names else declared
    is_flat = not names and isinstance(each, Iterable) and all(map(is_number, each))
    if isinstance(each, str) or not hasattr(each, "__len__") or is_flat:
        raise UsageError(
            "bounds must list one [lower, upper] pair for each variable, as in [[0,1]] or [[0,1],[2,5]], "
            f"not {declared!r:.80}."
        )
    whole_number("dim", len(each), 1, MAX_DIM)
    return tuple(_variable(given, _label(index, names), typed) for index, given in enumerate(each))


def _variable(given: Any, label: str, typed: bool) -> Variable:
    if isinstance(given, Variable):
        if not typed:
            raise UsageError(f"bounds takes only pairs of numbers. Declare {label} under variables.")
        return given
    pair = given.tolist() if hasattr(given, "tolist") else given
    wrong = f"The bounds of {label} must be two finite numbers, [lower, upper], not {pair!r:.80}."
    choose = " To choose among values, declare it under variables as a Choice, or choice(a,b) in a config."
    if isinstance(pair, str) or not isinstance(pair, Sequence) or len(pair) != 2:
        raise UsageError(wrong + (choose if isinstance(pair, Sequence) and len(pair) > 2 else ""))
    if any(isinstance(end, str | bool | np.bool_) for end in pair):
        raise UsageError(wrong + choose)
    try:
        return Float(*pair)
    except (UsageError, OverflowError) as error:
        if all(isinstance(end, int | float) for end in pair) and pair[0] > pair[1]:
            wrong = f"The bounds of {label} are reversed: {pair[0]} is above {pair[1]}."
        raise UsageError(wrong) from error


def _listed(x0: Any) -> list[Any]:
    """One start, or each of several."""
    given = x0.tolist() if hasattr(x0, "tolist") else x0
    if given is None:
        return []
    is_nested = (
        isinstance(given, list | tuple)
        and given
        and all(np.ndim(each) or isinstance(each, Mapping) for each in given)
    )
    return list(given) if is_nested else [given]


def _start(space: Space, x0: Any, subject: str) -> tuple[float, ...]:
    if isinstance(x0, Mapping):
        by_name = {str(name): value for name, value in x0.items()}
        if strange := [name for name in by_name if name not in space.names]:
            raise unknown(f"variable in {subject}", strange[0], space.names)
        if missing := [name for name in space.names if name not in by_name]:
            raise UsageError(f"{subject} has no value for '{missing[0]}'.")
        x0 = [by_name[name] for name in space.names]
    values = np.atleast_1d(np.array(x0, object)).tolist()
    if len(values) != space.dim:
        raise UsageError(f"{subject} has {len(values)} values, but the problem has {space.dim} variables.")
    start = space.point(values)
    for index in space.outside(start):
        variable, label, value = space.variables[index], space.label(index), values[index]
        if isinstance(variable, Choice):
            raise UsageError(
                f"{subject} gives {label} the value {value!r}, which is none of {variable.values}."
            )
        if math.isnan(start[index]):
            raise UsageError(f"{subject} must be a list of finite numbers, but {label} has {value!r}.")
        steps = f" in steps of {variable.step:g}" if variable.step else ""
        raise UsageError(
            f"{subject} is outside the bounds of {label}: {value} is not in "
            f"[{variable.low}, {variable.high}]{steps}."
        )
    return tuple(start.tolist())
