import pytest

from lowbudget import analysis
from tests.analysis.made_up import functions, noisy, record, series, table


def judged(seeds=10, **levels):
    return analysis.verdict(
        table(*(run for name, level in levels.items() for run in noisy(name, level, functions(3), seeds)))
    )


def test_a_clear_winner_is_named():
    verdict = judged(a=0, b=-3, c=1)
    assert (verdict.headline, verdict.best) == ("b is best.", ("b",))
    assert "b beats a and c." in verdict.evidence


def test_a_tie_is_called_a_tie():
    verdict = judged(seeds=100, a=-3, b=-3, c=1)
    assert verdict.headline.startswith("A tie between")
    assert set(verdict.best) == {"a", "b"}
    assert "the two are close" in str(verdict)


def test_the_same_optimizers_with_few_runs_are_not_called_tied():
    verdict = judged(a=-3, b=-3, c=1)
    assert verdict.headline == "a comes first, but the runs are too few to tell it from b."
    assert verdict.ranking["standing"].tolist() == ["leader", "undecided", "behind"]
    assert "seeds in all would settle b against a" in str(verdict)


@pytest.mark.parametrize(
    ("runs", "words"),
    [
        ([record("a", 1)], "Only a was run"),
        ([record("a", 1.5, "mine")], "The result of a is 1.5"),
        (series("a", [-1, -2, -9], "mine", maximize=True), "The median result of a is 2."),
        ([record("a", 0), record("b", 100)], "too few runs"),
        ([run for n, name in enumerate("abcde") for run in series(name, [n] * 5, "p")], "b (8), c (8)"),
        ([record("a", None), record("b", None)], "No run gave a result"),
        (
            [*series("a", [1] * 8), *series("b", [None, *[1] * 7])],
            "count with what they had reached: b (1 of 8)",
        ),
        (
            [*noisy("a", 0, functions(4)), *noisy("b", -5, functions(1)), *noisy("c", 1, functions(4))],
            "a is beaten by b",
        ),
        ([*series("a", [1] * 8), *series("b", [1] * 8, source="imported")], "Imported, and cut"),
    ],
)
def test_thin_or_odd_evidence_is_said(runs, words):
    assert words in str(analysis.verdict(table(*runs)))


def test_a_costly_winner_comes_with_its_break_even():
    runs = table(*series("a", [{10: 1e-6}] * 8, optimizer_seconds=42.0), *series("b", [1] * 8))
    assert "than b, and is worth it if an evaluation takes over 2 s" in str(analysis.verdict(runs))


def test_a_tie_is_broken_by_cost():
    runs = table(*series("a", [1] * 8, optimizer_seconds=42.0), *series("b", [1] * 8))
    assert "b is tied with it, and thinks for 1 s a run instead of 42 s" in str(analysis.verdict(runs))


def test_an_optimizer_without_any_result_is_never_among_the_best():
    dead = series("dead", [None] * 3, "p", optimizer_seconds=0.01)
    found = analysis.verdict(table(*series("a", [1] * 12, "p"), *series("b", [2] * 12, "p"), *dead))
    assert (found.headline, found.best) == ("a is best.", ("a",))
    assert "dead (3 of 3)" in str(found)
    assert "dead is tied" not in str(found)


def test_a_want_of_runs_comes_with_the_seeds_to_add():
    runs = table(*series("a", [1] * 12, "p"), *series("b", [2] * 12, "p"), *series("new", [3] * 4, "p"))
    found = analysis.verdict(runs)
    assert found.best == ("a", "new")
    assert found.caveats == (
        "About 7 seeds in all would settle new against a. Add seeds with 'seed=range(7)'.",
    )


def test_a_rival_with_one_seed_is_tested_but_has_no_interval():
    problems = functions(12)
    levels = {name: 1e-9 if number < 3 else 10 for number, name in enumerate(problems)}
    thin = [record("thin", loss, name) for name, loss in levels.items()]
    found = analysis.verdict(table(*noisy("a", -4, problems), *noisy("b", -3, problems), *thin))
    assert found.headline == "a is best."
    assert found.caveats == ("With one run on most problems, there is no interval for thin.",)


def test_a_rival_further_down_does_not_turn_a_tie_into_a_lead():
    twins = [run for name in "ac" for run in series(name, [1e-4] * 10)]
    headline = analysis.verdict(table(*twins, *series("b", [1] * 10), *series("thin", [10] * 2))).headline
    assert headline == "a is tied with c, and the runs are too few to tell it from thin."


@pytest.mark.parametrize(("problem", "told"), [("bbob/f1", True), ("mine", False)])
def test_a_lead_of_scout_on_its_own_benchmarks_is_qualified(problem, told):
    runs = table(*series("scout (shipped)", [1] * 9, problem), *series("b", [9] * 9, problem))
    assert ("tuned on these benchmarks" in str(analysis.verdict(runs))) == told


def test_more_seeds_are_sought_beside_those_that_were_run():
    runs = table(*(record(name, loss, seed=100 + loss) for name in "ab" for loss in (1, 2)))
    assert "'seed=range(101,121)'" in str(analysis.verdict(runs))


def test_a_missing_run_is_named():
    runs = table(*series("b", [1] * 8), *series("a", [2] * 7), *series("old", [3] * 6, source="shipped"))
    assert (
        "Missing, and so compared with nothing: a on bbob/f1 (dim 2, budget 20, seed 7)."
        in analysis.verdict(runs).caveats
    )


@pytest.mark.parametrize("regret", [1e-20, -0.5])
def test_a_median_regret_below_the_last_target_is_given_as_it_is(regret):
    runs = table(*series("a", [regret] * 3, "yabbob/sphere", regret=regret))
    assert f"The median regret of a is {regret}." in analysis.verdict(runs).evidence
