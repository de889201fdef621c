"""What a server has while a command is still running, and what it gets of a campaign."""

import os
import threading

import pytest

import lowbudget
from tests.cluster import login_node
from tests.sweeping import lines, processes_in, start, until, write

ONLINE = ["optimizer=random", "problem=function", "problem.target=model.py:f", "wandb.project=p"]
GATED = """
    import os, time
    def wait():
        print(file=open("calls", "a"))
        while len(open("calls").readlines()) > 4 and not os.path.exists("go"):
            time.sleep(0.05)
"""
SPHERE = f"""{GATED}
    def f(x):
        wait()
        return x @ x
"""
DESIGN = f"""{GATED}
    def f(n, kind, width):
        wait()
        return {{"cost": n + width, "size": n, "log": "/home/me/run.log"}}
"""
CAMPAIGN = [
    *ONLINE,
    "problem.variables={n:int(1,6),kind:choice(1,fine,'/home/me/mesh'),width:[0,1]}",
    "problem.objective=cost",
    "problem.constraints=[size>=4]",
]


def finished(server, job_type):
    with server.lock:
        return [run for run in server.of_type(job_type) if run.exit_code is not None]


@pytest.fixture(
    params=["here", pytest.param("slurm", marks=[pytest.mark.full, pytest.mark.xdist_group("slurm")])]
)
def launcher(request, server):
    """Further keys, and the environment for them."""
    if request.param == "here":
        yield [], os.environ
    else:
        with login_node(CPUS=1) as cluster:
            yield ["hydra/launcher=submitit_slurm"], cluster


def test_runs_the_comparison_and_the_report_come_during_a_sweep(launcher, server, tmp_path):
    write(tmp_path, "model.py", SPHERE)
    sweep = [*ONLINE, "problem.dim=2", "budget=2", "seed=range(3)", "wandb.refresh=1", "+note=second pilot"]
    process = start(tmp_path, *sweep, *launcher[0], env=launcher[1])
    until(lambda: len(finished(server, "run")) == 2 and server.reports)
    assert "still running" in next(iter(server.reports.values()))["description"]
    (tmp_path / "go").touch()
    shown, _ = process.communicate()
    assert process.returncode == 0 and "Warning" not in shown
    assert [run.config["note"] for run in server.of_type("run")] == ["second pilot"] * 3
    (comparison,), (report,) = server.of_type("comparison"), server.reports.values()
    assert len(comparison.table("runs")) == 3 and "still running" not in report["description"]
    assert not list(tmp_path.glob("outputs/wandb/.scratch*"))
    until(lambda: not processes_in(tmp_path), seconds=30)


def test_one_client_serves_a_whole_command_and_a_dead_server_does_not_hold_it_up(server, tmp_path):
    write(tmp_path, "model.py", SPHERE)
    helpers, released = set(), threading.Event()

    def note(operation):
        helpers.update(each.pid for each in processes_in(tmp_path) if each.name() == "wandb-core")
        return operation == "upsertView" and not released.wait()

    server.trouble = note
    process = start(tmp_path, *ONLINE, "problem.dim=2", "budget=2", "seed=range(3)", "wandb.timeout=4")
    until(lambda: finished(server, "run"))
    (tmp_path / "go").touch()
    shown, _ = process.communicate(timeout=120)
    released.set()
    assert process.returncode == 0 and "did not answer within wandb.timeout=4" in shown
    assert len(helpers) == 1 and len(finished(server, "run")) == 3


@pytest.mark.full
def test_a_server_that_hangs_holds_no_run_up(server, tmp_path):
    write(tmp_path, "model.py", SPHERE)
    released = threading.Event()
    server.trouble = lambda operation: operation == "UpsertBucket" and not released.wait()
    process = start(tmp_path, *ONLINE, "problem.dim=2", "budget=2", "seed=range(4)", "wandb.timeout=300")
    until(lambda: "UpsertBucket" in server.operations)
    (tmp_path / "go").touch()
    until(lambda: len(lowbudget.load(tmp_path / "outputs")) == 4)
    released.set()
    assert process.wait() == 0 and len(finished(server, "run")) == len(server.of_type("run")) == 4


@pytest.mark.full
def test_a_campaigns_evaluations_come_as_runs_that_the_panels_can_compare(cli, server, tmp_path):
    write(tmp_path, "model.py", DESIGN)
    process = start(tmp_path, *CAMPAIGN, "budget=8")
    until(lambda: len(finished(server, "evaluation")) == 4)
    until(lambda: [run.summary["status"] for run in finished(server, "run")] == ["running"])
    (tmp_path / "go").touch()
    assert process.wait() == 0
    (run,) = server.of_type("run")
    steps = lowbudget.trace(run.config["run_id"], tmp_path / "outputs")
    assert steps["value"].min() < steps["best"].min() == run.summary["best"]  # the least is infeasible
    curve = {row["evaluations"]: row["best"] for row in run.history if "best" in row}
    assert curve == steps.set_index("evaluation")["best"].dropna().to_dict()
    assert [row["value"] for row in run.table("all_evaluations")] == steps["value"].tolist()
    copies = sorted(server.of_type("evaluation"), key=lambda copy: copy.summary["evaluation"])
    for copy, step in zip(copies, steps.to_dict("records"), strict=True):
        assert (copy.config["x_n"], copy.config["x_width"]) == (step["x.n"], step["x.width"])
        assert copy.config["x_kind"] == step["x.kind"] or step["x.kind"].startswith("/")
        assert (copy.summary["y_size"], copy.summary["feasible"]) == (step["y.size"], step["feasible"])
    assert len({copy.fields["groupName"] for copy in copies}) == 1
    assert b"/home/me" not in b"".join(server.received)

    cli(*CAMPAIGN, "budget=10")
    cli("sync", "wandb.project=p")
    assert (len(lines(tmp_path / "calls")), len(server.of_type("evaluation"))) == (11, 10)  # one is the check
    assert {copy.id for copy in copies} <= server.runs.keys()
