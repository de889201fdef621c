"""One call of a problem, with everything that can go wrong in it turned into a value."""

import math
import time
import traceback
from collections.abc import Callable, Mapping
from typing import Any

import msgspec
import numpy as np

from lowbudget.core.errors import EvaluationError, describe
from lowbudget.core.goal import Goal
from lowbudget.core.residuals import Residuals, as_vector, gap_in, sum_of_squares
from lowbudget.core.space import Array

MAX_TEXT = 4000
"""The characters that are kept of an error and of its traceback."""


class Measurement(msgspec.Struct, gc=False):
    """What came back from one evaluation: a number, several outputs by name, or an error."""

    value: float = math.nan
    seconds: float = 0.0
    outputs: dict[str, Any] | None = None
    error: str = ""
    """Empty if the function itself returned NaN or an infinity, which is its way to say "not here"."""
    traceback: str = ""
    files: dict[str, bool] | None = None
    """The files that it opened, if those were noted, and whether that was to write."""
    is_misfit: bool = False
    """Whether the error is in the form of what came back, and so would come at any point."""
    steps: int = 0
    """How often it reported its progress."""
    is_stopped: bool = False
    """Whether it was stopped early. This is then its last report."""
    residuals: Residuals | None = None
    """Those of a fit. The value, or the output that had them, is then their sum of squares."""


Measure = Callable[[Array, int], Measurement]
"""Evaluates a point, given the number of evaluations before it."""


def measure(
    evaluate: Callable[[Array, int], object], x: Array, index: int, goal: Goal | None = None
) -> Measurement:
    """Call the problem with a copy of `x`, which it may change. Only a fit needs its `goal`."""
    x = x.copy()
    began = time.perf_counter()
    try:
        returned = evaluate(x, index)
    except EvaluationError as error:
        return Measurement(seconds=time.perf_counter() - began, error=_storable(str(error)))
    except (Exception, SystemExit) as error:
        return failure(error, time.perf_counter() - began)
    seconds = time.perf_counter() - began
    if type(returned) is float and not (goal and goal.residuals):
        return Measurement(returned, seconds)
    return understood(returned, seconds, goal)


def failure(error: BaseException, seconds: float = 0.0) -> Measurement:
    where = "".join(traceback.format_exception(error))[-MAX_TEXT:]
    return Measurement(seconds=seconds, error=_storable(describe(error)), traceback=_storable(where))


def understood(returned: Any, seconds: float = 0.0, goal: Goal | None = None) -> Measurement:
    """What a function returned, or a user told."""
    if goal and goal.residuals:
        return _of_a_fit(returned, seconds, goal.objective)
    if isinstance(returned, Mapping):
        return Measurement(
            seconds=seconds, outputs={str(name): _plain(each) for name, each in returned.items()}
        )
    if (value := as_number(returned)) is None:
        hint = "Return one number, or a dict of outputs. For a vector of misfits, set residuals"
        error = f"the value {returned!r:.200} is not a number. {hint}"
        return Measurement(seconds=seconds, error=_storable(error), is_misfit=returned is not None)
    return Measurement(value, seconds)


def _of_a_fit(returned: Any, seconds: float, name: str | None) -> Measurement:
    """Outputs that lack the name are kept as they are, so that they count once it is put right."""
    is_named = isinstance(returned, Mapping)
    if is_named and name not in returned:
        return understood(returned, seconds)
    given = returned[name] if is_named else returned
    if given is None or (np.isscalar(given) and not math.isfinite(as_number(given) or 0)):
        given = [math.nan]
    try:
        vector = as_vector(given)
    except EvaluationError as error:
        return Measurement(seconds=seconds, error=_storable(str(error)), is_misfit=True)
    gap = gap_in(vector)
    value = math.nan if gap else sum_of_squares(vector)
    made = understood({**returned, name: value} if is_named else value, seconds)
    made.error, made.residuals = gap, Residuals.of(vector) if math.isfinite(value) else None
    return made


def as_number(returned: Any) -> float | None:
    """Whatever holds one real number, such as a Fraction, an array or a tensor. A masked one is NaN."""
    try:
        if hasattr(returned, "mask") and np.ma.is_masked(returned) and np.size(returned) == 1:
            return math.nan
        if isinstance(returned, list | tuple) and len(returned) == 1:
            return as_number(returned[0])
        single = returned.item() if hasattr(returned, "item") else returned
        return None if isinstance(single, str | bytes) else float(single)
    except Exception:  # a user's object can raise anything as it is looked at
        return None


def _plain(output: Any) -> Any:
    """An output as JSON can keep it."""
    if isinstance(output, np.integer | np.bool_):
        return output.item()
    if isinstance(output, str):
        return _storable(output)
    if output is None or type(output) in (bool, int, float):
        return output
    if not isinstance(output, list | tuple) and (number := as_number(output)) is not None:
        return number
    try:
        plain = msgspec.json.encode(output, enc_hook=lambda each: each.tolist())
    except Exception:
        return _storable(repr(output))
    return msgspec.json.decode(plain)


def _storable(text: str) -> str:
    """Text from a file name or a program may hold what UTF-8 cannot."""
    return text[:MAX_TEXT].encode(errors="replace").decode()
