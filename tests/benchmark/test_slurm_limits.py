"""Sweeps on a real SLURM site with accounting, which has limits and a second cluster."""

import pytest

from lowbudget.benchmark.cluster import slurm as scheduler
from lowbudget.store.submissions import Submitted
from tests.cluster import FUNCTION, GATED, SLURM, blocked_job, login_node, read_until, slurm
from tests.sweeping import lines, start, until, write

pytestmark = pytest.mark.xdist_group("slurm")

WAITING = """
    import os, time
    def f(x):
        while not os.path.exists("go"):
            time.sleep(0.05)
        print(*x, file=open("calls", "a"))
        return x @ x
"""


@pytest.fixture(scope="module")
def site():
    with login_node(ACCOUNTING=1) as environment:
        yield environment


def qos(site, name, limit):
    """The option that selects a new quality of service with this limit."""
    slurm(site, "sacctmgr", "-i", "add", "qos", name, limit)
    slurm(site, "sacctmgr", "-i", "modify", "user", "root", "set", f"qos+={name}")
    return f"hydra.launcher.qos={name}"


@pytest.mark.full
def test_a_limit_on_queued_jobs_is_found_and_two_commands_share_the_rest(site, tmp_path):
    write(tmp_path, "model.py", WAITING)
    sweep = [*SLURM, *FUNCTION, "budget=1", "seed=range(8)", qos(site, "few", "MaxSubmitJobsPerUser=3")]
    first = start(tmp_path, *sweep, env=site)
    assert "Submitted 3 runs in 3 tasks" in read_until(first, "Submitted")
    assert "(QOSMaxSubmitJobPerUserLimit). This command submits 5 more" in read_until(first, "is full")
    second = start(tmp_path, *sweep, env=site)
    read_until(second, "is full")
    (tmp_path / "go").touch()
    for process in (first, second):
        assert "8 done." in process.communicate()[0] and process.returncode == 0
    assert len(lines(tmp_path / "calls")) == 8
    assert not list((tmp_path / "outputs/cluster/.submitit").glob("*.pkl"))


@pytest.fixture
def no_default_jobs(site):
    slurm(site, "sacctmgr", "-i", "add", "account", "lab")
    slurm(site, "sacctmgr", "-i", "add", "user", "root", "account=lab", "MaxSubmitJobs=9")
    default = ["sacctmgr", "-i", "modify", "user", "root", "where", "account=root", "set"]
    slurm(site, *default, "MaxSubmitJobs=0")
    yield
    slurm(site, *default, "MaxSubmitJobs=-1")


def test_an_association_that_allows_no_job_ends_the_command(cli, site, no_default_jobs):
    alone = cli(*SLURM, "seed=range(3)", env=site, status=2).stderr
    assert "AssocMaxSubmitJobLimit" in alone and "hydra.launcher.account=" in alone
    (other,) = slurm(site, "sbatch", "--parsable", "--account=lab", "--hold", "--wrap=true")
    assert cli(*SLURM, env=site, status=2).stderr == alone
    slurm(site, "scancel", other.partition(";")[0])
    assert "1 done." in cli(*SLURM, "hydra.launcher.account=lab", env=site).stdout


@pytest.mark.full
def test_a_shared_limit_that_allows_no_job_ends_a_campaign(cli, site, tmp_path):
    write(tmp_path, "model.py", GATED)
    keys = [*SLURM[1:], *FUNCTION, "parallel=2", qos(site, "closed", "GrpSubmitJobs=0")]
    done = cli(*keys, env=site, status=1)
    refusal = done.stdout + done.stderr
    assert "QOSGrpSubmitJobsLimit" in refusal and "hydra.launcher.qos=" in refusal


@pytest.mark.parametrize(("most", "is_obstacle"), [(0, True), (1, False)])
def test_a_limit_on_running_jobs_is_an_obstacle_only_if_it_cannot_lift(site, monkeypatch, most, is_obstacle):
    name = qos(site, f"run{most}", f"MaxJobsPerUser={most}").partition("=")[2]
    slurm(site, "sbatch", f"--qos={name}", "--array=0-1", "--output=/dev/null", "--wrap=sleep 60")
    monkeypatch.setenv("PATH", site["PATH"])
    until(lambda: "QOSMaxJobsPerUserLimit" in scheduler.queue().values())
    scheduler._holds_for_good.cache_clear()
    warning = scheduler.obstacle(Submitted("7_0", "", "", []), "QOSMaxJobsPerUserLimit")
    slurm(site, "scancel", f"--qos={name}")
    until(lambda: not scheduler.queue())
    assert ("allows no job" in (warning or "")) == is_obstacle


@pytest.mark.full
def test_a_partition_that_is_down_is_named_and_waited_for(site, tmp_path):
    slurm(site, "scontrol", "update", "partitionname=hidden", "state=down")
    process = start(tmp_path, *SLURM, "hydra.launcher.partition=hidden", env=site)
    read_until(process, "its partition is down")
    slurm(site, "scontrol", "update", "partitionname=hidden", "state=up")
    assert process.wait() == 0


@pytest.mark.parametrize(
    ("limit", "reason"),
    [
        ("MinTRESPerJob=cpu=4", "QOSMinCpuNotSatisfied"),
        pytest.param("MaxTRESPerNode=cpu=1", "QOSMaxCpuPerNode", marks=pytest.mark.full),
    ],
)
def test_a_task_that_breaks_a_limit_is_pointed_out(site, tmp_path, limit, reason):
    options = [qos(site, reason.lower(), limit), "hydra.launcher.cpus_per_task=2"]
    process = start(tmp_path, *SLURM, *options, env=site)
    slurm(site, *read_until(process, f"holds a task back ({reason})").rpartition(": ")[2].split())
    assert process.wait() == 1


def test_a_task_on_another_cluster_is_followed_and_not_submitted_twice(site, tmp_path):
    write(tmp_path, "model.py", GATED)
    sweep = [*SLURM, *FUNCTION, "budget=20"]
    first = start(tmp_path, *sweep, "+hydra.launcher.additional_parameters.clusters=other", env=site)
    job = blocked_job(tmp_path)
    read_until(first, f"scancel --clusters=other {job}")
    second = start(tmp_path, *sweep, env=site)
    read_until(second, "not submitted again")
    (tmp_path / "go").touch()
    assert first.wait() == second.wait() == 0 and len(lines(tmp_path / "calls")) == 20
