"""A Hydra user's habits: each works, or is refused by name."""

import shlex
import sys

import pytest
from hydra import compose, initialize_config_dir
from hydra.conf import HydraConf
from hydra.utils import instantiate
from hypothesis import given
from hypothesis import strategies as st
from omegaconf import OmegaConf

import lowbudget
from lowbudget import UsageError
from lowbudget.cli.arguments import parse_call, quoted, values_of
from lowbudget.cli.grid import specs_of
from lowbudget.cli.request import request_of
from lowbudget.components import catalog
from lowbudget.components.contracts import Optimizer
from lowbudget.components.options import build
from lowbudget.main import main
from tests.sweeping import lines, write

SMALL = ["optimizer=random", "problem.dim=2", "budget=3", "wandb=off"]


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
    "--run seed=0,1": "Use -m",
    "+hydra.callbacks.a._target_=absent.Callback": "absent.Callback",
    "+hydra.callbacks.a.size=1": "needs a _target_",
    "hydra.job.env_set.RANK=${hydra.job.num}": "no one value for all runs",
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
    (spec,) = specs_of(
        request_of(parse_call(["problem=command", "problem.dim=1", f"problem.command={typed}"]))
    )
    assert spec.problem.component.command == "echo ${HOME} a,b ${c} a,b ${c} ${oc.env:SCRATCH}"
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


def test_an_added_key_is_stored_with_new_runs_and_changes_no_id(cli, tmp_path):
    cli(*SMALL, "seed=0")
    shown = cli(*SMALL, "seed=0,1", "+note=pilot", "+site.room=12").stdout
    assert "1 already stored" in shown and "note=pilot, site.room=12. The stored runs stay" in shown
    runs = lowbudget.load(tmp_path / "outputs")
    assert runs["added.note"].isna().tolist() == [True, False]
    assert runs.loc[1, ["added.note", "added.site.room"]].tolist() == ["pilot", 12]


def test_options_that_follow_an_added_key_are_never_pooled(tmp_path):
    write(tmp_path, "conf/optimizer/wide.yaml", "defaults: [turbo]\nn_init: ${n}")
    small, large = (specs(f"-cd conf optimizer=wide +n={n}")[0].optimizer for n in (4, 5))
    assert (small.component.n_init, large.component.n_init) == (4, 5)
    assert small.pooled_id != large.pooled_id


def test_a_command_stays_as_typed_beside_an_interpolation():
    call = "problem=command 'problem.command=echo ${HOME} ${#x}' problem.dim=${n} +n=2"
    assert specs(call)[0].problem.component.command == "echo ${HOME} ${#x}"


@pytest.mark.parametrize("launcher", ["basic", "submitit_local"])
def test_env_set_and_env_copy_reach_the_function(cli, monkeypatch, tmp_path, launcher):
    write(tmp_path, "m.py", "import os\nA = int(os.environ['A'])\ndef f(x): return A + int(os.environ['B'])")
    monkeypatch.setenv("B", "2")
    job = ["hydra.job.env_set.A=40", "hydra.job.env_copy=[B]", f"hydra/launcher={launcher}"]
    cli(*SMALL, "problem=function", "problem.target=m.py:f", *job)
    assert lowbudget.load(tmp_path / "outputs")["best"].tolist() == [42]


NOTING = """
    from hydra.core.hydra_config import HydraConfig
    from hydra.experimental.callback import Callback

    def note(*words):
        print(*words, file=open("events", "a"))

    class Noting(Callback):
        def on_run_start(self, config, **_):
            note("run", config.seed)
        def on_run_end(self, config, job_return, **_):
            note("ran", job_return.return_value["evaluations"])
        def on_multirun_start(self, config, **_):
            note("multirun")
        def on_multirun_end(self, config, **_):
            note("end")
            raise OSError("no mail")
        def on_job_start(self, config, *, task_function, **_):
            note("job", HydraConfig.get().job.num, config.seed, config.problem.dim)
        def on_job_end(self, config, job_return, **_):
            note(job_return.status.name, job_return.cfg.seed)
"""


@pytest.mark.parametrize("launcher", ["basic", "submitit_local"])
def test_callbacks_hear_of_the_sweep_and_of_each_run(cli, tmp_path, launcher):
    write(tmp_path, "mine.py", NOTING)
    call = [*SMALL, "workers=1", "+hydra.callbacks.noting._target_=mine.Noting", f"hydra/launcher={launcher}"]
    assert "Noting.on_multirun_end raised OSError: no mail" in cli(*call, "seed=5,6").stderr
    first, *jobs, last = lines(tmp_path / "events")
    assert [first, *sorted(jobs), last] == [
        "multirun",
        "COMPLETED 5",
        "COMPLETED 6",
        "job 0 5 2",
        "job 1 6 2",
        "end",
    ]
    cli(*call, "seed=7")
    assert lines(tmp_path / "events")[6:] == ["run 7", "job 0 7 2", "COMPLETED 7", "ran 3"]


def test_hydras_own_callbacks_work_on_a_failed_run(cli, tmp_path):
    write(tmp_path, "m.py", "def f(x): raise OSError('no licence')")
    text = """
        # @package hydra.callbacks
        log: {_target_: hydra.experimental.callbacks.LogJobReturnCallback}
        pickle: {_target_: hydra.experimental.callbacks.PickleJobInfoCallback}
    """
    write(tmp_path, "conf/hydra/callbacks/both.yaml", text)
    call = ["-cd", "conf", "hydra/callbacks=both", "problem=function", "problem.target=m.py:f"]
    done = cli(*SMALL, *call, status=1)
    assert "LowBudgetError" in done.stdout and " raised " not in done.stderr
    assert list(tmp_path.glob("outputs/callbacks/*/.hydra/job_return.pickle"))


@pytest.mark.parametrize("name", [name for name in catalog.names("optimizer") if name != "nevergrad"])
def test_hydra_instantiates_an_optimizer_as_a_sweep_builds_it(tmp_path, name):
    write(tmp_path, "m.py", "def search(objective, rng, steps): pass")
    options = {"target": "m.py:search", "steps": [1, 2], "name": "m"} if name == "custom" else {}
    config = catalog.read("optimizer", name) | options
    assert instantiate(OmegaConf.create(config)) == build(Optimizer, "optimizer", config)


def test_hydra_composes_and_instantiates_our_configs_by_itself():
    with initialize_config_dir(str(catalog.CONF), version_base="1.3"):
        config = compose("config", ["optimizer=turbo", "optimizer.n_init=${problem.dim}", "problem=bbob/f15"])
    assert (instantiate(config.optimizer).n_init, instantiate(config.problem).label) == (10, "bbob/f15")
