import pandas as pd
import pytest

from lowbudget import UsageError, analysis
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
