import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from lowbudget import analysis
from tests.analysis.made_up import functions, noisy, record, series, table


def test_winning_rates_per_problem_follow_the_paper_but_for_missed_cases():
    losses = {"A": [(1, 5), (2, 2), (0, 0)], "B": [(2, 2), (2, 2), (1, 1)], "C": [(4, 4), (1, 1)]}
    runs = table(
        *(
            run
            for name, own in losses.items()
            for n, pair in enumerate(own)
            for run in series(name, pair, f"p{n}")
        )
    )
    assert (analysis.winning_rates(runs, "problem") == 0.5).all(axis=None)
    rates = analysis.winning_rates(runs)
    assert (rates.loc["A", "B"], rates.loc["A", "C"]) == pytest.approx((2 / 3, 1 / 4))


@settings(max_examples=15)
@given(st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=1, max_size=6))
def test_mean_ranks_equal_scipys_and_give_the_order(cases):
    losses = np.array(cases)
    runs = table(*(run for name, own in zip("abc", losses.T, strict=True) for run in series(name, own, "p")))
    found = analysis.ranking(runs).set_index("optimizer")["mean_rank"]
    assert found[list("abc")].tolist() == pytest.approx(stats.rankdata(losses, axis=1).mean(axis=0))
    assert found.round(9).is_monotonic_increasing


def test_a_run_without_a_loss_loses_and_is_counted():
    runs = table(
        record("a", None, "p"),
        record("a", None, "p", seed=1, status="timeout", restarts=3),
        *series("b", [1e300, 5], "p"),
    )
    last = analysis.ranking(runs).iloc[-1]
    assert last[["optimizer", "score", "runs", "failed", "timeouts", "restarts"]].tolist() == [
        "a",
        0,
        2,
        1,
        1,
        3,
    ]


def test_regrets_below_the_last_target_are_equal():
    assert analysis.winning_rates(table(record("a", 1e-9), record("b", 0))).loc["a", "b"] == 0.5


def test_easy_cases_give_no_advantage():
    easy, hard = functions(6)[:4], functions(6)[4:]
    runs = table(*noisy("whole", -7, easy), *noisy("whole", 2, hard), *noisy("picky", -6, easy))
    ranking = analysis.ranking(runs).set_index("optimizer")
    assert ranking["score"].idxmax() == "picky"
    assert ranking[["rank", "standing", "complete"]].to_numpy().tolist() == [
        [1, "leader", True],
        [2, "behind", False],
    ]


def test_an_optimizer_with_few_runs_neither_shrinks_the_study_nor_leads():
    both = [*noisy("a", -1, functions(4)), *noisy("b", 0, functions(4))]
    before = analysis.comparisons(table(*both)).iloc[0]
    runs = table(*both, record("lucky", 0))
    pd.testing.assert_series_equal(analysis.comparisons(runs).iloc[0].drop("p_holm"), before.drop("p_holm"))
    ranking = analysis.ranking(runs)
    assert ranking["optimizer"].tolist() == ["a", "b", "lucky"]
    assert ranking["rank"].isna().tolist() == [False, False, True]


def test_optimizers_without_a_common_case_are_not_compared():
    runs = table(*series("a", [1, 1, 1]), record("b", 0, seed=7))
    assert analysis.ranking(runs)["standing"].tolist() == ["leader", "untested"]
    assert np.isnan(analysis.winning_rates(runs).loc["a", "b"])


def test_pairing_finds_a_small_steady_lead_among_large_differences_between_cases():
    losses = 10 ** np.random.default_rng(0).uniform(-6, 1, 15)
    paired = table(*series("a", losses), *series("b", losses * 5))
    shuffled = table(*series("a", losses), *series("b", losses[::-1] * 5))
    assert analysis.comparisons(paired)["different"].all()
    assert not analysis.comparisons(shuffled)["different"].any()


@pytest.mark.parametrize(("won", "cases"), [(3, 3), (5, 5), (6, 6), (6, 7), (8, 10), (9, 10), (12, 15)])
def test_few_duels_are_judged_as_by_the_exact_sign_test(won, cases):
    runs = table(*series("a", [0] * won + [2] * (cases - won), "p"), *series("b", [1] * cases, "p"))
    pair, exact = analysis.comparisons(runs).iloc[0], stats.binomtest(won, cases).pvalue
    assert pair["p"] == pytest.approx(exact, rel=0.2)
    assert pair["different"] == (exact < 0.05)


def test_ties_share_a_rank():
    levels = {"a": -3, "b": -3, "c": 0, "d": 0}
    runs = table(*(run for name, level in levels.items() for run in noisy(name, level, functions(3))))
    assert analysis.ranking(runs)["rank"].tolist() == [1, 1, 3, 3]


def test_an_optimizer_with_few_runs_does_not_lend_its_rank_to_all_below():
    runs = table(*series("new", [1] * 3, "p"), *series("a", [2] * 12, "p"), *series("b", [3] * 12, "p"))
    ranks = analysis.ranking(runs).set_index("optimizer")["rank"]
    assert ranks.to_dict() == {"new": 1, "a": 1, "b": 3}


@pytest.mark.parametrize(("wide", "source"), [("x", "run"), ("xy", "imported")])
def test_optimizers_with_many_more_problems_do_not_unrank_the_others(wide, source):
    others = [run for name in wide for run in noisy(name, 0, functions(6), source=source)]
    ranking = analysis.ranking(table(*noisy("a", -3, functions(2)), *others))
    assert ranking["optimizer"][0] == "a"
    assert ranking["rank"].notna().all()


@pytest.mark.parametrize("seeds", [1, 4, 8])
def test_pooled_budgets_do_not_multiply_the_evidence_of_a_seed(seeds):
    def runs(*budgets):
        made = (
            series(name, [loss] * seeds, "mine", budget=n) for n in budgets for loss, name in enumerate("ab")
        )
        return table(*(run for each in made for run in each))

    once, pooled = analysis.verdict(runs(25)), analysis.verdict(runs(*range(25, 200, 25)), pool=True)
    assert pooled.headline == once.headline
    columns = ["cases", "difference", "low", "high", "p"]
    pd.testing.assert_frame_equal(pooled.comparisons[columns], once.comparisons[columns])
    assert "Each budget counts as a problem" in str(pooled)


def test_per_problem_the_one_with_fewer_missing_losses_wins():
    runs = table(*series("a", [None, 5, 5], "p"), *series("b", [None, None, 1], "p"))
    assert analysis.winning_rates(runs, "problem").loc["a", "b"] == 1


def test_fewer_seeds_on_a_slow_problem_do_not_make_an_optimizer_faster():
    runs = table(
        *series("a", [1] * 9, optimizer_seconds=1.0), *series("a", [1], "bbob/f2", optimizer_seconds=5.0)
    )
    assert analysis.ranking(runs)["seconds"].tolist() == pytest.approx([3])


@pytest.mark.parametrize("size", [1e-30, -3.0, 1e200])
def test_losses_that_differ_by_rounding_are_a_draw(size):
    losses = size * np.random.default_rng(0).uniform(1, 2, 15)
    runs = table(*series("a", losses, "mine"), *series("b", losses * (1 + 1e-13), "mine"))
    ranking = analysis.ranking(runs)
    assert ranking["standing"].tolist() == ["leader", "tied"]
    assert ranking["score"].tolist() == [0.5, 0.5]
    assert all((analysis.winning_rates(runs, per) == 0.5).all(axis=None) for per in ("run", "problem"))
    real = table(*series("a", losses, "mine"), *series("b", losses * (1 + 1e-9), "mine"))
    assert analysis.ranking(real)["standing"].tolist() == ["leader", "behind"]


def test_a_clear_loser_among_many_is_behind_with_one_seed():
    rivals = [
        run for level, name in enumerate("abcdef") for run in noisy(name, level / 4 - 3, functions(24), 3)
    ]
    ranking = analysis.ranking(table(*rivals, *noisy("thin", -2, functions(24), 1))).set_index("optimizer")
    assert ranking.loc["thin", "standing"] == "behind"
    assert ranking.loc["thin", ["low", "high"]].isna().all()


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(1, 6), st.integers(1, 9), st.sampled_from(["bbob/f", "mine"]), st.floats(0, 0.5))
def test_no_interval_contradicts_a_standing(problems, seeds, stem, apart):
    names = [f"{stem}{number + 1}" for number in range(problems)]
    runs = table(*(run for n, name in enumerate("abcdef") for run in noisy(name, n * apart, names, seeds)))
    rivals = analysis.ranking(runs)[1:].dropna(subset="gap_high")
    assert ((rivals["gap_high"] < 0) == (rivals["standing"] == "behind")).all()
    assert (rivals["seeds_needed"].notna() == (rivals["standing"] == "undecided")).all()
    pairs = analysis.comparisons(runs).dropna(subset="low")
    assert (((pairs["low"] > 0) | (pairs["high"] < 0)) == pairs["different"]).all()


def test_a_lead_that_only_the_correction_leaves_open_has_an_interval_up_to_zero():
    others = [run for name in "cdefgh" for run in series(name, [3] * 6, "p")]
    ranking = analysis.ranking(table(*series("a", [1] * 6, "p"), *others))
    assert set(ranking["standing"][1:]) == {"undecided"} and set(ranking["gap_high"][1:]) == {0}


def test_holm_covers_the_question_that_is_asked():
    def factors(**source):
        others = [run for n, name in enumerate("abcd") for run in series(name, [n] * 20, "p", **source)]
        pairs = analysis.comparisons(table(*others, *series("mine", [9] * 20, "p")))
        return (
            pairs.assign(factor=pairs["p_holm"] / pairs["p"])
            .groupby(["optimizer", "opponent"])["factor"]
            .max()
        )

    among_own, among_shipped = factors(), factors(source="shipped")
    assert among_own[[("a", "b"), ("b", "c"), ("mine", "b")]].tolist() == pytest.approx([4, 10, 10])
    assert among_shipped[[("a", "b"), ("b", "c"), ("mine", "b")]].tolist() == pytest.approx([4, 10, 4])


def test_a_third_optimizers_few_cases_do_not_reverse_two_that_ran_the_same():
    regrets = {"a": [1e-3] * 3 + [1e-8], "b": [1e-4] * 3 + [1e-4], "partial": [1.0] * 3}
    runs = [record(name, r, f"bbob/f{n}") for name in regrets for n, r in enumerate(regrets[name], start=1)]
    for more in range(6):
        runs += [record(f"partial{more}", 1.0, problem) for problem in functions(3)]
    assert analysis.ranking(table(*runs))["optimizer"].tolist()[:2] == ["a", "b"]


def test_a_clean_sweep_has_the_exact_interval_of_so_many_wins():
    names = [f"task{number}" for number in range(10)]
    runs = table(
        *(run for name in names for run in (*series("a", [0] * 3, name), *series("b", [1] * 3, name)))
    )
    exact = stats.binomtest(30, 30).proportion_ci().low
    ranking = analysis.ranking(runs)
    assert [ranking["low"][0], ranking["high"][1]] == pytest.approx([exact, 1 - exact])
    assert analysis.comparisons(runs)["low"][0] == pytest.approx(exact - 0.5)
