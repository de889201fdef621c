"""What optimizers cost in time, and when the cost pays."""

import numpy as np
import pandas as pd

from lowbudget.analysis.curves import SOLVED, Curves
from lowbudget.analysis.grouping import has_targets, one_study, studies
from lowbudget.analysis.pairing import Cases
from lowbudget.core.space import Array

_CELL = ["optimizer", "dim", "budget"]
_TIMES = ["suite", *_CELL, "runs", "total", "thinking", "per_run", "per_evaluation", "shipped"]
_BREAK_EVEN = ["optimizer", "cheaper", "cases", "cost_ratio", "budget_needed", "seconds"]


def times(runs: pd.DataFrame) -> pd.DataFrame:
    """Seconds for each suite, optimizer, dim and budget, over the `runs` that were timed.

    `total` includes the evaluations, as in the paper's tables. `thinking` is the optimizer's part
    of it, which is also given `per_run` and `per_evaluation`. `shipped` times are another machine's.

    Example:
        >>> analysis.times(runs).sort_values("per_run")["optimizer"].tolist()
        ['random', 'bobyqa', 'turbo']
    """
    parts = []
    for study in studies(runs):
        timed = study.runs.dropna(subset="optimizer_seconds")
        cells = timed.assign(shipped=timed["source"] == "shipped").groupby(_CELL, as_index=False)
        table = cells.agg(
            shipped=("shipped", "any"),
            runs=("seed", "size"),
            thinking=("optimizer_seconds", "sum"),
            evaluating=("objective_seconds", "sum"),
            evaluations=("evaluations", "sum"),
        )
        table["total"] = table["thinking"] + table["evaluating"]
        table["per_run"] = table["thinking"] / table["runs"]
        table["per_evaluation"] = table["thinking"] / table["evaluations"].clip(lower=1)
        parts.append(table.assign(suite=study.suite)[_TIMES])
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=_TIMES)


def break_even(runs: pd.DataFrame, *, pool: bool = False) -> pd.DataFrame:
    """How slow an evaluation must be before an `optimizer` overtakes a `cheaper` one by the clock.

    With evaluations slower than `seconds`, it has the cheaper one's final result before that one has
    finished, in most of their shared cases. It needs the share `budget_needed` of the budget for
    that. Both are infinite if it does not get there in most cases.

    The cheaper one spends N evaluations of t seconds each, and thinks for T seconds. The other has as good
    a value after n evaluations, and thinks c seconds for each. It is there first if t > (n c - T) / (N - n).
    This is an estimate: c is the run's mean, which overstates the early cost of a model that grows, and the
    cheaper one is charged its whole run, since nobody knows beforehand when it will stop improving.

    Example:
        >>> table = analysis.break_even(runs).set_index(["optimizer", "cheaper"])
        >>> print(table.loc[("turbo", "random"), "budget_needed"])
        0.5
    """
    runs = one_study(runs, pool)
    cases = Cases.of(runs)
    finals = cases.spread(np.maximum(Curves(runs).final(), np.where(has_targets(runs), SOLVED, -np.inf)))
    thinking = cases.spread(runs["optimizer_seconds"])
    budgets = runs["budget"].to_numpy()[cases.row.max(axis=1), None]
    rows = []
    for column, name in enumerate(cases.optimizers):
        ran = cases.row[:, column] >= 0
        own = runs.iloc[cases.row[ran, column]]
        needed = np.full(finals.shape, np.inf)
        needed[ran] = Curves(own).hitting_times(finals[ran])
        pace = np.full_like(budgets, np.nan, dtype=float)
        pace[ran, 0] = own["optimizer_seconds"] / own["evaluations"].clip(lower=1)
        # A killed run may have no time. It then overtakes nothing, and as the rival has not thought at all.
        needed[np.isnan(pace[:, 0])] = np.inf
        seconds = _crossing(needed, pace, budgets, np.nan_to_num(thinking))
        for other, rival in enumerate(cases.optimizers):
            shared, timed = (
                ran & (cases.row[:, other] >= 0),
                ~np.isnan(thinking[:, column] + thinking[:, other]),
            )
            mine, theirs = thinking[timed, column].sum(), thinking[timed, other].sum()
            if mine > theirs:
                figures = (_majority(x[shared, other]) for x in (needed / budgets, seconds))
                rows.append((name, rival, shared.sum(), mine / theirs if theirs else np.inf, *figures))
    table, shipped = pd.DataFrame(rows, columns=_BREAK_EVEN), runs["optimizer"][runs["source"] == "shipped"]
    return table.assign(same_machine=table["optimizer"].isin(shipped) == table["cheaper"].isin(shipped))


def _crossing(needed: Array, pace: Array, budgets: Array, rival_thinking: Array) -> Array:
    """The t that solves needed x (t + pace) = budget x t + the rival's thinking."""
    sooner = needed < budgets
    needed = np.where(sooner, needed, 0)
    return np.where(sooner, np.maximum(needed * pace - rival_thinking, 0) / (budgets - needed), np.inf)


def _majority(values: Array) -> float:
    """The least value that more than half are at or below."""
    return float(np.sort(values)[len(values) // 2])
