import msgspec
import numpy as np
import pandas as pd
import pytest
from plotly import graph_objects

import lowbudget
from lowbudget import analysis
from lowbudget.store.privacy import Names
from lowbudget.store.runs import Contents, Store
from lowbudget.tracking.comparison import Comparison
from tests.analysis.made_up import record, series
from tests.tracking.recorded import stored_sweep


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    stored_sweep(folder, functions=(1, 8), budgets=(6, 20), seeds=range(7))
    return Store(folder)


def compared(records):
    return Comparison("name", list(records), Names([], Contents())).content


def frame(table):
    return pd.DataFrame(table.rows, columns=table.columns)


def charts(content, kind):
    return [item for key, item in content.media.items() if key.startswith(f"{kind}/")]


def test_the_numbers_are_those_of_the_analysis(store):
    content, runs = compared(store.read().records.values()), lowbudget.load(store.root)
    for study in analysis.studies(runs):
        ranking = frame(content.media["ranking"]).query("study == @study.title")
        columns = ["optimizer", "rank", "score", "low", "high", "standing"]
        assert ranking[columns].to_dict("list") == analysis.ranking(study.runs)[columns].to_dict("list")
        rates = frame(content.media["winning_rates"]).query("study == @study.title").set_index("optimizer")
        assert rates.loc["random", "vs centre"] == analysis.winning_rates(study.runs).loc["random", "centre"]
        assert str(analysis.verdict(study.runs)) in content.summary["verdict"]
    for kind, column, expected in [
        ("ecdf", "share", analysis.ecdf(runs)),
        ("loss", "loss", analysis.loss_by_budget(runs)),
        ("convergence", "median", analysis.convergence(runs)),
    ]:
        logged = pd.concat([frame(chart.table) for chart in charts(content, kind)])
        assert sorted(logged[column]) == sorted(expected[column])
    for chart in charts(content, "convergence"):
        table = frame(chart.table)
        assert np.allclose(10 ** table[chart.y], table["median"])


def test_the_figures_are_valid_and_show_the_ranking(store):
    records = [run for run in store.read().records.values() if run.budget == 20]
    hostile = [msgspec.structs.replace(run, optimizer=f"<b>{run.optimizer}</b>") for run in records]
    content = compared(hostile)
    table = frame(content.media["ranking"])
    ranking, matrix, cost = (graph_objects.Figure([f.trace], f.layout) for f in charts(content, "figures"))
    dots = ranking.data[0]
    assert np.allclose(np.add(dots.x, dots.error_x.array), table["high"])
    assert np.allclose(np.subtract(dots.x, dots.error_x.arrayminus), table["low"])
    assert ranking.layout.yaxis.ticktext[0].startswith("&lt;b&gt;")
    assert matrix.data[0].z[0][1] + matrix.data[0].z[1][0] == pytest.approx(100)
    assert list(cost.data[0].x) == table["seconds"].tolist()


def test_no_run_is_lost_to_the_row_limit(store):
    run = next(iter(store.read().records.values()))
    records = [msgspec.structs.replace(run, run_id=str(seed), seed=seed) for seed in range(10_050)]
    media = compared(records).media
    assert [len(media[key].rows) for key in ("runs", "runs_2")] == [10_000, 50]


def test_runs_without_any_value_are_compared_too(store):
    nothing = {"best": None, "regret": None, "loss": None, "optimizer_seconds": None, "evaluations": 0}
    nothing |= {"status": "failed", "error": "OSError: /home/me", "improved_at": [], "improved_to": []}
    content = compared(msgspec.structs.replace(run, **nothing) for run in store.read().records.values())
    assert "No run gave a result." in content.summary["verdict"]
    assert set(frame(content.media["runs"])["error"]) == {"OSError"}
    assert content.summary["runs_done"] == 0


def test_the_charts_of_two_variants_have_different_titles():
    content = compared(
        record("a", 1, "gym/x", budget=budget, variant=protocol, protocol=protocol)
        for protocol in ("paired", "noisy")
        for budget in (20, 50)
    )
    titles = [chart.title for kind in ("loss", "convergence") for chart in charts(content, kind)]
    assert len(set(titles)) == len(titles) == 6


@pytest.mark.parametrize("others", [0, 8])
def test_a_run_that_inherited_evaluations_is_listed_but_not_ranked(others):
    records = [record("heir", 0, inherited=9), *series("a", [1] * others)]
    found = Comparison("sweep", records, Names([], Contents()))
    assert "1 run that inherited evaluations" in found.content.summary["verdict"]
    assert "heir" in str(found.tables["runs"]) and "heir" not in str(found.tables.get("ranking"))
