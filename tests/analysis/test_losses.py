import numpy as np
import pytest

from lowbudget import analysis
from tests.analysis.made_up import record, series, table


def test_each_budget_has_its_own_mean_and_a_missing_loss_counts_as_the_worst():
    runs = table(*series("a", [1, 3], "p"), *series("a", [2, None, 2], "p", budget=50), record("b", 8, "p"))
    found = analysis.loss_by_budget(runs).query("optimizer == 'a'")
    assert found[["budget", "loss", "runs", "missing"]].round(9).to_numpy().tolist() == [
        [20, 2, 2, 0],
        [50, 4, 3, 1],
    ]


@pytest.mark.parametrize("losses", [range(9), [200] * 15])
def test_few_or_equal_losses_get_no_interval(losses):
    found = analysis.loss_by_budget(table(*series("a", losses, "p")))
    assert found[["low", "high"]].isna().all(axis=None)


def test_intervals_cover_the_mean_of_skewed_losses():
    samples = np.random.default_rng(0).lognormal(0, 1.2, (300, 10))
    runs = table(*(run for name, losses in enumerate(samples) for run in series(str(name), losses, "p")))
    found, mean = analysis.loss_by_budget(runs), np.exp(1.2**2 / 2)
    assert ((found["low"] < mean) & (mean < found["high"])).mean() >= 0.925  # 95%, less two standard errors


def test_regrets_get_a_geometric_mean():
    assert analysis.loss_by_budget(table(*series("a", [100, 0])))["loss"][0] == pytest.approx(1e-3)


@pytest.mark.filterwarnings("error")
def test_huge_losses_do_not_overflow():
    found = analysis.loss_by_budget(table(*series("a", [1e300, 3e300, 2e300] * 4, "p")))
    assert found["loss"][0] == pytest.approx(2e300)
    assert np.isfinite(found["high"][0])


def test_convergence_is_the_median_of_all_runs_with_failed_ones_at_infinity():
    runs = table(*series("a", [{1: 9.0, 3: 1.0}, {2: 5.0}, None], "p", budget=3))
    assert analysis.convergence(runs)["median"].tolist() == [np.inf, 9, 5]
