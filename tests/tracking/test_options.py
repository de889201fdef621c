import pytest

from lowbudget.components import catalog
from lowbudget.core.errors import UsageError
from lowbudget.tracking.messages import Labels
from lowbudget.tracking.options import WandbOptions
from tests.tracking.recorded import SMALL


def options(**keys):
    return WandbOptions.of(catalog.read("wandb", "offline") | keys)


@pytest.mark.parametrize(
    ("keys", "variables", "mode"),
    [
        ({}, {}, "offline"),
        ({"entity": "team", "group": "g"}, {"WANDB_ENTITY": "team", "WANDB_PROJECT": ""}, "offline"),
        ({"project": "p"}, {}, "online"),
        ({}, {"WANDB_PROJECT": "p"}, "online"),
        ({}, {"WANDB_MODE": "online"}, "online"),
        ({"project": "p"}, {"WANDB_MODE": "offline"}, "offline"),
        ({"project": "p"}, {"WANDB_MODE": "disabled"}, "off"),
        ({"enabled": False}, {"WANDB_MODE": "online", "WANDB_PROJECT": "not/valid"}, "off"),
    ],
)
def test_only_a_project_or_the_online_mode_goes_online(monkeypatch, keys, variables, mode):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert options(**keys).mode == mode


def test_keys_win_over_variables(monkeypatch):
    for name, value in {"PROJECT": "p", "ENTITY": "e", "RUN_GROUP": "g", "TAGS": "a,b"}.items():
        monkeypatch.setenv(f"WANDB_{name}", value)
    assert (options().project, options().entity, options().labels) == ("p", "e", Labels("g", ("a", "b")))
    given = options(project=2026, entity="f", group="h", tags="c")
    assert (given.project, given.entity, given.labels) == ("2026", "f", Labels("h", ("c",)))


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("project", "team/study"),
        ("project", ""),
        ("project", "p" * 129),
        ("project", ["a"]),
        ("entity", "a:b"),
        ("tags", ["t" * 65]),
        ("tags", [""]),
        ("max_runs", -1),
        ("max_runs", "many"),
        ("timeout", 0),
        ("enabled", "perhaps"),
        ("projcet", "p"),
    ],
)
def test_a_wrong_value_is_named(key, value):
    with pytest.raises(UsageError, match=f"wandb.{key}"):
        options(**{key: value})


def test_a_wrong_mode_is_refused(monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "ofline")
    with pytest.raises(UsageError, match="WANDB_MODE=ofline"):
        options(project="p")


def test_going_online_without_a_key_is_refused_before_anything_is_written(cli, monkeypatch, server, tmp_path):
    monkeypatch.delenv("WANDB_API_KEY")
    (message,) = cli(*SMALL, "wandb.project=p", status=2).stderr.splitlines()
    assert "wandb login" in message
    assert server.url in message
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["HOME", "TMPDIR"]
    assert not server.operations
