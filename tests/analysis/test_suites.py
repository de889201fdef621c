"""A study is scored by what its suite declares, and by nothing else."""

import pytest

from lowbudget import analysis
from lowbudget.components.suites import suites
from lowbudget.core.suite import Suite
from lowbudget.report.content import analyse
from tests.analysis.made_up import record, table


def constrained(optimizer, regret, seed=0, problem="constrained/f1", suite="constrained"):
    known = {"regret": regret, "feasible": regret is not None, "status": "done"}
    return record(optimizer, regret, problem, seed, suite=suite, **known)


@pytest.mark.parametrize("where", [{}, {"problem": "mine", "suite": "lab"}], ids=["shipped", "a user's"])
def test_an_infeasible_result_loses_to_the_worst_feasible_one_and_is_no_failure(where):
    results = {"far": 1e12, "never": None, "nor_this": None}
    runs = table(*(constrained(name, results[name], seed, **where) for name in results for seed in range(9)))
    found = analysis.verdict(runs)
    ranking = found.ranking.set_index("optimizer")
    assert found.measure == "share of targets" and ranking["score"]["far"] > ranking["score"]["never"] == 0
    assert ranking.loc["never", ["failed", "infeasible"]].tolist() == [0, 9]
    assert analysis.winning_rates(runs).loc["never"].to_dict() == {"far": 0, "never": 0.5, "nor_this": 0.5}
    assert "never (9 of 9)" in str(found)
    assert ("by more than 1e-06" in str(found)) == (not where)


def test_a_study_without_a_feasible_point_says_so():
    found = analysis.verdict(table(constrained("a", None), constrained("b", None)))
    assert found.headline == "No run found a feasible point."


@pytest.fixture
def lab(monkeypatch):
    monkeypatch.setitem(
        suites(), "lab", Suite("lab", "Lab", scoring="targets", targets=(1e3, 10.0, 1.0, 0.1))
    )
    return record("a", {5: 500.0, 10: 1.0}, "p", suite="lab", regret=1.0)


def test_every_table_goes_by_the_suites_own_targets(lab):
    runs = table(lab, record("a", 1e3))
    assert analysis.shares(runs).set_index("suite")["share"].to_dict() == {"BBOB": 0, "Lab": 0.75}
    assert analysis.ecdf(table(lab), at=[4, 5, 10])["share"].tolist() == [0, 0.25, 0.75]
    assert analysis.ert(table(lab))["ert"].tolist() == [5, 10, 10, float("inf")]
    assert analysis.ranking(table(lab))["score"].tolist() == [0.75]


def test_suites_with_different_targets_are_pooled_by_wins(lab):
    assert analysis.verdict(table(lab, record("a", 1e3)), pool=True).measure == "winning rate"


def test_a_regret_in_a_suite_of_wins_is_still_a_regret():
    losses = {"a": [1e-15, 1e4], "b": [1e-9, 1e4]}
    runs = table(
        *(
            record(name, loss, "yabbob/sphere", seed, suite="yabbob", regret=loss)
            for name in losses
            for seed, loss in enumerate(losses[name])
        )
    )
    assert analysis.winning_rates(runs).loc["a", "b"] == 0.5
    assert analysis.loss_by_budget(runs)["loss"].tolist() == pytest.approx([1e-2, 1e-2])


def test_a_suite_of_wins_is_also_ranked_on_each_of_its_groups(monkeypatch):
    suite = Suite("lab", "Lab", scoring="wins", groups={"soft": ("p", "q"), "hard": ("r",)})
    monkeypatch.setitem(suites(), "lab", suite)
    views = analyse(table(*(record("a", 1, problem, suite="lab") for problem in "pqr"))).main.views
    assert {view.label: len(view.problems) for view in views} == {"all problems": 3, "hard": 1, "soft": 2}
