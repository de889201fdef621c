import socket
import subprocess
import sys

import pytest

from lowbudget.cli.commands import sync
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.store.privacy import HIDDEN, Names, public_options
from lowbudget.store.runs import Store
from tests.sweeping import snapshot, write
from tests.tracking.recorded import stored
from tests.tracking.server import KEY

METHOD = """
    def search(objective, rng, **options):
        print("canary-console")
        while objective.remaining:
            objective(rng.uniform(objective.lower, objective.upper))

    def f(x):
        raise OSError(f"canary-error in {__file__}")
"""


@pytest.mark.parametrize(
    ("key", "value", "shown"),
    [
        ("strategy", "best1bin", True),
        ("algorithm", "RotatedTwoPointsDifferentialEvolution", True),
        ("bounds", {"rate": [0, 1]}, True),
        ("max_tokens", 100, True),
        ("data", "/home/me/table.csv", False),
        ("server", "me@example.invalid", False),
        ("licence", KEY, False),
        ("api_key", "abc", False),
        ("password", 1234, False),
        ("accessToken", "abc123", False),
        ("licenceKey", "abc123", False),
        ("PGPASSWORD", "hunter2", False),
        ("secretkey", "abc123", False),
        ("passphrase", "abc", False),
        ("hockey", "ice", True),
        ("env_kwargs", {"xml_file": "~/ant.xml"}, False),
        ("env_kwargs", {"token": "abc"}, False),
        ("watch", ["table.csv"], False),
    ],
)
def test_only_numbers_and_plain_words_are_shown(key, value, shown):
    assert public_options({key: value}) == {key: value if shown else HIDDEN}


def test_names_lose_their_paths_and_stay_distinct(tmp_path):
    problem = shipped_problem("bbob/f1", dim=2)
    targets = [f"{write(tmp_path, f'{folder}/method.py', METHOD)}:search" for folder in ("a", "b")]
    optimizers = [shipped_optimizer("custom", target=target, step=2) for target in targets]
    optimizers.append(shipped_optimizer("custom", target=targets[0], name="ours/v2"))
    stored(tmp_path, [RunSpec(optimizer, problem, 3, 0) for optimizer in optimizers])
    contents = Store(tmp_path).read()
    names = Names(contents.records.values(), contents)
    first, second, chosen = (names.public(optimizer.name) for optimizer in optimizers)
    assert first != second
    assert first.split(" #")[0] == second.split(" #")[0] == "method.py:search(step=2)"
    assert (chosen, names.public("bbob/f1")) == ("ours/v2", "bbob/f1")


def test_nothing_but_results_and_settings_is_recorded_or_sent(cli, monkeypatch, server, tmp_path):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    subprocess.run(["git", "remote", "add", "origin", "file:///canary-remote"], cwd=tmp_path, check=True)
    write(tmp_path, "config-defaults.yaml", "canary_config: {value: 1}")
    method = write(tmp_path, "method.py", METHOD)
    program = write(tmp_path, "simulate", "#!/bin/sh\necho canary-output\necho $2\n")
    for name in ("SLURM_JOB_NAME", "WANDB_NOTES", "WANDB_HOST", "WANDB_DOCKER", "WANDB_GIT_REMOTE_URL"):
        monkeypatch.setenv(name, "canary-variable")
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "true")
    common = ["optimizer=custom", f"optimizer.target={method}:search", "optimizer.token=canary1,canary2"]
    common += ["problem.bounds=[[0,1]]", "budget=3", "workers=1"]
    cli(*common, "problem=command", f"problem.command={program} --password=canary-argument")
    cli(*common, "problem=function", f"problem.target={method}:f", "problem.name=mine", status=1)
    monkeypatch.chdir(tmp_path)
    assert sync.run(["wandb.project=p"]) == 0

    assert len(server.of_type("run")) == 4
    assert {run.summary.get("error") for run in server.of_type("run")} == {None, "OSError"}
    assert {run.config["problem"][:18] for run in server.of_type("run")} == {"command(simulate) ", "mine"}
    recorded = b"\n".join(snapshot(tmp_path / "outputs" / "wandb").values())
    sent = b"\n".join(server.received)
    private = ["canary", "SLURM", KEY, tmp_path.name, sys.prefix, "cpu_count", "numpy=="]
    for data in (recorded, sent):
        assert b"command(simulate)" in data
        assert [text for text in private if text.encode() in data] == []
        assert f'"{socket.gethostname()}"'.encode() not in data
    assert not any(run.fields.get("host") for run in server.runs.values())
    assert not [operation for operation in server.operations if operation.startswith("/")]  # as telemetry
    names = {name for run in server.runs.values() for name in run.files if not name.startswith("media/")}
    assert names == {"config.yaml", "wandb-summary.json"}
    assert not [*(tmp_path / "HOME").iterdir(), *(tmp_path / "TMPDIR").iterdir()]
