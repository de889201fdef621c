"""The kinds of variable that a user can declare.

Inside lowbudget a point is a vector of numbers, in which a choice is the position of its value.
`number` and `value` convert between that and what the user sees.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

from lowbudget.core.errors import UsageError
from lowbudget.core.limits import MAX_CHOICES

Value = float | int | str | bool | None
"""What a variable can be set to."""

_EXACT_INTEGERS = 2**53


@dataclass(frozen=True, init=False)
class Float:
    """A real number from `low` to `high`, both included. An end of `None` is open.

    Args:
        low: The least value. An open end needs an `x0`, which tells the size of the variable.
        high: The greatest value.
        log: Give each factor of ten the same attention.
        step: Try only `low`, `low + step` and so on. The steps must lead to `high`.

    Example:
        >>> variables = {"rate": lowbudget.Float(1e-4, 1, log=True), "gap": lowbudget.Float(0, 1, step=0.25)}
        >>> lowbudget.minimize(lambda rate, gap: rate + abs(gap - 0.7), variables=variables).params["gap"]
        0.75
    """

    low: float
    high: float
    log: bool
    step: float | None

    def __init__(
        self, low: float | None, high: float | None, log: bool = False, step: float | None = None
    ) -> None:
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
        near = self._on_grid(number)
        return near if abs(near - number) <= 1e-9 * (self.step or 0) else number

    def value(self, number: float) -> Value:
        return number

    def allows(self, number: float) -> bool:
        return self.low <= number <= self.high and self.nearest(number) == number

    def described(self) -> list[Any]:
        """As JSON, for `from_description`."""
        low = None if self.low == (0 if self.log else -math.inf) else self.low
        return [type(self).__name__, low, None if self.high == math.inf else self.high, self.log, self.step]


class Int(Float):
    """A whole number from `low` to `high`, both included. An end of `None` is open.

    Args:
        low: The least value. An open end needs an `x0`, which tells the size of the variable.
        high: The greatest value.
        log: Give each factor of ten the same attention.
        step: Try only `low`, `low + step` and so on. The steps must lead to `high`.

    Example:
        >>> variables = {"units": lowbudget.Int(16, 64, step=16)}
        >>> lowbudget.minimize(lambda units: abs(units - 45), variables=variables).params
        {'units': 48}
    """

    def __init__(self, low: int | None, high: int | None, log: bool = False, step: int = 1) -> None:
        for number in (low, high, step):
            if is_number(number) and math.isfinite(number or 0):
                if (number or 0) % 1:
                    raise UsageError(f"Int takes whole numbers, not {number!r}. For others, use Float.")
                if abs(number or 0) > _EXACT_INTEGERS:
                    raise UsageError(f"Int({low}, {high}) is past the limit of 2**53.")
        super().__init__(low, high, log, 1 if step is None else step)

    def value(self, number: float) -> Value:
        return int(number) if number.is_integer() else number


@dataclass(frozen=True, init=False)
class Choice:
    """One of several values, in no order.

    Args:
        *values: Each may be text, a number, a boolean or `None`.

    Example:
        >>> prices = {"zinc": 3, "epoxy": 5, None: 9}
        >>> variables = {"primer": lowbudget.Choice("zinc", "epoxy", None)}
        >>> lowbudget.minimize(lambda primer: prices[primer], variables=variables).params
        {'primer': 'zinc'}
    """

    values: tuple[Value, ...]

    def __init__(self, *values: Value) -> None:
        if not 0 < len(values) <= MAX_CHOICES:
            raise UsageError(f"A Choice needs from 1 to {MAX_CHOICES:,} values, not {len(values):,}.")
        object.__setattr__(self, "values", tuple(map(_plain, values)))
        for position, value in enumerate(self.values):
            if self.number(value) != position:
                raise UsageError(f"A Choice has the value {value!r} twice.")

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
        value = value.item() if hasattr(value, "item") else value
        for position, own in enumerate(self.values):
            if own == value and isinstance(own, bool) == isinstance(value, bool):
                return float(position)
        return math.nan

    def value(self, number: float) -> Value:
        return self.values[int(number)]

    def allows(self, number: float) -> bool:
        return not math.isnan(number)

    def described(self) -> list[Any]:
        return ["Choice", *self.values]


Variable = Float | Choice


_KINDS: dict[str, Any] = {"Float": Float, "Int": Int, "Choice": Choice}


def is_description(given: object) -> bool:
    return isinstance(given, list) and len(given) > 1 and isinstance(given[0], str) and given[0] in _KINDS


def from_description(description: list[Any]) -> Variable:
    return _KINDS[description[0]](*description[1:])


def is_number(value: object) -> bool:
    return isinstance(value, float) or (isinstance(value, Real | Decimal) and not isinstance(value, bool))


def _plain(value: Any) -> Value:
    plain = value.item() if getattr(value, "shape", None) == () else value
    if plain is None or type(plain) in (str, bool, int) or (type(plain) is float and math.isfinite(plain)):
        return plain
    hint = " To choose from a list, write Choice(*values)." if hasattr(value, "__len__") else ""
    raise UsageError(f"A choice must be text, a finite number, a boolean or None, not {value!r:.60}.{hint}")
