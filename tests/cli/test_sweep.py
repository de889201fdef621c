"""Whole sweeps that go well."""

import os
import pty
import subprocess
from itertools import accumulate

import cocoex
import numpy as np
import pandas as pd
import pytest

import lowbudget
from tests.sweeping import LOWBUDGET, lines, processes_in, results, snapshot, write

CARD = ["optimizer=turbo", "problem=bbob/f15", "-m", "seed=range(15)"]


def test_the_design_cards_command(cli, tmp_path):
    store = tmp_path / "outputs"
    done = cli(*CARD, fresh=True)
    runs = lowbudget.load(store)
    assert runs.instance.tolist() == list(range(1, 16)) and set(runs.evaluations) == {100}
    assert f"{runs.loss.median():.4g}" in done.stdout and "folder outputs" in done.stdout
    assert not done.stderr and "\x1b" not in done.stdout
    row, coco = runs.iloc[6], cocoex.BareProblem("bbob", 15, 10, 7)
    steps = lowbudget.trace(row.run_id, store)
    assert steps.value.tolist() == pytest.approx([coco(np.array(x)) for x in steps.x])
    assert row.loss == row.regret == pytest.approx(coco(np.array(row.x)) - coco.best_value())
    again = lowbudget.minimize(coco, [(-5, 5)] * 10, budget=100, optimizer="turbo", seed=6)
    assert again.xs == pytest.approx(np.array(steps.x.tolist()))

    before = snapshot(store)
    assert "15 already stored, 0 to run" in cli(*CARD).stdout
    assert snapshot(store) == before and os.listdir(tmp_path) == ["outputs"] and not processes_in(tmp_path)


def test_a_terminal_gets_a_progress_bar(tmp_path):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    process = subprocess.Popen(
        [*LOWBUDGET, "optimizer=random", "seed=0,1", "wandb=off"],
        cwd=tmp_path,
        stdout=theirs,
        env=environment,
    )
    os.close(theirs)
    shown = b""
    with pytest.raises(OSError):  # the end of a terminal's output
        while True:
            shown += os.read(ours, 4096)
    assert process.wait() == 0 and "━" in shown.decode() and "0/2" in shown.decode()


def test_only_what_is_missing_is_run_and_force_deletes_nothing(cli, tmp_path):
    sweep = ["optimizer=random", "wandb=off", "store=my results"]
    assert "3 runs: 0 already stored" in cli(*sweep, "seed=range(3)", "dry_run=true").stdout
    assert not os.listdir(tmp_path)
    cli(*sweep, "seed=range(3)")
    assert (
        "3 already stored, 2 to run on 1 worker. They should take"
        in cli(*sweep, "seed=range(5)", "workers=1").stdout
    )
    store = tmp_path / "my results"
    first, files = lowbudget.load(store), snapshot(store / "runs")
    cli(*sweep, "seed=4", "force=true")
    assert (lowbudget.load(store).finished > first.finished).tolist() == [False] * 4 + [True]
    assert files.items() < snapshot(store / "runs").items()


@pytest.mark.parametrize("target", ["model.py:noisy", "model:noisy"])
def test_a_result_does_not_depend_on_its_place_in_a_sweep(cli, tmp_path, target):
    write(
        tmp_path,
        "model.py",
        """
        import numpy as np
        own = np.random.default_rng(0)
        def noisy(x):
            return x @ x + own.normal() + np.random.normal()
    """,
    )
    sweep = ["problem=function", f"problem.target={target}", "problem.dim=2", "budget=25", "wandb=off"]
    cli(*sweep, "optimizer=turbo,random", "seed=0,1,2", "workers=1", "store=a")
    cli(*sweep, "optimizer=random,turbo", "seed=2,1,0", "workers=2", "store=b")
    pd.testing.assert_frame_equal(results(tmp_path / "a"), results(tmp_path / "b"))
    assert results(tmp_path / "a").loss.nunique() == 6


def test_workers_are_limited_and_have_one_thread(cli, tmp_path):
    write(
        tmp_path,
        "model.py",
        """
        import os, time
        from threadpoolctl import threadpool_info
        def f(x):
            began = time.time()
            time.sleep(0.1)
            print(began, time.time(), file=open("times", "a"))
            counts = [pool["num_threads"] for pool in threadpool_info()]
            return max(int(os.environ["OMP_NUM_THREADS"]), *counts)
    """,
    )
    sweep = [
        "optimizer=random",
        "problem=function",
        "problem.target=model.py:f",
        "problem.dim=1",
        "budget=1",
        "wandb=off",
    ]
    unset = {name: value for name, value in os.environ.items() if not name.endswith("_THREADS")}
    cli(*sweep, "seed=range(20)", "workers=2", env=unset)
    events = sorted(
        event
        for line in lines(tmp_path / "times")
        for event in zip(map(float, line.split()), (1, -1), strict=True)
    )
    assert len(events) == 40 and max(accumulate(step for _, step in events)) == 2
    assert set(results(tmp_path / "outputs").best) == set(results(tmp_path / "outputs").threads) == {1}
    cli(*sweep, "store=configured", env={**unset, "OMP_NUM_THREADS": "2"})
    assert results(tmp_path / "configured").best.tolist() == [2]


@pytest.mark.full
def test_a_large_sweep_has_few_files_and_a_short_summary(cli, tmp_path):
    done = cli(
        "-m", "optimizer=random", "problem=glob(bbob/*)", "problem.dim=2,3,5,10,20,40", "seed=range(15)"
    )
    assert len(lowbudget.load(tmp_path / "outputs")) == 2160
    assert len(snapshot(tmp_path)) <= 50 and len(done.stdout.splitlines()) <= 24


def test_submitit_local_gives_the_same_results(cli, tmp_path):
    sweep = ["-m", "optimizer=random,cauchy", "problem.dim=3", "seed=range(3)", "wandb=off"]
    cli(*sweep, "store=a")
    assert "in 2 tasks" in cli(*sweep, "store=b", "workers=2", "hydra/launcher=submitit_local").stdout
    pd.testing.assert_frame_equal(results(tmp_path / "a"), results(tmp_path / "b"))
