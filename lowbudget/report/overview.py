"""Who wins where: the page's table of optimizers by problems."""

import math
from typing import Any

import numpy as np

from lowbudget.analysis.runtimes import UNGROUPED
from lowbudget.core.space import Array
from lowbudget.core.suite import Suite
from lowbudget.report.content import View, natural
from lowbudget.report.explanations import problem_words
from lowbudget.report.summaries import NOTHING

_MAX_WINNERS = 2  # that a cell names


def overview(view: View, suite: Suite) -> dict[str, Any] | None:
    """Cells are in the order of the ranking. None if there is only one problem or optimizer."""
    order = view.verdict.ranking["optimizer"].to_numpy()
    table = view.by_problem.set_index(["problem", "optimizer"])
    scores = table["score"].unstack().reindex(columns=order)
    if min(scores.shape) < 2:
        return None
    complete = table["complete"].unstack(fill_value=False).reindex(columns=order, fill_value=False)
    labels = view.by_problem.groupby("problem")["label"].first()
    groups = {member: group for group, members in suite.groups.items() for member in members}
    places = {member: place for place, member in enumerate(groups)}
    problems, firsts = [], np.zeros(len(order), int)
    for name in sorted(scores.index, key=lambda name: (places.get(name, len(places)), natural(name))):
        row, whole = scores.loc[name].to_numpy(), complete.loc[name].to_numpy(bool)
        shades = _shades(np.where(whole, row, np.nan))
        best = shades == 1
        firsts += best
        problems.append(
            {
                "label": labels[name],
                "words": problem_words(name, suite),
                "group": groups.get(name, UNGROUPED) if groups else "",
                "best": _winners(order[best].tolist(), rivals=int(whole.sum())),
                "cells": list(
                    zip(map(_score, row, whole), shades.round(2).tolist(), best.tolist(), strict=True)
                ),
            }
        )
    note = "* not run in all of the row's dimensions or budgets, and so not comparable"
    return {
        "problems": problems,
        "firsts": list(map(str, firsts)),
        "note": "" if table["complete"].all() else note,
    }


def _shades(scores: Array) -> Array:
    """From 0 for the lowest to 1 for the highest. All are 0 if none is higher than another."""
    known = scores[~np.isnan(scores)]
    if not len(known) or known.min() == known.max():
        return np.zeros_like(scores)
    return np.nan_to_num((scores - known.min()) / np.ptp(known)) ** 2  # which spreads the leaders


def _winners(names: list[str], rivals: int) -> str:
    if not names:
        return "all equal" if rivals > 1 else NOTHING
    return ", ".join(names) if len(names) <= _MAX_WINNERS else f"{len(names)} equal"


def _score(score: float, complete: bool) -> str:
    return NOTHING if math.isnan(score) else f"{100 * score:.1f}" + "*" * (not complete)
