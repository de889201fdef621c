"""Numbers and ranges as the page writes them, with as many digits as it takes."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from lowbudget.core.recommendation import Recommendation
from lowbudget.core.variables import Choice, Int, Variable
from lowbudget.core.wording import (
    ALL_DIGITS,
    at_their_limits,
    estimate_text,
    number_text,
)
from lowbudget.report.campaign.model import Range
from lowbudget.report.campaign.subject import Subject


def text_of(value: Any, digits: int = 6) -> str:
    return number_text(value + 0.0 if isinstance(value, float) else value, digits).removesuffix(
        ".0" * isinstance(value, float)
    )


def digits_of(subject: Subject, design: Recommendation, usual: Mapping[str, int]) -> dict[str, int]:
    """For each name. A design keeps its constraints as printed, and an output at its limit is not cut."""
    params, goal = design.trial.params, subject.goal
    known = design.outputs | params
    digits = {name: usual.get(name, 6) for name in known}
    printed = {
        name: float(text_of(each, digits[name])) if isinstance(each, float) else each
        for name, each in params.items()
    }
    changed = [
        each for each in goal.on_variables if bool(each.violation(printed)) != bool(each.violation(params))
    ]
    in_full = at_their_limits(known, goal.on_outputs) - params.keys()
    in_full |= {name for each in goal.on_variables if changed for name in each.names}
    return digits | dict.fromkeys(in_full, ALL_DIGITS)


def digits_for(numbers: Iterable[float]) -> int:
    """Six, and more for numbers that share their first ones."""
    known = [each for each in numbers if math.isfinite(each)]
    spread = max(known) / 2 - min(known) / 2 if known else 0
    return min(17, 6 + max(0, int(math.log10(max(map(abs, known)) / spread / 2)))) if spread else 6


def value_text(value: Any, error: float | None, digits: int) -> str:
    return estimate_text(value, error).replace(" ", "\N{NO-BREAK SPACE}") if error else text_of(value, digits)


def range_text(variable: Variable) -> str:
    if isinstance(variable, Choice):
        more = len(variable.values) - 8
        return ", ".join(map(text_of, variable.values[:8])) + (f" and {more:,} more" if more > 0 else "")
    if variable.count == 1:
        return "fixed"
    low, high = (
        text_of(variable.value(end), 12).replace("inf", "∞") for end in (variable.low, variable.high)
    )
    has_steps = variable.step and not (isinstance(variable, Int) and variable.step == 1)
    steps = f", in steps of {text_of(variable.step)}" if has_steps else ""
    return f"{low} to {high}{steps}{', logarithmic' * variable.log}"


def tried_text(along: Range) -> str:
    if isinstance(along.variable, Choice):
        return "its choices"
    digits = next(
        digits for digits in range(3, 19) if text_of(along.low, digits - 1) != text_of(along.high, digits - 1)
    )
    return " to ".join(
        text_of(float(text_of(end, digits)), max(digits, 6)) for end in (along.low, along.high)
    )
