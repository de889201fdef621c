import os
import resource
import signal
import time

import pytest

import lowbudget
from lowbudget.cli import tracked
from lowbudget.core import catalog
from lowbudget.store.runs import Store
from tests.sweeping import snapshot, start, until, write
from tests.tracking.recorded import SMALL, offline_runs, stored_sweep, strays


def log(sweep, folder, **keys):
    store = Store(folder)
    tracked.log(sweep, store, store.read(), tracked.checked(catalog.read("wandb", "offline") | keys))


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
    assert not strays(tmp_path)


@pytest.mark.parametrize("mode", ["off", "offline"])
def test_without_anything_to_log_wandb_is_not_even_imported(cli, monkeypatch, tmp_path, mode):
    if mode == "offline":
        cli(*SMALL)
        assert len(offline_runs(tmp_path / "outputs")) == 1  # one run has no comparison
    before = snapshot(tmp_path / "outputs")
    write(tmp_path, "trap/wandb.py", "open('imported', 'w')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "trap"))
    assert cli(*SMALL, f"wandb={mode}").stderr == ""
    assert not (tmp_path / "imported").exists()
    assert snapshot(tmp_path / "outputs") == before or not (tmp_path / "outputs" / "wandb").exists()

    # The trap works, and a broken client costs one warning.
    (warning,) = cli(*SMALL, "seed=1").stderr.splitlines()
    assert "The store is complete" in warning
    assert (tmp_path / "imported").exists()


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


def test_a_store_whose_path_is_too_long_for_a_socket_works(tmp_path):
    folder = tmp_path / ("long" * 30)
    log(stored_sweep(folder, optimizers=["random"], seeds=[0]), folder)
    assert [run.exit_code for run in offline_runs(folder)] == [0]
    assert [path.name[:11] for path in (folder / "wandb").iterdir()] == ["offline-run"]


def test_a_full_disk_costs_one_warning_and_keeps_no_torn_run(cli, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    sweep = ["optimizer=random", "problem.dim=2", "budget=200"]
    (warning,) = cli(*sweep, preexec_fn=limit).stderr.splitlines()
    assert "The store is complete" in warning
    assert not list((tmp_path / "outputs" / "wandb").iterdir())
    assert lowbudget.load(tmp_path / "outputs")["status"].tolist() == ["done"]


def test_ctrl_c_while_logging_loses_nothing(cli, tmp_path):
    sweep, folder = [*SMALL, "seed=range(40)"], tmp_path / "outputs" / "wandb"
    process = start(tmp_path, *sweep)
    until(lambda: list(folder.glob("offline-run-*")) or process.poll() is not None)
    os.killpg(process.pid, signal.SIGINT)
    output = process.communicate()[0]
    assert process.returncode == 130
    assert "Traceback" not in output
    assert not list(folder.glob(".*"))
    until(lambda: not strays(tmp_path), seconds=10)

    abandoned = write(folder, ".scratch-killed/file", "").parent
    os.utime(abandoned, (0, time.time() - 2 * 86_400))
    assert "40 already stored" in cli(*sweep).stdout
    assert [run.exit_code for run in offline_runs(tmp_path / "outputs")] == [0] * 41
    assert not abandoned.exists()
