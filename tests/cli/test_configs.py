"""From a command line and the user's own files to runs."""

import shlex
import sys

import pytest
from omegaconf import OmegaConf

from lowbudget import UsageError
from lowbudget.cli.arguments import parse_call
from lowbudget.cli.commands import COMMANDS
from lowbudget.cli.grid import specs_of
from lowbudget.cli.request import request_of
from lowbudget.components import catalog, library
from lowbudget.main import main
from tests.sweeping import write


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def specs(call):
    return specs_of(request_of(parse_call(shlex.split(call))))


def ids(call):
    return [spec.run_id for spec in specs(call)]


def test_the_defaults():
    (spec,) = specs("")
    assert (spec.problem.name, spec.dim, spec.instance, spec.budget, spec.seed) == ("bbob/f1", 10, 1, 100, 0)


def test_minimize_and_the_command_line_have_the_same_default_optimizer():
    from lowbudget.campaign.spec import DEFAULT_OPTIMIZER

    assert specs("")[0].optimizer.name == DEFAULT_OPTIMIZER


def test_spellings_of_one_sweep():
    plain = ids("optimizer=turbo problem=bbob/f15 -m 'seed=range(15)'")
    assert len(set(plain)) == 15
    assert ids("-m optimizer=TuRBO problem=BBOB/F15 budget=10D seed=paper") == plain
    assert ids("optimizer=turbo,turbo budget=100,10d,1e2 problem=bbob/f15 seed=paper,3 --multirun") == plain


def test_a_glob_reaches_nested_names_and_budgets_follow_the_dimension():
    found = specs("-m 'problem=glob(bbob/*,exclude=*f5)' problem.dim=2,3 budget=7d")
    assert [spec.problem.name for spec in found[::2]] == [f"bbob/f{n}" for n in range(1, 25) if n != 5]
    assert {(spec.dim, spec.budget) for spec in found} == {(2, 14), (3, 21)}


def test_an_option_goes_to_the_optimizers_that_have_it():
    found = specs("optimizer=turbo,random optimizer.n_init=3,4")
    assert [spec.optimizer.name for spec in found] == ["turbo(n_init=3)", "turbo(n_init=4)", "random"]


def test_options_that_differ_never_share_a_run_or_a_version(tmp_path, monkeypatch):
    write(tmp_path, "m.py", "def search(objective, rng, step=1): pass")
    custom = "optimizer=custom optimizer.target=m.py:search optimizer.name=m"
    assert (
        len(
            {
                ids(f"{custom} {step}")[0]
                for step in ["", *(f"optimizer.step={s}" for s in ("null", "inf", "-inf"))]
            }
        )
        == 4
    )
    write(tmp_path, "conf/optimizer/m.yaml", "defaults: [custom]\ntarget: m.py:search\nstep: ${oc.env:STEP}")
    editions = set()
    for step in "14":
        monkeypatch.setenv("STEP", step)
        editions.add(specs("--config-dir conf optimizer=m")[0].optimizer.pooled_id)
    assert len(editions) == 2


@pytest.mark.parametrize(
    ("text", "override", "message"),
    [
        ("target: m.py:f", "", "what it builds on"),
        ("defaults: [command]\ncommand: echo\nbounds: {NO: [0, 1]}", "", "Put it in quotes"),
        ("defaults: [command]\ncommand: echo\nbounds: [[010, 020]]", "", "line 3.*octal"),
        ("defaults: [command]\ncommand: echo\ndim: 1\nabout: My wing", "", "keys and values"),
        (
            "defaults: [command]\ncommand: echo\nbounds: {width: [0, 1]}",
            "problem.bounds.widht=[0,2]",
            "'width'",
        ),
    ],
)
def test_a_problem_file_is_never_misread(tmp_path, text, override, message):
    write(tmp_path, "conf/problem/p.yaml", text)
    with pytest.raises(UsageError, match=message):
        specs(f"--config-dir conf problem=p {override}")


def test_the_command_line_narrows_an_experiment():
    found = specs("experiment=demo optimizer=cma seed=3 problem.dim=2")
    assert len(found) == 4 and {(spec.optimizer.name, spec.seed, spec.dim) for spec in found} == {
        ("cma", 3, 2)
    }


def test_a_run_is_excluded_if_it_matches_all_of_one_rule():
    rules = "[{optimizer:[CMA,turbo],budget:2d},{dim:3,seed:'range(1,9)'}]"
    found = specs(f'optimizer=cma,random problem.dim=2,3 budget=4 seed=0,1 "exclude={rules}"')
    kept = [("random", 2, 0), ("random", 2, 1), ("cma", 3, 0), ("random", 3, 0)]
    assert [(spec.optimizer.name, spec.dim, spec.seed) for spec in found] == kept


@pytest.mark.parametrize(
    ("absent", "call", "exclusion"),
    [
        ("box2d", "experiment=reference_gym seed=0", "problem.neural_factor=1"),
        ("box2d", "'problem=glob(gym/*)'", "exclude=[{problem:gym/lunarlandercontinuous-v2}]"),
        ("smac", "optimizer=smac,random problem.dim=20", "exclude=[{optimizer:smac,dim:20}]"),
    ],
)
def test_only_the_runs_that_are_kept_need_their_library(monkeypatch, absent, call, exclusion):
    installed = library.installed_version
    monkeypatch.setattr(
        library, "installed_version", lambda name: None if name == absent else installed(name)
    )
    assert specs(f"{call} {exclusion}")
    with pytest.raises(UsageError, match=f"needs {absent}"):
        specs(call)


STUDY = """
    # @package _global_
    defaults:
      - override /optimizer: wide
    problem:
      dim: 3
    optimizer:
      fit_steps: 7
    budget: 1E3
    seed: [4, 5]
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_users_folder_adds_optimizers_and_experiments_however_it_is_saved(tmp_path, encoding, newline):
    files = {
        "optimizer/wide.yml": "defaults: [turbo]\nn_init: ${problem.dim}",
        "experiment/study.yaml": STUDY,
    }
    for name, text in files.items():
        path = write(tmp_path, f"my conf/{name}", text)
        path.write_text(path.read_text(), encoding=encoding, newline=newline)
    found = specs("experiment=study --config-dir 'my conf' problem=bbob/f2")
    assert [(spec.dim, spec.budget, spec.seed) for spec in found] == [(3, 1000, 4), (3, 1000, 5)]
    assert (found[0].optimizer.name, found[0].optimizer.component.n_init) == ("wide(fit_steps=7)", 3)
    swept = specs("--config-dir 'my conf' optimizer=wide problem.dim=4,6")
    assert [spec.optimizer.component.n_init for spec in swept] == [4, 6]


def test_numbers_in_any_spelling_and_names_in_any_script_give_the_same_run(tmp_path):
    write(tmp_path, "modèle.py", "def f(x): return 1")
    text = "defaults: [function]\ntarget: modèle.py:f\nbounds:\n  größe: [1e-3, 1E3]\n  a: [0, 1]"
    write(tmp_path, "conf/problem/mine.yaml", text)
    typed = "problem=function problem.target=modèle.py:f 'problem.bounds={größe:[0.001,1000], a:[0.,1]}'"
    assert ids("--config-dir conf problem=mine") == ids(typed)
    assert specs(typed)[0].problem.component.space.names == ("größe", "a")


def test_a_command_needs_only_the_shells_quotes():
    command = "echo 'a, b' {w} ${HOME} [x]=(y)"
    (spec,) = specs(f"problem=command problem.command={shlex.quote(command)} 'problem.bounds={{w:[0,1]}}'")
    assert spec.problem.component.command == command


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("optimizer/CMA.yaml", b"a: 1", "same name as one of lowbudget's own"),
        ("experiment/x.yaml", b"budget: 3", "# @package _global_"),
        ("experiment/x.yaml", b"# @package _global_\nbudgt: 3", "Did you mean 'budget'"),
        ("experiment/x.yaml", b"a: 1\n\tb: 2", "x.yaml, line 2"),
        ("experiment/x.yaml", b"a: 1\na: 2", "duplicate key"),
        ("experiment/x.yaml", "a: 1".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_wrong_file_is_refused_with_the_cause(tmp_path, name, content, message):
    write(tmp_path, f"conf/{name}", "").write_bytes(content)
    with pytest.raises(UsageError, match=message):
        specs("--config-dir conf experiment=x")


def test_a_package_adds_configs_through_an_entry_point(tmp_path, capsys):
    write(tmp_path, "site/lab-1.dist-info/METADATA", "Name: lab\nVersion: 1")
    write(tmp_path, "site/lab-1.dist-info/entry_points.txt", "[lowbudget.configs]\nlab = lab_conf")
    write(tmp_path, "site/lab_conf/__init__.py", "")
    write(
        tmp_path, "site/lab_conf/optimizer/lab.yaml", "defaults: [turbo]\nn_init: 4\nabout: {summary: Ours}"
    )
    sys.path.append(str(tmp_path / "site"))
    assert specs("optimizer=lab")[0].optimizer.component.n_init == 4
    assert main(["list", "optimizer"]) == 0
    assert ["lab", "Ours"] in [line.split()[:2] for line in capsys.readouterr().out.splitlines()]


def test_a_list_can_be_of_one_suite(said):
    assert [line.split()[0] for line in said("list bbob").splitlines()[:2]] == ["problem=", "bbob/f1"]
    assert len(said("list bbob").splitlines()) == 25 and "'optimizer'?" in said("list optimizers", status=2)


def test_list_has_a_line_for_each_name_and_marks_a_missing_library(capsys, monkeypatch):
    monkeypatch.setattr(
        "lowbudget.components.library.installed_version", lambda name: None if name == "smac" else "1"
    )
    assert main(["list"]) == 0
    listed = {line.split()[0]: line for line in capsys.readouterr().out.splitlines()}
    assert {*catalog.names("optimizer"), *catalog.names("problem")} <= listed.keys()
    assert "pip install '.[smac]'" in listed["smac2"] and "pip" not in listed["cma"]
    assert main(["optimizer=smac2"]) == 2
    assert "pip install '.[smac]'" in capsys.readouterr().err


def test_a_file_whose_environment_is_missing_does_not_end_the_list(capsys, tmp_path):
    write(tmp_path, "mine/problem/maze.yaml", "defaults: [gymnasium]\nenv_id: absent_maze:Maze-v0")
    assert main(["--config-dir", "mine", "list"]) == 0
    assert {"maze", "demo"} <= {line.split()[0] for line in capsys.readouterr().out.splitlines()}


def test_help_fits_a_screen_and_starts_with_examples(capsys):
    assert main(["seed=1", "--help"]) == 0
    shown = capsys.readouterr().out.splitlines()
    assert len(shown) <= 24 and max(map(len, shown)) <= 80 and "optimizer=turbo" in shown[2]
    assert all(name in "".join(shown[-7:]) for name in COMMANDS)


def test_cfg_job_shows_the_config_and_runs_nothing(capsys, tmp_path):
    assert main(["optimizer=turbo", "--cfg", "job", "seed=3", "budget=200", "optimizer.n_init=4"]) == 0
    assert {"seed: 3", "budget: 200", "  n_init: 4"} <= set(capsys.readouterr().out.splitlines())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("experiment", "runs_a_seed"),
    [
        ("paper_bbob_10d", 24 * (14 * 4 + 9 * 2)),
        ("paper_bbob_100d", 24 * 10 * 4),
        ("paper_gym_tiny", 9 * 21 * 5),
        ("paper_gym_big", 11 * 21 * 5),
        ("paper_gym_long", 9 * (20 * 3 + 1) + 11 * (20 * 3 - 2)),
        ("frontier_bbob", 24 * (12 * 4 + 10 * 2 + 11 * 4)),
        ("frontier_gym", (9 * 13 + 11 * 11) * 5),
        ("gym_scale", 9 * 7 * 4),
        ("quick", 24 * 6 * 2),
    ],
)
def test_each_study_has_its_design(experiment, runs_a_seed):
    assert len(specs(f"experiment={experiment} seed=0")) == runs_a_seed


def test_each_shipped_file_reads_as_hydra_reads_it():
    """YAML takes `1e-3` for text, and OmegaConf for a number. Our files write `1.0e-3`."""
    for group in catalog.groups():
        for name in catalog.names(group):
            theirs = OmegaConf.to_container(OmegaConf.load(catalog.CONF / group / f"{name}.yaml"))
            assert repr(catalog.read(group, name)) == repr(theirs), name
