import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from lowbudget.analysis.uncertainty import TARGET_SHARE, WINNING_RATE, Unit, holm, mean_of

STUDIES = 2000
PLAIN = Unit(0.0, 0.0, 0.0)


def means(values, unit=PLAIN):
    """`values` has an axis for problems, one for seeds, and one for the columns."""
    problems, seeds, _ = values.shape
    return mean_of(values.reshape(problems * seeds, -1), *np.divmod(np.arange(problems * seeds), seeds), unit)


def test_holm_on_a_worked_case():
    adjusted = holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005]))
    assert adjusted.tolist() == pytest.approx([0.03, 0.06, np.nan, 0.06, 0.02], nan_ok=True)


def test_one_problem_gives_students_test_and_interval():
    values = np.random.default_rng(0).normal(0.5, 1, (1, 12, 3))
    expected = stats.ttest_1samp(values[0], 0)
    assert means(values).p_value() == pytest.approx(expected.pvalue)
    assert np.array(means(values).interval()) == pytest.approx(np.array(expected.confidence_interval()))


def test_the_spread_between_problems_is_not_chance():
    values = np.random.default_rng(0).normal(size=(12, 3, 2))
    assert means(values + 100 * np.arange(12)[:, None, None]).error == pytest.approx(means(values).error)


def test_luck_that_a_seed_has_on_all_problems_counts_once():
    luck = np.random.default_rng(0).normal(size=(1, 8, 1))
    assert means(luck.repeat(20, axis=0)).error == pytest.approx(stats.sem(luck[0]))


def test_a_problem_with_one_case_spreads_as_the_others_do():
    found = mean_of([0, 2, 12, 10, 50], problem=[0, 0, 1, 1, 2], seed=[0, 1, 0, 1, 0], unit=PLAIN)
    assert (found.value[0], found.error[0]) == pytest.approx((62 / 3, np.sqrt(2 / 2 + 2 / 2 + 2) / 3))


@pytest.mark.parametrize(("problems", "tolerance"), [(9, 1e-9), (15, 0.01)])
def test_one_seed_gives_scipys_sign_flip_test_and_no_interval(problems, tolerance):
    values = np.random.default_rng(0).normal(0.4, 1, (problems, 1, 3))
    expected = [
        stats.permutation_test([column], np.mean, permutation_type="samples", n_resamples=np.inf).pvalue
        for column in values[:, 0].T
    ]
    assert means(values).p_value() == pytest.approx(expected, abs=tolerance)
    assert np.isnan(means(values).interval()).all()


def test_a_single_case_has_neither_interval_nor_test():
    found = means(np.ones((1, 1, 1)), WINNING_RATE)
    assert np.isnan([*found.interval(), found.p_value()]).all()


def test_the_difference_of_two_samples_is_welchs():
    rng = np.random.default_rng(0)
    first, second = rng.normal(1, 1, (1, 7, 3)), rng.normal(0, 3, (1, 12, 3))
    expected = stats.ttest_ind(first[0], second[0], equal_var=False)
    assert (means(first) - means(second)).p_value() == pytest.approx(expected.pvalue)


@settings(max_examples=30, derandomize=True)
@given(st.integers(0, 999), st.integers(1, 12), st.integers(2, 6))
def test_the_interval_excludes_zero_just_when_the_test_rejects(seed, problems, seeds):
    found = means(np.random.default_rng(seed).normal(0.03, 0.1, (problems, seeds, 20)), TARGET_SHARE)
    low, high = found.interval()
    assert (((low > 0) | (high < 0)) == (found.p_value() < 0.05)).all()


def test_closeness_is_two_one_sided_tests():
    values = np.random.default_rng(0).normal(0.1, 1, (1, 40, 200))
    above = stats.ttest_1samp(values[0], -0.5, alternative="greater").pvalue
    below = stats.ttest_1samp(values[0], 0.5, alternative="less").pvalue
    assert (means(values).within(0.5) == (np.maximum(above, below) < 0.025)).all()


@pytest.mark.parametrize("gap", [0.0, 0.012])
def test_the_advised_seeds_mostly_settle_the_question(gap):
    rng, margin = np.random.default_rng(0), TARGET_SHARE.margin
    first = means(rng.normal(gap, 0.12, (24, 4, 300)), TARGET_SHARE)
    undecided = (first.p_value() >= 0.05) & ~first.within(margin)
    seeds = int(np.median(first.seeds_to_settle(margin)[undecided]))
    enough, few = (means(rng.normal(gap, 0.12, (24, n, 300)), TARGET_SHARE) for n in (seeds, seeds // 3))
    settled = [np.mean((each.p_value() < 0.05) | each.within(margin)) for each in (few, enough)]
    assert settled[0] < 0.7 < settled[1]


@pytest.mark.parametrize(("problems", "seeds"), [(24, 3), (24, 15), (4, 10)])
@pytest.mark.parametrize("shared_luck", [0, 0.1])
def test_intervals_cover_and_are_not_needlessly_wide(problems, seeds, shared_luck):
    """The scores are skewed, problems differ in level and spread, and a seed is lucky on all of them."""
    rng = np.random.default_rng(0)
    spread, luck = rng.uniform(0.5, 2, (problems, 1, 1)), shared_luck * rng.normal(size=(seeds, STUDIES))
    found = means(spread * (rng.gamma(4, 0.5, (problems, seeds, STUDIES)) + luck))
    low, high = found.interval()
    assert np.mean((low <= 2 * spread.mean()) & (2 * spread.mean() <= high)) >= 0.93
    assert np.mean(high - low) <= 1.2 * 3.92 * found.value.std()


@pytest.mark.parametrize("seeds", range(2, 31))
def test_fair_duels_on_one_problem_are_rarely_called_uneven(seeds):
    won = np.arange(seeds + 1)
    p = means((np.arange(seeds)[:, None] < won)[None] - 0.5, WINNING_RATE).p_value()
    assert stats.binom.pmf(won, seeds, 0.5)[p < 0.05].sum() <= 0.06
