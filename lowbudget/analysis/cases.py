"""Runs laid out by case, so that two optimizers are compared only where both ran."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lowbudget.analysis.curves import SOLVED, Integers
from lowbudget.analysis.grouping import PROBLEM
from lowbudget.analysis.rows import numbered
from lowbudget.core.space import Array

_ROUNDING = 1e-12  # of a loss: two that differ by less are a draw
_BLOCK = 100_000  # numbers in a matrix that is worked on at once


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
        column, optimizers = pd.factorize(runs["optimizer"], sort=True)
        problem = numbered(*(runs[key] for key in (*PROBLEM, "budget")))
        case = _with_repeats(numbered(problem, runs["instance"], runs["seed"]), column)
        row = np.full((case.max() + 1, len(optimizers)), -1)
        row[case, column] = np.arange(len(runs))
        any_run = row.max(axis=1)
        return cls(optimizers.tolist(), row, problem[any_run], runs["seed"].to_numpy()[any_run])

    @cached_property
    def any_run(self) -> Integers:
        """For each case, the position of one of its runs."""
        return self.row.max(axis=1)

    def spread(self, per_run: ArrayLike) -> Array:
        """A value of each run as a matrix of cases by optimizers, with NaN where there is no run."""
        return np.append(np.asarray(per_run, float), np.nan)[self.row]

    def problem_sums(self, values: ArrayLike) -> Array:
        """For a matrix with a row for each case, the sums over each problem's cases."""
        return np.add.reduceat(values, self.problem_starts, dtype=float)

    @cached_property
    def problem_starts(self) -> Integers:
        return np.flatnonzero(np.diff(self.problem, prepend=-1))

    def problem_means(self, values: Array) -> Array:
        """For a matrix with a row for each case, the mean on each problem. A NaN is left out."""
        present = ~np.isnan(values)
        return ratio(self.problem_sums(np.where(present, values, 0)), self.problem_sums(present))

    def mean(self, values: Array) -> Array:
        """The mean of each column, with each problem counting the same."""
        return known_mean(self.problem_means(values))


class IndependentCases:
    """Cases that differ in budget alone share their luck, so for intervals and tests they are one."""

    def __init__(self, runs: pd.DataFrame, cases: Cases) -> None:
        self.cases = cases
        self._number: Integers | None = None
        if runs["budget"].nunique() == 1:
            return
        problem = numbered(*(runs[key].iloc[cases.any_run] for key in PROBLEM))
        if problem.max() < cases.problem.max():
            chance = (runs[key].iloc[cases.any_run] for key in ("instance", "seed"))
            self._number = _with_repeats(numbered(problem, *chance), cases.problem)
            first = np.unique(self._number, return_index=True)[1]
            self.cases = Cases(cases.optimizers, cases.row[first], problem[first], cases.seed[first])

    @property
    def pools_budgets(self) -> bool:
        return self._number is not None

    def merged(self, values: Array) -> Array:
        """For a matrix with a row for each case, the means over the budgets."""
        return (
            values if self._number is None else pd.DataFrame(values).groupby(self._number).mean().to_numpy()
        )


def _with_repeats(number: Integers, kind: Integers) -> Integers:
    """Numbers anew, so that no two rows of one kind share a number."""
    both = pd.Series(number * (kind.max() + 1) + kind)
    return number if both.is_unique else numbered(number, both.groupby(both).cumcount())


def blocks(count: int, size: int) -> Iterator[slice]:
    """Slices of `count` things of `size` numbers each, that keep the memory small. There is at least one."""
    step = max(_BLOCK // size, 1)
    return (slice(start, start + step) for start in range(0, max(count, 1), step))


def ratio(above: ArrayLike, below: ArrayLike) -> Array:
    """It is NaN for 0/0, without a warning."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.divide(above, below)


def known_mean(values: Array, axis: int = 0) -> Array:
    """`numpy.nanmean`, without its warning where all are NaN."""
    known = ~np.isnan(values)
    return ratio(values.sum(axis, where=known), known.sum(axis))


def losses_of(runs: pd.DataFrame) -> Array:
    """Each run's loss for comparing. A run without one, such as an infeasible run, is the worst."""
    loss = runs["loss"].to_numpy(float, na_value=np.inf)
    return np.maximum(loss, floors_of(runs))


def spent(runs: pd.DataFrame) -> Array:
    """The budget that each run used. With early stopping it has more evaluations, which cost less."""
    return np.minimum(runs["evaluations"].to_numpy(float), runs["budget"].to_numpy(float))


def floors_of(runs: pd.DataFrame) -> Array:
    """For each run, the loss below which all count as equal."""
    return np.where(runs["regret"].notna(), SOLVED, -np.inf)


def wins(first: Array, second: Array) -> Array:
    """1 where the first loss is lower, 0 where it is higher, 1/2 if equal but for rounding; else NaN."""
    larger = np.maximum(np.abs(first), np.abs(second))
    with np.errstate(invalid="ignore", over="ignore"):  # a run without a loss has an infinite one
        equal = (first == second) | (np.abs(first - second) < _ROUNDING * larger)
    return np.where(np.isnan(larger), np.nan, np.where(equal, 0.5, first < second))
