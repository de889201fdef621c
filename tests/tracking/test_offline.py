import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time

import pytest

import lowbudget
from tests.docs.pages import ROOT
from tests.sweeping import processes_in, snapshot, start, until, write
from tests.tracking.recorded import SMALL, log, offline_runs, stored_sweep


def test_each_run_has_its_own_copy_and_a_retry_supersedes_the_failed_one(cli, server, tmp_path):
    write(
        tmp_path,
        "method.py",
        """
        import os

        def search(objective, rng, step):
            while objective.remaining and not (step == 2 and os.path.exists("broken")):
                objective(rng.uniform(objective.lower, objective.upper))
        """,
    )
    sweep = ["optimizer=custom", "optimizer.target=method.py:search", "optimizer.step=1,2,3", "budget=9"]
    sweep += ["wandb.group=g", "wandb.tags=a,b", "workers=1"]
    broken = write(tmp_path, "broken", "")
    done = cli(*sweep, status=1)
    assert "wandb" not in (done.stdout + done.stderr).lower().replace(str(tmp_path).lower(), "")

    copies = offline_runs(tmp_path / "outputs")
    singles = {run.config["optimizer_step"]: run for run in copies if run.fields["job_type"] == "run"}
    assert len(copies) == 4
    assert {step: run.exit_code for step, run in singles.items()} == {1: 0, 2: 1, 3: 0}
    assert singles[2].summary["status"] == "failed"
    assert all((run.fields["run_group"], run.fields["tags"]) == ("g", ["a", "b"]) for run in copies)
    for step in (1, 3):
        run = singles[step]
        steps = lowbudget.trace(run.config["run_id"], tmp_path / "outputs")
        assert [row["evaluations"] for row in run.history] == list(range(1, 10))
        assert [row["best"] for row in run.history] == steps["best"].tolist()
        assert run.summary["regret"] == run.history[-1]["regret"]
        assert not any(isinstance(value, dict | list) for key, value in run.config.items() if key != "_wandb")

    broken.unlink()
    cli(*sweep)
    copies = offline_runs(tmp_path / "outputs")
    (comparison,) = (run for run in copies if run.fields["job_type"] == "comparison")
    assert [run.exit_code for run in copies] == [0] * 4
    assert [row["status"] for row in comparison.table("runs")] == ["done"] * 3
    assert not server.operations
    assert not [*(tmp_path / "HOME").iterdir(), *(tmp_path / "TMPDIR").iterdir()]
    until(lambda: not processes_in(tmp_path), seconds=10)


def test_a_repeated_command_logs_nothing_and_wandb_off_never_does(cli, tmp_path):
    cli(*SMALL)
    assert len(offline_runs(tmp_path / "outputs")) == 1  # one run has no comparison
    before = snapshot(tmp_path / "outputs" / "wandb")
    assert cli(*SMALL).stderr == cli(*SMALL, "seed=1", "wandb=off").stderr == ""
    assert snapshot(tmp_path / "outputs" / "wandb") == before


def test_wandb_sync_of_the_offline_runs_gives_what_going_online_does(server, tmp_path):
    sweep = stored_sweep(tmp_path, budgets=[200], seeds=[0])
    log(sweep, tmp_path, group="g", tags=["a", "b"], project="p")
    online, server.runs = server.runs, {}
    log(sweep, tmp_path, group="g", tags=["a", "b"])
    moved = shutil.move(tmp_path / "wandb", tmp_path / "copied")  # as from a cluster
    folders = map(str, moved.glob("offline-run-*"))
    command = [sys.executable, "-m", "wandb", "sync", "--project", "p", *folders]
    assert "wandb sync --project my-study outputs/wandb/offline-run-*" in (ROOT / "docs/wandb.md").read_text()
    quiet = os.environ | {"WANDB_ERROR_REPORTING": "false", "WANDB_DOCKER": ""}
    subprocess.run(command, cwd=tmp_path, env=quiet, check=True, capture_output=True, input=b"y")
    assert len(online) == 3 and server.runs.keys() == online.keys()
    for key, run in online.items():
        assert essence(server.runs[key]) == essence(run)


def essence(run):
    """Without times and telemetry, and with each file's content in place of its name."""

    def values(row):
        return {
            key: without(value, "sha256", "size", "path") | {"file": json.loads(run.files[value["path"]])}
            if isinstance(value, dict) and "path" in value
            else value
            for key, value in without(row, "_runtime", "_timestamp", "_wandb").items()
        }

    fields = [run.fields[key] for key in ("project", "displayName", "jobType", "groupName", "tags")]
    panels = [run.config["_wandb"].get(key) for key in ("visualize", "cli_version")]
    metrics = sorted(
        (each["1"], "5" in each, sorted(each["6"])) for each in run.config["_wandb"].get("m", [])
    )
    return *fields, *panels, metrics, *map(values, [run.config, run.summary, *run.history]), run.exit_code


def without(values, *keys):
    return {key: value for key, value in values.items() if key not in keys}


@pytest.mark.full
def test_a_forced_run_supersedes_its_copy(tmp_path):
    for _ in range(2):
        log(stored_sweep(tmp_path, optimizers=["random"], seeds=[0]), tmp_path)
    (copy,) = offline_runs(tmp_path)
    assert copy.summary["optimizer_seconds"] == lowbudget.load(tmp_path)["optimizer_seconds"].item()


def test_a_large_sweep_logs_only_its_comparison_in_few_files(capsys, tmp_path):
    sweep = stored_sweep(tmp_path, functions=range(1, 10), budgets=range(2, 17), seeds=[0])
    log(sweep, tmp_path)
    assert not capsys.readouterr().out  # nobody has asked for W&B
    (comparison,) = offline_runs(tmp_path)
    assert {row["run_id"] for row in comparison.table("runs")} == set(sweep.run_ids)
    assert len({row["study"] for row in comparison.table("ranking")}) == 15
    assert len(snapshot(tmp_path)) <= 45


def test_a_full_disk_costs_one_warning_and_keeps_no_torn_run(cli, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    sweep = ["optimizer=random", "problem.dim=2", "budget=200"]
    (warning,) = cli(*sweep, preexec_fn=limit).stderr.splitlines()
    assert "The store is complete" in warning
    assert not list(tmp_path.glob("outputs/wandb/*"))
    assert lowbudget.load(tmp_path / "outputs")["status"].tolist() == ["done"]


def test_ctrl_c_while_logging_loses_nothing(cli, tmp_path):
    sweep, folder = [*SMALL, "seed=range(12)"], tmp_path / "outputs" / "wandb"
    process = start(tmp_path, *sweep)
    until(lambda: list(tmp_path.glob("TMPDIR/*/wandb/offline-run-*")) or process.poll() is not None)
    os.killpg(process.pid, signal.SIGINT)
    output = process.communicate()[0]
    assert process.returncode == 130
    assert "Traceback" not in output
    assert not [*folder.glob(".*"), *(tmp_path / "TMPDIR").iterdir()]
    until(lambda: not processes_in(tmp_path), seconds=10)

    abandoned = write(folder, ".scratch-killed/file", "").parent
    os.utime(abandoned, (0, time.time() - 2 * 86_400))
    assert "12 already stored" in cli(*sweep).stdout
    assert [run.exit_code for run in offline_runs(tmp_path / "outputs")] == [0] * 13
    assert not abandoned.exists()
