import pytest
from hypothesis import given
from hypothesis import strategies as st

from lowbudget.analysis.advice import advice, suite_for
from tests.analysis.made_up import series, table

REGRETS = {
    ("small", 2): 1e-8,
    ("small", 8): 1e3,
    ("large", 2): 1e3,
    ("large", 8): 1e-8,
    ("partial", 2): 1e3,
}
RUNS = table(
    *(run for (name, dim), x in REGRETS.items() for run in series(name, [x] * 3, dim=dim, budget=10 * dim)),
    *series("small", [1e3] * 3, budget=200),
    *series("large", [1e-8] * 3, budget=200),
)


def scores(runs, dim, budget, eval_seconds=None, kind="bounded"):
    return advice(runs, kind, dim, budget, eval_seconds).table.set_index("optimizer")["score"].to_dict()


@pytest.mark.parametrize(
    ("features", "suite"),
    [
        ([], "bbob"),
        (["integers"], "mixint"),
        (["choices"], "hpo"),
        (["integers", "choices"], "hpo"),
        (["open ends"], "yabbob"),
        (["choices", "noise"], "noisy"),
        (["noise", "constraints", "open ends"], "constrained"),
        (["constraints", "integers"], "constrained"),
        (["conflicting objectives", "conditions", "noise"], "pareto"),
        (["residuals", "open ends"], "fit"),
        (["early stopping", "conditions", "choices"], "curves"),
        (["equalities", "constraints"], "mixture"),
        (["conditions", "choices"], "conditional"),
    ],
)
def test_a_problem_goes_to_the_suite_that_is_most_like_it(features, suite):
    assert suite_for(None, features)[0].name == suite
    assert suite_for("engineering", features)[0].name == "cutest"


def test_scores_are_interpolated_in_the_logarithms():
    assert scores(RUNS, 2, 20) == {"small": 1, "large": 0, "partial": 0}
    assert scores(RUNS, 4, 40) == pytest.approx({"small": 0.5, "large": 0.5})
    assert scores(RUNS, 2, 100) == pytest.approx({"small": 0.30103, "large": 0.69897})


def test_an_optimizer_that_lacks_a_cell_is_named_and_not_scored():
    assert advice(RUNS, "bounded", 4, 40, None).absent == ["partial"]
    assert advice(RUNS, "bounded", 2, 22, None).absent == []


@pytest.mark.parametrize(
    ("dim", "budget", "words"),
    [
        (9, 90, "2 to 8 variables at 10 evaluations a variable, and you have 9"),
        (2, 5, "10 to 100 evaluations a variable, and you have 2.5"),
        (8, 800, "variables at 100 evaluations a variable, and you have 8"),
    ],
)
def test_a_question_outside_the_evidence_is_told(dim, budget, words):
    (sentence,) = advice(RUNS, "bounded", dim, budget, None).outside
    assert words in sentence
    assert not advice(RUNS, "bounded", 8, 80, None).outside


def test_thinking_is_paid_for_in_evaluations():
    runs = table(
        *series("deep", [{1: 1e3, 11: 1e-8}] * 3, optimizer_seconds=20.2),
        *series("quick", [{1: 1e3, 20: 1.0}] * 3, optimizer_seconds=0.2),
    )
    assert scores(runs, 2, 20) == scores(runs, 2, 20, 1.2) == pytest.approx({"deep": 1, "quick": 11 / 51})
    cheap = advice(runs, "bounded", 2, 20, 0.9).table
    assert cheap[["optimizer", "evaluations"]].to_numpy().tolist() == [["quick", 20], ["deep", 10]]
    assert cheap["seconds"].tolist() == pytest.approx([0.2, 20.2])


def test_policy_search_goes_by_the_default_protocol_and_scale():
    def gym(name, loss, **settings):
        usual = {"protocol": "paired", "neural_factor": 1, "scale": 1.0}
        return series(name, [loss] * 3, "gym/x", variant=str(settings), **usual | settings)

    decoys = [*gym("a", 9, scale=10.0), *gym("b", 0, scale=10.0), *gym("c", 0, protocol="noisy")]
    assert scores(table(*gym("a", 1), *gym("b", 2), *decoys), 2, 20, kind="policy") == {"a": 1, "b": 0}


@given(st.integers(1, 10_000), st.integers(1, 10**6), st.none() | st.floats(0, 1e9))
def test_any_question_has_an_answer_within_its_interval(dim, budget, eval_seconds):
    found = advice(RUNS, "bounded", dim, budget, eval_seconds)
    assert sum(cell.weight for cell in found.cells) == pytest.approx(1)
    assert len(found.table.query("0 <= low <= score <= high and 1 <= evaluations <= @budget")) >= 2


def test_easy_seeds_earn_no_credit():
    runs = table(*series("whole", [1e-8, 1e-8, 1e3, 1e3]), *series("lucky", [1e-7, 1e-7]))
    assert scores(runs, 2, 20) == pytest.approx({"whole": 0.5, "lucky": 0.5 - 5 / 51}, abs=0.02)


def test_below_the_least_budget_the_start_of_the_runs_counts():
    runs = table(*series("late", [{1: 1e3, 11: 1e-8}] * 3), *series("early", [{1: 1.0}] * 3))
    assert scores(runs, 2, 10) == pytest.approx({"early": 11 / 51, "late": 0})
    assert advice(runs, "bounded", 2, 10, None).cut and not advice(runs, "bounded", 2, 20, None).cut


def test_a_cell_without_an_interval_leaves_none():
    runs = table(
        *(
            run
            for dim, seeds in ((2, 3), (8, 1))
            for run in series("a", [1] * seeds, dim=dim, budget=10 * dim)
        )
    )
    assert advice(runs, "bounded", 4, 40, None).table[["low", "high"]].isna().all(axis=None)
