"""Sweeps that crash, hang, fill the disk or are killed."""

import os
import resource
import signal

import pandas as pd
import pytest

import lowbudget
from lowbudget.store import snapshots
from tests.sweeping import processes_in, results, start, until, write

FAULTY = """
    import ctypes, os, signal

    def search(objective, rng, fault="none"):
        while objective.remaining:
            if objective.budget - objective.remaining == 5 and not os.path.exists("mended"):
                if fault == "segfault":
                    ctypes.string_at(0)
                if fault == "memory":
                    os.kill(os.getpid(), signal.SIGKILL)
                if fault == "exception":
                    raise ValueError("singular [matrix]")
                if fault == "hang":
                    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM):
                        signal.signal(number, signal.SIG_IGN)
                    open("hanging", "w").close()
                    ctypes.PyDLL(None).sleep(500)
            objective(rng.uniform(objective.lower, objective.upper))
"""
CUSTOM = ["optimizer=custom", "optimizer.target=faulty.py:search", "budget=20", "wandb=off"]
GRID = ["-m", "optimizer=random", "problem=glob(bbob/*)", "problem.dim=5", "seed=range(40)", "wandb=off"]


def test_a_failure_costs_its_own_run_and_is_shown_stored_and_tried_again(cli, tmp_path):
    write(tmp_path, "faulty.py", FAULTY)
    sweep = [*CUSTOM, "optimizer.fault=segfault,memory,exception,hang,none", "timeout=2"]
    shown = cli(*sweep, status=1).stdout
    runs = lowbudget.load(tmp_path / "outputs")
    assert runs.status.tolist() == ["failed", "timeout", "failed", "done", "failed"]
    assert runs.evaluations.tolist() == [5, 5, 5, 20, 5] and runs.loss.notna().all()
    traces = [lowbudget.trace(run_id, tmp_path / "outputs").value[:5].tolist() for run_id in runs.run_id]
    assert traces == [traces[0]] * 5
    status = cli("status").stdout
    assert "1 done, 3 failed, 1 timed out, 0 running, 0 missing" in status
    for cause in ("SIGSEGV", "memory runs out", "ValueError: singular [matrix]", "timeout=2"):
        assert shown.count(cause) >= 2 and cause in status
    (log,) = (tmp_path / "outputs").rglob("*.log")
    assert log.name in status and log.read_text().count('faulty.py", line') == 3
    until(lambda: not processes_in(tmp_path), seconds=10)

    (tmp_path / "mended").touch()
    assert "1 already stored, 4 to run (4 again" in cli(*sweep).stdout
    assert set(lowbudget.load(tmp_path / "outputs").status) == {"done"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_keeps_what_is_finished_and_leaves_no_child(cli, tmp_path, number):
    write(tmp_path, "faulty.py", FAULTY)
    process = start(tmp_path, *CUSTOM, "optimizer.fault=none,hang,later", "workers=1")
    until((tmp_path / "hanging").exists)
    until(lambda: "1 done, 0 failed, 0 timed out, 1 running, 1 missing" in cli("status").stdout)
    (os.kill if number == signal.SIGKILL else os.killpg)(process.pid, number)
    shown, _ = process.communicate(timeout=60)
    until(lambda: not processes_in(tmp_path), seconds=10)
    if number != signal.SIGKILL:
        assert (
            process.returncode == 128 + number and "Repeat the command" in shown and "Traceback" not in shown
        )
    assert "1 done, 0 failed, 0 timed out, 0 running, 2 missing" in cli("status").stdout


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_a_simulator_in_a_group_of_its_own_dies_with_a_killed_command(tmp_path, kill):
    write(tmp_path, "simulate", "#!/bin/sh\ntouch began\nsleep 30")
    problem = ["problem=command", "problem.command=timeout 60 ./simulate", "problem.dim=1"]
    process = start(tmp_path, *problem, "optimizer=random", "wandb=off")
    until((tmp_path / "began").exists)
    kill(process.pid, signal.SIGKILL)
    process.communicate()
    until(lambda: not processes_in(tmp_path), seconds=10)
    assert not snapshots.read(next(tmp_path.rglob("*.jsonl"))).told  # its death is no evaluation


@pytest.mark.filterwarnings("ignore:.*cut short")
def test_killed_damaged_and_overlapping_sweeps_end_as_an_unbroken_one(cli, tmp_path):
    def stored_bytes():
        return sum(path.stat().st_size for path in tmp_path.glob("outputs/runs/*.runs"))

    cli(*GRID, "store=unbroken")
    for size in (1, 300_000):
        process = start(tmp_path, *GRID)
        until(lambda: stored_bytes() >= size)  # noqa: B023
        process.kill()
        process.communicate()
    damaged = max(tmp_path.glob("outputs/runs/*.runs"), key=os.path.getsize)
    os.truncate(damaged, damaged.stat().st_size // 2 + 1)
    for process in [start(tmp_path, *GRID), start(tmp_path, *GRID)]:
        assert damaged.name in process.communicate()[0] and process.returncode == 0
    pd.testing.assert_frame_equal(results(tmp_path / "outputs"), results(tmp_path / "unbroken"))


@pytest.mark.filterwarnings("error")
def test_a_full_disk_stops_the_sweep_and_damages_nothing(cli, tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    done = cli(*GRID, status=1, preexec_fn=small_disk)
    assert "Cannot write" in done.stderr and len(done.stderr.splitlines()) == 1
    assert 0 < len(lowbudget.load(tmp_path / "outputs")) < 960 and not processes_in(tmp_path)
    cli(*GRID)
    assert len(lowbudget.load(tmp_path / "outputs")) == 960


@pytest.mark.parametrize("body", [pytest.param("x @ x", marks=pytest.mark.full), "1 / 0"])
def test_nevergrads_threads_do_not_keep_the_command_alive(cli, tmp_path, body):
    write(tmp_path, "model.py", f"def f(x): return {body}")
    problem = ["problem=function", "problem.target=model.py:f", "problem.bounds=[[0,1],[0,1]]", "wandb=off"]
    cli("optimizer=cobyla,ngopt", *problem, "budget=15", "workers=1", status=int("/" in body), timeout=200)
    until(lambda: not processes_in(tmp_path), seconds=10)
    assert len(results(tmp_path / "outputs")) == 2
