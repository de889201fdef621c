"""Numbers, names, points and durations as people read them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import msgspec

if TYPE_CHECKING:
    from lowbudget.core.constraints import Constraint
    from lowbudget.core.trial import Trial

ALL_DIGITS = 16
"""From so many up, a number is printed as the shortest text that gives it back."""
_AT_THE_LIMIT = 1e-4
MAX_NAMES = 5
"""In a sentence. The rest are counted."""
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
"""A spreadsheet takes a cell that starts so for a formula."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def listed(names: Sequence[str]) -> str:
    if len(names) > MAX_NAMES:
        names = [*names[: MAX_NAMES - 1], f"{len(names) - MAX_NAMES + 1} others"]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def figure(value: float) -> str:
    """A positive number to three digits, or whole if it has more."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds: float) -> str:
    for unit, size, limit in (("ms", 1e-3, 0.9995), ("s", 1, 120), ("min", 60, 7200), ("h", 3600, 172_800)):
        if seconds < limit:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 86_400:,.1f} days"


def honest_digits(known: Mapping[str, Any], constraints: Sequence["Constraint"], least: int) -> int:
    """The fewest digits from `least` up at which the numbers keep the same constraints as in full."""
    kept = [not each.violation(known) for each in constraints]
    for digits in range(least, ALL_DIGITS) if constraints else [least]:
        shown = {
            name: float(number_text(each, digits)) if isinstance(each, float) else each
            for name, each in known.items()
        }
        if kept == [not each.violation(shown) for each in constraints]:
            return digits
    return ALL_DIGITS


def at_their_limits(known: Mapping[str, Any], constraints: Iterable["Constraint"]) -> set[str]:
    """The names in those constraints whose sides are so close that they need all their digits."""
    close = (each for each in constraints if math.isclose(*each.sides(known), rel_tol=_AT_THE_LIMIT))
    return {name for each in close for name in each.names}


def as_json(value: object) -> str:
    """A choice that is a tuple or a list, as commands and sheets have it."""
    return msgspec.json.encode(value).decode()


def number_text(value: object, digits: int | None) -> str:
    is_cut = isinstance(value, float) and digits and digits < ALL_DIGITS
    return f"{value:.{digits}g}" if is_cut else str(value)


def estimate_text(value: float, error: float) -> str:
    """With no digits beyond the second of its error, which is above zero."""
    digits = math.floor(math.log10(abs(value) or error)) - math.floor(math.log10(error)) + 2
    return f"{float(f'{value:.{min(max(digits, 1), 15)}g}') + 0.0:.15g} ± {float(f'{error:.2g}'):g}"


def outputs_text(outputs: Mapping[str, Any], errors: Mapping[str, float], digits: int | None = None) -> str:
    """Those that are estimates have their errors."""
    cells = [estimate_text(each, errors[name]) if name in errors else each for name, each in outputs.items()]
    return point_text(cells, list(outputs), digits)


def chance_text(chance: float) -> str:
    """An estimate is never certain."""
    return (
        "over 99%"
        if chance > 0.99
        else "under 1%"
        if chance < 0.01
        else f"{math.floor(100 * chance + 1e-9)}%"
    )


def point_text(values: Iterable[object], names: Sequence[str], digits: int | None = None) -> str:
    """A point at full precision, or to so many digits."""
    texts = [number_text(each, digits) for each in values]
    if names:
        return ", ".join(f"{name}={text}" for name, text in zip(names, texts, strict=True))
    return f"[{', '.join(texts)}]"


def design_text(params: Mapping[str, object], digits: int | None = None) -> str:
    return point_text(params.values(), list(params), digits)


def trial_text(trial: "Trial", digits: int | None = None) -> str:
    """Its point, without the variables that are off."""
    return design_text(trial.params, digits) if trial.space.names else point_text(trial.values, (), digits)


def spent_text(spent: int, budget: int | None) -> str:
    return f"{spent:,} of {counted(budget, 'evaluation')}" if budget else counted(spent, "evaluation")


def share_text(evaluations: float) -> str:
    """Rounded down, so that a budget is not shown as spent before it is."""
    return f"{math.floor(10 * evaluations + 1e-9) / 10:.1f}"


def evaluation_line(
    trial: "Trial", budget: int | None, constraints: Sequence["Constraint"], used: float | None = None
) -> str:
    """Where trials have steps, it starts with the budget that is `used`, and not with the trial's number."""
    width = len(str(budget or 100))
    start = f"{trial.index + 1:>{width}}" if used is None else f"{share_text(used):>{width + 2}}"
    start += f"/{budget}" if budget else ""
    point = trial_text(trial, honest_digits(trial.params, constraints, 6))
    if trial.origin in ("check", "confirmation"):
        point += f" ({trial.origin})"
    if trial.violation:
        point += " (infeasible)"
    if trial.error:
        return f"{start}  {'failed':<13} at {point}: {trial.error.splitlines()[0]}"
    if trial.further_values:
        values = (trial.value, *trial.further_values)
        return f"{start}  {' '.join(f'{number_text(each, 7):<13}' for each in values)} at {point}"
    if trial.state == "stopped" and trial.measurement:
        after = counted(trial.measurement.steps, "step")
        return f"{start}  {'stopped':<13} at {point}: {number_text(trial.value, 7)} after {after}"
    close = at_their_limits(trial.outputs | trial.params, constraints) - trial.params.keys()
    is_at_a_limit = any(trial.outputs.get(name) == trial.value for name in close)
    return f"{start}  {number_text(trial.value, None if is_at_a_limit else 7):<13} at {point}"
