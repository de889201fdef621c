"""The kinds of variable that a user can declare.

Inside lowbudget a point is a vector of numbers, in which a choice is the position of its value.
`number` and `value` convert between that and what the user sees.
"""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from lowbudget.core.errors import UsageError
from lowbudget.core.limits import MAX_CHOICES

Value = float | int | str | bool | Sequence[Any] | None
"""What a variable can be set to."""
When = tuple[tuple[str, tuple[Value, ...]], ...]
"""Other variables by name, each with the values of which it must have one."""

_EXACT_INTEGERS = 2**53


@dataclass(frozen=True, init=False)
class Float:
    """A real number from `low` to `high`, both included. An end of `None` is open.

    Args:
        low: The least value. An open end needs an `x0`, which tells the size of the variable.
        high: The greatest value.
        log: Give each factor of ten the same attention.
        step: Try only `low`, `low + step` and so on. The steps must lead to `high`.
        when: The variable is on only where each `Choice` or `Int` that is named here has the given value,
            or one of a list of values. Elsewhere your function does not get it.

    Example:
        >>> variables = {"rate": lowbudget.Float(1e-4, 1, log=True), "gap": lowbudget.Float(0, 1, step=0.25)}
        >>> lowbudget.minimize(lambda rate, gap: rate + abs(gap - 0.7), variables=variables).params["gap"]
        0.75
    """

    low: float
    high: float
    log: bool
    step: float | None
    when: When = field(repr=False)

    def __init__(
        self,
        low: float | None,
        high: float | None,
        log: bool = False,
        step: float | None = None,
        *,
        when: Mapping[str, Any] | None = None,
    ) -> None:
        object.__setattr__(self, "when", _when(when))
        ends = self._end(low, 0.0 if log else -math.inf), self._end(high, math.inf)
        for name, value in zip(("low", "high", "log", "step"), (*ends, log, step), strict=True):
            object.__setattr__(self, name, value)
        if fault := self._fault(is_open=low is None):
            raise UsageError(f"{type(self).__name__}({low!r}, {high!r}) is not valid: {fault}.")
        if step is not None:
            object.__setattr__(self, "step", float(step))

    def _end(self, end: object, if_open: float) -> float:
        if end is not None and not is_number(end):
            raise UsageError(
                f"The ends of a range must be numbers, not {end!r}. To choose among values, use Choice."
            )
        return if_open if end is None else float(end)  # type: ignore[arg-type]

    def _fault(self, is_open: bool) -> str:
        if not self.low <= self.high or self.low == math.inf or self.high == -math.inf:
            return "its ends are reversed" if self.low > self.high else "an end is not a finite number"
        if not isinstance(self.log, bool):
            return f"log must be true or false, not {self.log!r}"
        if self.log and self.low <= 0 and not is_open:
            return "a logarithmic range must lie above zero"
        if self.step is None:
            return ""
        if not is_number(self.step) or not 0 < self.step < math.inf:
            return f"step must be a number above zero, not {self.step!r}"
        if self.log and is_open:
            return "a logarithmic range with steps needs its lower end"
        if self.high < math.inf and not math.isclose(last := self._on_grid(self.high), self.high):
            return (
                f"steps of {self.step:g} do not lead to its upper end. End it at {last:g}, or change the step"
            )
        return ""

    @property
    def count(self) -> float:
        """How many values it has, which is infinite for most."""
        if self.low == self.high:
            return 1
        is_endless = self.step is None or math.isinf(self.high - self.low)
        return math.inf if is_endless else round((self.high - self.low) / (self.step or 1)) + 1

    @property
    def is_open(self) -> bool:
        return self.low == (0 if self.log else -math.inf) or self.high == math.inf

    @property
    def middle(self) -> float:
        """Its number where nothing else is said, and where it is off."""
        if self.is_open:
            return self.nearest(1.0)
        return self.nearest(
            math.sqrt(self.low) * math.sqrt(self.high) if self.log else self.low / 2 + self.high / 2
        )

    def numbers(self) -> Iterable[float]:
        """All of them, if there are finitely many."""
        return (self.nearest(self.low + index * (self.step or 0)) for index in range(int(self.count)))

    def nearest(self, number: float) -> float:
        return min(max(self._on_grid(number), self.low), self.high)

    def _on_grid(self, number: float) -> float:
        if self.step is None:
            return number
        origin = next(end for end in (self.low, self.high, 0.0) if math.isfinite(end))
        # In decimals, so that 0.8 and one step of 0.1 give 0.9 and not 0.9000000000000001.
        return float(Decimal(repr(origin)) + round((number - origin) / self.step) * Decimal(str(self.step)))

    def number(self, value: object) -> float:
        """NaN for what is no number. A number that misses a step only by rounding is put on it."""
        if not is_number(value) or not math.isfinite(number := float(value)):  # type: ignore[arg-type]
            return math.nan
        if self.step and abs((near := self._on_grid(number)) - number) <= 1e-9 * self.step:
            return near
        return number

    def value(self, number: float) -> Value:
        return number

    def allows(self, number: float) -> bool:
        return self.low <= number <= self.high and (self.step is None or self.nearest(number) == number)

    def narrowed(self, number: float | None) -> "Float":
        """Without its condition, and fixed if there is a `number`."""
        return Float(self.low, self.high, self.log, self.step) if number is None else Float(number, number)

    def described(self) -> list[Any]:
        """As JSON, for `from_description`."""
        low = None if self.low == (0 if self.log else -math.inf) else self.low
        high = None if self.high == math.inf else self.high
        return [type(self).__name__, low, high, self.log, self.step, *_keywords(self.when)]


class Int(Float):
    """A whole number from `low` to `high`, both included. An end of `None` is open.

    Args:
        low: The least value. An open end needs an `x0`, which tells the size of the variable.
        high: The greatest value.
        log: Give each factor of ten the same attention.
        step: Try only `low`, `low + step` and so on. The steps must lead to `high`.
        when: The variable is on only where each `Choice` or `Int` that is named here has the given value,
            or one of a list of values. Elsewhere your function does not get it.

    Example:
        >>> variables = {"units": lowbudget.Int(16, 64, step=16)}
        >>> lowbudget.minimize(lambda units: abs(units - 45), variables=variables).params
        {'units': 48}
    """

    def __init__(
        self,
        low: int | None,
        high: int | None,
        log: bool = False,
        step: int = 1,
        *,
        when: Mapping[str, Any] | None = None,
    ) -> None:
        for number in (low, high, step):
            if is_number(number) and math.isfinite(number or 0):
                if (number or 0) % 1:
                    raise UsageError(f"Int takes whole numbers, not {number!r}. For others, use Float.")
                if abs(number or 0) > _EXACT_INTEGERS:
                    raise UsageError(f"Int({low}, {high}) is past the limit of 2**53.")
        super().__init__(low, high, log, 1 if step is None else step, when=when)

    def value(self, number: float) -> Value:
        return int(number) if number.is_integer() else number


@dataclass(frozen=True, init=False)
class Choice:
    """One of several values.

    Args:
        *values: Each may be text, a number, a boolean, `None`, or a tuple or a list of those.
        ordered: Whether neighbours are alike, as sizes are.
        when: The variable is on only where each `Choice` or `Int` that is named here has the given value,
            or one of a list of values. Elsewhere your function does not get it.

    Example:
        >>> prices = {"zinc": 3, "epoxy": 5, None: 9}
        >>> variables = {"primer": lowbudget.Choice("zinc", "epoxy", None)}
        >>> lowbudget.minimize(lambda primer: prices[primer], variables=variables).params
        {'primer': 'zinc'}
    """

    values: tuple[Value, ...]
    ordered: bool
    when: When = field(repr=False)

    def __init__(self, *values: Value, ordered: bool = False, when: Mapping[str, Any] | None = None) -> None:
        if len(values) == 1 and np.ndim(np.array(values[0], object)):
            raise UsageError(
                f"A Choice got the one value {values[0]!r:.60}. To choose from a list, write Choice(*values)."
            )
        if not isinstance(ordered, bool):
            raise UsageError(f"ordered must be true or false, not {ordered!r}.")
        object.__setattr__(self, "ordered", ordered)
        object.__setattr__(self, "when", _when(when))
        if not 0 < len(values) <= MAX_CHOICES:
            raise UsageError(f"A Choice needs from 1 to {MAX_CHOICES:,} values, not {len(values):,}.")
        object.__setattr__(self, "values", tuple(map(_choice, values)))
        for position, value in enumerate(self.values):
            if self.number(value) != position:
                raise UsageError(f"A Choice has the value {value!r} twice.")

    def __hash__(self) -> int:
        return hash(key_of(self.values))

    @cached_property
    def _positions(self) -> dict[Hashable, float]:
        return {key_of(value): float(position) for position, value in enumerate(self.values)}

    @property
    def is_open(self) -> bool:
        return False

    @property
    def middle(self) -> float:
        return self.high // 2 if self.ordered else 0.0

    @property
    def low(self) -> float:
        return 0.0

    @property
    def high(self) -> float:
        return len(self.values) - 1.0

    @property
    def count(self) -> float:
        return len(self.values)

    def numbers(self) -> Iterable[float]:
        return map(float, range(len(self.values)))

    def number(self, value: Any) -> float:
        """NaN for a value that is not among the choices. `True` is not 1."""
        return self._positions.get(key_of(value), math.nan)

    def value(self, number: float) -> Value:
        value = self.values[int(number)]
        return list(value) if isinstance(value, list) else value  # A function may change what it gets.

    def allows(self, number: float) -> bool:
        return not math.isnan(number)

    def narrowed(self, number: float | None) -> "Choice":
        own = object.__new__(Choice)  # A single tuple is a mistake only where a user gives it.
        vars(own).update(
            values=self.values if number is None else (self.value(number),), ordered=self.ordered, when=()
        )
        return own

    def described(self) -> list[Any]:
        tuples = [position for position, each in enumerate(self.values) if isinstance(each, tuple)]
        return ["Choice", *_as_json(self.values), *_keywords(self.when, ordered=self.ordered, tuples=tuples)]


Variable = Float | Choice


_KINDS: dict[str, Any] = {"Float": Float, "Int": Int, "Choice": Choice}


def is_description(given: object) -> bool:
    return isinstance(given, list) and len(given) > 1 and isinstance(given[0], str) and given[0] in _KINDS


def from_description(description: list[Any]) -> Variable:
    kind, *values = description
    keywords = dict(values.pop()) if isinstance(values[-1], Mapping) else {}
    for position in keywords.pop("tuples", ()):
        values[position] = tuple(values[position])
    return _KINDS[kind](*values, **keywords)


def is_number(value: object) -> bool:
    return isinstance(value, float) or (isinstance(value, Real | Decimal) and not isinstance(value, bool))


def key_of(value: Any) -> Hashable:
    """Equal for values that are the same choice. A list is the same as a tuple, and `True` is not 1."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return tuple(map(key_of, value))
    return isinstance(value, bool), value if isinstance(value, Hashable) else object()


def _choice(value: Any) -> Value:
    if isinstance(value, list | tuple):
        return list(map(_plain, value)) if isinstance(value, list) else tuple(map(_plain, value))
    return _plain(value)


def _plain(value: Any) -> Value:
    plain = value.item() if getattr(value, "shape", None) == () else value
    if plain is None or type(plain) in (str, bool, int) or (type(plain) is float and math.isfinite(plain)):
        return plain
    hint = " To choose from a list, write Choice(*values)." if hasattr(value, "__len__") else ""
    raise UsageError(
        "A choice must be text, a finite number, a boolean, None, or a flat tuple or list of those, "
        f"not {value!r:.60}.{hint}"
    )


def _when(given: Any) -> When:
    if given is None:
        return ()
    if not (isinstance(given, Mapping) and all(isinstance(name, str) for name in given)):
        raise UsageError(f"when must be a dict such as {{'model': 'svm'}}, not {given!r:.80}.")
    found = {name: each if isinstance(each, list | range) else [each] for name, each in given.items()}
    for name, values in found.items():
        if not 0 < len(values) <= MAX_CHOICES:
            raise UsageError(f"when needs from 1 to {MAX_CHOICES:,} values of '{name}', not {len(values):,}.")
    frozen = {
        name: [tuple(each) if isinstance(each, list) else each for each in values]
        for name, values in found.items()
    }
    return tuple((name, tuple(map(_choice, values))) for name, values in frozen.items())


def _as_json(values: Iterable[Value]) -> list[Value]:
    return [list(each) if isinstance(each, list | tuple) else each for each in values]


def _keywords(when: When, **others: Any) -> list[dict[str, Any]]:
    """The last item of a description, if it has any."""
    keywords = others | {"when": {name: _as_json(values) for name, values in when}}
    given = {key: each for key, each in keywords.items() if each}
    return [given] if given else []
