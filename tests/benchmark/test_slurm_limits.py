"""Sweeps on a real SLURM site with accounting, which has limits and a second cluster."""

import pytest

from tests.cluster import FUNCTION, GATED, SLURM, blocked_job, login_node, read_until, slurm
from tests.sweeping import lines, start, write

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
