"""Sweeps on a real one-node SLURM cluster."""

import contextlib
import json
import os
import signal
import subprocess
import textwrap
import time

import pandas as pd
import pytest

from tests.cluster import FUNCTION, GATED, SLURM, blocked_job, in_place_of, login_node, read_until, slurm
from tests.sweeping import LOWBUDGET, lines, results, start, until, write

pytestmark = pytest.mark.xdist_group("slurm")

MAX_ARRAY = 3
REPORTING = """
    import json, os, subprocess
    def f(x):
        queued = len(subprocess.getoutput("squeue --noheader --array").splitlines())
        print(json.dumps({**os.environ, "queued": queued}), file=open("calls", "a"))
        return x @ x
"""
GATED_ONCE = """
    import os, time
    def f(x):
        print(os.environ.get("SLURM_JOB_ID"), *x, file=open("calls", "a"))
        waits = len(open("calls").readlines()) == 13  # so the check of a second command does not
        while waits and not os.path.exists("go"):
            time.sleep(0.05)
        return x @ x
"""


@pytest.fixture(scope="module")
def cluster():
    """The site has no accounting, so `sacct` is of no help."""
    with login_node(MAX_ARRAY=MAX_ARRAY, SACCT=0) as environment:
        yield environment


def see_through_requeue(cluster, process, job, folder):
    until(lambda: slurm(cluster, "squeue", "-h", "-o%T", "-j", job) == ["PENDING"])
    (folder / "go").touch()
    time.sleep(3)  # a node refuses a job that it has only just revoked
    while process.poll() is None:  # SLURM would hold the job back for two minutes
        subprocess.run(
            ["scontrol", "update", f"JobId={job}", "StartTime=now"], env=cluster, capture_output=True
        )
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(2)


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


def test_every_kind_of_problem_gives_the_same_results_on_the_cluster(cli, cluster, tmp_path):
    problems = "pareto/disc_brake,curves/linear_cancer,conditional/tree_stages,fit/mw_meyer,mixture/hs62"
    sweep = ["optimizer=random", f"problem={problems}", "budget=8"]
    cli(*sweep, "wandb=off", "store=local", "workers=1")
    cli(*SLURM, *sweep, env=cluster)
    pd.testing.assert_frame_equal(results(tmp_path / "outputs"), results(tmp_path / "local"))
    assert results(tmp_path / "outputs")["regret"].count() == 5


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
    assert len(lines(tmp_path / "calls")) == 21 + 1  # the check


@pytest.mark.parametrize("cause", ["pre-emption", pytest.param("time limit", marks=pytest.mark.full)])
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
    see_through_requeue(cluster, process, job, tmp_path)
    assert process.returncode == 0, process.stdout.read()
    assert len(lines(tmp_path / "calls")) == 21 + 1  # the check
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
    read_until(second, "not submitted again")
    (tmp_path / "go").touch()
    assert second.wait() == 0 and [line.split()[0] for line in lines(tmp_path / "calls")] == [job] * 20


def test_a_retry_beside_a_live_task_gets_its_own_result(cli, cluster, tmp_path):
    failing_first = "    if len(open('calls').readlines()) <= 10:\n        return None\n    return x @ x"
    write(tmp_path, "model.py", textwrap.dedent(GATED_ONCE).replace("    return x @ x", failing_first))
    sweep = [*SLURM, *FUNCTION, "budget=10", "seed=0,1", "+problem.about.seconds=0.001"]
    first = start(tmp_path, *sweep, env=cluster)
    blocked_job(tmp_path)
    first.terminate()
    first.communicate()
    second = start(tmp_path, *sweep, env=cluster)
    read_until(second, "Submitted 1 run")
    (tmp_path / "go").touch()
    assert "2 done." in second.communicate()[0] and second.returncode == 0


def test_a_task_that_can_never_start_is_pointed_out(cluster, tmp_path):
    process = start(tmp_path, *SLURM, "hydra.launcher.nodes=2", env=cluster)
    read_until(process, "holds a task back (Partition")
    slurm(cluster, "scancel", "--state=PENDING")
    assert process.wait() == 1


def test_a_held_task_is_pointed_out_with_the_command_that_releases_it(cluster, tmp_path):
    process = start(tmp_path, *SLURM, "+hydra.launcher.additional_parameters.hold=true", env=cluster)
    slurm(cluster, *read_until(process, "until it is released").rpartition(": ")[2].split())
    assert process.wait() == 0


def test_a_task_in_a_hidden_partition_is_followed(cli, cluster, tmp_path):
    write(tmp_path, "model.py", GATED)
    sweep = [*SLURM, *FUNCTION, "budget=20", "hydra.launcher.partition=hidden"]
    process = start(tmp_path, *sweep, env=cluster)
    job = blocked_job(tmp_path)
    assert job not in slurm(cluster, "squeue", "-h", "-o%i")
    assert f"scancel {job}" in cli("status", env=cluster).stdout
    (tmp_path / "go").touch()
    assert process.wait() == 0


def test_a_sweep_from_inside_an_allocation_takes_nothing_from_it(cluster, tmp_path):
    write(tmp_path, "model.py", REPORTING)
    allocation = ["srun", "--ntasks=1", "--cpus-per-task=1", "--mem-per-cpu=100", "--job-name=outer"]
    sweep = [*LOWBUDGET, *SLURM, *FUNCTION, "budget=1", "hydra.launcher.mem_gb=1"]
    subprocess.run([*allocation, *sweep], cwd=tmp_path, env=cluster | {"SBATCH_JOB_NAME": "mine"}, check=True)
    (seen,) = map(json.loads, lines(tmp_path / "calls"))
    assert seen["SLURM_JOB_NAME"] == "mine" and "SLURM_MEM_PER_CPU" not in seen


def test_srun_is_told_the_tasks_cores(cli, cluster, tmp_path):
    noting = in_place_of("srun", 'echo "$@" > srun', cluster, tmp_path)
    cli(*SLURM, "hydra.launcher.cpus_per_task=2", env=noting)
    assert "--cpus-per-task=2" in (tmp_path / "srun").read_text().split()


@pytest.mark.parametrize("use_srun", ["true", "false"])
def test_two_tasks_on_a_node_make_every_run(cli, cluster, use_srun):
    options = ["hydra.launcher.tasks_per_node=2", f"+hydra.launcher.use_srun={use_srun}"]
    assert "4 done." in cli(*SLURM, *options, "optimizer=random", "seed=range(4)", env=cluster).stdout


def test_a_task_is_requeued_although_its_first_process_has_finished(cluster, tmp_path):
    write(
        tmp_path,
        "model.py",
        """
        import os, time
        def f(x):
            print(os.environ["SLURM_JOB_ID"], file=open(f"rank{os.environ['SLURM_PROCID']}", "a"))
            while os.environ["SLURM_PROCID"] == "1" and not os.path.exists("go"):
                time.sleep(0.05)
            return x @ x
    """,
    )
    options = ["hydra.launcher.tasks_per_node=2", "hydra.launcher.max_num_timeout=1"]
    process = start(tmp_path, *SLURM, *options, *FUNCTION, "budget=2", "seed=0,1", env=cluster)
    (job,) = until(lambda: lines(tmp_path / "rank1"))
    until(lambda: list(tmp_path.rglob("*_0_result.pkl")))
    slurm(cluster, "scancel", "--signal=USR2", job)
    see_through_requeue(cluster, process, job, tmp_path)
    assert process.returncode == 0 and len(lines(tmp_path / "rank0")) == 2


@pytest.mark.full
def test_a_task_without_srun_is_requeued_at_its_time_limit(cluster, tmp_path):
    write(tmp_path, "model.py", GATED)
    options = [
        f"++hydra.launcher.{each}" for each in ("use_srun=false", "timeout_min=2", "max_num_timeout=1")
    ]
    process = start(tmp_path, *SLURM, *options, *FUNCTION, "budget=20", env=cluster)
    see_through_requeue(cluster, process, blocked_job(tmp_path), tmp_path)
    assert process.returncode == 0 and len(lines(tmp_path / "calls")) == 21  # a requeued job makes no check


def test_a_busy_controller_at_the_start_is_waited_for(cli, cluster, tmp_path):
    busy = (
        'mkdir asked 2>/dev/null && echo "slurm_load_jobs error: Socket timed out on send/recv" >&2 && exit 1'
    )
    shown = cli(*SLURM, env=in_place_of("squeue", busy, cluster, tmp_path)).stdout
    assert "Waiting for SLURM" in shown and "1 done." in shown


def test_accepted_arrays_are_followed_when_a_later_one_is_refused(cli, cluster, tmp_path):
    write(tmp_path, "model.py", REPORTING)
    once = "mkdir asked 2>/dev/null || set -- --partition=gone $1"
    sweep = [*SLURM, *FUNCTION, "budget=1", f"seed=range({MAX_ARRAY + 2})"]
    done = cli(*sweep, env=in_place_of("sbatch", once, cluster, tmp_path), status=1)
    assert "2 runs could not be submitted" in done.stderr and "3 done, 2 missing" in done.stdout


def test_max_queued_is_never_passed(cli, cluster, tmp_path):
    write(tmp_path, "model.py", REPORTING)
    sweep = [*SLURM, *FUNCTION, "budget=1", "seed=range(3)", "+hydra.launcher.max_queued=1"]
    assert "3 done." in cli(*sweep, env=cluster).stdout
    assert [json.loads(line)["queued"] for line in lines(tmp_path / "calls")] == [1, 1, 1]


def test_a_job_that_slurm_refuses_is_a_wrong_call(cli, cluster):
    done = cli(*SLURM, "hydra.launcher.partition=gpu", env=cluster, status=2)
    assert "partition" in done.stderr and len(done.stderr.splitlines()) == 1


def test_a_machine_without_slurm_says_so(cli, tmp_path):
    assert "needs SLURM" in cli(*SLURM, env=os.environ | {"PATH": ""}, status=2).stderr
    assert not os.listdir(tmp_path)
