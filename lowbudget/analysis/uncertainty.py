"""Intervals and tests for means over cases. The problems are fixed; instances and seeds are chance.

docs/method.md explains the method, and `benchmarks.calibration` measures its error rates. Its sources:

- Agresti and Coull (1998), Approximate is better than "exact" for interval estimation of binomial
  proportions, The American Statistician 52.
- Clopper and Pearson (1934), The use of confidence or fiducial limits illustrated in the case of the
  binomial, Biometrika 26.
- Cochran (1977), Sampling Techniques, third edition.
- Fisher (1935), The Design of Experiments.
- Holm (1979), A simple sequentially rejective multiple test procedure, Scandinavian Journal of Statistics 6.
- Korn and Graubard (1999), Analysis of Health Surveys.
- Liang and Zeger (1986), Longitudinal data analysis using generalized linear models, Biometrika 73.
- Schuirmann (1987), A comparison of the two one-sided tests procedure and the power approach for assessing
  the equivalence of average bioavailability, Journal of Pharmacokinetics and Biopharmaceutics 15.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import special

from lowbudget.analysis.cases import Cases, blocks, known_mean, ratio
from lowbudget.core.errors import UsageError
from lowbudget.core.space import Array
from lowbudget.core.targets import TARGETS

Flags = NDArray[np.bool_]

LEVEL = 0.95
_SHARE_STEP = 0.15  # of COCO's targets: a regret 30 times smaller
_FEW_PROBLEMS, _FEW_SEEDS = 10, 3  # a study with fewer of either is small
_POWER = 0.8
_SEEDS_TO_ADVISE = np.array([*range(3, 11), 12, 15, 20, 25, 30, 40, 50, 75, 100, 150, 200, 300, 500, 1000])
_EXACT_FLIPS = 14  # up to so many cases, every pattern of signs is tried
_RANDOM_FLIPS = 19_999


class Unit(NamedTuple):
    """What counts as little and as much in a kind of value.

    Every variance includes one made-up case that is off by a step, so that a few equal values,
    such as three wins in three cases, do not pass for certainty.
    """

    small_study_step: float | Array
    step: float | Array
    margin: float
    """A difference below this is no difference in practice."""


def share_of(targets: int) -> Unit:
    """That of the share of so many targets. The margin is one of COCO's: a regret 1.6 times smaller."""
    return Unit(small_study_step=max(_SHARE_STEP, 1 / targets), step=1 / targets, margin=1 / len(TARGETS))


TARGET_SHARE = share_of(len(TARGETS))
WINNING_RATE = Unit(small_study_step=1.0, step=0.7, margin=0.1)


@dataclass(frozen=True, eq=False)
class Means:
    """The mean of each column of a matrix with a row for each case, and how far it can be trusted."""

    value: Array
    variance: Array
    """Of the mean, from the data alone. Unless `repeated`, it is only an upper bound."""
    guard: Array
    """What the made-up case adds to the variance."""
    freedom: Array
    repeated: Flags
    """Whether most problems have several cases. If not, chance cannot be told from the problems' spread."""
    cases: Array
    problems: Array
    terms: Array
    """What each case adds to each mean that is not `repeated`."""

    @classmethod
    def of(cls, cases: Cases, values: Array, unit: Unit) -> Self:
        """Each problem weighs the same. A NaN is a case that the column lacks."""
        present = ~np.isnan(values)
        values, counts = np.where(present, values, 0), cases.problem_sums(present)
        problems, total = (counts > 0).sum(axis=0), counts.sum(axis=0)
        centres = ratio(cases.problem_sums(values), counts)
        mean, weight = known_mean(centres), (counts > 0) / np.maximum(counts * problems, 1)
        weights = present * weight[cases.problem]
        repeated = 2 * (counts > 1).sum(axis=0) > problems
        variance = _stratified_variance(
            cases, values - np.nan_to_num(centres)[cases.problem], weights, counts
        )
        spread = np.nansum((weights[:, ~repeated] * (values[:, ~repeated] - mean[~repeated])) ** 2, axis=0)
        variance[~repeated] = spread * (total / np.maximum(total - 1, 1))[~repeated]
        small = (problems < _FEW_PROBLEMS) | (total < _FEW_SEEDS * problems)
        step = np.where(small, unit.small_study_step, unit.step)
        return cls(
            value=mean,
            variance=variance,
            guard=(step * weight.max(axis=0)) ** 2,
            freedom=np.maximum(total - np.where(repeated, problems, 1), 1),
            repeated=repeated,
            cases=total,
            problems=problems,
            terms=weights[:, ~repeated] * values[:, ~repeated],
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The columns of several, side by side."""
        return cls(*(np.hstack([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    @property
    def error(self) -> Array:
        """The standard error, or NaN unless `repeated`."""
        return np.where(self.repeated, np.sqrt(self.variance + self.guard), np.nan)

    def half_width(self, level: float = LEVEL) -> Array:
        if not 0 < level < 1:
            raise UsageError(f"level={level} is not between 0 and 1.")
        return _student(self.freedom, (1 + level) / 2) * self.error

    def interval(self, level: float = LEVEL) -> tuple[Array, Array]:
        """Student's interval, or NaN unless `repeated`."""
        half = self.half_width(level)
        return self.value - half, self.value + half

    def rate_interval(self, level: float = LEVEL) -> tuple[Array, Array]:
        """That of a winning rate. Student's is too narrow if nearly all cases are won, or nearly all lost.

        So it ends no nearer to 1 than the exact one of Clopper and Pearson would if all were won.
        """
        (low, high), surest = self.interval(level), ((1 - level) / 2) ** (1 / np.maximum(self.cases, 1))
        return low.clip(0, surest), high.clip(1 - surest, 1)

    def p_value(self) -> Array:
        """The two-sided test that a mean is zero: Student's, which matches `interval`, or else sign flips."""
        p = 2 * special.stdtr(self.freedom, -np.abs(self.value) / self.error)
        if not self.repeated.all():
            p[~self.repeated] = np.where(self.cases[~self.repeated] > 1, _sign_flip_test(self.terms), np.nan)
        return p

    def within(self, margin: float, level: float = LEVEL) -> Flags:
        """Whether a mean is shown to be nearer to zero than `margin`: Schuirmann's two one-sided tests."""
        return np.abs(self.value) + self.half_width(level) < margin

    def seeds_to_settle(self, margin: float, level: float = LEVEL, tests: ArrayLike = 1) -> Array:
        """About how many seeds in all would show that a mean is not zero, or that it is `within` the margin.

        It takes the mean and the spread as they were seen, and asks for a power of 80%.
        `tests` is the size of the family that the test is corrected for. It is at most 1,000.
        """
        growth = _SEEDS_TO_ADVISE[:, None] / np.maximum(self.cases / np.maximum(self.problems, 1), 1)
        error = np.sqrt(self.variance / growth + self.guard / growth**2)
        luck = special.ndtri(_POWER) * np.sqrt(self.variance / growth)
        apart, close = (
            _student(self.freedom * growth, 1 - (1 - level) / 2 / np.asarray(size)) * error + luck
            for size in (tests, 1)
        )
        enough = (growth > 1) & ((apart < np.abs(self.value)) | (close < margin - np.abs(self.value)))
        return np.where(enough, _SEEDS_TO_ADVISE[:, None], _SEEDS_TO_ADVISE[-1]).min(axis=0).astype(float)

    def __sub__(self, other: "Means") -> "Means":
        """The difference of independent means: their variances add, with Welch's degrees of freedom."""
        first, second = self.variance + self.guard, other.variance + other.guard
        return Means(
            value=self.value - other.value,
            variance=self.variance + other.variance,
            guard=self.guard + other.guard,
            freedom=(first + second) ** 2 / (first**2 / self.freedom + second**2 / other.freedom),
            repeated=self.repeated & other.repeated,
            cases=self.cases + other.cases,
            problems=self.problems + other.problems,
            terms=self.terms[:0],  # nothing is paired, so no sign can be flipped
        )


def mean_of(values: ArrayLike, problem: ArrayLike, seed: ArrayLike, unit: Unit) -> Means:
    """`Means.of` for cases in any order. `values` is a vector, or has a column for each mean."""
    number = np.unique(np.asarray(problem), return_inverse=True)[1]
    order = np.argsort(number, kind="stable")
    cases = Cases([], order[:, None], number[order], np.asarray(seed)[order])
    return Means.of(cases, np.asarray(values, float).reshape(len(order), -1)[order], unit)


def holm(p_values: Array) -> Array:
    """Holm's adjusted p-values. A NaN is no test, and stays NaN."""
    tests = np.count_nonzero(~np.isnan(p_values))
    order = np.argsort(p_values)[:tests]
    adjusted = np.full_like(p_values, np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(tests, 0, -1)), 1)
    return adjusted


def _student(freedom: Array, probability: ArrayLike) -> Array:
    """Quantiles of Student's distribution. They are slow, and most pairs of optimizers need the same."""
    both = freedom + 1j * np.asarray(probability)
    places, distinct = pd.factorize(both.ravel(), use_na_sentinel=False)
    return special.stdtrit(distinct.real, distinct.imag)[places].reshape(both.shape)


def _stratified_variance(cases: Cases, deviations: Array, weights: Array, counts: Array) -> Array:
    """The variance of a stratified mean, or that clustered by seed if it is larger.

    A seed gives an optimizer the same random numbers on every problem, so its luck may be shared.
    """
    residuals = weights * deviations * np.sqrt(counts / np.maximum(counts - 1, 1))[cases.problem]
    order = np.argsort(cases.seed, kind="stable")
    by_seed = np.add.reduceat(residuals[order], np.unique(cases.seed[order], return_index=True)[1])
    within = cases.problem_sums(residuals**2)
    # A problem with one case is taken to spread as the others do on average.
    lone = (counts == 1).sum(axis=0) * (within * counts).sum(axis=0) / np.maximum((counts > 1).sum(axis=0), 1)
    return np.maximum(within.sum(axis=0), (by_seed**2).sum(axis=0)) + lone


def _sign_flip_test(terms: Array) -> Array:
    """Fisher's randomization test that each column's sum is zero.

    It is `scipy.stats.permutation_test` on paired samples, which is too slow for hundreds of pairs.
    """
    counts = np.count_nonzero(terms, axis=0)
    terms = np.take_along_axis(terms, np.argsort(terms == 0, axis=0, kind="stable"), axis=0)[: counts.max()].T
    seen = np.abs(terms.sum(axis=1)) - 1e-9 * np.abs(terms).sum(axis=1)  # less the rounding error
    random = np.where(np.random.default_rng(0).random((counts.max(), _RANDOM_FLIPS + 1)) < 0.5, -1.0, 1.0)
    random[:, :1] = 1  # the signs as they were seen
    exact = min(counts.max(), _EXACT_FLIPS)
    every = 1.0 - 2 * (np.arange(2**exact) >> np.arange(exact)[:, None] & 1)
    p = np.empty(len(terms))
    for signs, chosen in ((every, counts <= _EXACT_FLIPS), (random, counts > _EXACT_FLIPS)):
        for block in blocks(chosen.sum(), signs.shape[1] // 10 + 1):
            rows = np.flatnonzero(chosen)[block]
            p[rows] = (np.abs(terms[rows, : len(signs)] @ signs) >= seen[rows, None]).mean(axis=1)
    return p
