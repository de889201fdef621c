"""Suites with several objectives, steps, conditions, residuals and mixtures, in all that reads a store."""

import pandas as pd
import pytest

import lowbudget
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.main import main
from lowbudget.store.privacy import Names
from lowbudget.store.runs import Store
from lowbudget.tracking.comparison import Comparison
from lowbudget.tracking.runs import content_of
from tests.tracking.recorded import stored

RIVALS = {
    "conditional/tree_stages": "optuna",
    "curves/linear_cancer": "random_halving",
    "fit/mw_meyer": "least_squares",
    "mixture/hs62": "slsqp",
    "pareto/disc_brake": "nsga2",
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    pytest.importorskip("optuna")
    specs = [
        RunSpec(shipped_optimizer(optimizer), shipped_problem(problem), 12, seed)
        for problem, rival in RIVALS.items()
        for optimizer in ("random", rival)
        for seed in range(2)
    ]
    stored(folder := tmp_path_factory.mktemp("store"), specs)
    return Store(folder)


def test_a_report_ranks_each_suite_by_its_regret(store, tmp_path):
    assert lowbudget.load(store.root)["regret"].ge(0).all()
    assert main(["report", f"store={store.root}", f"out={tmp_path}", "figures=false"]) == 0
    ranking = pd.read_csv(tmp_path / "tables" / "ranking.csv")
    assert set(ranking["optimizer"]) == {"random", *RIVALS.values()} and ranking["study"].nunique() == 5


@pytest.mark.parametrize(("suffix", "read"), [("csv", pd.read_csv), ("parquet", pd.read_parquet)])
def test_an_export_has_every_run_and_every_evaluation(store, tmp_path, suffix, read):
    runs, tables = lowbudget.load(store.root), {}
    for name in ("runs", "evaluations"):
        assert (
            main(["export", f"store={store.root}", f"table={name}", f"out={tmp_path / name}.{suffix}"]) == 0
        )
        tables[name] = read(tmp_path / f"{name}.{suffix}")
    assert tables["runs"]["regret"].tolist() == pytest.approx(runs["regret"].tolist())
    made, runs = tables["evaluations"].groupby("run_id"), runs.set_index("run_id")
    assert made.size().to_dict() == runs["evaluations"].to_dict()
    assert made["front"].sum().sum() == runs["front_size"].sum() > 0
    assert (tables["evaluations"]["state"] == "stopped").any()


def test_wandb_gets_a_curve_that_ends_at_the_result_and_a_ranking_of_each_suite(store):
    contents = store.read()
    names = Names([], contents)
    for run in contents.records.values():
        last = content_of(contents.result(run.run_id), names).history[-1]
        assert (last["regret"], last.get("best")) == (run.regret, run.best), run.problem
    comparison = Comparison("name", list(contents.records.values()), names)
    assert len(comparison.sections) == 5 and len(comparison.content.media["ranking"].rows) == 10
