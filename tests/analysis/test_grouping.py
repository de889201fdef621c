import pandas as pd
import pytest

from lowbudget import UsageError, analysis
from lowbudget.components.suites import suites
from lowbudget.core.suite import Suite
from lowbudget.report import figures
from lowbudget.report.content import analyse
from tests.analysis.made_up import record, series, table

RANKERS = [
    analysis.ranking,
    analysis.comparisons,
    analysis.winning_rates,
    analysis.break_even,
    analysis.verdict,
]
TABULATORS = [
    analysis.ecdf,
    analysis.shares,
    analysis.sensitivity,
    analysis.ert,
    analysis.loss_by_budget,
    analysis.convergence,
    analysis.times,
    analysis.studies,
]


def titles(*records):
    return [study.title for study in analysis.studies(table(*records))]


def test_budgets_per_dimension_make_one_study_each():
    runs = [record("a", 1, dim=dim, budget=factor * dim) for dim in (2, 20) for factor in (10, 100)]
    assert titles(*runs) == ["BBOB, 10·D evaluations", "BBOB, 100·D evaluations"]


def test_one_absolute_budget_is_one_study():
    assert titles(*(record("a", 1, dim=dim, budget=100) for dim in (2, 3))) == ["BBOB, 100 evaluations"]


def test_budgets_of_both_kinds_make_one_study_each():
    runs = [record("a", 1, dim=dim, budget=budget) for dim in (2, 5) for budget in (10 * dim, 200, 300)]
    assert [(study.budget, study.runs["budget"].tolist()) for study in analysis.studies(table(*runs))] == [
        ("10·D evaluations", [20, 50]),
        ("200 evaluations", [200, 200]),
        ("300 evaluations", [300, 300]),
    ]


def test_suites_protocols_and_variants_are_kept_apart():
    runs = [
        record("a", 1, "gym/x", variant="p", protocol="paired", neural_factor=1, scale=1.0),
        record("a", 1, "gym/y", variant="n", protocol="noisy", neural_factor=1, scale=1.0),
        record("a", 1, "mine", variant="wide"),
        record("a", 1, "mine", variant="narrow"),
        record("a", 1, "one"),
        record("a", 1, "two"),
        record("a", None, "bbob/f3"),
    ]
    assert [title.rpartition(",")[0] for title in titles(*runs)] == [
        "BBOB",
        "Gym (noisy, neural factor 1, scale 1)",
        "Gym (paired, neural factor 1, scale 1)",
        "Your problems",
        "mine (narrow)",
        "mine (wide)",
    ]


@pytest.mark.parametrize("function", RANKERS)
@pytest.mark.parametrize("other", [{"budget": 50}, {"variant": "wide"}])
def test_studies_are_pooled_only_on_request(function, other):
    runs = table(*(record(name, 1, "mine", **columns) for name in "ab" for columns in ({}, other)))
    with pytest.raises(UsageError, match="mixes 2 studies"):
        function(runs)
    assert function(runs, pool=True) is not None


@pytest.mark.parametrize("function", RANKERS + TABULATORS)
@pytest.mark.parametrize(("column", "name"), [("optimizer_id", "a"), ("problem_version", "bbob/f1")])
def test_two_versions_under_one_name_are_refused(function, column, name):
    with pytest.raises(UsageError, match=f"several versions of '{name}'"):
        function(table(record("a", 1), record("a", 2, seed=1, **{column: "new"})))


@pytest.mark.parametrize("function", TABULATORS)
def test_an_empty_table_gives_an_empty_one(function):
    assert len(function(table())) == 0


def test_a_run_that_is_in_a_table_twice_counts_once():
    runs = table(*series("a", [1, 2]))
    assert analysis.ranking(pd.concat([runs, runs]))["runs"].tolist() == [2]


def test_a_users_problems_with_known_optima_are_not_bbob():
    runs = table(
        record("a", 1e-9),
        *(record("a", 1e3, name, regret=1e3) for name in "pq"),
        *(record("a", 1, name) for name in "xy"),
    )
    found = [(study.suite, study.by_targets) for study in analysis.studies(runs)]
    assert found == [("BBOB", True), ("Your problems with a known optimum", True), ("Your problems", False)]
    assert analysis.shares(runs)[["suite", "share"]].to_numpy().tolist() == [["BBOB", 1], [found[1][0], 0]]
    assert analysis.sensitivity(runs)["without f5"].isna().tolist() == [False, True]


def test_the_stored_suite_decides_over_any_name():
    runs = table(record("a", 1, suite="lab"), record("a", 1, "bbob/f2"), record("a", 1, "p", suite="lab"))
    assert {study.suite for study in analysis.studies(runs)} == {"BBOB", "lab", "lab with a known optimum"}


def test_a_renamed_function_of_an_earlier_store_is_still_bbob():
    assert titles(record("a", 1, "sphere", variant="bbob/f1", regret=1.0)) == ["BBOB, 10·D evaluations"]


def test_a_further_suite_needs_one_declaration(monkeypatch):
    lab = Suite("lab", "The lab", members=("p", "q"), scoring="targets", groups={"soft": ("p",)})
    monkeypatch.setitem(suites(), "lab", lab)
    content = analyse(table(*(record(name, 1, problem) for name in "ab" for problem in "pq")))
    assert content.main.title == "The lab, 20 evaluations, 2-D"
    assert "figures/ecdf-groups-the-lab-20-dim2" in figures.charts(content)


def test_rounds_of_another_size_are_another_study():
    runs = table(*series("a", [1e-9, 1e3]), *series("b", [1e-9, 1e3]))
    runs["parallel"] = 1 + 7 * runs["seed"]
    assert [study.suite for study in analysis.studies(runs)] == ["BBOB", "BBOB in rounds of 8"]
    assert analysis.shares(runs).query("optimizer == 'a'")["share"].tolist() == [1, 0]
    assert analysis.loss_by_budget(runs)["runs"].tolist() == [1] * 4


def with_an_heir():
    runs = table(*series("a", [5] * 8), *series("b", [1] * 8), record("a", 0, seed=8), record("heir", 0))
    return runs.assign(inherited=30 * (runs["loss"] == 0))


@pytest.mark.parametrize("function", [*RANKERS[:-1], *TABULATORS[:-1]])
def test_a_run_that_inherited_evaluations_is_left_out_aloud(function):
    runs = with_an_heir()
    with pytest.warns(UserWarning, match="2 runs that inherited evaluations"):
        found = function(runs)
    pd.testing.assert_frame_equal(found, function(runs[runs["inherited"] == 0]))


@pytest.mark.filterwarnings("error")
def test_the_verdict_and_the_report_name_the_runs_that_inherited():
    verdict, content = analysis.verdict(with_an_heir()), analyse(with_an_heir())
    assert verdict.best == content.main.verdict.best == ("b",)
    assert "by a and heir" in verdict.caveats[-1]
    assert content.notes == [verdict.caveats[-1]]


def test_a_run_that_inherited_evaluations_replaces_no_shipped_one():
    shipped, own = table(record("a", 1, source="shipped")), table(record("b", 1), record("a", 0))
    own = own.assign(inherited=5 * (own["optimizer"] == "a"), run_id=[*shipped["run_id"], "other"])
    assert analysis.with_baselines(own, shipped)["optimizer"].tolist() == ["a", "b", "a (shipped)"]
