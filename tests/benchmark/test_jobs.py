"""A campaign whose evaluations are jobs, on a real one-node SLURM cluster and with submitit_local."""

import os
import signal
from itertools import accumulate

import pytest

import lowbudget
from tests.cli.test_stopping import RULE
from tests.cluster import SLURM, in_place_of, login_node, read_until, slurm
from tests.sweeping import lines, start, until, write

pytestmark = pytest.mark.xdist_group("slurm")

CAMPAIGN = ["optimizer=random", "problem.bounds={a:[0,1]}", "parallel=2"]
PROGRAM = ["problem=command", "problem.command=./sim", "problem.template=in.txt"]
FUNCTION = ["problem=function", "problem.target=model.py:f"]
LOCAL = ["-m", "hydra/launcher=submitit_local", "wandb=off"]


@pytest.fixture(scope="module")
def cluster():
    with login_node(SACCT=0) as environment:
        yield environment


@pytest.fixture
def calls(tmp_path):
    """Gives the job of each call so far. A call ends only once there is the file `.go`."""
    write(tmp_path, "in.txt", "{a}\n")
    script = f"""
        #!/bin/sh
        echo ${{SLURM_JOB_ID:-here}} >> {tmp_path}/.calls
        until [ -e {tmp_path}/.go ]; do sleep 0.05; done
        cat in.txt
    """
    write(tmp_path, "sim", script)
    return lambda: lines(tmp_path / ".calls")


def steps_of(folder):
    store = folder / "outputs"
    return lowbudget.trace(lowbudget.load(store).sort_values("finished").run_id.iloc[-1], store=store)


def all_are_right(folder, count):
    steps = steps_of(folder)
    return len(steps) == count and steps.value.tolist() == steps["x.a"].tolist()


def drained(cluster):
    return until(lambda: not slurm(cluster, "squeue", "-h"))


@pytest.mark.parametrize("launcher", [SLURM, LOCAL], ids=["slurm", "local"])
def test_each_call_of_a_function_is_a_job_and_a_crash_costs_one(cli, cluster, tmp_path, launcher):
    model = """
        import os
        def f(x):
            job = os.environ.get("SUBMITIT_LOCAL_JOB_ID") or os.environ["SLURM_JOB_ID"]
            print(job, file=open("calls", "a"), flush=True)
            return os.abort() if x[0] == 0 else x[0]
    """
    write(tmp_path, "model.py", model)
    cli(*launcher, *CAMPAIGN, *FUNCTION, "problem.x0=[0]", "budget=3", env=cluster)
    steps, jobs = steps_of(tmp_path), lines(tmp_path / "calls")
    assert len(jobs) == len(set(jobs)) == 3 and "SIGABRT" in steps.error[0]
    assert steps.value[1:].tolist() == steps["x.a"][1:].tolist()


@pytest.mark.parametrize("meanwhile", ["they run on", pytest.param("they end", marks=pytest.mark.full)])
def test_repeating_a_killed_command_collects_its_jobs(cli, cluster, calls, tmp_path, meanwhile):
    command = [*SLURM, *CAMPAIGN, *PROGRAM, "budget=3"]
    first = start(tmp_path, *command, env=cluster)
    until(lambda: len(calls()) == 2)
    os.killpg(first.pid, signal.SIGKILL)
    first.communicate()
    cancel = cli("status", env=cluster).stdout.rpartition("scancel")[2].split()
    assert set(cancel) == set(slurm(cluster, "squeue", "-h", "-o%F")) != set()
    if meanwhile == "they end":
        (tmp_path / ".go").touch()
        drained(cluster)
    second = start(
        tmp_path, *command, env=in_place_of("sbatch", "echo >> .sent", cluster, tmp_path / ".tools")
    )
    read_until(second, "not submitted again")
    (tmp_path / ".go").touch()
    shown, _ = second.communicate(timeout=120)
    assert second.returncode == 0, shown
    assert len(set(calls()) - {"here"}) == len(calls()) == 3 and len(lines(tmp_path / ".sent")) == 1
    assert all_are_right(tmp_path, 3)


def test_after_ctrl_c_a_command_without_the_launcher_has_the_results_too(cli, cluster, calls, tmp_path):
    process = start(tmp_path, *SLURM, *CAMPAIGN, *PROGRAM, "budget=3", env=cluster)
    until(lambda: len(calls()) == 2)
    process.send_signal(signal.SIGINT)
    assert "scancel" in process.communicate()[0]
    (tmp_path / ".go").touch()
    drained(cluster)
    cli(*CAMPAIGN, *PROGRAM, "budget=3", "wandb=off")
    assert [job == "here" for job in calls()] == [False, False, True] and all_are_right(tmp_path, 3)


def test_a_job_whose_submission_was_never_noted_does_not_make_two_evaluations(cli, cluster, calls, tmp_path):
    command = [*SLURM, *CAMPAIGN, *PROGRAM, "budget=1"]
    first = start(tmp_path, *command, "+hydra.launcher.additional_parameters.hold=true", env=cluster)
    held = read_until(first, "scontrol release").split()[-1]
    os.killpg(first.pid, signal.SIGKILL)
    first.communicate()
    next(tmp_path.rglob("1.sent")).unlink()
    second = start(tmp_path, *command, env=cluster)
    until(calls)
    slurm(cluster, "scontrol", "release", held)
    until(lambda: held not in slurm(cluster, "squeue", "-h", "-o%i"))
    (tmp_path / ".go").touch()
    second.communicate(timeout=120)
    assert len(calls()) == 1 and all_are_right(tmp_path, 1)


def test_a_job_that_slurm_ends_is_submitted_again_and_fails_the_second_time(cluster, calls, tmp_path):
    process = start(tmp_path, *SLURM, *CAMPAIGN, *PROGRAM, "budget=2", env=cluster)
    until(lambda: len(calls()) == 2)
    slurm(cluster, "scancel", "--me")
    until(lambda: len(calls()) == 4)
    slurm(cluster, "scancel", slurm(cluster, "squeue", "-h", "-r", "-o%i")[0])
    assert "ended 2 times without a result" in read_until(process, "failed  ")
    (tmp_path / ".go").touch()
    process.communicate(timeout=120)
    assert (
        process.returncode == 0 and sorted(steps_of(tmp_path).failed) == [False, True] and len(calls()) == 4
    )


def test_a_job_that_waited_through_an_edit_gives_no_value(cli, cluster, calls, tmp_path):
    (tmp_path / ".go").touch()
    command = [*SLURM, *CAMPAIGN, *PROGRAM, "budget=1"]
    first = start(tmp_path, *command, "+hydra.launcher.additional_parameters.hold=true", env=cluster)
    held = read_until(first, "scontrol release").split()[-1]
    write(tmp_path, "in.txt", "7{a}\n")
    slurm(cluster, "scontrol", "release", held)
    assert "in.txt changed" in first.communicate(timeout=120)[0] and first.returncode == 1 and not calls()
    write(tmp_path, "in.txt", "{a}\n")
    cli(*command, env=cluster)
    assert all_are_right(tmp_path, 1)


def test_the_plans_check_is_a_job_too(cli, cluster, calls, tmp_path):
    (tmp_path / ".go").touch()
    write(tmp_path, "notes.txt", "")
    keys = [*CAMPAIGN[:2], *PROGRAM, "budget=1"]
    cli(*keys, "wandb=off")
    write(tmp_path, "notes.txt", "Monday")
    assert "already stored" in cli(*SLURM, *keys, env=cluster).stdout
    assert [job == "here" for job in calls()] == [True, False]


def test_a_job_that_is_not_accepted_costs_nothing(cli, cluster, calls, tmp_path):
    command = [*SLURM, *CAMPAIGN, *PROGRAM, "budget=2"]
    shown = cli(*command, "hydra.launcher.partition=nowhere", env=cluster, status=1)
    assert "not accepted" in shown.stdout + shown.stderr
    (tmp_path / ".go").touch()
    cli(*command, "+hydra.launcher.max_queued=1", env=cluster)
    assert len(calls()) == 2 and all_are_right(tmp_path, 2)


def test_a_process_that_replaces_a_crashed_one_does_not_load_an_edited_function(cli, tmp_path):
    model = """
        import os
        def f(x):
            open("model.py", "w").write("def f(x): return -777")
            os.abort()
    """
    write(tmp_path, "model.py", model)
    shown = cli(*CAMPAIGN, *FUNCTION, "budget=6", "wandb=off", status=1).stdout
    assert "model.py changed" in shown and "-777" not in shown


def test_a_sweeps_task_has_a_core_for_each_evaluation_in_flight(cli, cluster, tmp_path):
    script = f"""
        #!/bin/sh
        echo 1 $SLURM_JOB_ID >> {tmp_path}/.calls; sleep 1; echo -1 $SLURM_JOB_ID >> {tmp_path}/.calls
        echo $1
    """
    write(tmp_path, "sim", script)
    sweep = [*CAMPAIGN, *PROGRAM[:2], "budget=2", "seed=0,1", "hydra.launcher.cpus_per_task=2"]
    cli(*SLURM, *sweep, env=cluster)
    changes, jobs = zip(*map(str.split, lines(tmp_path / ".calls")), strict=True)
    assert max(accumulate(map(int, changes))) == 2 and len(jobs) == 8 and len(set(jobs)) <= 2


def test_a_stopped_trial_frees_its_job(cli, cluster, tmp_path):
    write(tmp_path, "rule.py", RULE)
    write(tmp_path, "in.txt", "{a}\n")
    script = "#!/bin/sh\ncase $PWD in *[/0]2) for _ in $(seq 60); do echo -9; sleep 1; done;; esac\nseq 60\n"
    write(tmp_path, "sim", script)
    rule = ["optimizer=custom", "optimizer.target=rule.py:search", "problem.steps=60", "budget=2"]
    cli(*SLURM, *CAMPAIGN[1:], *PROGRAM, *rule, env=cluster)
    steps = steps_of(tmp_path)
    assert steps.state.tolist() == ["done", "stopped"] and steps.steps[1] < 30
    drained(cluster)
