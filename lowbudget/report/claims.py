"""The answers to the paper's claims as people read them, in the docs, on the page and in the terminal."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lowbudget.analysis.claims.judging import KEY, Answer, worst
from lowbudget.analysis.claims.paper import STATEMENTS
from lowbudget.core.wording import figure
from lowbudget.report.summaries import Summary

_VERBS: dict[Answer, tuple[str, str]] = {
    "held": ("show", "that"),
    "not held": ("contradict", "that"),
    "undecided": ("cannot tell", "whether"),
}


class ClaimLine(NamedTuple):
    """A claim, or one of its parts in one setting."""

    claim: str
    statement: str
    answer: Answer
    seeds: str
    finding: str
    setting: str = ""
    judgement: Any = None
    """A part's row of `check_claims`."""
    parts: Sequence["ClaimLine"] = ()


def rows(claims: pd.DataFrame) -> list[ClaimLine]:
    """A line for each claim in a table of `check_claims`. Beside the shipped study, own runs are details."""
    lines = []
    for number, statement in STATEMENTS.items():
        if len(every := claims[claims["claim"] == number]):
            judged = every[every["seeds"] == every["seeds"].iloc[0]]
            answer, parts = worst(judged["answer"]), [_part(row) for row in every.itertuples()]
            finding = f"{_what_held(judged)} {_deciding(judged[judged['answer'] == answer])}".strip()
            lines.append(ClaimLine(str(number), statement, answer, parts[0].seeds, finding, parts=parts))
    return lines


def tally(claims: pd.DataFrame) -> str:
    """One sentence on all of them."""
    lines = rows(claims)
    found = Counter(line.answer for line in lines)
    answers = ", ".join(f"{found[answer]} {answer}" for answer in KEY if answer in found)
    runs = "These runs" if lines[0].seeds == "own" else "The shipped runs"
    return f"{runs} bear on {len(lines)} of the paper's {len(STATEMENTS)} claims: {answers}."


def key() -> str:
    answers = " ".join(f"{answer.capitalize()}: {meaning}." for answer, meaning in KEY.items())
    return (
        f"{answers} The counts in brackets are of comparisons. A point is 1% of the targets, or of the duels."
    )


def summary(claims: pd.DataFrame) -> Summary:
    cells = [[f"{line.claim}. {line.statement}", line.answer, line.finding] for line in rows(claims)]
    return Summary(["The paper says", "Answer", "What the runs say"], cells, key(), text_columns=3)


def counts(total: int, covered: int, shown: int, against: int) -> str:
    """How a part's comparisons came out."""
    kinds = {
        "against": against,
        "for": shown,
        "too close": covered - shown - against,
        "not run": total - covered,
    }
    return ", ".join(f"{count} {words}" for words, count in kinds.items() if count)


def _what_held(judged: pd.DataFrame) -> str:
    """One sentence with every part, over all its settings."""
    clauses = defaultdict(list)
    for statement, part in judged.groupby("statement", sort=False):
        answer = worst(part["answer"])
        total, covered, shown, against = part[["comparisons", "covered", "shown", "contradicted"]].sum()
        aside = f" ({counts(total, covered, shown, against)})" if covered else " (not run)"
        clauses[answer].append(f"{_VERBS[answer][1]} {statement}{aside * (answer != 'held')}")
    said = (
        f"{verb} {', and '.join(clauses[answer])}" for answer, (verb, _) in _VERBS.items() if clauses[answer]
    )
    return f"The runs {'; they '.join(said)}."


def _deciding(parts: pd.DataFrame) -> str:
    """The figure with the least support, of the parts that have the claim's answer."""
    weakest = parts.dropna(subset="support").sort_values("support", kind="stable").head(1).itertuples()
    return "".join(f"The deciding figure is from {row.setting}: {_figure(row)}" for row in weakest)


def _part(row: Any) -> ClaimLine:
    statement = f"{row.statement[0].upper()}{row.statement[1:]}."
    name = f"{row.claim}{row.part}"
    return ClaimLine(name, statement, row.answer, row.seeds, _figure(row), row.setting, row)


def _figure(row: Any) -> str:
    if np.isnan(row.figure):
        return "Runs are missing."
    value, low, high = (_number(each, row.measure) for each in (row.figure, row.low, row.high))
    unit = {"time ratio": " times", "winning rate": "% won"}.get(row.measure, " points")
    by_chance = row.answer == "undecided" and row.support < -1
    aside = ", which chance can give among so many comparisons" * bool(by_chance)
    return f"{row.comparison}, {value}{unit} ({low} to {high}){aside}."


def _number(value: float, measure: str) -> str:
    if measure == "time ratio":
        return figure(value)
    return f"{100 * value:.1f}" if measure == "winning rate" else f"{100 * value:+z.1f}"
