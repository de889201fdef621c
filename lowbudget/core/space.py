"""A problem's variables, in the user's own units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from lowbudget.core.errors import UsageError, unknown
from lowbudget.core.limits import MAX_DIM, whole_number

Array = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Space:
    """Bounds that are all finite or all infinite, and where a search starts."""

    lower: Array
    upper: Array
    start: Array
    start_given: bool = False
    """Whether the user chose the start. It is then evaluated first."""
    names: tuple[str, ...] = ()
    scale: float = 1.0
    """The natural step of an unbounded space."""

    @property
    def dim(self) -> int:
        return len(self.start)

    @property
    def bounded(self) -> bool:
        return bool(np.isfinite(self.lower[0]))

    @property
    def free(self) -> NDArray[np.intp]:
        """The indices of the variables to search. One with equal bounds is held fixed."""
        return np.flatnonzero(self.lower < self.upper)

    @classmethod
    def box(cls, dim: int, radius: float) -> Self:
        return cls(np.full(dim, -radius), np.full(dim, radius), np.zeros(dim))

    @classmethod
    def unbounded(cls, dim: int, scale: float = 1.0) -> Self:
        return cls(np.full(dim, -np.inf), np.full(dim, np.inf), np.zeros(dim), scale=scale)

    @classmethod
    def from_user(cls, bounds: Any = None, dim: object = None, x0: Any = None) -> Self:
        """Check and convert what a user typed. `bounds` and `x0` may be lists or go by name."""
        size = None if dim is None else whole_number("dim", dim, 1, MAX_DIM)
        names = tuple(bounds) if isinstance(bounds, Mapping) else ()
        if odd := [name for name in names if not isinstance(name, str)]:
            raise UsageError(f"A variable's name was read as {odd[0]!r}, not as text. Put it in quotes.")
        given = None if x0 is None else _start(x0, names)
        if bounds is not None:
            lower, upper = _bounds(bounds, names)
            start = np.clip(lower / 2 + upper / 2, lower, upper)
            if size not in (None, len(start)):
                raise UsageError(f"dim is {size}, but bounds has {len(start)} variables.")
        elif size is not None or given is not None:
            start = np.zeros(size or np.size(x0))
            lower, upper = start - np.inf, start + np.inf
        else:
            raise UsageError("bounds are missing. Give bounds, or dim for an unbounded problem.")
        whole_number("dim", len(start), 1, MAX_DIM)
        if given is not None:
            _check_start(given, lower, upper, names)
        return cls(lower, upper, start if given is None else given, given is not None, names)


def _label(index: int, names: Sequence[str]) -> str:
    return f"'{names[index]}'" if names else f"variable {index + 1}"


def _numbers(values: Any, wrong: str) -> Array:
    try:
        return np.array(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise UsageError(wrong) from None


def _bounds(bounds: Any, names: Sequence[str]) -> tuple[Array, Array]:
    pairs = list(bounds.values()) if names else bounds
    if isinstance(pairs, str) or not hasattr(pairs, "__len__") or len(pairs) == 0:
        raise UsageError(f"bounds must list one [lower, upper] pair for each variable, not {bounds!r}.")
    whole_number("dim", len(pairs), 1, MAX_DIM)
    rows = []
    for index, pair in enumerate(pairs):
        subject = f"bounds of {_label(index, names)}"
        wrong = f"The {subject} must be two finite numbers, [lower, upper], not {pair!r}."
        row = _numbers(pair, wrong)
        if row.shape != (2,) or not np.isfinite(row).all():
            raise UsageError(wrong)
        if row[0] > row[1]:
            raise UsageError(f"The {subject} are reversed: {row[0]:g} is above {row[1]:g}.")
        rows.append(row)
    lower, upper = np.array(rows).T.copy()
    if np.array_equal(lower, upper):
        raise UsageError("Every variable has equal bounds, so there is nothing to optimize.")
    return lower, upper


def _start(x0: Any, names: Sequence[str]) -> Array:
    if isinstance(x0, Mapping):
        by_name = {str(name): value for name, value in x0.items()}
        if strange := [name for name in by_name if name not in names]:
            raise unknown("variable in x0", strange[0], names)
        if missing := [name for name in names if name not in by_name]:
            raise UsageError(f"x0 has no value for '{missing[0]}'.")
        x0 = [by_name[name] for name in names]
    wrong = f"x0 must be a list of finite numbers, not {x0!r}."
    start = np.atleast_1d(_numbers(x0, wrong))
    if start.ndim != 1 or not np.isfinite(start).all():
        raise UsageError(wrong)
    return start


def _check_start(start: Array, lower: Array, upper: Array, names: Sequence[str]) -> None:
    if len(start) != len(lower):
        raise UsageError(f"x0 has {len(start)} values, but the problem has {len(lower)} variables.")
    for index in np.flatnonzero((start < lower) | (start > upper)):
        raise UsageError(
            f"x0 is outside the bounds of {_label(int(index), names)}: "
            f"{start[index]} is not in [{lower[index]}, {upper[index]}]."
        )
