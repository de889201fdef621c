"""A Hydra user's habits: each works, or is refused by name."""

import shlex
import sys

import pytest
from hydra.conf import HydraConf
from hypothesis import given
from hypothesis import strategies as st
from omegaconf import OmegaConf

from lowbudget import UsageError
from lowbudget.cli.arguments import parse_call, quoted, values_of
from lowbudget.cli.grid import specs_of
from lowbudget.cli.request import request_of
from lowbudget.main import main
from tests.sweeping import write


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def request(call):
    return request_of(parse_call(shlex.split(call)))


def specs(call):
    return specs_of(request(call))


REFUSED = {
    "hydra.run.dir=x": "store=",
    "hydra.sweep.dir=x": "submitit_folder",
    "hydra.sweep.subdir=x": "store=",
    "hydra.job.chdir=true": "working folder",
    "hydra.output_subdir=.config": "--cfg job",
    "hydra.verbose=true": "logging.basicConfig",
    "hydra/job_logging=stdout": "logging.basicConfig",
    "hydra.job_logging.root.level=DEBUG": "logging.basicConfig",
    "hydra.sweeper.max_batch_size=2": "workers=",
    "hydra/sweeper=optuna": "grid",
    "hydra.job.num=3": "Hydra fills it in",
    "hydra.job.env_sett.A=1": "Did you mean 'hydra.job.env_set'",
    "hydra.job.env_copy=[ABSENT]": "'ABSENT', which is not set",
    "hydra.searchpath=conf": "must be a list",
    "hydra.searchpath=[file://absent]": "not a folder",
    "hydra.searchpath=[pkg://absent]": "cannot be imported",
    "--config-name mine": "experiment=NAME",
    "-cp conf": "--config-dir",
    "--hydra-help": "--cfg hydra",
    "-sc install=bash": "lowbudget list",
    "--experimental-rerun x.pickle": "force=true",
    "--resolve": "Add --cfg job",
    "--run -m": "only one of",
    "--info plugin": "invalid choice",
    "list --info all": "Leave out the command",
    "~timeout": "timeout=null",
    "+note=a,b": "cannot be swept",
    "+dim=3": "Did you mean 'problem.dim'",
    "store=${oc.env:ABSENT}": "Cannot fill in ${oc.env:ABSENT} in store: Environment variable 'ABSENT' not",
    "budget=${oc.env:ABSENT}": "'ABSENT' not found",
    "problem.dim=2,3 budget=${problem.dim}": "no one value for all runs",
    "seed=0,1 wandb.group=${seed}": "no one value for all runs",
}


@pytest.mark.parametrize("call", REFUSED)
def test_what_cannot_work_is_refused_with_what_to_use(call, capsys, tmp_path):
    assert main(shlex.split(call)) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert REFUSED[call] in line and not list(tmp_path.iterdir())


@pytest.mark.parametrize("key", [key for key in OmegaConf.structured(HydraConf) if key != "defaults"])
def test_no_key_of_hydra_is_ignored(key):
    if key not in ("callbacks", "job", "launcher", "mode", "searchpath"):
        with pytest.raises(UsageError, match=f"hydra.{key}"):
            request(f"++hydra.{key}=x")


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("hydra: {run: {dir: x}}", "hydra.run.dir"),
        ("hydra: {job: {chdir: true}}", "hydra.job.chdir"),
        ("hydra: {job_logging: {root: {level: DEBUG}}}", "hydra.job_logging.root.level"),
        ("defaults: [{override /hydra/job_logging: stdout}]", "hydra/job_logging"),
    ],
)
def test_a_file_is_refused_as_the_command_line_is(tmp_path, text, key):
    write(tmp_path, "conf/experiment/x.yaml", f"# @package _global_\n{text}")
    with pytest.raises(UsageError, match=f"{key} is not supported"):
        request("-cd conf experiment=x")


def test_asking_for_what_happens_anyway_is_allowed(tmp_path):
    text = (
        "defaults: [{override /hydra/hydra_logging: none}]\nhydra: {output_subdir: null, job: {chdir: false}}"
    )
    write(tmp_path, "conf/experiment/x.yaml", f"# @package _global_\n{text}")
    assert specs("-cd conf experiment=x hydra/job_logging=disabled hydra.job.chdir=False hydra/sweeper=basic")


@pytest.mark.parametrize("above", ["# My study\n", "---\n", "%YAML 1.1\n--- # one\n\n" + "# long\n" * 100])
def test_an_experiment_may_have_lines_above_its_header(tmp_path, above):
    write(tmp_path, "conf/experiment/x.yaml", f"{above}# @package _global_\nbudget: 7")
    assert [spec.budget for spec in specs("-cd conf experiment=x")] == [7]


@pytest.mark.parametrize(
    "path", ["file://lab_2/conf", "lab_2/conf", "pkg://lab_2.conf", "${oc.env:LAB}/conf"]
)
def test_the_search_path_adds_configs(tmp_path, monkeypatch, path):
    write(tmp_path, "lab_2/conf/optimizer/lab.yaml", "defaults: [turbo]\nn_init: 4")
    write(tmp_path, "lab_2/conf/__init__.py", "")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("LAB", str(tmp_path / "lab_2"))
    assert specs(f"'hydra.searchpath=[{path}]' optimizer=lab")[0].optimizer.component.n_init == 4


def test_a_group_of_the_users_own_is_composed(tmp_path):
    write(tmp_path, "conf/size/small.yaml", "# @package _global_\nbudget: 7\nproblem: {dim: 3}")
    write(tmp_path, "conf/site/lab.yaml", "room: 12")
    found = request("-cd conf +size=small +site=lab problem=bbob/f2")
    assert [(spec.budget, spec.dim) for spec in specs_of(found)] == [(7, 3)]
    assert found.added == {"site": {"room": 12}}


def test_variables_of_the_environment_are_read_as_if_typed(monkeypatch):
    for name, value in {"B": "3d", "S": "range(2)", "D": "4", "W": "3", "O": "cma"}.items():
        monkeypatch.setenv(name, value)
    keys = {
        "budget": "B",
        "seed": "S",
        "problem.dim": "D",
        "workers": "W",
        "optimizer": "O",
        "timeout": "T,9",
    }
    found = request(" ".join(f"{key}=${{oc.env:{name}}}" for key, name in keys.items()))
    assert [spec.run_id for spec in specs_of(found)] == [
        spec.run_id for spec in specs("optimizer=cma budget=12 seed=0,1 problem.dim=4")
    ]
    assert (found.root.workers, found.root.timeout) == (3, 9)


def test_text_takes_only_the_environment(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("SCRATCH", "a,b ${c}")
    typed = r"echo ${HOME} ${oc.env:SCRATCH} ${oc.env:ABSENT,${oc.env:SCRATCH}} \${oc.env:SCRATCH}"
    assert values_of("problem.command", typed) == ["echo ${HOME} a,b ${c} a,b ${c} ${oc.env:SCRATCH}"]
    cli("optimizer=random", "wandb=off", "store=${oc.env:SCRATCH}/runs")
    assert (tmp_path / "a,b ${c}/runs/runs").is_dir()
    assert "1 done" in cli("status", "store=${oc.env:SCRATCH}/runs").stdout


def test_settings_refer_to_the_runs_and_to_hydra(tmp_path):
    found = request(
        "problem=bbob/f3 problem.dim=4 budget=${problem.dim} wandb.group=f${problem.function}-${budget}"
    )
    assert found.root.wandb.group == "f3-4"
    added = request("+where=${hydra:runtime.cwd} seed=2 +call=${hydra:overrides.task.1}").added
    assert added == {"where": str(tmp_path), "call": "seed=2"}


@given(st.lists(st.text(st.characters(codec="utf-8"), max_size=8), min_size=1, max_size=3))
def test_quoted_values_come_back_as_they_were(texts):
    listed = ",".join(map(quoted, texts))
    assert values_of("key", listed) == texts
    assert values_of("key", f"[{listed}],{{a:{quoted(texts[0])}}}") == [texts, {"a": texts[0]}]


@pytest.mark.parametrize(
    ("topic", "text"),
    [([], "Installed Hydra Plugins"), (["defaults-tree"], "optimizer: turbo"), (["config"], "n_init: 4")],
)
def test_info_is_hydras_own(cli, tmp_path, topic, text):
    shown = cli("--info", *topic, "optimizer=turbo", "optimizer.n_init=4,5", "budget=20").stdout
    assert text in shown and not list(tmp_path.iterdir())
