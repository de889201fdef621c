"""Any two optimizers side by side: their paired test, in words."""

import math
from typing import Any, NamedTuple

import pandas as pd

from lowbudget.analysis import Verdict
from lowbudget.analysis.rows import rows_of
from lowbudget.analysis.verdicts import p_in_words
from lowbudget.core.wording import counted


class Pair(NamedTuple):
    first: int
    second: int
    """Places in the ranking. The first is the higher."""
    finding: str
    """The words between their names."""
    figures: str
    numbers: tuple[float, ...]
    """The first one's lead and the ends of its interval, to draw them."""


def pairs(verdict: Verdict) -> list[Pair]:
    table, order = verdict.comparisons, pd.Index(verdict.ranking["optimizer"])
    first, second = (order.get_indexer(pd.Index(table[key])) for key in ("optimizer", "opponent"))
    rows = rows_of(table.assign(first=first, second=second)[first < second])
    return sorted(_pair(row, verdict.by_targets) for row in rows)


def _pair(row: Any, by_targets: bool) -> Pair:
    numbers = round(row.difference, 4), round(row.low, 4), round(row.high, 4)
    return Pair(row.first, row.second, _finding(row), _figures(row, by_targets), numbers)


def _finding(row: Any) -> str:
    if math.isnan(row.p):
        return "shares too few cases for a test with"
    if row.different:
        return "is ahead of" if row.difference > 0 else "is behind"
    return "is tied with" if row.tied else "cannot yet be told from"


def _figures(row: Any, by_targets: bool) -> str:
    if not row.cases:
        return "They have no case in common."
    numbers = row.difference, row.low, row.high
    if by_targets:
        lead, low, high = (f"{100 * number:+z.1f}" for number in numbers)
        lead = f"The difference is {lead} points"
    else:
        lead, low, high = (f"{0.5 + number:.1%}" for number in numbers)
        lead = f"It wins {lead} of their duels"
    interval = "" if math.isnan(row.low) else f" (95% interval {low} to {high})"
    test = "" if math.isnan(row.p) else f", {p_in_words(row.p_holm)}"
    return f"{lead}{interval} on {counted(row.cases, 'shared case')}{test}."
