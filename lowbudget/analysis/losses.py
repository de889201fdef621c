"""Losses on each problem: against the budget, and within a run."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lowbudget.analysis.cases import blocks, floors_of, losses_of
from lowbudget.analysis.curves import Curves, Integers, grid
from lowbudget.analysis.grouping import PROBLEM, comparable, has_optimum
from lowbudget.analysis.rows import numbered
from lowbudget.analysis.uncertainty import LEVEL, Unit, mean_of
from lowbudget.core.space import Array

_CELL = [*PROBLEM, "budget", "optimizer"]
_POINTS = 40
_RUNS_FOR_AN_INTERVAL = 10
_STEP = 2  # in ranges of the losses seen: a loss has no bound, and its rare values decide its mean


def loss_by_budget(runs: pd.DataFrame, *, level: float = LEVEL) -> pd.DataFrame:
    """The mean `loss` of each optimizer on each problem at each budget, with its interval.

    With a known optimum it is the geometric mean of the regret. `missing` counts the runs without a loss,
    which stand in the mean with the worst loss of any run on the problem. Fewer than 10 runs, or
    equal losses, say too little of the rare ones and get no interval.

    A loss has no bound, so the interval allows for one more run that is off by twice the range seen. It can
    still be much too narrow where losses span many powers of ten. Then minimize their logarithm.

    Args:
        runs: A table of runs, as from `lowbudget.load`.
        level: That of the intervals.

    Example:
        >>> table = analysis.loss_by_budget(runs.query("problem == 'bbob/f1' and optimizer == 'random'"))
        >>> table[["budget", "loss", "low", "high"]].round(1)
           budget  loss  low  high
        0      50   9.1  4.7  17.4
    """
    runs = comparable(runs)
    logarithmic, missing, values = has_optimum(runs).to_numpy(), runs["loss"].isna().to_numpy(), _losses(runs)
    np.log10(values, out=values, where=logarithmic)
    table, samples = _cells(runs)
    found, lacking = np.full((3, len(table)), np.nan), np.zeros(len(table), np.int64)
    for cells, rows in samples:
        means = _means_with_intervals(values[rows].T, level)
        found[:, cells] = np.where(logarithmic[rows[:, 0]], 10 ** np.minimum(means, 300), means)
        lacking[cells] = missing[rows].sum(axis=1)
    return table.assign(loss=found[0], low=found[1], high=found[2], missing=lacking)[
        [*_CELL, "loss", "low", "high", "runs", "missing"]
    ]


def _means_with_intervals(samples: Array, level: float) -> Array:
    """For each column of independent values. They are scaled, since a loss's square can overflow."""
    scale = np.maximum(np.abs(samples).max(axis=0), np.finfo(float).tiny)
    spread = np.ptp(samples / scale, axis=0)
    unit = Unit(small_study_step=_STEP * spread, step=_STEP * spread, margin=0.0)
    means = mean_of(samples / scale, np.zeros(len(samples)), np.arange(len(samples)), unit)
    known = (spread > 0) & (len(samples) >= _RUNS_FOR_AN_INTERVAL)
    return np.array([means.value, *np.where(known, means.interval(level), np.nan)]) * scale


def convergence(runs: pd.DataFrame) -> pd.DataFrame:
    """The `median` and the quartiles of the best loss so far, for each problem, budget and optimizer.

    A run that ended early keeps its last value. One without a value counts as infinite.

    Args:
        runs: A table of runs, as from `lowbudget.load`.

    Example:
        >>> curve = analysis.convergence(runs.query("problem == 'bbob/f1' and optimizer == 'bobyqa'"))
        >>> curve[["evaluations", "median"]].head(2).round(1)
           evaluations  median
        0            1    33.9
        1            2    29.0
    """
    runs = comparable(runs)
    curves, floors, budgets = Curves(runs), floors_of(runs), runs["budget"].to_numpy()
    table, samples = _cells(runs)
    parts = [np.empty((5, 0))]
    for cells, rows in samples:
        counts = grid(budgets[rows[0, 0]], _POINTS)
        ordered = np.sort(np.maximum(curves.best_after(counts, rows), floors[rows, None]), axis=1)
        # NumPy's quantiles would turn infinities into NaN.
        places = np.array([0.5, 0.25, 0.75]) * (rows.shape[1] - 1)
        below, above = (ordered[:, side(places).astype(int)] for side in (np.floor, np.ceil))
        quartiles = (below / 2 + above / 2).swapaxes(0, 1).reshape(3, -1)
        parts.append(np.vstack([cells.repeat(len(counts)), np.tile(counts, len(cells)), quartiles]))
    found = np.hstack(parts)
    cell, counts, median, low, high = found[:, np.argsort(found[0], kind="stable")]
    table = table.iloc[cell.astype(int)].reset_index(drop=True)
    table = table.assign(evaluations=counts.astype(np.int64), median=median, low=low, high=high)
    return table[[*_CELL, "evaluations", "median", "low", "high", "runs"]]


def _cells(runs: pd.DataFrame) -> tuple[pd.DataFrame, Iterator[tuple[Integers, Integers]]]:
    """A row for each problem, budget and optimizer, with its number of `runs`.

    Then, for some rows with the same budget and number at a time: their places, and those of their runs.
    """
    cell = numbered(*(runs[key] for key in _CELL))
    order, sizes = np.argsort(cell, kind="stable"), np.bincount(cell)
    starts = np.cumsum(sizes) - sizes
    table = runs[_CELL].iloc[order[starts]].reset_index(drop=True).assign(runs=sizes)
    alike = map(np.asarray, table.groupby(["budget", "runs"]).indices.values())
    chosen = (cells[block] for cells in alike for block in blocks(len(cells), sizes[cells[0]] * _POINTS))
    return table, ((cells, order[starts[cells, None] + np.arange(sizes[cells[0]])]) for cells in chosen)


def _losses(runs: pd.DataFrame) -> Array:
    """Each run's loss for averaging. A run without one gets the worst that any run had on its problem."""
    losses = pd.Series(losses_of(runs), runs.index).where(runs["loss"].notna())
    worst = losses.groupby(numbered(*(runs[key] for key in PROBLEM))).transform("max")
    return np.array(losses.fillna(worst), float)
