"""The arithmetic in a constraint. A number counts as the decimal that is printed for it.

So 0.1 + 0.2 is 0.3. Floats decide wherever their rounding cannot matter, and fractions elsewhere.
"""

import math
import operator
from collections.abc import Callable, Mapping, Sequence, Set
from contextlib import suppress
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from lowbudget.core.variables import is_number

Term = float | str | tuple[Any, ...]
"""A number, a name, or an operation followed by its terms."""

FUNCTIONS: dict[str, Callable[..., float]] = {
    "abs": abs,
    "exp": math.exp,
    "log": math.log,
    "sqrt": math.sqrt,
    "min": min,
    "max": max,
}
ROUNDING = 1e-12
"""A share of the numbers in a term that its rounding errors stay far below."""
_DIGITS, _MAX_POWER = Context(prec=60), 64
_IN_DECIMALS: dict[Any, Callable[..., Decimal]] = {
    math.exp: _DIGITS.exp,
    math.log: _DIGITS.ln,
    math.sqrt: _DIGITS.sqrt,
    math.pow: _DIGITS.power,
}


def total(*numbers: Any) -> Any:
    return sum(numbers)


_SUMS = {total, operator.add, operator.sub}
_KEEP_ERRORS = {*_SUMS, operator.neg, operator.pos, abs, min, max}


def weighted_sum(weights: Sequence[float], names: Sequence[str]) -> Term:
    pairs = zip(weights, names, strict=True)
    return (total, 0.0, *((operator.mul, float(weight), name) for weight, name in pairs if weight))


def names_in(term: Term) -> list[str]:
    if isinstance(term, tuple):
        return [name for part in term[1:] for name in names_in(part)]
    return [term] if isinstance(term, str) else []


def without(term: Term, off: Set[str]) -> Term | None:
    """What has a variable that is off counts as 0 in a sum, and is otherwise void."""
    if not isinstance(term, tuple):
        return None if term in off else term
    parts = [without(part, off) for part in term[1:]]
    if term[0] in _SUMS:
        return (term[0], *(0.0 if part is None else part for part in parts))
    return None if None in parts else (term[0], *parts)


def weights_in(term: Term) -> dict[str, Fraction] | None:
    """The factor of each name in a linear term, and its constant under the empty name. `None` for others."""
    if not names_in(term):
        return {"": _exact(term, {})}
    if not isinstance(term, tuple):
        return {str(term): Fraction(1)}
    operation, parts = term[0], [found for part in term[1:] if (found := weights_in(part))]
    if len(parts) < len(term) - 1:
        return None
    if operation in (*_SUMS, operator.neg, operator.pos):
        names = dict.fromkeys(name for part in parts for name in part)
        return {name: operation(*(part.get(name, Fraction()) for part in parts)) for name in names}
    if operation is operator.mul and list(parts[0]) == [""]:
        parts.reverse()
    if operation in (operator.mul, operator.truediv) and list(parts[1]) == [""]:
        return {name: operation(weight, parts[1][""]) for name, weight in parts[0].items()}
    return None


def decimal(number: float) -> Fraction:
    """The number as it is printed."""
    return Fraction(Decimal(repr(number)))


def compared(left: Term, right: Term, values: Mapping[str, Any]) -> tuple[float, float, float]:
    """What each comes to, and their difference, whose sign is exact. All are NaN if either has no value."""
    first = second = gap = math.nan
    with suppress(ArithmeticError, KeyError, TypeError, ValueError):
        (first, size), (second, other_size) = _rough(left, values), _rough(right, values)
        if abs(gap := first - second) > ROUNDING * (size + other_size) or not math.isfinite(gap):
            return first, second, gap
    try:
        one, other = _exact(left, values), _exact(right, values)
        sign = (one > other) - (one < other)
        gap = gap if gap * sign > 0 else float(one - other) or math.ulp(0) * sign
        return float(one), float(other), gap
    except OverflowError:
        return first, second, gap
    except (ArithmeticError, KeyError, TypeError, ValueError):
        return math.nan, math.nan, math.nan


def _number(term: float | str, values: Mapping[str, Any]) -> float:
    value = values[term] if isinstance(term, str) else term
    if not (is_number(value) or isinstance(value, bool)) or math.isnan(value):
        raise TypeError
    return float(value)


def _rough(term: Term, values: Mapping[str, Any]) -> tuple[float, float]:
    """Its worth in floats, and the size that its rounding error is a share of."""
    if not isinstance(term, tuple):
        return (number := _number(term, values)), abs(number)
    numbers, sizes = zip(*[_rough(part, values) for part in term[1:]], strict=True)
    worth = term[0](*numbers)
    if term[0] in _KEEP_ERRORS:
        return worth, sum(sizes)
    pairs = zip(numbers, sizes, strict=True)
    growth = sum(size / abs(number) if number else math.inf for number, size in pairs if size)
    return worth, (abs(worth) + (term[0] is math.log)) * growth


def _exact(term: Term, values: Mapping[str, Any]) -> Fraction:
    if not isinstance(term, tuple):
        return decimal(_number(term, values))
    operation, numbers = term[0], [_exact(part, values) for part in term[1:]]
    if operation is math.pow and numbers[1].denominator == 1 and abs(numbers[1]) <= _MAX_POWER:
        return Fraction(numbers[0] ** numbers[1])
    if operation in _IN_DECIMALS:
        worth = _IN_DECIMALS[operation](*(_DIGITS.divide(*each.as_integer_ratio()) for each in numbers))
        if not worth.is_finite():
            raise ValueError
        return Fraction(worth)
    if operation in _KEEP_ERRORS or operation in (operator.mul, operator.truediv):
        return Fraction(operation(*numbers))
    return decimal(operation(*map(float, numbers)))
