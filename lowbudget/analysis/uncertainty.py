"""Intervals and tests for means over paired cases. The problems are fixed; instances and seeds are chance."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import special

from lowbudget.analysis.pairing import Cases
from lowbudget.core.errors import UsageError
from lowbudget.core.space import Array

LEVEL = 0.95
SHARE_STEP = 0.15  # of COCO's targets: a regret 30 times smaller
_RESAMPLES = 1000
_FREEDOM_PER_SEED = 3  # at most: few seeds can hide shared luck, however many problems there are
_CASES_PER_DRAW = 2000


@dataclass(frozen=True, eq=False)
class Means:
    """The mean of each column of a matrix with a row for each case, and how far it can be trusted."""

    value: Array
    error: Array
    """The standard error. NaN with fewer than two cases."""
    freedom: Array
    residuals: Array
    """What each case adds to the error of each mean."""

    @classmethod
    def of(cls, cases: Cases, values: Array, step: float | Array) -> Self:
        """`step` is a difference between two values that would be no surprise.

        The variance includes one case that is off by a step, so that a few equal values,
        such as three wins in three cases, do not pass for certainty.
        """
        present, weights, mean = ~np.isnan(values), cases.weights(values), cases.mean(values)
        counts, total = cases.problem_sums(present.astype(float)), present.sum(axis=0)
        # A problem's only case is set against the mean of all, which overstates its error.
        centres = np.where(
            counts > 1, cases.problem_sums(np.nan_to_num(values)) / np.maximum(counts, 1), mean
        )
        residuals = np.nan_to_num(weights * (values - centres[cases.problem]))
        sizes = np.maximum(np.where(counts > 1, counts, total), 2)
        parts = cases.problem_sums(residuals**2) * sizes / (sizes - 1)
        within = parts.sum(axis=0)
        between, seeds = _variance_between_seeds(cases, residuals, present)
        excess = np.maximum(between - within, 0)
        doubt = _doubt(parts, counts) + excess * between / np.maximum(seeds - 1, 1)
        most = np.maximum(total - np.maximum((counts > 1).sum(axis=0), 1), 1).astype(float)
        most = np.where(seeds > 1, np.minimum(most, _FREEDOM_PER_SEED * (seeds - 1)), most)
        freedom = np.divide((within + excess) ** 2, doubt, out=most.copy(), where=doubt > 1e-60)
        error = np.sqrt(within + excess + (step * weights.max(axis=0)) ** 2)
        return cls(mean, np.where(total > 1, error, np.nan), np.clip(freedom, 1, most), residuals)

    def interval(self, level: float) -> tuple[Array, Array]:
        """The percentile bootstrap, stretched to the width of Student's interval as small samples need."""
        half, tail = self.half_width(level), (1 - level) / 2
        low, high = np.quantile(self._resampled(), [tail, 1 - tail], axis=0)
        below = np.divide(-low, high - low, out=np.full_like(low, 0.5), where=high - low > 1e-12)
        # A skewed mean gets a longer arm on the side of its tail, and never a shorter one on the other.
        return self.value - half * np.maximum(2 * below, 1), self.value + half * np.maximum(2 - 2 * below, 1)

    def half_width(self, level: float) -> Array:
        """That of Student's interval."""
        if not 0 < level < 1:
            raise UsageError(f"level={level} is not between 0 and 1.")
        return special.stdtrit(self.freedom, (1 + level) / 2) * self.error

    def p_value(self) -> Array:
        """The two-sided t-test that a mean is zero."""
        return 2 * special.stdtr(self.freedom, -np.abs(self.value) / self.error)

    def _resampled(self) -> Array:
        """The errors of the means when whole cases are drawn again, the same for every column."""
        rng = np.random.default_rng(0)
        errors = np.zeros((_RESAMPLES, self.residuals.shape[1]))
        for block in np.array_split(self.residuals, len(self.residuals) // _CASES_PER_DRAW + 1):
            size = len(block)
            drawn = rng.integers(size, size=(_RESAMPLES, size)) + size * np.arange(_RESAMPLES)[:, None]
            errors += (np.bincount(drawn.ravel(), minlength=drawn.size).reshape(-1, size) - 1.0) @ block
        return errors


def _doubt(parts: Array, counts: Array) -> Array:
    """The denominator of Welch and Satterthwaite. The problems with one case make one sample together."""
    single = counts == 1
    pooled = np.where(single, parts, 0).sum(axis=0) ** 2 / np.maximum(single.sum(axis=0) - 1, 1)
    return pooled + np.where(single, 0, parts**2 / np.maximum(counts - 1, 1)).sum(axis=0)


def _variance_between_seeds(
    cases: Cases, residuals: Array, present: NDArray[np.bool_]
) -> tuple[Array, Array]:
    """One seed gives an optimizer the same random numbers on every problem, so its luck may be shared."""
    order = np.argsort(cases.seed, kind="stable")
    starts = np.flatnonzero(np.diff(cases.seed[order], prepend=-1))
    seeds = np.logical_or.reduceat(present[order], starts).sum(axis=0)
    squares = (np.add.reduceat(residuals[order], starts) ** 2).sum(axis=0)
    return squares * seeds / np.maximum(seeds - 1, 1), seeds


def holm(p_values: Array) -> Array:
    """Holm's adjusted p-values. A NaN is no test, and stays NaN."""
    tests = np.count_nonzero(~np.isnan(p_values))
    order = np.argsort(p_values)[:tests]
    adjusted = np.full_like(p_values, np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(tests, 0, -1)), 1)
    return adjusted
