"""The best-so-far curves of many runs, in flat arrays."""

from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lowbudget.core.space import Array

Integers = NDArray[np.int64]

SOLVED = 1e-8
"""COCO's last target. Regrets below it count as equal."""


def grid(budget: int, points: int) -> Integers:
    """Evaluation counts from 1 to the budget: all of them, or about `points` spaced by their logarithm."""
    if budget <= points:
        return np.arange(1, budget + 1)
    return np.unique(np.geomspace(1, budget, points).round().astype(np.int64))


class Curves:
    """The improvements of each row of a table of runs."""

    def __init__(self, runs: pd.DataFrame) -> None:
        at, to = runs["improved_at"].to_numpy(), runs["improved_to"].to_numpy()
        self._lengths = np.fromiter(map(len, at), np.int64, len(runs))
        self._starts = np.cumsum(self._lengths) - self._lengths
        # One entry more, which no comparison counts, so that the index after any run's last is valid.
        self._at, self._to = (np.fromiter(chain(*column, [np.nan]), float) for column in (at, to))

    def hitting_times(self, levels: Array) -> Array:
        """The evaluation at which each run first got to each level, or infinity.

        `levels` is one row for all runs, or has a row for each.
        """
        if levels.ndim == 2:
            levels = np.append(levels, levels[:1], axis=0).T.repeat(np.append(self._lengths, 1), axis=1)
        above = np.stack([self._count(self._to > level) for level in levels], axis=1)
        return np.where(above < self._lengths[:, None], self._at[self._starts[:, None] + above], np.inf)

    def best_after(self, evaluations: Integers) -> Array:
        """Each run's best value after each number of evaluations, or infinity if it had none."""
        made = np.stack([self._count(self._at <= number) for number in evaluations], axis=1)
        return np.where(made > 0, self._to[self._starts[:, None] + made - 1], np.inf)

    def final(self) -> Array:
        return np.where(self._lengths > 0, self._to[self._starts + self._lengths - 1], np.inf)

    def _count(self, chosen: NDArray[np.bool_]) -> Integers:
        """How many of each run's improvements are chosen."""
        return np.minimum(np.add.reduceat(chosen, self._starts, dtype=np.int64), self._lengths)
