"""The code of docs/machines.md, on a real Dask cluster and a real SLURM cluster that each lose a worker."""

import re
import subprocess
import sys
import time
from contextlib import chdir
from functools import partial

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import lowbudget
from tests.cluster import login_node, slurm
from tests.docs.pages import ROOT
from tests.sweeping import lines, until, write

LOCAL = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
ON_DASK, ON_SLURM = (
    code.replace("budget=200", "budget=4").replace("parallel=20", "parallel=2")
    for code in re.findall(r"```py\n(.*?)```", (ROOT / "docs" / "machines.md").read_text(), re.DOTALL)
)


def test_dask_repeats_the_evaluation_of_a_worker_that_is_lost(tmp_path, monkeypatch):
    model = f"""
        import os, psutil

        def f(x):
            print(os.getpid(), *x, file=open({str(tmp_path / "calls")!r}, "a"), flush=True)
            try:
                os.mkdir({str(tmp_path / "lost")!r})
            except FileExistsError:
                return x.sum()
            psutil.Process().kill()
    """
    write(tmp_path, "model.py", model)
    with LocalCluster(**LOCAL, local_directory=tmp_path) as cluster, chdir(tmp_path):
        monkeypatch.syspath_prepend(tmp_path)  # only now, so that the workers cannot import the function
        try:
            exec(ON_DASK.replace("tcp://scheduler:8786", cluster.scheduler_address), names := {})
        finally:
            sys.modules.pop("model", None)
    result, calls = names["result"], [line.split(" ", 1) for line in lines(tmp_path / "calls")]
    assert result.nfev == 4 and result.ys.tolist() == result.xs.sum(axis=1).tolist()
    (lost, point), *others = calls
    assert len(others) == 4 and point in [each for _, each in others] and lost not in dict(others)
    assert lowbudget.Campaign.open(tmp_path / "f.jsonl").result().fun == result.fun


@pytest.mark.full
def test_a_campaign_goes_on_with_a_new_cluster_after_the_scheduler_is_lost(tmp_path):
    def f(x):
        while x[0] not in (0.1, 0.2) and not (tmp_path / "lost").exists():
            time.sleep(0.05)
        return x[0]

    def minimize(callback):
        threads = {"processes": False, "protocol": "tcp://", "local_directory": tmp_path}
        with (
            LocalCluster(**LOCAL, **threads) as cluster,
            Client(cluster.scheduler_address, timeout=3) as client,
        ):
            keys = {"executor": client.get_executor(pure=False), "parallel": 1, "journal": tmp_path / "j"}
            keys |= {"x0": [[0.1], [0.2]], "callback": partial(callback, cluster), "optimizer": "random"}
            return lowbudget.minimize(f, [(0, 1)], budget=4, **keys)

    def lose(cluster, trial):
        if trial.id == 2:
            cluster.sync(cluster.scheduler.close)
            (tmp_path / "lost").touch()

    with pytest.raises(
        lowbudget.LowBudgetError, match=r"cancelled an evaluation|could not be started"
    ) as caught:
        minimize(lose)
    assert caught.value.result.ys.tolist() == [0.1, 0.2]
    result = minimize(lambda cluster, trial: None)
    assert result.nfev == 4 and result.ys.tolist() == result.xs[:, 0].tolist()


@pytest.mark.xdist_group("slurm")
def test_jobs_that_are_lost_are_submitted_again(tmp_path):
    model = """
        import os, time

        def f(x):
            print(os.environ["SLURM_JOB_ID"], *x, file=open("calls", "a"), flush=True)
            while os.environ["SLURM_JOB_ID"] in open("calls").read().split()[:6:3]:
                time.sleep(0.1)
            return x.sum()
    """
    write(tmp_path, "model.py", model)
    script = ON_SLURM.replace("budget=4", "budget=2") + "evaluations.to_json('evaluations.json')"
    with login_node(SACCT=0) as cluster:
        python = subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, env=cluster)
        try:
            until(lambda: len(lines(tmp_path / "calls")) == 2 or python.poll() is not None)
            slurm(cluster, "scancel", "--me")
            assert python.wait(200) == 0
        finally:
            python.kill()
    jobs, points = zip(*(line.split(" ", 1) for line in lines(tmp_path / "calls")), strict=True)
    assert len(set(jobs)) == 4 and sorted(points[:2]) == sorted(points[2:])
    told = pd.read_json(tmp_path / "evaluations.json")
    assert told["value"].tolist() == pytest.approx([sum(x) for x in told["x"]]) and len(told) == 2
