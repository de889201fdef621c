"""The stated limits, and the checks of budgets, seeds and other numbers."""

import math
import re
from datetime import timedelta
from fractions import Fraction
from numbers import Real
from typing import cast

from lowbudget.core.errors import UsageError

HUGE = 1e100
"""Models square values, so a larger one is cut off at this, or compressed."""
MAX_DIM = 10_000
MAX_BUDGET = 1_000_000
MAX_RUNS = 1_000_000
MAX_POINT_NUMBERS = 250_000
"""A run on a benchmark keeps all its points if budget x dim is at most this (2 MB), else only the best."""
MAX_CHOICES = 1000
MAX_ROWS = 100_000
"""In a table of earlier data."""
MAX_OBJECTIVES = 8
MAX_PARALLEL = 1000
MAX_STEPS = 100_000
MAX_RESIDUALS = 1_000_000
MAX_ERRORS = 10
"""By default, so many failures in a row make a run ask whether its function works at all."""
MAX_SEED = 2**63 - 1
# COCO seeds its generator with 10,000 x instance + 1,000,000 + function, in a 32-bit integer.
MAX_INSTANCE = 200_000

_DURATION = re.compile(r"((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,2})?) ?([smhd]?)")
_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400}


def whole_number(key: str, value: object, least: int, most: int) -> int:
    """`value` as an int within the limits. `1e3` counts as whole."""
    if isinstance(value, bool) or not isinstance(value, Real) or value % 1 != 0:
        raise UsageError(f"{key} must be a whole number, not {value!r}.")
    number = int(cast(float, value))
    if number < least:
        raise UsageError(f"{key} must be at least {least}, not {number}.")
    if number > most:
        raise UsageError(f"{key}={number} is past the limit of {most:,}.")
    return number


def positive_number(key: str, value: object) -> float:
    """`value` as a finite float above zero."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise UsageError(f"{key} must be a number above zero, not {value!r}.")
    return float(value)


def seconds(key: str, value: object, *, or_zero: bool = False) -> float:
    """The seconds of a duration such as `90`, `"90s"`, `"1.5m"`, `"2h"`, `"1d"` or a `timedelta`."""
    number = value.total_seconds() if isinstance(value, timedelta) else value
    if isinstance(value, str) and len(value) < 100 and (match := _DURATION.fullmatch(value.strip())):
        number = Fraction(match[1]) * _UNITS[match[2]]  # exact, so that 1.1h and 66m are one duration
    total = float(number) if isinstance(number, Real) and not isinstance(number, bool) else math.nan
    if 0 < total < math.inf or (or_zero and total == 0):
        return total
    raise UsageError(
        f"{key} must be a duration{'' if or_zero else ' above zero'}, not {value!r:.80}. "
        "Give seconds, or a number with s, m, h or d, such as 90, 10m or 1.5h."
    )


def evaluations(budget: object, dim: int) -> int:
    """The evaluations that a budget such as `200` or `10d` gives in `dim` dimensions."""
    if isinstance(budget, str):
        match = re.fullmatch(r"([0-9]{1,18})(d?)", budget.strip().lower())
        if not match:
            raise UsageError(f"budget must be a whole number such as 200 or 10d, not {budget!r}.")
        budget = int(match[1]) * (dim if match[2] else 1)
    return whole_number("budget", budget, 1, MAX_BUDGET)
