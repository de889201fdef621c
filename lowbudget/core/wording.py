"""Numbers, names, points and durations as people read them."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lowbudget.core.history import Trial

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


def point_text(values: Iterable[object], names: Sequence[str], digits: int | None = None) -> str:
    """A point at full precision, or to so many digits."""
    texts = [f"{each:.{digits}g}" if digits and isinstance(each, float) else str(each) for each in values]
    if names:
        return ", ".join(f"{name}={text}" for name, text in zip(names, texts, strict=True))
    return f"[{', '.join(texts)}]"


def evaluation_line(trial: "Trial", budget: int) -> str:
    start = f"{trial.index + 1:>{len(str(budget))}}/{budget}"
    point = point_text(trial.values, trial.space.names, digits=6)
    if trial.origin in ("check", "confirmation"):
        point += f" ({trial.origin})"
    if trial.violation:
        point += " (infeasible)"
    if trial.error:
        return f"{start}  {'failed':<13} at {point}: {trial.error.splitlines()[0]}"
    return f"{start}  {trial.value:<13.7g} at {point}"
