"""The best-so-far curves of many runs, in flat arrays."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from lowbudget.core.space import Array

Integers = NDArray[np.int64]

SOLVED = 1e-8
"""COCO's last target. Regrets below it count as equal."""

_COLUMNS = ("improved_at", "improved_to")


def grid(budget: int, points: int) -> Integers:
    """Evaluation counts from 1 to the budget: all of them, or about `points` spaced by their logarithm."""
    if budget <= points:
        return np.arange(1, budget + 1)
    return np.unique(np.geomspace(1, budget, points).round().astype(np.int64))


def with_flat_curves(runs: pd.DataFrame) -> pd.DataFrame:
    """The table with its curves in Arrow's lists, which `Curves` reads far sooner than Python's."""
    return runs.assign(**{name: pd.arrays.ArrowExtensionArray(_lists(runs[name])) for name in _COLUMNS})


class Curves:
    """The improvements of each row of a table of runs. Where a method takes `rows`, they choose the runs."""

    def __init__(self, runs: pd.DataFrame) -> None:
        at, to = (_lists(runs[name]) for name in _COLUMNS)
        self._at, self._to = (each.flatten().to_numpy(zero_copy_only=False) for each in (at, to))
        self._lengths = np.diff(at.offsets).astype(np.int64)
        self._ends = np.cumsum(self._lengths)
        self._starts = self._ends - self._lengths
        self._rows = np.arange(len(runs))

    def hitting_times(self, levels: Array, rows: Integers | None = None) -> Array:
        """The evaluation at which each run first got to each level, or infinity.

        `levels` is one row for all runs, or has a row for each. `rows` may also name a run for each level.
        """
        rows = self._rows if rows is None else rows
        rows = rows[:, None] if rows.ndim == 1 else rows
        found = self._by_value.searchsorted(_sortable(rows, -levels))
        return _taken(self._at, found, found < self._ends[rows])

    def best_after(self, evaluations: ArrayLike, rows: Integers | None = None) -> Array:
        """Each run's best value after each number of evaluations, or infinity if it had none."""
        rows = (self._rows if rows is None else rows)[..., None]
        found = self._by_time.searchsorted(_sortable(rows, evaluations), side="right") - 1
        return _taken(self._to, found, found >= self._starts[rows])

    def final(self) -> Array:
        return _taken(self._to, self._ends - 1, self._lengths > 0)

    def targets_reached(self, targets: Array, evaluations: Integers, groups: Integers) -> Array:
        """For each group of runs, how many targets they had reached together after so many evaluations.

        The `evaluations` rise. `groups` has a number for each run, counted from 0.
        """
        gains = np.diff(count_reached(self._to, targets), prepend=0)
        firsts = self._starts[self._lengths > 0]
        gains[firsts] = count_reached(self._to[firsts], targets)
        shape = (groups.max() + 1, len(evaluations) + 1)
        cells = (groups * shape[1]).repeat(self._lengths)
        cells += evaluations.searchsorted(self._at)
        return np.bincount(cells, gains, np.prod(shape)).reshape(shape).cumsum(axis=1, dtype=float)[:, :-1]

    @cached_property
    def _by_value(self) -> NDArray[np.complex128]:
        return _sortable(self._rows.repeat(self._lengths), -self._to)

    @cached_property
    def _by_time(self) -> NDArray[np.complex128]:
        return _sortable(self._rows.repeat(self._lengths), self._at)


def count_reached(values: Array, targets: Array) -> Integers:
    """How many of the targets each value is at or below."""
    return np.size(targets) - np.sort(targets, axis=None).searchsorted(values)


def _lists(column: "pd.Series[Any]") -> pa.ListArray:
    lists = pa.array(column, pa.list_(pa.float64()))
    return lists.combine_chunks() if isinstance(lists, pa.ChunkedArray) else lists


def _sortable(rows: Integers, values: ArrayLike) -> NDArray[np.complex128]:
    """NumPy orders complex numbers by their real part first, so one search serves all the runs."""
    keys = np.empty(np.broadcast(rows, values).shape, complex)
    keys.real, keys.imag = rows, values
    return keys


def _taken(values: Array, places: Integers, exists: NDArray[np.bool_]) -> Array:
    found = np.full(places.shape, np.inf)
    found[exists] = values[places[exists]]
    return found
