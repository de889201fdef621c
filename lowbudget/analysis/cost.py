"""What optimizers cost in time, and when the cost pays."""

import numpy as np
import pandas as pd

from lowbudget.analysis.cases import blocks, floors_of, ratio, spent
from lowbudget.analysis.grouping import Study, one_study, studies
from lowbudget.analysis.rankings import Contest
from lowbudget.analysis.uncertainty import Flags
from lowbudget.core.space import Array

_CELL = ["optimizer", "dim", "budget"]
_TIMES = ["suite", *_CELL, "runs", "total", "thinking", "per_run", "per_evaluation", "shipped"]
_ROUNDING = 1e-12  # of a sum of times


def times(runs: pd.DataFrame) -> pd.DataFrame:
    """Seconds for each suite, optimizer, dim and budget, over the `runs` that were timed.

    `total` includes the evaluations, as in the paper's tables. `thinking` is the optimizer's part
    of it, which is also given `per_run` and `per_evaluation`. `shipped` times are another machine's.

    Args:
        runs: A table of runs, as from `lowbudget.load`.

    Example:
        >>> analysis.times(runs).sort_values("per_run")["optimizer"].tolist()
        ['random', 'bobyqa', 'turbo']
    """
    parts = list(map(times_of, studies(runs)))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=_TIMES)


def times_of(study: Study) -> pd.DataFrame:
    runs = study.runs
    used = runs[[*_CELL, "evaluations"]].assign(
        runs=1,
        thinking=runs["optimizer_seconds"],
        evaluating=runs["objective_seconds"],
        shipped=runs["source"] == "shipped",
    )
    table = used.dropna(subset="thinking").groupby(_CELL, as_index=False).sum()
    return table.assign(
        suite=study.suite,
        total=table["thinking"] + table["evaluating"],
        per_run=table["thinking"] / table["runs"],
        per_evaluation=table["thinking"] / table["evaluations"].clip(lower=1),
        shipped=table["shipped"] > 0,
    )[_TIMES]


def break_even(runs: pd.DataFrame, *, pool: bool = False) -> pd.DataFrame:
    """How slow an evaluation must be before an `optimizer` overtakes a `cheaper` one by the clock.

    With evaluations slower than `seconds`, it has the cheaper one's final result before that one has
    finished, in most of their shared cases. It needs the share `budget_needed` of the budget for
    that. Both are infinite if it does not get there in most cases.

    The cheaper one spends N evaluations of t seconds each, and thinks for T seconds. The other has as good
    a value after n evaluations, and thinks c seconds for each. It is there first if t > (n c - T) / (N - n).
    This is an estimate: c is the run's mean, which overstates the early cost of a model that grows, and the
    cheaper one is charged its whole run, since nobody knows beforehand when it will stop improving.

    Args:
        runs: The runs of one study, which is one suite at one budget.
        pool: Take several studies as one, with each budget and variant as a problem of its own.

    Example:
        >>> table = analysis.break_even(runs).set_index(["optimizer", "cheaper"])
        >>> print(table.loc[("turbo", "random"), "budget_needed"])
        0.5
    """
    return break_even_of(Contest(one_study(runs, pool)))


def break_even_of(contest: Contest) -> pd.DataFrame:
    runs, cases, curves = contest.runs, contest.cases, contest.curves
    ran, thinking = cases.row >= 0, cases.spread(runs["optimizer_seconds"])
    pace = thinking / cases.spread(np.maximum(spent(runs), 1))
    finals = cases.spread(np.maximum(curves.final(), floors_of(runs)))
    budgets = runs["budget"].to_numpy()[cases.any_run, None]
    # A killed run may have no time. It then overtakes nothing, and as the rival has not thought at all.
    timed, thinking = ~np.isnan(thinking), np.nan_to_num(thinking)
    totals = thinking.T @ timed  # by the row's optimizer, where the column's was timed too
    costly, cheap = np.nonzero(totals > totals.T * (1 + _ROUNDING))
    parts = []
    for block in blocks(len(costly), len(ran)):
        own, rival = costly[block], cheap[block]
        needed = np.where(timed[:, own], curves.hitting_times(finals[:, rival], cases.row[:, own]), np.inf)
        seconds = _crossing(needed, pace[:, own], budgets, thinking[:, rival])
        shared = ran[:, own] & ran[:, rival]
        parts.append([shared.sum(axis=0), _majority(needed / budgets, shared), _majority(seconds, shared)])
    counts, budget_needed, seconds = np.hstack(parts)
    shipped = np.nansum(cases.spread(runs["source"] == "shipped"), axis=0) > 0
    return pd.DataFrame(
        {
            "optimizer": contest.names[costly],
            "cheaper": contest.names[cheap],
            "cases": counts.astype(np.int64),
            "cost_ratio": ratio(totals[costly, cheap], totals[cheap, costly]),
            "budget_needed": budget_needed,
            "seconds": seconds,
            "same_machine": shipped[costly] == shipped[cheap],
        }
    )


def _crossing(needed: Array, pace: Array, budgets: Array, rival_thinking: Array) -> Array:
    """The t that solves needed x (t + pace) = budget x t + the rival's thinking."""
    sooner = needed < budgets
    needed = np.where(sooner, needed, 0)
    return np.where(sooner, np.maximum(needed * pace - rival_thinking, 0) / (budgets - needed), np.inf)


def _majority(values: Array, counted: Flags) -> Array:
    """In each column, the least value that more than half of the counted ones are at or below."""
    ordered = np.sort(np.where(counted, values, np.nan), axis=0)
    return ordered[counted.sum(axis=0) // 2, np.arange(values.shape[1])]
