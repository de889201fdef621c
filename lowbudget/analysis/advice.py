"""Which optimizer suits a dimension and a budget, going by the runs on the nearest ones."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from lowbudget.analysis.comparing import Contest
from lowbudget.analysis.curves import Curves
from lowbudget.analysis.grouping import is_bbob
from lowbudget.core.wording import counted

Kind = Literal["bounded", "policy"]

_LEVELS = {"bounded": "evaluations a variable", "policy": "evaluations"}
_LEAST_WEIGHT = 0.2  # a neighbour that counts less would only shut out the optimizers that it lacks


@dataclass(frozen=True, eq=False)
class Neighbour:
    """The runs of one budget and size: a dimension of BBOB, or a neural factor of Gym."""

    weight: float
    runs: pd.DataFrame

    def __str__(self) -> str:
        problems, seeds = (counted(self.runs[noun].nunique(), noun) for noun in ("problem", "seed"))
        return f"{_label(self.runs)} ({problems}, up to {seeds}; weight {self.weight:.0%})"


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


def advice(runs: pd.DataFrame, kind: Kind, dim: int, budget: int, eval_seconds: float | None) -> Advice:
    """Scores are interpolated between the nearest cells, in the logarithms of budget and dimension."""
    runs = _on_bbob(runs) if kind == "bounded" else _on_gym(runs)
    level = budget / dim if kind == "bounded" else budget
    cells, outside = [], list(_beyond(level, runs["level"], _LEVELS[kind]))
    for near, by_budget in _neighbours(level, runs["level"]).items():
        part = runs[runs["level"] == near]
        outside += _beyond(dim, part["dim"], f"variables at {near:,g} {_LEVELS[kind]}")
        for size, by_size in _neighbours(dim, part["size"]).items():
            cells.append(Neighbour(by_budget * by_size, part[part["size"] == size]))
    everywhere = set.intersection(*(set(cell.runs["optimizer"]) for cell in cells))
    cells = [Neighbour(each.weight, each.runs[each.runs["optimizer"].isin(everywhere)]) for each in cells]
    # Below the least budget, the start of those runs says more than their end does.
    start = min(level / runs["level"].min(), 1)
    absent = sorted({*runs["optimizer"]} - everywhere)
    return Advice(_scores(cells, budget, eval_seconds, start), cells, outside, absent, cut=start < 1)


def _on_bbob(runs: pd.DataFrame) -> pd.DataFrame:
    runs = runs[is_bbob(runs)]
    return runs.assign(level=runs["budget"] / runs["dim"], size=runs["dim"])


def _on_gym(runs: pd.DataFrame) -> pd.DataFrame:
    """Each task has a dimension of its own, so a cell's size is the geometric mean over its tasks."""
    runs = runs[(runs["protocol"] == "paired") & (runs["scale"] == 1)]
    tasks = runs.drop_duplicates(["problem", "neural_factor"])
    sizes = np.exp(tasks["dim"].map(np.log).groupby(tasks["neural_factor"]).mean())
    return runs.assign(level=runs["budget"], size=runs["neural_factor"].map(sizes))


def _label(runs: pd.DataFrame) -> str:
    run = runs.iloc[0]
    if pd.isna(run["protocol"]):
        return f"BBOB in {run['dim']}-D at {run['budget']:,} evaluations"
    return f"Gym with {runs['dim'].min()} to {runs['dim'].max()} weights at {run['budget']:,} evaluations"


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
        span = f"{known.min():,g} to {known.max():,g} {unit}"
        yield f"the runs have {span}, and you have {round(value, 2):,.10g}"


def _scores(cells: list[Neighbour], budget: int, eval_seconds: float | None, start: float) -> pd.DataFrame:
    """The cells share their seeds, so the intervals are averaged too, which errs on the wide side."""
    pace = pd.concat([_pace(cell.runs) ** cell.weight for cell in cells], axis=1).prod(axis=1)
    # All get the time in which the fastest thinker spends the budget.
    share = pace**0 if eval_seconds is None else (eval_seconds + pace.min()) / (eval_seconds + pace)
    contests = [Contest(_cut(cell.runs, share * start)) for cell in cells]
    parts = [
        cell.weight * contest.scores[["score", "low", "high"]].sub(contest.luck, axis=0).clip(0, 1)
        for cell, contest in zip(cells, contests, strict=True)
    ]
    table = pd.concat(parts).groupby("optimizer").sum()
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
    """Seconds of thinking for each evaluation."""
    sums = runs.groupby("optimizer")[["optimizer_seconds", "evaluations"]].sum()
    return sums["optimizer_seconds"] / sums["evaluations"]


def _cut(runs: pd.DataFrame, share: "pd.Series[float]") -> pd.DataFrame:
    """The runs as they stood when the time was up, after each optimizer's share of the budget."""
    parts = []
    for name, own in runs.groupby("optimizer"):
        made = np.ceil(share[str(name)] * own["budget"].to_numpy()[:1]).astype(np.int64)
        best = Curves(own).best_after(made)
        parts.append(
            own.assign(loss=best[:, 0], improved_at=[made.tolist()] * len(own), improved_to=best.tolist())
        )
    return pd.concat(parts, ignore_index=True)
