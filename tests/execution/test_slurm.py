"""Sweeps on a real one-node SLURM cluster."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import textwrap
import time
from pathlib import Path

import pandas as pd
import pytest

from tests.sweeping import lines, results, start, until, write

pytestmark = pytest.mark.xdist_group("slurm")

SCRIPT = Path(__file__).parents[1] / "local-slurm.sh"
MAX_ARRAY = 3
SLURM = ["-m", "hydra/launcher=submitit_slurm", "hydra.launcher.partition=debug", "wandb=off"]
GATED = """
    import os, time
    def f(x):
        print(os.environ.get("SLURM_JOB_ID"), *x, file=open("calls", "a"))
        while len(open("calls").readlines()) > 12 and not os.path.exists("go"):
            time.sleep(0.05)
        return x @ x
"""
FUNCTION = ["optimizer=random", "problem=function", "problem.target=model.py:f", "problem.dim=2"]


@pytest.fixture(scope="module")
def cluster():
    """The environment of a login node. The site has no accounting, so `sacct` is of no help."""
    if os.geteuid() != 0 or not shutil.which("slurmctld", path="/usr/sbin"):
        reason = "needs root, and Debian's slurm-wlm, munge and iproute2"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        site = {"LOCAL_SLURM_MAX_ARRAY": str(MAX_ARRAY), "LOCAL_SLURM_SACCT": "0", "LOCAL_SLURM_CPUS": "2"}
        subprocess.run([SCRIPT, "start", folder], check=True, env=os.environ | site)
        yield os.environ | {
            "SLURM_CONF": f"{folder}/slurm.conf",
            "PATH": f"{folder}/bin:{os.environ['PATH']}",
        }
        subprocess.run([SCRIPT, "stop", folder], check=True)


def slurm(cluster, *command):
    return subprocess.check_output(command, env=cluster, text=True).split()


def blocked_job(folder):
    """The job that has made 12 evaluations and waits in the 13th."""
    until(lambda: len(lines(folder / "calls")) == 13)
    return lines(folder / "calls")[-1].split()[0]


def test_the_cluster_gives_a_local_sweeps_results(cli, cluster, tmp_path):
    sweep = [
        "optimizer=random",
        "problem=glob(bbob/*)",
        "problem.dim=range(2,8)",
        "budget=5",
        "seed=range(15)",
    ]
    cli(*sweep, "wandb=off", "store=local")
    assert "2,160 runs in 1 task" in cli(*SLURM, *sweep, "hydra.launcher.cpus_per_task=2", env=cluster).stdout
    pd.testing.assert_frame_equal(results(tmp_path / "outputs"), results(tmp_path / "local"))


def test_tasks_beyond_the_array_limit_all_run_once_even_if_an_early_one_fails(cli, cluster, tmp_path):
    write(
        tmp_path,
        "method.py",
        """
        import os
        def search(objective, rng, number):
            print(number, os.environ.get("SLURM_ARRAY_JOB_ID"), file=open("calls", "a"), flush=True)
            while objective.remaining:
                objective(objective.x0) if number else os.abort()
    """,
    )
    method = ["optimizer=custom", "optimizer.target=method.py:search", "optimizer.number=range(7)"]
    shown = cli(*SLURM, *method, "hydra.launcher.array_parallelism=2", env=cluster, status=1).stdout
    numbers, arrays = zip(*map(str.split, lines(tmp_path / "calls")), strict=True)
    assert sorted(numbers) == list("0123456") and len(set(arrays)) == 3
    assert "6 done, 1 failed" in shown and "SIGABRT" in shown


def test_a_cancelled_task_ends_the_wait_and_loses_only_its_evaluation_in_flight(cli, cluster, tmp_path):
    write(tmp_path, "model.py", GATED)
    process = start(tmp_path, *SLURM, *FUNCTION, "budget=20", env=cluster)
    job = blocked_job(tmp_path)
    slurm(cluster, "scancel", job)
    shown, _ = process.communicate(timeout=120)
    assert process.returncode == 1 and f"Task {job} ended with 1 run left" in shown and "1 missing" in shown
    (tmp_path / "go").touch()
    cli(*SLURM, *FUNCTION, "budget=20", env=cluster)
    assert len(lines(tmp_path / "calls")) == 21


@pytest.mark.parametrize("cause", ["pre-emption", "time limit"])
def test_a_requeued_task_goes_on_where_it_was(cli, cluster, tmp_path, cause):
    write(tmp_path, "model.py", GATED)
    sweep = [*FUNCTION, "budget=5"]
    (tmp_path / "go").touch()
    cli(*sweep, "wandb=off")  # with a timing in the store, the runs share a task
    cli(*sweep, "wandb=off", "seed=range(5)", "store=local")
    for name in ("go", "calls"):
        (tmp_path / name).unlink()
    process = start(
        tmp_path, *SLURM, *sweep, "seed=range(5)", "hydra.launcher.max_num_timeout=1", env=cluster
    )
    job = blocked_job(tmp_path)
    slurm(
        cluster, *(["scontrol", "requeue"] if cause == "pre-emption" else ["scancel", "--signal=USR2"]), job
    )
    until(lambda: slurm(cluster, "squeue", "-h", "-o%T", "-j", job) == ["PENDING"])
    (tmp_path / "go").touch()
    time.sleep(3)  # a node refuses a job that it has only just revoked
    while process.poll() is None:  # SLURM would hold the job back for two minutes
        subprocess.run(
            ["scontrol", "update", f"JobId={job}", "StartTime=now"], env=cluster, capture_output=True
        )
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(2)
    assert process.returncode == 0, process.stdout.read()
    assert len(lines(tmp_path / "calls")) == 21
    pd.testing.assert_frame_equal(results(tmp_path / "outputs"), results(tmp_path / "local"))


def test_jobs_outlive_their_terminal_and_are_not_submitted_twice(cli, cluster, tmp_path):
    write(tmp_path, "model.py", GATED)
    first = start(tmp_path, *SLURM, *FUNCTION, "budget=20", env=cluster)
    job = blocked_job(tmp_path)
    os.killpg(first.pid, signal.SIGHUP)
    first.communicate()
    status = cli("status", env=cluster).stdout
    assert "1 running" in status and f"scancel {job}" in status
    second = start(tmp_path, *SLURM, *FUNCTION, "budget=20", env=cluster)
    while "not submitted again" not in second.stdout.readline():
        assert second.poll() is None
    (tmp_path / "go").touch()
    assert second.wait() == 0 and [line.split()[0] for line in lines(tmp_path / "calls")] == [job] * 20


def test_a_retry_beside_a_live_task_gets_its_own_result(cli, cluster, tmp_path):
    failing_first = "    if len(open('calls').readlines()) <= 10:\n        return None\n    return x @ x"
    write(tmp_path, "model.py", textwrap.dedent(GATED).replace("    return x @ x", failing_first))
    sweep = [*SLURM, *FUNCTION, "budget=10", "seed=0,1", "+problem.about.seconds=0.001"]
    first = start(tmp_path, *sweep, env=cluster)
    blocked_job(tmp_path)
    first.terminate()
    first.communicate()
    second = start(tmp_path, *sweep, env=cluster)
    while "Submitted 1 run" not in second.stdout.readline():
        assert second.poll() is None
    (tmp_path / "go").touch()
    assert "2 done." in second.communicate()[0] and second.returncode == 0


def test_a_task_that_can_never_start_is_pointed_out(cluster, tmp_path):
    process = start(tmp_path, *SLURM, "hydra.launcher.nodes=2", env=cluster)
    while "holds a task back (Partition" not in process.stdout.readline():
        assert process.poll() is None
    slurm(cluster, "scancel", "--state=PENDING")
    assert process.wait() == 1


def test_a_job_that_slurm_refuses_is_a_wrong_call(cli, cluster):
    done = cli(
        "hydra/launcher=submitit_slurm", "hydra.launcher.partition=gpu", "wandb=off", env=cluster, status=2
    )
    assert "partition" in done.stderr and len(done.stderr.splitlines()) == 1


def test_a_machine_without_slurm_says_so(cli, tmp_path):
    assert "needs SLURM" in cli(*SLURM, env=os.environ | {"PATH": ""}, status=2).stderr
    assert not os.listdir(tmp_path)
