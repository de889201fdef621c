"""A problem's variables in the kinds that libraries share: real numbers, whole numbers and choices."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from lowbudget.core.objective import View
from lowbudget.core.space import Array
from lowbudget.core.variables import Choice, Variable

Kind = Literal["real", "whole", "log", "choice"]
"""`log` is a whole number on a logarithmic scale."""

_MAX_STEPS = 100_000
"""Libraries list the values of a whole number. With more of them, it is as good as real."""


class Parameter(NamedTuple):
    """A real one is a coordinate, so its scale is seen to. The others count a variable's values."""

    name: str
    kind: Kind
    low: float
    high: float

    @property
    def values(self) -> range:
        return range(int(self.low), int(self.high) + 1)


class Parameters(list[Parameter]):
    """A problem's variables for an optimizer that handles types, and the map to the objective's points.

    Each item has a `name`, a `low` and a `high` end, and a `kind`: `"real"`, `"whole"`, `"log"` for a
    whole number on a logarithmic scale, or `"choice"`. Steps and choices are counted from 0.
    `conditions[name]` has the values that other parameters must have for that one to be on.

    Args:
        view: The objective.
        kinds: The kinds that the optimizer has besides `"real"`. Others become real coordinates.

    Example:
        >>> import lowbudget
        >>> @lowbudget.handles("types")
        ... def search(objective, rng):
        ...     parameters = lowbudget.Parameters(objective)
        ...     print([(each.kind, each.low, each.high) for each in parameters])
        ...     objective(parameters.point([3, 1]))
        >>> variables = {"layers": lowbudget.Int(1, 8), "unit": lowbudget.Choice("relu", "tanh")}
        >>> lowbudget.Campaign(variables=variables, optimizer=search).ask().params
        [('whole', 0, 7), ('choice', 0, 1)]
        {'layers': 4, 'unit': 'tanh'}
    """

    def __init__(self, view: View, kinds: Collection[Kind] = ("whole", "log", "choice")) -> None:
        self._encoding = encoding = view.encoding
        self._counted: dict[int, int] = {}
        """The index in the space of each parameter that is not real."""
        self._coordinates: list[int] = []
        """The coordinate of each that is."""
        found: list[tuple[Kind, float, float]] = []
        owners: list[int] = []
        for index, place in sorted(encoding.places.items()):
            variable = encoding.ranges.get(index, encoding.space.variables[index])
            if (kind := _kind(variable)) in kinds:
                self._counted[len(found)] = index
                low = int(variable.low) if kind == "log" else 0
                found.append((kind, low, low + int(variable.count) - 1))
                owners.append(index)
                continue
            for at in range(encoding.dim)[place]:
                owners.append(index)
                self._coordinates.append(at)
                found.append(("real", float(encoding.lower[at]), float(encoding.upper[at])))
        for at in range(encoding.dim)[encoding.shared]:
            self._coordinates.append(at)
            found.append(("real", float(encoding.lower[at]), float(encoding.upper[at])))
        self._real = [at for at in range(len(found)) if at not in self._counted]
        self.extend(
            Parameter(name, *each) for name, each in zip(variable_names(len(found)), found, strict=True)
        )
        self.conditions = defaultdict(dict, self._conditions(owners))
        depths = {self[at].name: len(encoding.space.needs.get(index, ())) for at, index in enumerate(owners)}
        self.outer_first = sorted(self, key=lambda each: depths.get(each.name, 0))
        """Each after those that turn it on."""

    def _conditions(self, owners: list[int]) -> Iterator[tuple[str, dict[str, list[int]]]]:
        """One on a variable that is fixed, or shown as real, is left to lowbudget."""
        space = self._encoding.space
        parents = {
            space.keys[index]: (self[at].name, space.variables[index]) for at, index in self._counted.items()
        }
        for parameter, index in zip(self, owners, strict=False):
            own = [(*parents[key], values) for key, values in space.variables[index].when if key in parents]
            yield (
                parameter.name,
                {
                    name: sorted({_counted(parent, parent.number(each)) for each in values})
                    for name, parent, values in own
                },
            )

    def is_on(self, name: str, chosen: Mapping[str, Any]) -> bool:
        """Given the values of those before it in `outer_first` that are on."""
        return all(chosen.get(parent) in values for parent, values in self.conditions[name].items())

    def point_of(self, chosen: Mapping[str, Any]) -> Array:
        """The coordinates for the values of those that are on."""
        return self.point([chosen.get(each.name, each.low) for each in self])

    def point(self, values: Sequence[float] | Array) -> Array:
        """The coordinates for a value of each parameter."""
        numbers, encoding = np.array(values, float), self._encoding
        if not self._counted and not encoding.choices:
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
            values[at] = _counted(encoding.space.variables[index], x[index])
        return values

    def named(self, z: Array) -> dict[str, float]:
        return {each.name: value for each, value in zip(self, self.values(z), strict=True)}

    def those_on(self, z: Array) -> dict[str, float]:
        """The inverse of `point_of`."""
        named, chosen = self.named(z), dict[str, float]()
        for each in self.outer_first:
            if self.is_on(each.name, chosen):
                chosen[each.name] = named[each.name]
        return chosen


def variable_names(dim: int) -> list[str]:
    """Names that keep their order in libraries that sort them."""
    return [f"x{index:0{len(str(dim))}}" for index in range(dim)]


def _kind(variable: Variable) -> Kind:
    """No library has steps with an open end, or logarithmic steps between other than whole numbers."""
    if isinstance(variable, Choice):
        return "choice"
    if variable.is_open or variable.count > _MAX_STEPS:
        return "real"
    if variable.log:
        return "log" if variable.step == 1 and not variable.low % 1 else "real"
    return "whole"


def _counted(variable: Variable, number: float) -> int:
    origin, step = _grid(variable)
    return round((number - origin) / step)


def _grid(variable: Variable) -> tuple[float, float]:
    """The variable's number where its parameter is zero, and its step."""
    return (0, 1) if isinstance(variable, Choice) or variable.log else (variable.low, variable.step or 1)
