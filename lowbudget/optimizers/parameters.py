"""A problem's variables in the three kinds that libraries share: real numbers, whole numbers and choices."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from lowbudget.core.objective import View
from lowbudget.core.space import Array, is_open
from lowbudget.core.variables import Choice, Variable

_MAX_STEPS = 100_000
"""Libraries list the values of a whole number. With more of them, it is as good as real."""


class Parameter(NamedTuple):
    """A real one is a coordinate, so its scale is seen to. The others count a variable's values."""

    name: str
    kind: Literal["real", "whole", "choice"]
    low: float
    high: float
    log: bool = False
    """Whether it is a whole number on a logarithmic scale."""

    @property
    def values(self) -> range:
        return range(int(self.low), int(self.high) + 1)


class Parameters(list[Parameter]):
    """What to declare to a library, and the map between its values and the coordinates.

    Unless it is `typed`, each coordinate is a real parameter.
    """

    def __init__(self, view: View, typed: bool = True) -> None:
        self._encoding, space = view.encoding, view.history.space
        free = space.free.tolist()
        kinds = [_kind(space.variables[index]) for index in free] if typed else []
        self._counted = {at: free[at] for at, kind in enumerate(kinds) if kind != "real"}
        """The index in the space of each parameter that is not real."""
        if self._counted:
            ranges = [kind for kind in kinds if kind != "choice"]
            self._real = np.flatnonzero(np.equal(kinds, "real"))
            self._coordinates = np.flatnonzero([kind == "real" for kind in ranges])
        else:
            kinds, self._real = ["real"] * view.dim, np.arange(view.dim)
            self._coordinates = self._real
        bounds = zip(
            view.lower[self._coordinates].tolist(), view.upper[self._coordinates].tolist(), strict=True
        )
        for at, (name, kind) in enumerate(zip(variable_names(len(kinds)), kinds, strict=True)):
            if kind == "real":
                self.append(Parameter(name, kind, *next(bounds)))
            elif _is_log(variable := space.variables[free[at]]):
                self.append(Parameter(name, kind, int(variable.low), int(variable.high), log=True))
            else:
                self.append(Parameter(name, kind, 0, int(variable.count) - 1))

    def point(self, values: Sequence[float] | Array) -> Array:
        """The coordinates for a value of each parameter."""
        numbers, encoding = np.array(values, float), self._encoding
        if not self._counted:
            return numbers
        x = encoding.to_problem(encoding.x0)
        for at, index in self._counted.items():
            origin, step = _grid(encoding.space.variables[index])
            x[index] = origin + step * round(numbers[at])
        z = encoding.from_problem(x)
        z[self._coordinates] = numbers[self._real]
        return z

    def values(self, z: Array) -> list[float]:
        """The inverse of `point`. Those that are not real are of type `int`."""
        numbers, encoding = np.zeros(len(self)), self._encoding
        numbers[self._real] = z.clip(encoding.lower, encoding.upper)[self._coordinates]
        values, x = numbers.tolist(), encoding.to_problem(z)
        for at, index in self._counted.items():
            origin, step = _grid(encoding.space.variables[index])
            values[at] = round((x[index] - origin) / step)
        return values

    def named(self, z: Array) -> dict[str, float]:
        return {each.name: value for each, value in zip(self, self.values(z), strict=True)}


def variable_names(dim: int) -> list[str]:
    """Names that keep their order in libraries that sort them."""
    return [f"x{index:0{len(str(dim))}}" for index in range(dim)]


def _kind(variable: Variable) -> Literal["real", "whole", "choice"]:
    """No library has steps with an open end, or logarithmic steps between other than whole numbers."""
    if isinstance(variable, Choice):
        return "choice"
    if is_open(variable) or variable.count > _MAX_STEPS:
        return "real"
    return "real" if variable.log and (variable.step != 1 or variable.low % 1) else "whole"


def _is_log(variable: Variable) -> bool:
    return not isinstance(variable, Choice) and variable.log


def _grid(variable: Variable) -> tuple[float, float]:
    """The variable's number where its parameter is zero, and its step."""
    return (0, 1) if isinstance(variable, Choice) or variable.log else (variable.low, variable.step or 1)
