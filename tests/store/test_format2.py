"""Commit b27deba wrote format2/: a store with a campaign, sweeps and one by hand, and a script's journals."""

import runpy
import shutil
import sys
from pathlib import Path

import pytest

import lowbudget
from tests.store.test_format1 import COMMAND, FUNCTION, USUAL
from tests.sweeping import lines, snapshot


@pytest.fixture(autouse=True)
def _released(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).with_name("format2"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def calls():
    return len(lines(Path("calls")))


def test_all_opens_whole_and_stays_as_it_is(said, tmp_path):
    before = snapshot(tmp_path)
    runs = lowbudget.load()
    assert sorted(runs.evaluations) == [1, 5, 5, 5, 6, 9]
    assert all(lowbudget.trace(run.run_id).best.iloc[-1] == run.best for run in runs.itertuples())
    assert "oven: 1 of 8 evaluations told, 2 pending" in said("status")
    results = [
        lowbudget.Campaign.open(name).result() for name in ("job.jsonl", "job.jsonl.1.old", "noisy.jsonl")
    ]
    assert [each.nfev for each in results] == [8, 5, 10] and set(results[0].outputs) == {"loss", "size"}
    assert before.items() <= snapshot(tmp_path).items()


def test_stored_runs_keep_their_ids_after_three_checks(said):
    ids = set(lowbudget.load().run_id)
    assert "1 already stored" in said(
        "optimizer=custom optimizer.target=method.py:search problem.dim=2 budget=5 wandb=off"
    )
    assert "already stored" in said(f"{FUNCTION} {USUAL} budget=9") and calls() == 3
    assert "2 already stored" in said(f"{COMMAND} {USUAL} budget=5 seed=0,1") and calls() == 6
    assert set(lowbudget.load().run_id) == ids
    assert "go on from 9 of 11" in said(f"{FUNCTION} {USUAL} budget=11") and calls() == 6 + 1 + 2


def test_an_edit_since_then_is_found(said, tmp_path):
    (tmp_path / "model.py").write_text((tmp_path / "model.py").read_text().replace("10 -", "20 -"))
    assert "function has changed" in said(f"{FUNCTION} {USUAL} budget=11", status=2)


def test_a_campaign_by_hand_goes_on(said):
    assert "2 of 8 evaluations told, 1 pending" in said("tell id=2 value=3")
    assert "3 pending" in said("ask n=2") and lowbudget.load().query("problem == 'oven'").best.tolist() == [3]


@pytest.mark.parametrize(("words", "paid"), [("10 0", 3 + 2), ("7 1", 3 + 2), ("12 0 noisy", 1 + 2)])
def test_a_journal_of_minimize_goes_on(monkeypatch, capsys, caplog, words, paid):
    monkeypatch.setattr(sys, "argv", ["job.py", *words.split()])
    runpy.run_path("job.py")
    assert (capsys.readouterr().out.strip(), calls()) == (words.split()[0], paid)
    assert ("older lowbudget" in caplog.text) == ("noisy" in words)


def test_a_campaign_that_was_named_with_a_text_from_the_environment_goes_on(said, monkeypatch):
    monkeypatch.setenv("MODEL", "model.py")
    shown = said(f"{FUNCTION.replace('model.py', '${oc.env:MODEL}')} {USUAL} budget=11")
    assert "go on from 9 of 11" in shown and calls() == 3 + 2
