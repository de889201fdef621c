"""Bounds, variables and starts as users type them, checked one at a time."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from lowbudget.core.errors import UsageError, unknown
from lowbudget.core.limits import MAX_DIM, whole_number
from lowbudget.core.variables import Choice, Float, Variable, is_number


def label_of(index: int, names: Sequence[str]) -> str:
    return f"'{names[index]}'" if names else f"variable {index + 1}"


def pairs_of(bounds: Any, size: int) -> list[list[float]]:
    """Of SciPy's `Bounds`, in which a single pair holds for every variable."""
    pairs = np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub)).tolist()
    return pairs * size if len(pairs) == 1 else pairs


def names_of(declared: Any) -> tuple[str, ...]:
    names = tuple(declared) if isinstance(declared, Mapping) else ()
    if odd := [name for name in names if not isinstance(name, str)]:
        raise UsageError(f"A variable's name was read as {odd[0]!r}, not as text. Put it in quotes.")
    return names


def variables_of(declared: Any, typed: bool) -> tuple[Variable, ...]:
    names = names_of(declared)
    each = list(declared.values()) if names else declared
    is_flat = not names and isinstance(each, Iterable) and all(map(is_number, each))
    if isinstance(each, str) or not hasattr(each, "__len__") or is_flat:
        raise UsageError(
            "bounds must list one [lower, upper] pair for each variable, as in [[0,1]] or [[0,1],[2,5]], "
            f"not {declared!r:.80}."
        )
    if not names and len(each) == 2 and all(_has_many_numbers(ends) for ends in each):
        raise UsageError(
            "bounds must list one [lower, upper] pair for each variable. For all the lower ends and then "
            "all the upper ones, give scipy.optimize.Bounds(lower, upper)."
        )
    whole_number("dim", len(each), 1, MAX_DIM)
    return tuple(_variable(given, label_of(index, names), typed) for index, given in enumerate(each))


def _has_many_numbers(given: Any) -> bool:
    listed = given.tolist() if hasattr(given, "tolist") else given
    return isinstance(listed, Sequence) and len(listed) > 2 and all(map(is_number, listed))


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


def starts_in(x0: Any, variables: Mapping[str, Any] | None) -> list[Any]:
    """One start, or each of several. A choice that is a list is no start."""
    given = x0.tolist() if hasattr(x0, "tolist") else x0
    if not isinstance(given, list | tuple) or not given:
        return [] if given is None else [given]
    first = next(iter((variables or {}).values()), None)
    is_choice = isinstance(first, Choice) and not math.isnan(first.number(given[0]))
    are_points = all(isinstance(each, Mapping | list | tuple | np.ndarray) for each in given)
    return list(given) if are_points and not is_choice else [given]


def start_values(names: Sequence[str], start: Any, subject: str) -> dict[int, Any]:
    """By the index of their variable."""
    if isinstance(start, Mapping):
        if strange := [str(name) for name in start if str(name) not in names]:
            raise unknown(f"variable in {subject}", strange[0], names)
        return {names.index(str(name)): value for name, value in start.items()}
    values = start if isinstance(start, list | tuple) else np.atleast_1d(np.array(start, object)).tolist()
    if len(values) != len(names):
        raise UsageError(f"{subject} has {len(values)} values, but the problem has {len(names)} variables.")
    return dict(enumerate(values))


def start_number(variable: Variable, label: str, value: Any, subject: str) -> float:
    if variable.allows(number := variable.number(value)):
        return number
    if isinstance(variable, Choice):
        raise UsageError(f"{subject} gives {label} the value {value!r}, which is none of {variable.values}.")
    if math.isnan(number):
        raise UsageError(f"{subject} must be a list of finite numbers, but {label} has {value!r}.")
    steps = f" in steps of {variable.step:g}" if variable.step else ""
    raise UsageError(
        f"{subject} is outside the bounds of {label}: {value} is not in "
        f"[{variable.low}, {variable.high}]{steps}."
    )
