import numpy as np
import pytest
from scipy import stats

from lowbudget.analysis.pairing import Cases
from lowbudget.analysis.uncertainty import Means, holm

STUDIES = 2000
SLACK = 2.5 * np.sqrt(0.05 * 0.95 / STUDIES)


def means(values, step=0.0):
    """`values` has an axis for problems, one for seeds, and one for the columns."""
    problems, seeds, _ = values.shape
    problem, seed = np.divmod(np.arange(problems * seeds), seeds)
    return Means.of(Cases([], problem[:, None], problem, seed), values.reshape(problems * seeds, -1), step)


def test_holm_on_a_worked_case():
    adjusted = holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005]))
    assert adjusted.tolist() == pytest.approx([0.03, 0.06, np.nan, 0.06, 0.02], nan_ok=True)


def test_one_problem_gives_students_test():
    values = np.random.default_rng(0).normal(0.5, 1, (1, 12, 3))
    assert means(values).p_value() == pytest.approx(stats.ttest_1samp(values[0], 0).pvalue)


def test_one_seed_gives_students_test_over_the_problems_though_one_stands_out():
    values = np.random.default_rng(0).normal(0.5, 1, (24, 1, 3))
    values[5] = 30
    assert means(values).p_value() == pytest.approx(stats.ttest_1samp(values[:, 0], 0).pvalue)


def test_a_large_sample_gives_scipys_bootstrap_interval():
    values = np.random.default_rng(0).exponential(size=400)
    expected = stats.bootstrap([values], np.mean, method="percentile", rng=1).confidence_interval
    assert np.ravel(means(values[None, :, None]).interval(0.95)) == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize(("problems", "seeds"), [(24, 1), (24, 3), (24, 15), (4, 10)])
@pytest.mark.parametrize("shared_luck", [0, 0.15])
def test_intervals_cover_and_copies_are_rarely_called_different(problems, seeds, shared_luck):
    """The scores are skewed, problems differ in level and spread, and a seed is lucky on all of them."""
    rng = np.random.default_rng(0)
    spread = rng.uniform(0.5, 2, (problems, 1, 1))

    def scores():
        luck = shared_luck * rng.normal(size=(seeds, STUDIES)) * (seeds > 1)
        return spread * (rng.gamma(4, 0.5, (problems, seeds, STUDIES)) + luck)

    low, high = means(scores()).interval(0.95)
    assert np.mean((low <= 2 * spread.mean()) & (2 * spread.mean() <= high)) >= 0.95 - SLACK
    assert np.mean(means(scores() - scores()).p_value() < 0.05) <= 0.05 + SLACK


def test_intervals_are_not_needlessly_wide():
    values = np.random.default_rng(0).normal(size=(24, 15, STUDIES))
    low, high = means(values).interval(0.95)
    assert np.mean(high - low) < 1.2 * 2 * 1.96 / np.sqrt(24 * 15)


def test_holm_holds_the_level_over_all_pairs_of_six_copies():
    rng, (first, second) = np.random.default_rng(0), np.triu_indices(6, 1)
    scores = rng.normal(size=(4, 10, STUDIES, 6))
    p = means((scores[..., first] - scores[..., second]).reshape(4, 10, -1)).p_value().reshape(STUDIES, -1)
    assert np.mean([holm(row).min() < 0.05 for row in p]) <= 0.05 < np.mean(p.min(axis=1) < 0.05)


def test_a_single_case_has_no_interval():
    assert np.isnan(means(np.ones((1, 1, 1))).interval(0.95)).all()
