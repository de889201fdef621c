"""`report`, `export` and `trace` on a store's campaigns, finished or not."""

import os
import re
import shutil
import signal
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import lowbudget
from lowbudget.cli import follow
from tests.analysis.made_up import functions, noisy, save
from tests.sweeping import lines, start, until, write

MODEL = """
    import os, time

    def f(a, kind):
        print(a, file=open("calls", "a"))
        while len(open("calls").readlines()) > int(os.environ.get("STALL", 999)):
            time.sleep(1)
        if kind == 3:
            raise ValueError(f"see {os.getcwd()}/outputs/mesh.log")
        return {"gain": 10 + a, "power": a}
"""
KEYS = [
    *("problem=function", "problem.target=model.py:f", "problem.variables={a:[0,1],kind:choice(x,y,3)}"),
    *("problem.objective=gain", "problem.maximize=true", "problem.constraints=[power<=0.5]"),
    *("optimizer=random", "wandb=off"),
]
BY_HAND = "ask problem=manual problem.name=coating problem.variables={minutes:[5,60]} optimizer=random n=3"


@pytest.fixture(autouse=True)
def _model(tmp_path):
    write(tmp_path, "model.py", MODEL)


def page(folder="outputs/report"):
    return Path(folder, "index.html").read_text()


def evaluations(folder="outputs/report"):
    return pd.read_csv(Path(folder, "tables/evaluations.csv"))


def test_a_campaign_whose_budget_was_raised_is_one_page_that_agrees_with_the_terminal(said, tmp_path):
    said([*KEYS, "budget=8"])
    best = re.search(r"Best value: (\S+)", said([*KEYS, "budget=20"]))[1]
    assert f"Best value: {best}" in said("report") and len(lowbudget.load()) == 2
    assert f"has gain {float(best):.7g}</h1>" in page() and "It has finished." in page()
    assert 10 < float(best) <= 10.5 < evaluations()["value"].max()
    assert "see outputs/mesh.log" in page() and str(tmp_path) not in page()
    assert sorted(lines(Path("outputs/report/.lowbudget-files"))) == [
        "index.html",
        "tables/evaluations.csv",
        "tables/importances.csv",
    ]
    said("export format=parquet")
    assert len(pd.read_parquet("outputs/runs.parquet")) == 2
    for kind, read in (("csv", pd.read_csv), ("parquet", pd.read_parquet)):
        said(f"export table=evaluations format={kind}")
        assert read(f"outputs/evaluations.{kind}")["x.a"].tolist() == pytest.approx(
            list(map(float, dict.fromkeys(lines(Path("calls")))))  # without the check
        )


def test_a_running_campaign_and_a_killed_one_give_what_they_have(said, tmp_path):
    process = start(tmp_path, *KEYS, "budget=20", env=os.environ | {"STALL": "6"})
    try:
        until(lambda: len(lines(tmp_path / "calls")) > 6 and list(tmp_path.glob("outputs/running/*.json")))
        until(lambda: "still running" in said("report"))
        assert "6 of 20 evaluations" in page() and len(evaluations()) == 6
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
    assert "interrupted" in said("report optimizer=random problem=*model* seed=0") and "interrupted" in page()
    assert "No run" in said("report seed=1", status=2)
    steps = lowbudget.trace(re.search(r"Its id is\s+(\w+)", said("status"))[1])
    assert steps["x.a"].tolist() == list(map(float, lines(tmp_path / "calls")[:6]))
    assert "add table=evaluations" in said("export")
    assert "Wrote 6 evaluations" in said("export table=evaluations")


def test_campaigns_and_a_comparison_link_to_each_other(said):
    said(BY_HAND)
    said("tell id=2 value=61.5")
    said([*KEYS, "budget=5", "problem.name=amp"])
    said("report")
    assert "amp: maximize gain" in page() and 'href="campaigns/coating/index.html"' in page()
    coating = page("outputs/report/campaigns/coating")
    assert "has value 61.5" in coating and "2 pending" in coating and 'href="../../index.html"' in coating
    save(Path("outputs"), [*noisy("a", -3, functions(2)), *noisy("b", 1, functions(2))])
    assert "a is best" in said("report figures=false")
    assert all(f'href="campaigns/{name}/index.html"' in page() for name in ("amp", "coating"))
    assert "The comparison of optimizers" in page("outputs/report/campaigns/amp")
    assert set(pd.read_csv("outputs/report/tables/ranking.csv")["optimizer"]) == {"a", "b"}
    said("report problem=coating")
    assert "has value 61.5" in page() and not Path("outputs/report/campaigns").exists()


def test_two_optimizers_campaigns_are_still_compared_and_an_edit_shows_the_latest(said, tmp_path):
    said([*KEYS, "budget=6"])
    for code, gain in ((MODEL.replace("10 +", "70 +"), 70), (MODEL, 10)):
        write(tmp_path, "model.py", code)
        said([*KEYS, "budget=6"])
        said("report")
        assert gain < evaluations()["best"].iloc[-1] < gain + 1
    said([*KEYS[:-2], "optimizer=cauchy", "wandb=off", "budget=6"])
    said("report figures=false")
    assert len(list(Path("outputs/report/campaigns").iterdir())) == 2
    assert set(pd.read_csv("outputs/report/tables/ranking.csv")["optimizer"]) == {"random", "cauchy"}


def test_a_journal_needs_no_store(said):
    result = lowbudget.minimize(sum, [(0, 1)] * 2, budget=12, optimizer="random", journal="job.jsonl")
    assert f"Best value: {result.fun}" in said("report journal=job.jsonl")
    assert evaluations("job-report")["x.x2"].tolist() == pytest.approx(result.xs[:, 1])
    assert "seed is for a store" in said("report journal=job.jsonl seed=1", status=2)
    assert "not a lowbudget journal" in said("report journal=model.py", status=2)
    assert "Cannot read" in said("report journal=none.jsonl", status=2)


def test_follow_writes_the_page_again_as_the_journal_grows_until_it_ends(said, monkeypatch):
    said(BY_HAND)
    seen, steps = [], ["tell id=1 value=7.5", "status"]

    def pause(_):
        seen.append((page(), Path("outputs/report/edition.js").read_text()))
        if not steps:
            raise KeyboardInterrupt
        said(steps.pop(0))

    monkeypatch.setattr(follow, "time", SimpleNamespace(sleep=pause, process_time=float))
    said("report follow=true")
    first, second, third = seen
    assert "can be recommended yet" in first[0] and "has value 7.5" in second[0] and second == third
    assert first[1] != second[1] and f"data-edition={second[1][len('latest(') : -3]}" in second[0]
    assert "has value 7.5" in page() and 'data-edition="' not in page()
    assert "figures is for a comparison" in said("report follow=true figures=false", status=2)
    lowbudget.minimize(sum, [(0, 1)], budget=3, optimizer="random", journal="job.jsonl")
    assert "It has finished." in said("report journal=job.jsonl follow=true")


def test_a_store_of_the_first_format_has_its_campaigns(said, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "store/format1", tmp_path, dirs_exist_ok=True)
    assert "Best value so far: 2.26055" in said("report figures=false")
