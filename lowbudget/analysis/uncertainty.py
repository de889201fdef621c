"""Intervals and tests for means over cases. The problems are fixed; instances and seeds are chance.

docs/method.md explains the method, and `benchmarks.calibration` measures its error rates. Its sources:

- Agresti and Coull (1998), Approximate is better than "exact" for interval estimation of binomial
  proportions, The American Statistician 52.
- Cochran (1977), Sampling Techniques, third edition.
- Fisher (1935), The Design of Experiments.
- Holm (1979), A simple sequentially rejective multiple test procedure, Scandinavian Journal of Statistics 6.
- Korn and Graubard (1999), Analysis of Health Surveys.
- Liang and Zeger (1986), Longitudinal data analysis using generalized linear models, Biometrika 73.
- Schuirmann (1987), A comparison of the two one-sided tests procedure and the power approach for assessing
  the equivalence of average bioavailability, Journal of Pharmacokinetics and Biopharmaceutics 15.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from lowbudget.analysis.pairing import Cases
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
    seeds: Array
    """Cases for each problem, on average."""
    terms: Array
    """What each case adds to each mean, or NaN."""

    @classmethod
    def of(cls, cases: Cases, values: Array, unit: Unit) -> Self:
        """Each problem weighs the same. A NaN is a case that the column lacks."""
        weights, mean = cases.weights(values), cases.mean(values)
        counts = cases.problem_sums((weights > 0).astype(float))
        problems, total = (counts > 0).sum(axis=0), counts.sum(axis=0)
        repeated = 2 * (counts > 1).sum(axis=0) > problems
        overall = np.nansum((weights * (values - mean)) ** 2, axis=0) * total / np.maximum(total - 1, 1)
        small = (problems < _FEW_PROBLEMS) | (total < _FEW_SEEDS * problems)
        step = np.where(small, unit.small_study_step, unit.step)
        return cls(
            value=mean,
            variance=np.where(repeated, _stratified_variance(cases, values, weights, counts), overall),
            guard=(step * weights.max(axis=0, initial=0)) ** 2,
            freedom=np.maximum(total - np.where(repeated, problems, 1), 1),
            repeated=repeated,
            seeds=total / np.maximum(problems, 1),
            terms=weights * values,
        )

    @property
    def error(self) -> Array:
        """The standard error, or NaN unless `repeated`."""
        return np.where(self.repeated, np.sqrt(self.variance + self.guard), np.nan)

    def half_width(self, level: float = LEVEL) -> Array:
        if not 0 < level < 1:
            raise UsageError(f"level={level} is not between 0 and 1.")
        return special.stdtrit(self.freedom, (1 + level) / 2) * self.error

    def interval(self, level: float = LEVEL) -> tuple[Array, Array]:
        """Student's interval, or NaN unless `repeated`."""
        half = self.half_width(level)
        return self.value - half, self.value + half

    def p_value(self) -> Array:
        """The two-sided test that a mean is zero: Student's, which matches `interval`, or else sign flips."""
        p = 2 * special.stdtr(self.freedom, -np.abs(self.value) / self.error)
        flipped = ~self.repeated & ((~np.isnan(self.terms)).sum(axis=0) > 1)
        if flipped.any():
            p[flipped] = _sign_flip_test(np.nan_to_num(self.terms[:, flipped]))
        return p

    def within(self, margin: float, level: float = LEVEL) -> Flags:
        """Whether a mean is shown to be nearer to zero than `margin`: Schuirmann's two one-sided tests."""
        return np.abs(self.value) + self.half_width(level) < margin

    def seeds_to_settle(self, margin: float, level: float = LEVEL, tests: ArrayLike = 1) -> Array:
        """About how many seeds in all would show that a mean is not zero, or that it is `within` the margin.

        It takes the mean and the spread as they were seen, and asks for a power of 80%.
        `tests` is the size of the family that the test is corrected for. It is at most 1,000.
        """
        growth = _SEEDS_TO_ADVISE[:, None] / np.maximum(self.seeds, 1)
        error = np.sqrt(self.variance / growth + self.guard / growth**2)
        luck = special.ndtri(_POWER) * np.sqrt(self.variance / growth)
        apart, close = (
            special.stdtrit(self.freedom * growth, 1 - (1 - level) / 2 / np.asarray(size)) * error + luck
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
            seeds=np.minimum(self.seeds, other.seeds),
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


def _stratified_variance(cases: Cases, values: Array, weights: Array, counts: Array) -> Array:
    """The variance of a stratified mean, or that clustered by seed if it is larger.

    A seed gives an optimizer the same random numbers on every problem, so its luck may be shared.
    """
    centres = cases.problem_sums(np.nan_to_num(values)) / np.maximum(counts, 1)
    unbiased = np.sqrt(counts / np.maximum(counts - 1, 1))
    residuals = np.nan_to_num(weights * (values - centres[cases.problem]) * unbiased[cases.problem])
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
    random = np.where(np.random.default_rng(0).random((len(terms), _RANDOM_FLIPS + 1)) < 0.5, -1.0, 1.0)
    random[:, 0] = 1  # the signs as they were seen
    every = 1.0 - 2 * (np.arange(2**_EXACT_FLIPS) >> np.arange(_EXACT_FLIPS)[:, None] & 1)
    p = []
    for column in terms.T:
        sizes = column[column != 0]
        signs = every if len(sizes) <= _EXACT_FLIPS else random
        rounding = 1e-9 * np.abs(sizes).sum()
        p.append(np.mean(np.abs(sizes @ signs[: len(sizes)]) >= abs(sizes.sum()) - rounding))
    return np.array(p)
