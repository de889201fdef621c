"""Commit 8fafe57 wrote format1/: a store with an interrupted run, and a script's journal."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lowbudget
from tests.sweeping import lines

FUNCTION = "problem=function problem.target=model.py:gain problem.maximize=true"
FUNCTION += " problem.bounds={width:[0,1],angle:[2,3]}"
COMMAND = "problem=command problem.command=./simulate problem.bounds=[[0,1],[2,3]]"
USUAL = "optimizer=random wandb=off"


@pytest.fixture(autouse=True)
def _released(tmp_path):
    shutil.copytree(Path(__file__).with_name("format1"), tmp_path, dirs_exist_ok=True)


def test_a_store_opens_whole(said):
    runs = lowbudget.load()
    assert runs.evaluations.tolist() == [5, 5, 12, 12] and (runs.inherited == 0).all()
    for run in runs.itertuples():
        steps = lowbudget.trace(run.run_id)
        assert steps.best.iloc[-1] == run.best and steps.x[steps.value == run.best].tolist() == [run.x]
    shown = said("status")
    assert "was interrupted at 8 of 20 evaluations" in shown and "Best value so far: 2.26055" in shown


def test_its_finished_runs_are_not_made_again(said, tmp_path):
    own = "optimizer=random,custom optimizer.target=method.py:search problem.dim=2 budget=5 wandb=off"
    assert "2 already stored" in said(own)
    assert "2 already stored" in said(f"{FUNCTION} {USUAL} budget=12 seed=0,1")
    assert "go on from 12 of 14" in said(f"{FUNCTION} {USUAL} budget=14 seed=1")
    assert len(lines(tmp_path / "calls")) == 3 + 1 + 2


@pytest.mark.parametrize(("keys", "calls"), [("budget=20", 12), ("budget=22", 14), ("budget=20,1", 13)])
def test_an_interrupted_run_goes_on_without_paying_again(said, tmp_path, keys, calls):
    said(f"{COMMAND} {USUAL} {keys}")
    assert len(lines(tmp_path / "calls")) == 3 + calls
    said(f"{COMMAND} {USUAL} {keys} store=unbroken")
    resumed, unbroken = (
        lowbudget.load(store).query("problem.str.startswith('command')") for store in ("outputs", "unbroken")
    )
    assert resumed.improved_to.tolist() == unbroken.improved_to.tolist()


def job(folder):
    return subprocess.run([sys.executable, "job.py"], cwd=folder, capture_output=True, text=True)


def test_a_journal_of_minimize_goes_on_after_three_checks(tmp_path):
    assert [job(tmp_path).stdout for _ in range(2)] == ["20\n"] * 2
    assert len(lines(tmp_path / "calls")) == 3 + 2 + 1


def test_one_of_another_function_needs_reuse(tmp_path):
    script = tmp_path / "job.py"
    script.write_text(script.read_text().replace("0.3", "0.4"))
    assert "function has changed" in job(tmp_path).stderr and len(lines(tmp_path / "calls")) == 2
    script.write_text(script.read_text().replace("journal=", "reuse=True, journal="))
    assert job(tmp_path).stdout == "20\n"
