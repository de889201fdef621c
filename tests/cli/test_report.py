import subprocess
import sys

import pandas as pd
import pytest

import lowbudget
from lowbudget.main import main
from tests.analysis.made_up import functions, noisy, record, save, series


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_sweep_becomes_a_verdict_tables_and_figures(cli, tmp_path):
    cli("-m", "optimizer=random,bobyqa", "problem=bbob/f1", "problem.dim=2", "seed=range(8)", "wandb=off")
    printed = cli("report").stdout
    assert "bobyqa is best." in printed
    assert "outputs/report/index.html" in printed
    heights = pd.read_csv("outputs/report/tables/ecdf.csv")
    assert list(heights) == ["optimizer", "dim", "budget", "share"]
    regrets = lowbudget.load().query("optimizer == 'random'")["regret"]
    reached = sum(regret <= 10 ** (2 - step / 5) for regret in regrets for step in range(51))
    assert heights["share"].tolist() == pytest.approx([1, reached / 51 / 8])
    figures = tmp_path / "outputs/report/figures"
    assert (figures / "ecdf-bbob-10d.pdf").read_bytes().startswith(b"%PDF")
    assert (figures / "ecdf-bbob-10d.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("runs", "words"),
    [
        ([], "no runs yet"),
        ([record("a", 1)], "Only a was run"),
        ([record("a", 1, "mine", budget=1)], "The result of a is 1"),
        ([record("a", None), record("b", None), record("b", None, "mine")], "No run gave a result"),
        ([*series("a", [1e300, -1e300], "mine"), record("b", 0, "mine", seed=9)], "only a has run enough"),
    ],
)
def test_thin_stores_give_a_sensible_report(runs, words, tmp_path, capsys):
    save(tmp_path / "outputs", runs)
    assert main(["report", "workers=1"]) == 0
    assert words in capsys.readouterr().out
    assert words in (tmp_path / "outputs/report/index.html").read_text()
    assert list(pd.read_csv("outputs/report/tables/ecdf.csv")) == ["optimizer", "dim", "budget", "share"]


def test_older_versions_are_left_out_openly(tmp_path, capsys):
    save(tmp_path / "outputs", [*series("a", [0, 0]), record("a", 1e3, optimizer_id="new", finished=2.0)])
    assert main(["report", "figures=false"]) == 0
    assert "2 runs with an older version" in capsys.readouterr().err
    assert "2 runs with an older version" in (tmp_path / "outputs/report/index.html").read_text()
    assert pd.read_csv("outputs/report/tables/ecdf.csv")["share"].tolist() == [0]


def test_the_page_does_not_hold_the_stores_path(tmp_path, capsys):
    store = save(tmp_path / "outputs", series("a", [1, 2]))
    (whole,) = store.rglob("*.runs")
    whole.write_bytes(whole.read_bytes()[:-5])
    assert main(["report", f"store={store}", "figures=false"]) == 0
    page = (store / "report/index.html").read_text()
    assert str(store) in capsys.readouterr().err
    assert "is cut short" in page and str(tmp_path) not in page


def test_the_figures_are_as_the_user_chooses(tmp_path):
    save(tmp_path / "outputs", series("a", [1, 2]))
    assert main(["report", "width=column", "format=svg", "title=Ours", "bands=true", "highlight=a"]) == 0
    (figure,) = (tmp_path / "outputs/report/figures").iterdir()
    text = figure.read_text()
    assert 'width="234pt"' in text and "Ours" in text and "95%" in text and "stroke-width: 2.2" in text


@pytest.mark.parametrize(
    "keys", ["width=1", "width=wide", "format=gif", "highlight=b", "title=A figures=false"]
)
def test_a_wrong_choice_for_the_figures_is_refused_before_anything_is_written(keys, tmp_path, capsys):
    save(tmp_path / "outputs", series("a", [1, 2]))
    assert main(["report", *keys.split()]) == 2
    assert keys.partition("=")[0] in capsys.readouterr().err
    assert not (tmp_path / "outputs/report").exists()


def test_a_narrower_report_leaves_nothing_of_the_last(tmp_path):
    save(tmp_path / "outputs", [*noisy("a", 0, functions(1)), *noisy("b", 0, ["mine"])])
    assert main(["report", "out=paper", "figures=false"]) == 0
    assert list(tmp_path.glob("paper/tables/*mine*"))
    assert main(["report", "out=paper", "figures=false", "optimizer=a"]) == 0
    assert not list(tmp_path.glob("paper/tables/*mine*"))


def test_report_and_export_need_no_network_and_no_home(tmp_path):
    save(tmp_path / "outputs", series("a", [1, 2]))
    (tmp_path / "home").mkdir()
    script = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
from lowbudget.main import main
sys.exit(main(["report"]) or main(["export", "format=coco"]))
"""
    subprocess.run([sys.executable, "-c", script], env={"HOME": str(tmp_path / "home")}, check=True)
    assert (tmp_path / "outputs/report/figures/ecdf-bbob-10d.pdf").exists()


def test_own_runs_are_set_among_the_shipped_ones_on_their_cases(cli, tmp_path):
    cases = ["problem=bbob/f1,bbob/f8", "problem.dim=5", "seed=0,1,2,99", "wandb=off"]
    cli("optimizer=random", "optimizer.name=mine", *cases)
    done = cli("report", "reference=true", "figures=false")
    assert "mine is in place" in done.stdout and "times are from another machine" in done.stdout
    assert "No shipped run has the case of 2 of your 8 runs" in done.stderr
    assert "2 of your 8 runs" in cli("export", "reference=true", "optimizer=mine").stderr
    ranking = pd.read_csv("outputs/report/tables/ranking.csv").set_index("optimizer")
    assert len(ranking) > 20 and ranking.index[~ranking["shipped"]].tolist() == ["mine"]
    assert set(ranking["runs"].drop(["mine", "smac2"])) == {6}  # smac2 ships with two seeds in 5-D
    pairs = pd.read_csv("outputs/report/tables/comparisons.csv").set_index(["optimizer", "opponent"])
    assert pairs.loc[("mine", "random"), ["cases", "difference"]].tolist() == [6, 0]
    for name in ("ranking", "times"):
        text = sorted(tmp_path.glob(f"outputs/report/tables/{name}-bbob-10d*.tex"))[0].read_text()
        rows = [line for line in text.rpartition(r"\midrule")[2].splitlines() if " & " in line]
        assert [("mine" in row) for row in rows] == [(r"\ddag" not in row) for row in rows]


def test_without_a_store_the_shipped_study_is_shown_alone(capsys):
    filters = ["optimizer=bobyqa,random", "problem=bbob/*", "problem.dim=2", "budget=10d", "seed=paper"]
    assert main(["report", "reference=true", "figures=false", *filters]) == 0
    printed = capsys.readouterr()
    assert "bobyqa is best" in printed.out and "shipped study alone" in printed.err
    assert pd.read_csv("outputs/report/tables/ranking.csv")["runs"].tolist() == [360, 360]


def test_of_many_studies_only_the_largest_is_printed_in_full(tmp_path, capsys):
    runs = [
        run for budget in (20, 40, 60, 80) for name in "ab" for run in series(name, [1, 2], budget=budget)
    ]
    save(tmp_path / "outputs", [*runs, record("a", 1, dim=3, budget=30)])
    assert main(["report", "figures=false"]) == 0
    printed = capsys.readouterr().out
    assert (printed.count("No verdict yet"), printed.count("Standing")) == (4, 1)
    assert "BBOB, 10·D evaluations, 2, 3-D" in printed


def test_the_papers_claims_are_left_out_of_a_report_on_other_problems(capsys):
    filters = ["optimizer=random,centre", "problem=yabbob/sphere", "problem.dim=5", "budget=40"]
    assert main(["report", "reference=true", "figures=false", *filters]) == 0
    assert capsys.readouterr().out.splitlines()[1].startswith("YABBOB")
