"""The shipped runs are those of the code, the configs and the docs as they are now."""

import io
import re

import numpy as np
import pandas as pd
import pytest

import lowbudget
from benchmarks.study import __main__ as rebuilding
from benchmarks.study import pages, renew
from benchmarks.study.pieces import PIECES, runs_of
from lowbudget.analysis.claims import check_claims, without_fresh_seeds
from lowbudget.analysis.claims.paper import ON_BBOB, ON_GYM, STATEMENTS
from lowbudget.benchmark.run import run
from lowbudget.components.suites import suites
from lowbudget.core.targets import share_reached
from lowbudget.optimizers import nlopt
from lowbudget.store.shipped import FOLDER, as_piece

pytestmark = pytest.mark.xdist_group("study")


@pytest.fixture(scope="module")
def runs():
    return lowbudget.reference()


@pytest.fixture(scope="module")
def specs():
    return {name: runs_of(arguments) for name, arguments in PIECES.items()}


def test_the_study_is_large_and_whole(runs):
    assert len(runs) >= 40_000 and runs["run_id"].is_unique
    assert (runs["status"] == "done").all() and (runs["evaluations"] >= runs["budget"]).all()
    assert set(runs["suite"][runs["evaluations"] > runs["budget"]]) == {"curves"}  # which stops trials early
    assert {*ON_BBOB[10], "scout"} <= set(runs["optimizer"][runs["suite"] == "bbob"])
    assert {*ON_GYM, "scout"} <= set(runs["optimizer"][runs["protocol"].notna()])


@pytest.mark.pinned
def test_each_file_has_the_runs_that_its_sweep_would_make_today(specs):
    """An id covers versions and options, so this fails after a new revision or another pinned library."""
    assert {path.stem for path in FOLDER.iterdir()} == set(PIECES)
    for name, wanted in specs.items():
        stored = pd.read_parquet(FOLDER / f"{name}.parquet", columns=["run_id"])["run_id"]
        assert set(stored) == {spec.run_id for spec in wanted}, f"Run the piece {name} again."


@pytest.mark.parametrize("costly", [False, pytest.param(True, marks=pytest.mark.full)])
@pytest.mark.pinned
def test_a_sample_gives_the_same_results_again(runs, specs, costly):
    """Another processor rounds differently, which sends a few runs elsewhere, but no better or worse."""
    by_id = {spec.run_id: spec for piece in specs.values() for spec in piece}
    runs = runs.assign(seconds=runs["optimizer_seconds"] + runs["objective_seconds"])
    least = runs.groupby("optimizer")["seconds"].transform("min")
    quick = runs[((least > 0.1) == costly) & (runs["seconds"] < np.maximum(2 * least, 0.1))]
    sample = quick.sample(frac=1, random_state=0).groupby(["optimizer", "protocol"], dropna=False).head(2)
    again = np.array([run(by_id[run_id]).record.loss for run_id in sample["run_id"]], float)
    same = pd.Series(np.isclose(again, sample["loss"], 1e-3, 1e-8, equal_nan=True), sample["optimizer"])
    assert costly or (same.mean() > 0.8 and same.groupby("optimizer").any().all()), same[~same].index
    bbob = sample["suite"] == "bbob"
    reached = share_reached(again[bbob]), share_reached(sample["loss"][bbob])
    assert reached[0] == pytest.approx(reached[1], abs=0.05 if costly else 0.02)


@pytest.mark.pinned
def test_each_suite_still_scores_random_search_as_it_did(runs, specs):
    by_id = {spec.run_id: spec for piece in specs.values() for spec in piece}
    blind = runs.query("optimizer == 'random' and suite != 'gym' and objective_seconds < 0.1")
    sample = blind.groupby("suite").sample(4, random_state=0)
    again = np.array([run(by_id[run_id]).record.loss for run_id in sample["run_id"]], float)
    assert again == pytest.approx(sample["loss"].to_numpy(), rel=1e-6, nan_ok=True)


def test_each_suite_ships_random_search_and_rivals_with_both_of_optunas(runs):
    for (suite, parallel), own in runs[runs["suite"] != "gym"].groupby(["suite", "parallel"]):
        names = set(own["optimizer"]) - {"scout"}
        assert len(names) >= 5 and {"random", "optuna", "optuna_gp"} <= names, (suite, parallel)
    assert set(runs["suite"]) == {name for name, suite in suites().items() if suite.members}


def test_the_reference_experiments_have_exactly_the_shipped_cases_that_are_ranked(runs):
    runs = without_fresh_seeds(runs)
    own = [
        spec
        for name in (*runs["suite"].unique(), "rounds")
        for spec in runs_of([f"experiment=reference_{name}", "optimizer=random"])
    ]
    cases = [(s.problem.name, s.problem.variant, s.dim, s.budget, s.seed, s.parallel) for s in own]
    columns = ["problem", "variant", "dim", "budget", "seed", "parallel"]
    assert sorted(cases) == sorted(runs[columns].drop_duplicates().itertuples(index=False, name=None))


def test_a_sweep_makes_its_own_runs_though_they_ship(runs, cli, tmp_path):
    assert "0 already stored, 1 to run" in cli("optimizer=random", "wandb=off").stdout
    own = lowbudget.load(tmp_path / "outputs")
    assert own["run_id"].isin(runs["run_id"]).all() and own["source"].tolist() == ["run"]
    pd.testing.assert_series_equal(own.dtypes, runs.dtypes)


@pytest.mark.parametrize("own_runs", [pytest.param(False, marks=pytest.mark.full), True])
def test_a_report_with_the_reference_opens_with_the_whole_studys_answers(runs, cli, tmp_path, own_runs):
    if own_runs:
        cli("-m", "optimizer=cobyla,pso", "problem=bbob/f1", "problem.dim=2", "budget=10d", "wandb=off")
    chosen = "optimizer=cobyla,pso", "problem=bbob/f1", "problem.dim=2", "budget=10d"
    lines = cli("report", "reference=true", "figures=false", *chosen).stdout.splitlines()
    assert all(text in line for text, line in zip(STATEMENTS.values(), lines[2:13], strict=True))
    tables = tmp_path / "outputs" / "report" / "tables"
    written = pd.read_csv(tables / "claims.csv")
    assert written.query("seeds != 'own'")["answer"].tolist() == check_claims(runs)["answer"].tolist()
    assert (written["seeds"] == "own").any() == own_runs
    assert set(pd.read_csv(tables / "ranking.csv")["runs"]) == {1 if own_runs else 15}


def test_a_piece_is_rebuilt_only_when_whole_and_always_alike(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(rebuilding, "PIECES", {"tiny": ["optimizer=random", "seed=0,1"]})
    monkeypatch.setattr(rebuilding, "FOLDER", tmp_path)
    store, file = str(tmp_path / "store"), tmp_path / "tiny.parquet"
    assert rebuilding.main([store]) == 1 and not file.exists()
    assert "2 of its 2 runs are not done" in capsys.readouterr().out
    assert rebuilding.main([store, "tiny", "--run"]) == 0
    first = file.read_bytes()
    assert rebuilding.main([store]) == 0 and file.read_bytes() == first
    assert pd.read_parquet(file)["loss"].tolist() == lowbudget.load(store)["loss"].tolist()


def test_a_new_revision_keeps_a_pieces_results_only_if_they_come_again(tmp_path, monkeypatch, capsys):
    piece = {"tiny": ["optimizer=bobyqa,random", "problem=bbob/f8", "problem.dim=2", "seed=range(4)"]}
    for module in (rebuilding, renew):
        monkeypatch.setattr(module, "PIECES", piece)
        monkeypatch.setattr(module, "FOLDER", tmp_path)
    rebuilding.main([str(tmp_path / "store"), "--run", "--workers=1"])
    first = pd.read_parquet(tmp_path / "tiny.parquet")

    def renewed():
        monkeypatch.setattr(nlopt.Bobyqa, "revision", nlopt.Bobyqa.revision + 1)
        renew.renew("tiny", ["bobyqa"])
        runs = pd.read_parquet(tmp_path / "tiny.parquet")
        assert set(runs["run_id"]) == {spec.run_id for spec in runs_of(piece["tiny"])}
        return runs

    ids = ["run_id", "version", "optimizer_id"]
    pd.testing.assert_frame_equal(renewed().drop(columns=ids), first.drop(columns=ids))
    monkeypatch.setattr(nlopt, "first_step", lambda step, objective: 1.5)
    assert ((renewed()["loss"] != first["loss"]) == (first["optimizer"] == "bobyqa")).all()
    assert capsys.readouterr().out.endswith("4 runs of bobyqa made again\n")


def test_a_piece_with_fronts_can_be_renewed():
    table = pd.read_parquet(FOLDER / "scout_pareto.parquet").head(50)
    again = pd.read_parquet(io.BytesIO(as_piece(renew.records_of(table))))
    kept = ["run_id", "loss", "objectives", "limits", "front"]
    pd.testing.assert_frame_equal(again[kept], table[kept])


def test_the_docs_tables_are_those_of_the_shipped_runs(runs):
    texts, docs = pages.tables(runs), [page.read_text() for page in pages.PAGES]
    assert all(text in "".join(docs) for text in texts.values()), "Run: python -m benchmarks.study.pages"
    assert all(pages.filled(page, texts) == page for page in docs), "Run: python -m benchmarks.study.pages"


def test_the_readmes_figures_are_those_of_their_tables():
    readme = pages.PAGES[0].read_text()
    scout, speed = ((pages.DOCS / f"{name}.md").read_text() for name in ("scout", "performance"))
    rate = r"\d\.\d\d \(\S+\)"
    table = re.findall(rf"^\| ([^|]+) \| `(\w+)` \| \d+ \| ({rate}) \| ({rate}|-) \|", scout, re.MULTILINE)
    quoted = re.findall(rf"({rate}), ([^,|]*\w)", readme)
    assert len(quoted) == len(re.findall(rate, readme)) == 8
    assert set(quoted) <= {(rate, suite) for suite, _, *rates in table for rate in rates}
    for rival, column in (("optuna", 2), ("optuna", 3), ("optuna_gp", 2)):
        rates = [row[column] for row in table if row[1] == rival]
        assert {min(rates)[:4], max(rates)[:4]} <= {rate[:4] for rate, _ in quoted}
    ours, hydras = re.search(r"takes (\d+) seconds.* about (\d+) seconds", readme).groups()
    assert f"{ours} s, against {hydras} s" in speed
