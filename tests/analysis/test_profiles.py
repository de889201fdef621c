import pytest

from lowbudget import UsageError, analysis
from tests.analysis.made_up import record, table


def run(optimizer, curve, problem, **columns):
    dim, typical = {"small": (1, 10.0), "large": (4, 1000.0)}[problem]
    return record(optimizer, curve, problem, dim=dim, **{"typical_regret": typical} | columns)


def shares(runs, **options):
    found = analysis.data_profile(table(*runs), **options)
    return found.groupby(["optimizer", "tolerance"])["share"].agg(list).to_dict()


def test_a_worked_case():
    """A tenth of the typical regret is 1 and 100, and a gradient is 2 and 5 evaluations."""
    runs = [
        run("a", {1: 9.0, 4: 1.0, 12: 0.05}, "small"),  # a tenth after 2 gradients, a hundredth after 6
        run("a", {1: 900.0, 15: 50.0}, "large"),  # a tenth after 3
        run("b", {2: 1.1}, "small"),
        run("b", {5: 0.0}, "large"),  # both after 1
    ]
    assert shares(runs, tolerances=[0.1, 0.01], at=[0.9, 1, 2, 3, 6]) == {
        ("a", 0.1): [0, 0, 0.5, 1, 1],
        ("a", 0.01): [0, 0, 0, 0, 0.5],
        ("b", 0.1): [0, 0.5, 0.5, 0.5, 0.5],
        ("b", 0.01): [0, 0.5, 0.5, 0.5, 0.5],
    }


def test_each_problem_weighs_the_same_and_a_run_without_a_result_solves_nothing():
    runs = [run("a", 0.0, "small", seed=seed) for seed in range(3)]
    runs += [run("a", 0.0, "large"), run("a", None, "large", seed=1, typical_regret=None)]
    assert shares(runs, tolerances=[0.1], at=[99]) == {("a", 0.1): [0.75]}


def test_the_usual_curve_ends_at_the_budget_and_marks_who_lacks_a_problem():
    runs = [run("a", 0.0, "small"), run("a", 0.0, "large"), run("b", 0.0, "small")]
    runs.append(record("b", 1, "other", regret=1.0))
    ends = analysis.data_profile(table(*runs)).groupby("optimizer").last()
    assert ends[["gradients", "share", "problems", "complete"]].to_numpy().tolist() == [
        [10, 1, 2, True],
        [10, 1, 1, False],
    ]


def test_runs_without_a_typical_regret_are_refused():
    with pytest.raises(UsageError, match="no typical_regret"):
        analysis.data_profile(table(record("a", 1)))
