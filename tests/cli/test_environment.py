"""A text from the environment is stored and shown only as its reference. All tokens here are made up."""

import gzip
import os
import pickle
import shlex
import subprocess
from functools import partial

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lowbudget
from lowbudget.cli.arguments import parse_call
from lowbudget.cli.environment import carried_for, launcher_options
from lowbudget.cli.grid import specs_of
from lowbudget.cli.request import request_of
from lowbudget.components import concealment, environment
from lowbudget.core.errors import UsageError
from lowbudget.core.measurement import measure
from lowbudget.problems.programs.folders import STDERR, STDOUT
from lowbudget.store.runs import Store
from lowbudget.store.salt import salt_of
from tests.cluster import SLURM, login_node
from tests.leaks import holding
from tests.sweeping import lines, write

TOKEN, OTHER, REFERENCE = "zq7Xv41madeUp9Kd03", "other5madeUpToken", "${oc.env:TOKEN}"
PROGRAM = f"""
    #!/bin/sh
    [ "$3" = {TOKEN} ] || exit 9
    case $1 in 0.[0-3]*) echo "refused: $3" >&2; exit 1;; esac
    echo "used = $3"; echo "loss = $1"
"""
COMMAND = [
    "problem=command",
    f"problem.command=./sim {{a}} --token {REFERENCE}",
    "problem.variables={a:[0,1]}",
]
MODEL = """
    import os

    def f(a, login):
        assert login == os.environ["TOKEN"] == os.environ["COPY"]
        if a < 0.4:
            try:
                raise KeyError(login)
            except KeyError as error:
                raise OSError(f"{login!r} was refused") from error
        return {"loss": a, "used": [{"login": login.encode()}], login: "yes"}

    def search(objective, rng, login):
        objective(rng.uniform(objective.lower, objective.upper))
        raise ValueError(login)
"""


@pytest.fixture(autouse=True)
def _token(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TOKEN", TOKEN)
    write(tmp_path, "sim", PROGRAM)
    write(tmp_path, "model.py", MODEL)


def spec(*words, store="outputs"):
    (only,) = specs_of(request_of(parse_call(words)), salt=partial(salt_of, Store.at(store)))
    return only


def test_the_search_finds_what_is_compressed(tmp_path):
    (tmp_path / "a").write_bytes(b"head" + gzip.compress(TOKEN.encode() * 9))
    pd.DataFrame({"text": [TOKEN * 9]}).to_parquet(tmp_path / "b", compression="zstd")
    assert holding(tmp_path, TOKEN * 9) == ["a", "b"]


def test_a_program_gets_the_token_and_no_file_does(cli, tmp_path):
    words = ["optimizer=random", "budget=8", f"+note=with-{REFERENCE}", f"wandb.tags={REFERENCE}"]
    done = cli(*COMMAND, *words, env=os.environ | {"WANDB_MODE": "offline"})
    assert list(tmp_path.glob("outputs/wandb/*/*.wandb"))
    cli("report")
    cli("export", "table=evaluations", "format=parquet")
    cli("export")
    assert holding(tmp_path / "outputs", TOKEN) == []
    assert TOKEN not in done.stdout + done.stderr
    (run,) = lowbudget.load().to_dict("records")
    assert run["problem"] == f"command(./sim {{a}} --token {REFERENCE})"
    assert (run["y.used"], run["added.note"]) == (REFERENCE, f"with-{REFERENCE}")
    assert 0 < run["failed_evaluations"] < 8
    assert holding(tmp_path / "outputs" / "journals", f"refused: {REFERENCE}")


def test_jobs_get_the_token_through_no_file(cli, tmp_path):
    problem = ["problem=function", "problem.target=model.py:f", "problem.objective=loss"]
    problem += [f"problem.variables={{a:[0,1],login:choice({REFERENCE})}}"]
    job = [
        "hydra/launcher=submitit_local",
        "hydra.job.env_copy=[TOKEN]",
        f"hydra.job.env_set.COPY={REFERENCE}",
    ]
    cli(*problem, *job, "optimizer=random", "budget=8", "wandb=off")
    assert list(tmp_path.rglob("*.pkl"))
    assert holding(tmp_path / "outputs", TOKEN) == []
    (run,) = lowbudget.load().to_dict("records")
    assert run["x.login"] == REFERENCE
    assert 0 < run["failed_evaluations"] < 8


def test_an_optimizer_that_echoes_its_token(cli, tmp_path):
    custom = ["optimizer=custom", "optimizer.target=model.py:search", f"optimizer.login={REFERENCE}"]
    cli(*custom, "problem.dim=2", "budget=3", "wandb=off", status=None)
    assert holding(tmp_path / "outputs", TOKEN) == []
    assert holding(tmp_path / "outputs", f"ValueError: {REFERENCE}")


def test_a_new_token_changes_only_the_hash_of_a_program(monkeypatch):
    first, again, elsewhere = spec(*COMMAND), spec(*COMMAND), spec(*COMMAND, store="other")
    monkeypatch.setenv("TOKEN", OTHER)
    second = spec(*COMMAND)
    assert list(first.problem.environment) == [REFERENCE]
    assert first.problem.environment == again.problem.environment
    assert len({each.problem.environment[REFERENCE] for each in (first, second, elsewhere)}) == 3
    assert first.run_id == second.run_id == elsewhere.run_id
    assert second.problem.component.command.endswith(OTHER)


OWN = """
    from dataclasses import dataclass
    from lowbudget.components.contracts import Problem
    from lowbudget.core.space import Space

    @dataclass(frozen=True)
    class Served(Problem):
        login: str
        space = Space.from_user([(0, 1)])
        label = property(lambda self: f"served({self.login})")
"""


@pytest.mark.parametrize(
    "words",
    [
        ["optimizer=custom", "optimizer.target=model.py:search", f"optimizer.login={REFERENCE}"],
        ["--config-dir=conf", "problem=served"],
    ],
)
def test_without_a_check_another_value_is_another_run(words, monkeypatch, tmp_path):
    write(tmp_path, "served_problem.py", OWN)
    write(tmp_path, "conf/problem/served.yaml", f"_target_: served_problem.Served\nlogin: {REFERENCE}")
    monkeypatch.syspath_prepend(tmp_path)
    first, again = spec(*words), spec(*words)
    assert TOKEN.encode() not in pickle.dumps(first)
    assert REFERENCE in str(first)
    monkeypatch.setenv("TOKEN", OTHER)
    assert first.run_id == again.run_id != spec(*words).run_id


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("problem.variables={a:[0,%s]}", "250000000"),
        ("problem.variables={a:choice(1,%s)}", "2.5"),
        ("problem.variables={a:choice(%s)}", "oak,elm"),
        ("problem.variables=%s", "{a:log(1,9)}"),
        ("problem.constraints=[a<=%s]", "0.5"),
        ("problem.objective=%s", "validation_loss"),
        ("problem.timeout=%s", "10m"),
        ("problem.maximize=%s", "true"),
        ("problem.name=case%s", "7"),
        ("problem.command=./sim {a} --cells %s", "64"),
    ],
)
def test_numbers_and_the_terms_of_the_search_are_read_as_if_typed(typed, value, monkeypatch, tmp_path):
    monkeypatch.setenv("GIVEN", value)
    key = typed.partition("=")[0]
    base = ["problem=command", "problem.command=./sim {a}", "problem.variables={a:[0,1]}"]
    base = [word for word in base if not word.startswith(f"{key}=")]
    found, expected = spec(*base, typed % "${oc.env:GIVEN}"), spec(*base, typed % value)
    assert (found.run_id, found.problem.config) == (expected.run_id, expected.problem.config)
    assert not (tmp_path / "outputs").exists()


@pytest.mark.parametrize(("name", "value"), [("PASSWORD", "4711"), ("LICENCE", "84736291"), ("USER", "al")])
def test_a_code_or_a_short_text_stays_a_reference(name, value, monkeypatch, tmp_path):
    monkeypatch.setenv(name, value)
    command = f"./sim {{a}} ${{oc.env:{name},none}} ${{oc.env:ABSENT,${{budget}}}}"
    write(tmp_path, "conf/problem/p.yaml", f"defaults: [command]\ncommand: {command}\nbounds: {{a: [0, 1]}}")
    problem = spec("--config-dir=conf", "problem=p", "budget=9").problem
    assert problem.name == f"command(./sim {{a}} ${{oc.env:{name},none}} 9)"
    assert problem.component.command == f"./sim {{a}} {value} 9"


def test_a_job_without_the_variable_names_it(monkeypatch):
    sent = pickle.dumps(spec(*COMMAND))
    monkeypatch.delenv("TOKEN")
    with pytest.raises(UsageError, match="TOKEN, which is not set"):
        pickle.loads(sent)


def test_the_lines_of_a_job_script_get_the_variable(tmp_path):
    typed = [f"echo {REFERENCE}", f'echo "it\'s {REFERENCE}"', f"echo '$x {REFERENCE}'"]
    setup = "".join(f"\n      - >-\n        {line}" for line in typed)
    text = (
        "# @package _global_\ndefaults: [{override /hydra/launcher: submitit_slurm}]\nhydra:\n  launcher:\n"
    )
    write(
        tmp_path,
        "conf/experiment/e.yaml",
        f"{text}    additional_parameters: {{export: NONE}}\n    setup:{setup}",
    )
    root = request_of(parse_call(["--config-dir=conf", "experiment=e"])).root
    script, carried = "\n".join(launcher_options(root)["setup"]), carried_for(root, [], {})
    assert TOKEN not in script
    exported = {name: carried[name] for name in carried["SBATCH_EXPORT"].split(",")}
    printed = subprocess.run(["/bin/sh", "-c", script], env=exported, capture_output=True, text=True).stdout
    assert printed.splitlines() == [TOKEN, f"it's {TOKEN}", f"$x {TOKEN}"]


@given(st.text(st.characters(codec="utf-8", min_codepoint=33), min_size=8, max_size=30), st.text("ab \n"))
def test_no_echo_is_left(secret, around):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(f"{environment.CARRIED}S", f"<{secret}>")
        found = concealment.concealed(f"{around}<{secret}>{around} {f'<{secret}>'!r}")
    assert found.replace('"', "'") == f"{around}${{oc.env:S}}{around} '${{oc.env:S}}'"


def test_a_token_that_is_cut_short_is_concealed_and_results_are_not(monkeypatch):
    for name, value in {"TOKEN": TOKEN, "RATE": "10000000", "METRIC": "top1_accuracy", "N": "short"}.items():
        monkeypatch.setenv(environment.CARRIED + name, value)
    assert concealment.concealed(f"a short {TOKEN[:11]}") == f"a short {REFERENCE}"
    returned = {"top1_accuracy": 1e7, "rate": 1e7, "other": 0.310000000}
    evaluate = concealment.concealing(lambda *_: returned, ["top1_accuracy"])
    assert measure(evaluate, pd.Series([0]).to_numpy(), 0).outputs == returned | {"rate": "${oc.env:RATE}"}


def test_a_command_leaves_the_environment_as_it_was(said):
    before = dict(os.environ)
    said(f"{shlex.join(COMMAND)} dry_run=true wandb=off")
    assert dict(os.environ) == before


def test_a_text_that_is_decoded_is_read_as_if_typed(monkeypatch, tmp_path):
    monkeypatch.setenv("CASE", "wing")
    name = "name: ${oc.decode:${oc.env:CASE}}"
    write(tmp_path, "conf/problem/p.yaml", f"defaults: [command]\ncommand: ./sim\ndim: 1\n{name}")
    assert spec("--config-dir=conf", "problem=p").problem.name == "wing"


@pytest.mark.xdist_group("slurm")
@pytest.mark.parametrize("runs", ["seed=0,1", pytest.param("parallel=2", marks=pytest.mark.full)])
def test_slurm_hands_the_token_on_even_where_it_exports_little(cli, runs, tmp_path):
    setup = f"hydra.launcher.setup=['test {REFERENCE} = $(cat {tmp_path}/expected) || exit 1']"
    write(tmp_path, "expected", TOKEN)
    with login_node() as cluster:
        site = {"SBATCH_EXPORT": "PYTHONPATH,SLURM_CONF,PATH,SUBMITIT_EXECUTOR"}
        cli(*SLURM, *COMMAND, setup, runs, "optimizer=random", "budget=4", env=cluster | site)
    assert list(tmp_path.rglob("*submission.sh")) and list(tmp_path.rglob("*.pkl"))
    names = {name.rpartition("/")[2] for name in holding(tmp_path / "outputs", TOKEN)}
    assert names <= {STDOUT, STDERR}  # the program's own logs
    assert set(lowbudget.load()["y.used"]) == {REFERENCE}


def test_a_new_token_costs_only_a_check_and_another_material_is_never_stale(cli, monkeypatch, tmp_path):
    write(tmp_path, "cost", "#!/bin/sh\necho >> calls\necho ${#2}\n")
    words = ["problem=command", "problem.command=./cost {a} ${oc.env:MATERIAL} ${oc.env:TOKEN}"]
    words += ["problem.variables={a:[0,1]}", "optimizer=random", "budget=8"]
    monkeypatch.setenv("MATERIAL", "oak")
    cli(*words)
    monkeypatch.setenv("TOKEN", OTHER)
    cli(*words)
    assert 8 < len(lines(tmp_path / "calls")) <= 8 + 3
    monkeypatch.setenv("MATERIAL", "steel")
    cli(*words)
    assert lowbudget.load()["best"].tolist() == [len("steel")]
    assert holding(tmp_path / "outputs", TOKEN, OTHER, "steel") == []
