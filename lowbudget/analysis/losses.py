"""Losses on each problem: against the budget, and within a run."""

import numpy as np
import pandas as pd

from lowbudget.analysis.curves import SOLVED, Curves, Integers, grid
from lowbudget.analysis.grouping import PROBLEM, comparable, has_targets
from lowbudget.analysis.pairing import losses_of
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

    Example:
        >>> table = analysis.loss_by_budget(runs.query("problem == 'bbob/f1' and optimizer == 'random'"))
        >>> table[["budget", "loss", "low", "high"]].round(1)
           budget  loss  low  high
        0      50   9.1  4.7  17.4
    """
    runs = comparable(runs)
    logarithmic = has_targets(runs)
    values = _with_stand_ins(runs)
    np.log10(values, out=values, where=logarithmic.to_numpy())
    cells = runs.assign(logarithmic=logarithmic, missing=runs["loss"].isna(), value=values).groupby(_CELL)
    table = cells.agg(runs=("seed", "size"), missing=("missing", "sum"), logarithmic=("logarithmic", "first"))
    found = np.full((3, len(table)), np.nan)
    cell, place = cells.ngroup().to_numpy(), cells.cumcount().to_numpy()
    for size in table["runs"].unique():
        columns = np.flatnonzero(table["runs"] == size)
        rows = np.isin(cell, columns)
        samples = np.empty((size, len(columns)))
        samples[place[rows], np.searchsorted(columns, cell[rows])] = values[rows]
        found[:, columns] = _means_with_intervals(samples, level)
    np.power(10, np.minimum(found, 300), out=found, where=table.pop("logarithmic").to_numpy(bool))
    table = table.assign(loss=found[0], low=found[1], high=found[2])
    return table[["loss", "low", "high", "runs", "missing"]].reset_index()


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

    Example:
        >>> curve = analysis.convergence(runs.query("problem == 'bbob/f1' and optimizer == 'bobyqa'"))
        >>> curve[["evaluations", "median"]].head(2).round(1)
           evaluations  median
        0            1    33.9
        1            2    29.0
    """
    parts = []
    for budget, part in comparable(runs).groupby("budget"):
        counts = grid(int(str(budget)), _POINTS)
        best = Curves(part).best_after(counts)
        best = np.where(has_targets(part).to_numpy()[:, None], np.maximum(best, SOLVED), best)
        cells = part.groupby(_CELL)
        sizes = cells.size()
        ordered = np.take_along_axis(best, _order_within(np.asarray(cells.ngroup()), best), axis=0)
        table = sizes.index.repeat(len(counts)).to_frame(index=False)
        table["evaluations"] = np.resize(counts, len(table))
        for name, quantile in (("median", 0.5), ("low", 0.25), ("high", 0.75)):
            position = (sizes.cumsum() - sizes + quantile * (sizes - 1)).to_numpy()
            below, above = (ordered[side(position).astype(int)] for side in (np.floor, np.ceil))
            table[name] = (below / 2 + above / 2).ravel()
        parts.append(table.assign(runs=sizes.to_numpy().repeat(len(counts))))
    columns = [*_CELL, "evaluations", "median", "low", "high", "runs"]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=columns)


def _order_within(cell: Integers, values: Array) -> Integers:
    """Sorts each column by cell and then by value. Pandas' quantiles would turn infinities into NaN."""
    return np.lexsort((values, np.broadcast_to(cell[:, None], values.shape)), axis=0)


def _with_stand_ins(runs: pd.DataFrame) -> Array:
    """Each run's loss for averaging. A run without one gets the worst that any run had on its problem."""
    losses = pd.Series(losses_of(runs), runs.index).where(runs["loss"].notna())
    worst = losses.groupby([runs[key] for key in PROBLEM]).transform("max")
    return np.array(losses.fillna(worst), float)
