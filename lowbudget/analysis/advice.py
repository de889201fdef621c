"""Which optimizer suits a problem and a budget, going by the runs on the nearest cases."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
import pandas as pd

from lowbudget.analysis.curves import Curves
from lowbudget.analysis.grouping import CASE
from lowbudget.analysis.scores import Scoreboard
from lowbudget.components.suites import suites
from lowbudget.core.errors import UsageError
from lowbudget.core.suite import Advising, Feature, Suite
from lowbudget.core.wording import counted

COLUMNS = (
    *CASE,
    *("optimizer", "status", "inherited", "evaluations", "optimizer_seconds"),
    *("regret", "typical_regret", "feasible"),
)
"""Those of the runs that `advice` reads, beside their suite, its settings and their `CURVES`."""
CURVES = ("improved_at", "improved_to")

WithCurves = Callable[[pd.DataFrame], pd.DataFrame]
"""Gives the `CURVES` of some of the runs. They are slow to read, and seldom needed."""

_LEAST_WEIGHT = 0.2  # a neighbour that counts less would only shut out the optimizers that it lacks


@dataclass(frozen=True, eq=False)
class Neighbour:
    """The runs of one budget and one size, such as a dimension of BBOB or a neural factor of Gym."""

    label: str
    weight: float
    runs: pd.DataFrame

    def __str__(self) -> str:
        problems, seeds = (counted(self.runs[noun].nunique(), noun) for noun in ("problem", "seed"))
        return f"{self.label} ({problems}, up to {seeds}; weight {self.weight:.0%})"


@dataclass(frozen=True, eq=False)
class Advice:
    table: pd.DataFrame
    """A row for each optimizer that ran in all the cells, best first."""
    cells: list[Neighbour]
    outside: list[str]
    """In which ways the question lies outside the evidence."""
    absent: list[str]
    """The optimizers that ran on this kind of problem, but not in all the cells."""
    cut: bool
    """Whether the budget is below all that were run, so that the scores are those of longer runs' starts."""


def suite_for(kind: object, features: Collection[Feature] = ()) -> tuple[Suite, Advising]:
    """The suite of this kind or, with no kind, the one whose problems have these features and fewest more."""
    kinds = {suite.advising.kind: (suite, suite.advising) for suite in suites().values() if suite.advising}
    if kind is None:
        wanted = [feature for feature in get_args(Feature) if feature in features]
        suited = (pair for pair in kinds.values() if {*pair[1].features[:1]} <= {*wanted})
        return max(
            (pair for pair in suited if not pair[1].on_request),
            key=lambda pair: ([each in pair[1].features for each in wanted], -len(pair[1].features)),
        )
    if not isinstance(kind, str) or kind not in kinds:
        raise UsageError(f"kind={kind} is not valid: expected one of {', '.join(kinds)}.")
    return kinds[kind]


def advice(
    runs: pd.DataFrame,
    kind: str,
    dim: int,
    budget: int,
    eval_seconds: float | None,
    parallel: int = 1,
    curves: WithCurves = lambda runs: runs,
) -> Advice:
    """Scores are interpolated between the nearest cells, in the logarithms of budget and dimension."""
    suite, advising = suite_for(kind)
    runs = _evidence(runs, suite, advising, parallel)
    # The budgets were either the same in each dimension, or the same for each variable.
    per_dim = runs["budget"] / runs["dim"]
    if per_dim.nunique() < runs["budget"].nunique() + suite.budget_per_dim:
        runs, level, unit = runs.assign(level=per_dim), budget / dim, "evaluations a variable"
    else:
        runs, level, unit = runs.assign(level=runs["budget"]), budget, "evaluations"
    cells, outside = [], list(_beyond(level, runs["level"], unit))
    if (most := runs["parallel"].max()) < parallel:
        outside.append(f"the runs make {counted(most, 'evaluation')} at a time, and you make {parallel}")
    for near, by_budget in _neighbours(level, runs["level"]).items():
        part = runs[runs["level"] == near]
        outside += _beyond(dim, part["dim"], f"variables at {near:,g} {unit}")
        for size, by_size in _neighbours(dim, part["size"]).items():
            cell = part[part["size"] == size]
            cells.append(Neighbour(_label(cell, suite, advising), by_budget * by_size, cell))
    everywhere = set.intersection(*(set(cell.runs["optimizer"]) for cell in cells))
    cells = [replace(each, runs=each.runs[each.runs["optimizer"].isin(everywhere)]) for each in cells]
    # Below the least budget, the start of those runs says more than their end does.
    start = min(level / runs["level"].min(), 1)
    absent = sorted({*runs["optimizer"]} - everywhere)
    waiting = eval_seconds and eval_seconds / parallel
    return Advice(_scores(cells, budget, waiting, start, curves), cells, outside, absent, cut=start < 1)


def _evidence(runs: pd.DataFrame, suite: Suite, advising: Advising, parallel: int) -> pd.DataFrame:
    """The runs that count. A size is the geometric mean of its problems' dimensions."""
    for column, value in {"suite": suite.name, "inherited": 0, **advising.settings}.items():
        runs = runs[runs[column] == value]
    if runs.empty:
        raise UsageError(f"No runs on {suite.name}/ ship with lowbudget, so there is no evidence for advice.")
    rounds = sorted(runs["parallel"].unique())
    runs = runs[runs["parallel"] == next((size for size in rounds if size >= parallel), rounds[-1])]
    problems = runs.drop_duplicates(["problem", advising.size])
    sizes = np.exp(problems["dim"].map(np.log).groupby(problems[advising.size]).mean()).round(9)
    return runs.assign(size=runs[advising.size].map(sizes))


def _label(cell: pd.DataFrame, suite: Suite, advising: Advising) -> str:
    least, most, rounds = cell["dim"].min(), cell["dim"].max(), cell["parallel"].iloc[0]
    size = f"in {most}-D" if least == most else f"with {least} to {most} {advising.noun}"
    budget = f"{cell['budget'].iloc[0]:,} evaluations"
    if cell["budget"].nunique() > 1:
        budget = f"{cell['level'].iloc[0]:,g} evaluations a variable"
    return f"{suite.title} {size} at {budget}" + f" in rounds of {rounds}" * bool(rounds > 1)


def _neighbours(value: float, known: "pd.Series[float]") -> dict[float, float]:
    """The one or two known values around `value`, with their weights."""
    steps = np.sort(known.unique())
    place = float(np.interp(np.log(value), np.log(steps), np.arange(len(steps))))
    below, upper = int(place), place % 1
    if min(upper, 1 - upper) < _LEAST_WEIGHT:
        return {steps[round(place)]: 1.0}
    return {steps[below]: 1 - upper, steps[below + 1]: upper}


def _beyond(value: float, known: "pd.Series[float]", unit: str) -> Iterator[str]:
    if not known.min() <= value <= known.max():
        span = " to ".join(dict.fromkeys(f"{end:,g}" for end in (known.min(), known.max())))
        yield f"the runs have {span} {unit}, and you have {round(value, 2):,.10g}"


def _scores(
    cells: list[Neighbour], budget: int, eval_seconds: float | None, start: float, curves: WithCurves
) -> pd.DataFrame:
    """The cells share their seeds, so the intervals are averaged too, which errs on the wide side."""
    pace = pd.concat([_pace(cell.runs) ** cell.weight for cell in cells], axis=1).prod(axis=1)
    # All get the time in which the fastest thinker spends the budget.
    share = pace**0 if eval_seconds is None else (eval_seconds + pace.min()) / (eval_seconds + pace)
    boards = [Scoreboard(_cut(cell.runs, share * start, curves)) for cell in cells]
    parts = [
        cell.weight * board.scores[["score", "low", "high"]].sub(board.luck, axis=0).clip(0, 1)
        for cell, board in zip(cells, boards, strict=True)
    ]
    rows = pd.concat(parts)
    lacking = rows.isna().groupby("optimizer").any()  # a cell with no interval leaves none
    table = rows.groupby("optimizer").sum().mask(lacking)
    return (
        table.assign(
            seconds=pace * budget,
            evaluations=(share * budget).map(math.ceil),
            runs=sum(cell.runs.groupby("optimizer").size() for cell in cells),
        )
        .sort_values(["score", "seconds"], ascending=[False, True])
        .reset_index()
    )


def _pace(runs: pd.DataFrame) -> "pd.Series[float]":
    """Seconds of thinking for each whole evaluation."""
    sums = runs.groupby("optimizer")[["optimizer_seconds", "budget"]].sum()
    return sums["optimizer_seconds"] / sums["budget"]


def _cut(runs: pd.DataFrame, share: "pd.Series[float]", curves: WithCurves) -> pd.DataFrame:
    """The runs as they stood when the time was up, after each optimizer's share of the budget."""
    made = np.ceil(runs["optimizer"].map(share) * runs["budget"]).to_numpy(np.int64)[:, None]
    ends_at_regret = (share == 1).all() and runs["regret"].notna().all()
    best = runs[["regret"]].to_numpy(float) if ends_at_regret else Curves(curves(runs)).best_after(made)
    return runs.assign(loss=best[:, 0], improved_at=made.tolist(), improved_to=best.tolist())
