"""The answers to the paper's claims as people read them: one line for each, with its parts beneath."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, get_args

import pandas as pd

from lowbudget.analysis.claims.judging import Answer
from lowbudget.analysis.claims.paper import STATEMENTS
from lowbudget.core.wording import figure
from lowbudget.report.summaries import Summary


class ClaimLine(NamedTuple):
    """A claim, or one of its parts in one setting."""

    claim: str
    statement: str
    answer: str
    seeds: str
    figure: str
    setting: str = ""
    details: str = ""
    parts: Sequence["ClaimLine"] = ()


def rows(claims: pd.DataFrame) -> list[ClaimLine]:
    """A line for each claim in a table of `check_claims`. Beside the shipped study, own runs are details."""
    lines = []
    for number, statement in STATEMENTS.items():
        if parts := [_part(row) for row in claims[claims["claim"] == number].itertuples()]:
            judged = [part for part in parts if part.seeds != "own"] or parts
            answer, kinds = _combined({part.answer for part in judged}), {part.seeds for part in judged}
            behind = min(judged, key=lambda part: _remoteness(part, answer))
            where = f"{behind.setting}: " if len({part.setting for part in judged}) > 1 else ""
            seeds = kinds.pop() if len(kinds) == 1 else "partly fresh"
            lines.append(ClaimLine(str(number), statement, answer, seeds, where + behind.figure, parts=parts))
    return lines


def tally(claims: pd.DataFrame) -> str:
    """One sentence on all of them."""
    lines = rows(claims)
    counts = Counter(line.answer for line in lines)
    answers = ", ".join(f"{counts[answer]} {answer}" for answer in get_args(Answer) if answer in counts)
    runs = "These runs" if lines[0].seeds == "own" else "The shipped runs"
    return f"{runs} bear on {len(lines)} of the paper's {len(STATEMENTS)} claims: {answers}."


def summary(claims: pd.DataFrame) -> Summary:
    cells = [
        [f"{line.claim}. {line.statement}", line.answer, line.figure, line.seeds] for line in rows(claims)
    ]
    return Summary(["The paper says", "Answer", "Figure (95% interval)", "Seeds"], cells, text_columns=4)


def _combined(answers: set[str]) -> str:
    """A claim held only if each of its parts did."""
    if len(answers) > 1 and answers & {"held", "held in part"}:
        return "held in part"
    return min(answers, key=get_args(Answer).index)


def _remoteness(part: ClaimLine, answer: str) -> tuple[bool, ...]:
    """A claim's figure is from a part with its answer, or else with any. Fresh seeds come first."""
    return part.answer != answer, part.answer == "undecided", part.seeds == "seen"


def _part(row: Any) -> ClaimLine:
    value, low, high = (_number(each, row.measure) for each in (row.figure, row.low, row.high))
    unit = {"time ratio": " times", "winning rate": "% won"}.get(row.measure, " points")
    text = f"{row.comparison}, {value}{unit} ({low} to {high})"
    details = f"{row.reason} {row.evidence} Criterion: {row.criterion}"
    return ClaimLine(
        f"{row.claim}{row.part}", row.statement, row.answer, row.seeds, text, row.setting, details
    )


def _number(value: float, measure: str) -> str:
    if measure == "time ratio":
        return figure(value)
    return f"{100 * value:.1f}" if measure == "winning rate" else f"{100 * value:+z.1f}"
