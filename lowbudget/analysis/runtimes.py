"""COCO's measures for known optima: the runtime ECDF with simulated restarts, and the expected running time.

See Hansen et al., "COCO: Performance Assessment", arXiv:1605.03560.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from lowbudget.analysis.cases import ratio, spent
from lowbudget.analysis.curves import Curves, Integers, count_reached, grid
from lowbudget.analysis.grouping import PROBLEM, by_suite, targets_of
from lowbudget.analysis.rows import numbered
from lowbudget.components.suites import suite_named
from lowbudget.core.space import Array
from lowbudget.core.suite import ANY_VALUE, Suite

UNGROUPED = "other"

_ERT_TARGETS = (ANY_VALUE, 1e3, 1e1, 1e0, 1e-1, 1e-2, 1e-3, 1e-5, 1e-8)
_CURVE = ["optimizer", "dim", "budget"]
_POINTS = 100
_MAX_CLOCK_TICKS = 20_000


def scorings(suite: Suite, targets: Array) -> dict[str, tuple[tuple[str, ...], Array]]:
    """The problems left out and the targets, for each column of `sensitivity`."""
    regrets = targets[targets < ANY_VALUE]
    ranges = (part for part in (regrets[regrets > 0.99e-2], regrets[regrets < 1.01]) if len(part))
    return {
        "standard": ((), targets),
        **{f"without {words}": (members, targets) for words, members in suite.easy.items()},
        **{
            f"targets 1e{np.log10(part[0]):z.0f} to 1e{np.log10(part[-1]):z.0f}": ((), part)
            for part in ranges
        },
    }


def ecdf(
    runs: pd.DataFrame,
    by: Literal["group", "problem"] | None = None,
    *,
    targets: ArrayLike | None = None,
    at: Sequence[int] | None = None,
) -> pd.DataFrame:
    """The `share` of targets reached after so many `evaluations`, for each optimizer, dim, budget and suite.

    Each function weighs the same. `functions` counts them, and `complete` is false if another
    optimizer has more.

    A run that ends before the budget, as an imported one can, is followed by a random run on the same
    function. COCO samples these simulated restarts. We compute their expectation, which has no noise.

    Args:
        runs: A table of runs, as from `lowbudget.load`.
        by: Give each `group` of functions, or each `problem`, rows of its own.
        targets: Regrets to score by, in place of the suite's own.
        at: The evaluation counts, which may go beyond the budget.

    Example:
        >>> curve = analysis.ecdf(runs, at=[10, 50]).query("optimizer == 'bobyqa'")
        >>> curve[["evaluations", "share"]].round(2)
           evaluations  share
        0           10   0.05
        1           50   0.19
    """
    columns = [*_keys(by), "evaluations", "share", "functions", "complete"]
    return _of_each_suite(runs, targets, lambda each: each.ecdf(by, at), columns)


def shares(
    runs: pd.DataFrame, by: Literal["group", "problem"] | None = None, *, targets: ArrayLike | None = None
) -> pd.DataFrame:
    """The height of each curve of `ecdf` at its budget.

    Args:
        runs: A table of runs, as from `lowbudget.load`.
        by: Give each `group` of functions, or each `problem`, rows of its own.
        targets: Regrets to score by, in place of the suite's own.

    Example:
        >>> analysis.shares(runs)[["optimizer", "share"]].round(2)
          optimizer  share
        0    bobyqa   0.19
        1    random   0.05
        2     turbo   0.09
    """
    columns = [*_keys(by), "share", "functions", "complete"]
    return _of_each_suite(runs, targets, lambda each: each.shares(by), columns)


def sensitivity(runs: pd.DataFrame) -> pd.DataFrame:
    """`shares` in one column for each way of scoring: without the easy functions, and with other targets.

    Args:
        runs: A table of runs, as from `lowbudget.load`.

    Example:
        >>> analysis.sensitivity(runs)[["optimizer", "standard", "without f1, f5"]].round(2)
          optimizer  standard  without f1, f5
        0    bobyqa      0.19            0.12
        1    random      0.05            0.04
        2     turbo      0.09            0.08
    """
    return _of_each_suite(runs, None, Runtimes.sensitivity, [*_CURVE, "standard"])


def ert(runs: pd.DataFrame, targets: ArrayLike | None = None) -> pd.DataFrame:
    """The expected running time: all evaluations spent before reaching a target, per success.

    Under constraints the first `target` is 1e30, which any feasible point reaches.

    Args:
        runs: A table of runs, as from `lowbudget.load`.
        targets: The regrets to reach, in place of a few of the suite's own.

    Example:
        >>> sphere = runs.query("problem == 'bbob/f1' and optimizer == 'bobyqa'")
        >>> analysis.ert(sphere, targets=[1.0])[["target", "ert", "successes"]]
           target   ert  successes
        0     1.0  12.8         15
    """
    columns = [*_CURVE, "problem", "target", "ert", "successes", "runs"]
    return _of_each_suite(runs, None, lambda each: each.ert(targets), columns)


class Runtimes:
    """The tables of this module for the runs of one suite."""

    def __init__(self, runs: pd.DataFrame, targets: Array) -> None:
        self.suite, self.targets = suite_named(runs["suite"].iloc[0]), targets
        self._runs, self._curves, self._lengths = runs, Curves(runs), _lengths(runs)
        self._cell = numbered(*(runs[key] for key in _keys("problem")))
        self._sizes = np.bincount(self._cell)
        cells = (
            runs[_keys("problem")].iloc[np.unique(self._cell, return_index=True)[1]].reset_index(drop=True)
        )
        self._cells = cells.assign(group=groups_of(cells["problem"], self.suite), whole=True)

    def ecdf(self, by: str | None = None, at: Sequence[int] | None = None) -> pd.DataFrame:
        counts, reached = (
            self._usual_curves if at is None else self._reached(np.unique(np.asarray(at, np.int64)))
        )
        table, means = self._averaged(reached, _keys(by))
        budgets = table["budget"].tolist()
        own = {
            budget: np.isin(counts, grid(budget, _POINTS) if at is None else at) for budget in set(budgets)
        }
        row, column = np.nonzero([own[budget] for budget in budgets])
        table = table.iloc[row].reset_index(drop=True)
        table = table.assign(evaluations=counts[column], share=means[row, column])
        return table[[*_keys(by), "evaluations", "share", "functions", "complete"]]

    def ecdf_over_dims(self, by: str | None = None) -> pd.DataFrame:
        """One curve for all dimensions, against the evaluations `per_dim`. A run ends at its budget."""
        dims, budgets = (self._cells[key].to_numpy()[:, None] for key in ("dim", "budget"))
        per_dim = np.geomspace(1 / dims.min(), (budgets / dims).max(), _POINTS)
        made = np.minimum(evaluations_at(per_dim, dims), budgets)
        counts, reached = self._reached(np.unique(made), until_budget=True)
        own = np.take_along_axis(reached, counts.searchsorted(made), axis=1)
        table, means = self._averaged(own, ["optimizer", by or "whole"])
        table = table.loc[table.index.repeat(_POINTS)].reset_index(drop=True)
        return table.assign(per_dim=np.tile(per_dim, len(means)), share=means.ravel())

    def shares(self, by: str | None = None) -> pd.DataFrame:
        table, means = self._averaged(self._final_shares(self.targets)[:, None], _keys(by))
        return table.assign(share=means[:, 0])[[*_keys(by), "share", "functions", "complete"]]

    def sensitivity(self, by: str | None = None) -> pd.DataFrame:
        ways = scorings(self.suite, self.targets)
        columns = [
            np.where(self._cells["problem"].isin(left_out), np.nan, self._final_shares(targets))
            for left_out, targets in ways.values()
        ]
        table, means = self._averaged(np.column_stack(columns), _keys(by))
        return table[_keys(by)].join(pd.DataFrame(means, columns=list(ways)))

    def ert(self, targets: ArrayLike | None = None) -> pd.DataFrame:
        usual = [each for each in _ERT_TARGETS if np.isclose(each, self.targets, atol=0).any()]
        levels = np.ravel(np.asarray((usual or self.targets) if targets is None else targets, float))
        costs, successes = np.empty((2, len(self._cells), len(levels)))
        for column, level in enumerate(levels):
            hits = self._curves.hitting_times(np.array([level]))[:, 0]
            costs[:, column] = np.bincount(self._cell, np.minimum(hits, self._lengths))
            successes[:, column] = np.bincount(self._cell, np.isfinite(hits))
        table = self._cells.loc[self._cells.index.repeat(len(levels)), _keys("problem")]
        return table.reset_index(drop=True).assign(
            target=np.tile(levels, len(self._cells)),
            ert=ratio(costs, successes).ravel(),
            successes=successes.ravel().astype(np.int64),
            runs=self._sizes.repeat(len(levels)),
        )

    @cached_property
    def _usual_curves(self) -> tuple[Integers, Array]:
        grids = [grid(budget, _POINTS) for budget in self._cells["budget"].unique()]
        return self._reached(np.unique(np.concatenate(grids)), until_budget=True)

    def _reached(self, counts: Integers, until_budget: bool = False) -> tuple[Integers, Array]:
        """The counts, and at each of them the mean share of targets of each optimizer on each problem."""
        reached = self._curves.targets_reached(self.targets, counts, self._cell) / len(self.targets)
        ends = self._runs["budget"].to_numpy() if until_budget else np.full(len(self._runs), counts[-1])
        for rows in _with_restarts(self._runs, self._lengths < ends):
            own, hits = counts[counts <= ends[rows[0]]], self._curves.hitting_times(self.targets, rows)
            later = _reached_by_restarts(hits, self._lengths[rows], own)
            reached[self._cell[rows[0]], : len(own)] += later.sum(axis=0)
        return counts, reached / self._sizes[:, None]

    def _final_shares(self, targets: Array) -> Array:
        return np.bincount(self._cell, run_shares(self._runs, targets, self._curves)) / self._sizes

    def _averaged(self, values: Array, keys: list[str]) -> tuple[pd.DataFrame, Array]:
        """The means over the functions of values that have a row for each optimizer on each of them."""
        table = self._cells.groupby(keys).size().reset_index(name="functions")
        offered = self._cells.groupby(keys[1:])["problem"].nunique().rename("offered")
        table["complete"] = table["functions"] == table.join(offered, on=keys[1:])["offered"]
        return table, pd.DataFrame(values).groupby([self._cells[key] for key in keys]).mean().to_numpy()


def evaluations_at(per_dim: Array, dims: Integers) -> Integers:
    """The whole ones, allowing for rounding."""
    return (per_dim * dims + 1e-9).astype(np.int64)


def groups_of(problems: Iterable[str], suite: Suite) -> list[str]:
    groups = {member: group for group, members in suite.groups.items() for member in members}
    return [groups.get(problem, UNGROUPED) for problem in problems]


def run_shares(runs: pd.DataFrame, targets: Array, curves: Curves) -> Array:
    """Each run's share of the targets at its budget. Their mean is the ECDF's height."""
    found = count_reached(curves.final(), targets) / len(targets)
    lengths, budgets = _lengths(runs), runs["budget"].to_numpy()
    for rows in _with_restarts(runs, lengths < budgets):
        found[rows] += _reached_by_restarts(
            curves.hitting_times(targets, rows), lengths[rows], budgets[rows[:1]]
        )[:, 0]
    return found


def without_lone_suite(table: pd.DataFrame) -> pd.DataFrame:
    """A table has the column `suite` only where that tells rows apart."""
    return table.drop(columns="suite") if "suite" in table and table["suite"].nunique() < 2 else table


def _keys(by: str | None) -> list[str]:
    return [*_CURVE, by] if by else _CURVE


def _of_each_suite(
    runs: pd.DataFrame,
    targets: ArrayLike | None,
    make: Callable[[Runtimes], pd.DataFrame],
    columns: list[str],
) -> pd.DataFrame:
    """The tables of the suites that have targets, as one. Without any, it is empty but for the `columns`."""
    parts = []
    for title, part in by_suite(runs):
        if (declared := targets_of(part)) is not None:
            chosen = declared if targets is None else np.ravel(np.asarray(targets, float))
            parts.append(make(Runtimes(part, chosen)).assign(suite=title))
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=[*columns, "suite"])
    return without_lone_suite(table[[*table.columns.drop("suite"), "suite"]])


def _lengths(runs: pd.DataFrame) -> Array:
    """What each run cost. One that failed is charged its whole budget, so failing earns no restart."""
    return np.where(runs["status"] == "done", spent(runs), runs["budget"]).astype(float)


def _with_restarts(runs: pd.DataFrame, short: NDArray[np.bool_]) -> list[Integers]:
    """The places of an optimizer's runs on a problem at a budget, wherever one of them is `short`."""
    if not short.any():
        return []
    cell = numbered(*(runs[key] for key in (*PROBLEM, "budget", "optimizer")))
    rows = np.flatnonzero(np.isin(cell, cell[short]))
    return [rows[places] for places in pd.Series(rows).groupby(cell[rows]).indices.values()]


def _reached_by_restarts(hits: Array, lengths: Array, counts: Integers) -> Array:
    """What COCO samples, computed exactly: a trial that ends short of a target is followed by a random one.

    The chance F(n) of a hit within n evaluations obeys the renewal equation
    F(n) = mean over trials of: [hit <= n] if the trial hit, else F(n - its length).
    """
    tick = -(-int(counts.max()) // _MAX_CLOCK_TICKS)  # one evaluation, unless the counts are huge
    ends, spans = counts // tick, np.ceil(np.maximum(lengths, 1) / tick).astype(np.int64)
    missed, clock = np.isinf(hits), np.arange(ends.max() + 1)
    mixed = np.flatnonzero(missed.any(axis=0) & ~missed.all(axis=0))  # only there does a restart help
    if not len(mixed):
        return np.zeros((len(hits), len(counts)))
    chance = np.empty((len(clock), len(mixed)))
    for column, times in enumerate(np.sort(np.ceil(hits[:, mixed] / tick), axis=0).T):
        chance[:, column] = np.searchsorted(times, clock, side="right") / len(hits)
    weights = missed[:, mixed] / len(hits)
    short = [(span, weights[spans == span].sum(axis=0)) for span in np.unique(spans[missed.any(axis=1)])]
    stride = short[0][0]
    for start in range(stride, len(clock), stride):
        block = clock[start : start + stride]
        chance[block] += sum(weight * chance[np.maximum(block - span, 0)] for span, weight in short)
    later = chance[np.maximum(ends - spans[:, None], 0)] * missed[:, None, mixed]
    return later.sum(axis=2) / hits.shape[1]
