"""Who wins where: the page's table of optimizers by problems."""

import math
from typing import Any

import numpy as np

from lowbudget.analysis.runtimes import groups_of
from lowbudget.core.space import Array
from lowbudget.core.suite import Suite
from lowbudget.report.content import Subset, natural
from lowbudget.report.explanations import problem_words
from lowbudget.report.summaries import NOTHING

_MAX_WINNERS = 2  # that a cell names


def overview(view: Subset, suite: Suite) -> dict[str, Any] | None:
    """Cells are in the order of the ranking. None if there is only one problem or optimizer."""
    table, order = view.by_problem, np.array(view.optimizers, object)
    if min(table.scores.shape) < 2:
        return None
    places = {group: place for place, group in enumerate(suite.groups)}
    rows = sorted(
        zip(groups_of(table.problems, suite), *table, strict=True),
        key=lambda row: (places.get(row[0], len(places)), natural(row[1])),
    )
    problems, firsts = [], np.zeros(len(order), int)
    for group, name, label, scores, complete in rows:
        shades = _shades(np.where(complete, scores, np.nan))
        best = shades == 1
        firsts += best
        cells = zip(map(_score, scores, complete), shades.round(2).tolist(), best.tolist(), strict=True)
        problems.append(
            {
                "label": label,
                "words": problem_words(name, suite),
                "group": group if suite.groups else "",
                "best": _winners(order[best].tolist(), rivals=int(complete.sum())),
                "cells": list(cells),
            }
        )
    note = "* not run in all of the row's dimensions or budgets, and so not comparable"
    whole = (table.complete | np.isnan(table.scores)).all()
    return {"problems": problems, "firsts": list(map(str, firsts)), "note": "" if whole else note}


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
