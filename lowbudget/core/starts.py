"""`x0` as users give it: one start or several, each as a list or as a dict of some variables."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from lowbudget.core.conditions import condition_text
from lowbudget.core.errors import UsageError, unknown
from lowbudget.core.variables import Choice

if TYPE_CHECKING:
    from lowbudget.core.space import Space


def starts_in(x0: Any, variables: Mapping[str, Any] | None) -> list[Any]:
    """One start, or each of several. A choice that is a list is no start."""
    given = x0.tolist() if hasattr(x0, "tolist") else x0
    if not isinstance(given, list | tuple) or not given:
        return [] if given is None else [given]
    first = next(iter((variables or {}).values()), None)
    is_choice = isinstance(first, Choice) and not math.isnan(first.number(given[0]))
    are_points = all(isinstance(each, Mapping | list | tuple | np.ndarray) for each in given)
    return list(given) if are_points and not is_choice else [given]


def start_of(space: "Space", x0: Any, subject: str) -> tuple[tuple[float, ...], tuple[int, ...]]:
    """The point, and the variables that it leaves out."""
    if isinstance(x0, Mapping):
        if strange := [str(name) for name in x0 if str(name) not in space.keys]:
            raise unknown(f"variable in {subject}", strange[0], space.keys)
        given = {space.keys.index(str(name)): value for name, value in x0.items()}
    else:
        given = dict(
            enumerate(x0 if isinstance(x0, list | tuple) else np.atleast_1d(np.array(x0, object)).tolist())
        )
        if len(given) != space.dim:
            raise UsageError(f"{subject} has {len(given)} values, but the problem has {space.dim} variables.")
    stated = {index: value for index, value in given.items() if not (value is None and index in space.needs)}
    start, wanted = space.middle.copy(), dict[int, list[float]]()
    for index in stated:
        for parent, numbers in space.needs.get(index, {}).items():
            if both := [each for each in wanted.get(parent, numbers) if each in numbers]:
                wanted[parent], start[parent] = both, both[0]
    for index, value in stated.items():
        start[index] = _number(space, index, value, subject)
    for index, is_on in enumerate(space.is_on(start)):
        if is_on and index in given:
            start[index] = _number(space, index, given[index], subject)
        elif index in stated:
            raise UsageError(
                f"{subject} gives {space.label(index)} a value, but it is off there: it needs "
                f"{condition_text(space.variables[index].when)}. Leave it out."
            )
        elif space.variables[index].is_open:
            raise UsageError(f"{space.label(index)} has an open end, so {subject} must give it a value.")
    return tuple(space.settled(start).tolist()), tuple(at for at in range(space.dim) if at not in given)


def _number(space: "Space", index: int, value: Any, subject: str) -> float:
    variable, label = space.variables[index], space.label(index)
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
