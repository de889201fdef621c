"""Runs laid out by case, so that two optimizers are compared only where both ran."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lowbudget.analysis.curves import SOLVED, Integers
from lowbudget.analysis.grouping import CASE, PROBLEM, has_targets
from lowbudget.core.space import Array

_ROUNDING = 1e-12  # of a loss: two that differ by less are a draw


@dataclass(frozen=True, eq=False)
class Cases:
    """A case is a problem, a budget, an instance and a seed. Cases are sorted by problem and budget."""

    optimizers: list[str]
    row: Integers
    """For each case and optimizer, the run's position in the table, or -1."""
    problem: Integers
    """For each case, the number of its problem and budget."""
    seed: Integers

    @classmethod
    def of(cls, runs: pd.DataFrame) -> Self:
        runs = runs[[*CASE, "optimizer"]]
        runs = runs.assign(repeat=runs.groupby([*CASE, "optimizer"], dropna=False).cumcount())
        case = runs.groupby([*CASE, "repeat"], dropna=False).ngroup().to_numpy()
        column, optimizers = pd.factorize(runs["optimizer"], sort=True)
        row = np.full((case.max() + 1, len(optimizers)), -1)
        row[case, column] = np.arange(len(runs))
        any_run = row.max(axis=1)
        problem = runs.groupby([*PROBLEM, "budget"]).ngroup().to_numpy()
        return cls(list(optimizers), row, problem[any_run], pd.factorize(runs["seed"])[0][any_run])

    def spread(self, per_run: ArrayLike) -> Array:
        """A value of each run as a matrix of cases by optimizers, with NaN where there is no run."""
        return np.append(np.asarray(per_run, float), np.nan)[self.row]

    def problem_sums(self, values: Array) -> Array:
        """For a matrix with a row for each case, the sums over each problem's cases."""
        return np.add.reduceat(values, np.flatnonzero(np.diff(self.problem, prepend=-1)), dtype=float)

    def weights(self, values: Array) -> Array:
        """In each column, the weights that make each problem count the same. A NaN gets none."""
        present = ~np.isnan(values)
        counts = self.problem_sums(present.astype(float))
        return present / np.maximum(counts * (counts > 0).sum(axis=0), 1)[self.problem]

    def mean(self, values: Array) -> Array:
        """The mean of each column, with each problem counting the same."""
        weights = self.weights(values)
        return np.where(weights.any(axis=0), np.nansum(weights * values, axis=0), np.nan)


class Draws:
    """The cases that are independent. Those that differ in budget alone share their luck, and make one."""

    def __init__(self, runs: pd.DataFrame, cases: Cases) -> None:
        keys = [*PROBLEM, "instance", "seed"]
        runs = runs[[*keys, "budget"]].iloc[cases.row.max(axis=1)].reset_index(drop=True)
        runs = runs.assign(repeat=runs.groupby([*keys, "budget"], dropna=False).cumcount())
        self._draw = runs.groupby([*keys, "repeat"], dropna=False).ngroup().to_numpy()
        first = np.unique(self._draw, return_index=True)[1]
        problem = runs.groupby(PROBLEM).ngroup().to_numpy()
        self.cases = Cases(cases.optimizers, cases.row[first], problem[first], cases.seed[first])

    def merged(self, values: Array) -> Array:
        """For a matrix with a row for each case, the means over each draw's budgets."""
        return pd.DataFrame(values).groupby(self._draw).mean().to_numpy()


def losses_of(runs: pd.DataFrame) -> Array:
    """Each run's loss for comparing. A run without one is worse than any other."""
    loss = runs["loss"].fillna(np.inf).to_numpy(float)
    return np.where(has_targets(runs), np.maximum(loss, SOLVED), loss)


def wins(first: Array, second: Array) -> Array:
    """1 where the first loss is lower, 0 where it is higher, 1/2 if equal but for rounding; else NaN."""
    larger = np.maximum(np.abs(first), np.abs(second))
    with np.errstate(invalid="ignore", over="ignore"):  # a run without a loss has an infinite one
        equal = (first == second) | (np.abs(first - second) < _ROUNDING * larger)
    return np.where(np.isnan(larger), np.nan, np.where(equal, 0.5, first < second))
