"""The stated limits, and the checks of budgets, seeds and other numbers."""

import math
import re
from numbers import Real
from typing import cast

from lowbudget.core.errors import UsageError

MAX_DIM = 10_000
MAX_BUDGET = 1_000_000
MAX_RUNS = 1_000_000
MAX_POINT_NUMBERS = 250_000
"""A run on a benchmark keeps all its points if budget x dim is at most this (2 MB), else only the best."""
MAX_CHOICES = 1000
MAX_ROWS = 100_000
"""In a table of earlier data."""
MAX_PARALLEL = 1000
MAX_ERRORS = 10
"""By default, so many failures in a row make a run ask whether its function works at all."""
MAX_SEED = 2**63 - 1
# COCO seeds its generator with 10,000 x instance + 1,000,000 + function, in a 32-bit integer.
MAX_INSTANCE = 200_000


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


def evaluations(budget: object, dim: int) -> int:
    """The evaluations that a budget such as `200` or `10d` gives in `dim` dimensions."""
    if isinstance(budget, str):
        match = re.fullmatch(r"([0-9]{1,18})(d?)", budget.strip().lower())
        if not match:
            raise UsageError(f"budget must be a whole number such as 200 or 10d, not {budget!r}.")
        budget = int(match[1]) * (dim if match[2] else 1)
    return whole_number("budget", budget, 1, MAX_BUDGET)
