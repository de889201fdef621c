"""One call of a problem, with everything that can go wrong in it turned into a value."""

import math
import time
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from lowbudget.core.errors import EvaluationError, describe
from lowbudget.core.space import Array


class Measurement(NamedTuple):
    """A failed evaluation has a value that is not finite, and an error."""

    value: float
    seconds: float
    error: str = ""
    kind: str = ""
    """Only an exception has one. It is equal for those that count as identical."""
    traceback: str = ""


Measure = Callable[[Array, int], Measurement]
"""Evaluates a point, given the number of evaluations before it."""


def measure(evaluate: Callable[[Array, int], object], x: Array, index: int) -> Measurement:
    """Call the problem with a copy of `x`, which it may change."""
    x = x.copy()
    began = time.perf_counter()
    try:
        returned = evaluate(x, index)
    except EvaluationError as error:
        return Measurement(math.nan, time.perf_counter() - began, str(error), error.kind)
    except (Exception, SystemExit) as error:
        seconds = time.perf_counter() - began
        return Measurement(math.nan, seconds, describe(error), describe(error), traceback.format_exc())
    seconds = time.perf_counter() - began
    value = returned if type(returned) is float else _as_number(returned)
    if value is None:
        return Measurement(math.nan, seconds, f"the value {returned!r:.200} is not a number")
    return Measurement(value, seconds, "" if math.isfinite(value) else f"the value is {value}")


def _as_number(returned: Any) -> float | None:
    """Accepts whatever holds one real number, such as a Fraction, an array or a tensor."""
    try:
        single = returned.item() if hasattr(returned, "item") else np.asarray(returned).item()
        return None if isinstance(single, str | bytes) else float(single)
    except (TypeError, ValueError, OverflowError, RuntimeError):
        return None
