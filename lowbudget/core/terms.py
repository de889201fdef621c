"""The arithmetic in a constraint. A number counts as the decimal that is printed for it.

So 0.1 + 0.2 is 0.3. Floats decide wherever their rounding cannot matter, and fractions elsewhere.
"""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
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
_ROUNDING = 1e-12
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


_KEEP_ERRORS = {total, operator.add, operator.sub, operator.neg, operator.pos, abs, min, max}


def weighted_sum(weights: Sequence[float], names: Sequence[str]) -> Term:
    pairs = zip(weights, names, strict=True)
    return (total, 0.0, *((operator.mul, float(weight), name) for weight, name in pairs if weight))


def names_in(term: Term) -> list[str]:
    if isinstance(term, tuple):
        return [name for part in term[1:] for name in names_in(part)]
    return [term] if isinstance(term, str) else []


def decimal(number: float) -> Fraction:
    """The number as it is printed."""
    return Fraction(Decimal(repr(number)))


def compared(left: Term, right: Term, values: Mapping[str, Any]) -> tuple[float, float, float]:
    """What each comes to, and their difference, whose sign is exact. All are NaN if either has no value."""
    first = second = gap = math.nan
    with suppress(ArithmeticError, KeyError, TypeError, ValueError):
        (first, size), (second, other_size) = _rough(left, values), _rough(right, values)
        if abs(gap := first - second) > _ROUNDING * (size + other_size) or not math.isfinite(gap):
            return first, second, gap
    try:
        one, other = _exact(left, values), _exact(right, values)
        gap = float(one - other) or math.ulp(0) * ((one > other) - (one < other))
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
