"""Numbers, names, points and durations as people read them."""

from collections.abc import Iterable, Sequence

MAX_NAMES = 5
"""In a sentence. The rest are counted."""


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


def point_text(x: Iterable[float], names: Sequence[str], digits: int | None = None) -> str:
    """A point at full precision, or to so many digits."""
    numbers = [repr(float(value)) if digits is None else f"{value:.{digits}g}" for value in x]
    if names:
        return ", ".join(f"{name}={number}" for name, number in zip(names, numbers, strict=True))
    return f"[{', '.join(numbers)}]"


def evaluation_line(
    number: int, budget: int, x: Iterable[float], names: Sequence[str], value: float, error: str
) -> str:
    start = f"{number:>{len(str(budget))}}/{budget}"
    point = point_text(x, names, digits=6)
    return f"{start}  {'failed':<13} at {point}: {error}" if error else f"{start}  {value:<13.7g} at {point}"
