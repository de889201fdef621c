"""The findings on the paper's claims, as people read them."""

import math
from typing import Any

import pandas as pd

from lowbudget.core.wording import figure, listed
from lowbudget.report.summaries import NOTHING, Summary

_ANSWERS = ("held", "not held", "undecided")


def rows(claims: pd.DataFrame) -> list[Any]:
    """Each finding with its `number`, and its `figure` and `interval` as text."""
    found: list[Any] = list(claims.itertuples())
    return list(
        claims.assign(
            number=[f"{row.claim}{row.part}" for row in found],
            figure=[_figure(row.figure, row.measure, with_unit=True) for row in found],
            interval=[_interval(row) for row in found],
        ).itertuples()
    )


def tally(claims: pd.DataFrame) -> str:
    """One sentence on all of them."""
    counts = claims["answer"].value_counts()
    answers = listed([f"{counts[answer]} {answer}" for answer in _ANSWERS if answer in counts])
    return (
        f"These runs bear on {claims['claim'].nunique()} of the paper's 11 claims. Part by part: {answers}."
    )


def summary(claims: pd.DataFrame) -> Summary:
    cells = [
        [
            *(f"{row.number}. {row.statement}", row.setting, row.answer, row.comparison or NOTHING),
            *(row.figure, row.interval or NOTHING, f"{row.covered} of {row.comparisons}"),
        ]
        for row in rows(claims)
    ]
    headers = ["Claim", "Setting", "Answer", "Deciding comparison", "Figure", "95% interval", "Covered"]
    note = "Covered: the comparisons that have enough runs, of those that the claim needs"
    return Summary(headers, cells, note, text_columns=4)


def _interval(row: Any) -> str:
    return (
        "" if math.isnan(row.low) else " to ".join(_figure(end, row.measure) for end in (row.low, row.high))
    )


def _figure(value: float, measure: str, with_unit: bool = False) -> str:
    if math.isnan(value):
        return NOTHING
    if measure == "time ratio":
        return figure(value) + " times" * with_unit
    if measure == "winning rate":
        return f"{100 * value:.1f}" + "%" * with_unit
    return f"{100 * value:+z.1f}" + " points" * with_unit
