import json
import subprocess
import sys
from pathlib import Path

import pytest
from hydra.core.override_parser.overrides_parser import OverridesParser
from hypothesis import given
from hypothesis import strategies as st
from omegaconf import OmegaConf

import lowbudget
from lowbudget import Choice, Float, Int, UsageError
from lowbudget.integrations.hydra.overrides import Overrides
from lowbudget.store import snapshots
from tests.sweeping import write

APP = """
import json, os, signal, sys
import hydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import OmegaConf

@hydra.main(config_path=".", config_name="config", version_base="1.3")
def main(config):
    hydra_config = HydraConfig.get()
    with open(f"{hydra_config.runtime.cwd}/calls", "a") as calls:
        print(json.dumps(OmegaConf.to_container(config)), file=calls)
    match json.loads(os.environ.get("FAULTS", "{}")).get(str(hydra_config.job.num)):
        case "raise": raise RuntimeError("diverged")
        case "exit": sys.exit(3)
        case "none": return None
        case "kill": os.kill(os.getpid(), signal.SIGKILL)
    return (config.x - 1) ** 2 + config.offset + abs(config.n - 2)

if __name__ == "__main__":
    main()
"""
SWEEP = ["hydra/sweeper=lowbudget", "x=interval(-2,3)", "hydra.sweeper.journal=tuning.jsonl"]


class App:
    def __init__(self, folder, monkeypatch):
        self.folder, self._monkeypatch = folder, monkeypatch
        (folder / "app.py").write_text(APP)
        (folder / "config.yaml").write_text("x: 0\nn: 2\noffset: 0\n")
        monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))

    def __call__(self, *arguments, status=0, faults=None, **keys):
        self._monkeypatch.setenv("FAULTS", json.dumps(faults or {}))
        keyed = [f"hydra.sweeper.{key}={value}" for key, value in keys.items()]
        command = [sys.executable, "app.py", "-m", *arguments, *keyed, "hydra.sweep.dir=out"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    @property
    def calls(self):
        return list(map(json.loads, (self.folder / "calls").read_text().splitlines()))

    @property
    def told(self):
        return snapshots.read(self.folder / "tuning.jsonl").told

    @property
    def results(self):
        return OmegaConf.to_container(OmegaConf.load(self.folder / "out/optimization_results.yaml"))


@pytest.fixture
def app(tmp_path, monkeypatch):
    return App(tmp_path, monkeypatch)


@pytest.mark.parametrize(
    ("sweep", "variable"),
    [
        ("interval(0,1)", Float(0, 1)),
        ("tag(log,interval(1e-5,1e-1))", Float(1e-5, 0.1, log=True)),
        ("int(interval(1,5))", Int(1, 5)),
        ("tag(log,int(interval(1,64)))", Int(1, 64, log=True)),
        ("range(1,9)", Int(1, 8)),
        ("range(9,0,-4)", Int(1, 9, step=4)),
        ("range(0,0.9,0.3)", Float(0, 0.6, step=0.3)),
        ("tag(log,range(1,9))", Int(1, 8, log=True)),
        ("a,b,a", Choice("a", "b")),
        ("1,'1',true,null,2.5", Choice(1, "1", True, None, 2.5)),
        ("choice([1,2],{a:b},inf)", Choice("[1,2]", "{a:b}", "inf")),
    ],
)
def test_a_sweep_becomes_a_variable(sweep, variable):
    found = Overrides([f"k={sweep}"], None).variables["k"]
    assert (type(found), repr(found)) == (type(variable), repr(variable))


def test_a_shuffled_range_is_a_choice():
    assert sorted(Overrides(["k=shuffle(range(3))"], None).variables["k"].values) == [0, 1, 2]


@given(st.integers(-20, 20), st.integers(1, 40), st.integers(1, 7), st.sampled_from([1, -1]))
def test_a_range_has_the_values_that_hydra_gives_it(start, length, step, sign):
    line = f"k=range({start},{start + sign * length},{sign * step})"
    expected = OverridesParser.create().parse_override(line).sweep_iterator()
    assert list(Overrides([line], None).variables["k"].numbers()) == sorted(expected)


def test_a_job_gets_each_choice_as_it_was_typed():
    line = r"""++k='a b,c','1',1,"it's",null,[x,'y z'],a\=b,'${other}'"""
    overrides, parse = Overrides([line, "~gone", "t='1,2'"], None), OverridesParser.create().parse_override
    jobs = [overrides.of_job({"++k": value}) for value in overrides.variables["++k"].values]
    assert [parse(job[0]).value() for job in jobs] == [
        "a b,c",
        "1",
        1,
        "it's",
        None,
        ["x", "y z"],
        "a=b",
        "${other}",
    ]
    assert jobs[0][1:] == ["~gone", "t='1,2'"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("k=1", "nothing to tune"),
        ("k=range(3,3)", r"Cannot tune k=range\(3,3\)"),
        ("k=range(0,3,0)", "a step that leads"),
        ("k=tag(log,interval(0,1))", "above zero"),
        ("hydra.job.name=a,b", "own keys"),
    ],
)
def test_a_wrong_sweep_is_refused(line, message):
    with pytest.raises(UsageError, match=message):
        Overrides([line], None)


def test_a_mistyped_tag_is_named(caplog):
    Overrides(["k=tag(lg,interval(1,2))"], None)
    assert "the tag lg has no effect" in caplog.text


def test_it_makes_the_points_of_minimize(app):
    app(*SWEEP, "n=range(1,6)", "offset=7", "hydra.job.chdir=true", budget=8, seed=3)
    variables = {"x": (-2, 3), "n": Int(1, 5)}
    expected = lowbudget.minimize(
        lambda x, n: (x - 1) ** 2 + 7 + abs(n - 2), variables=variables, budget=8, seed=3
    )
    assert [[call["x"], call["n"]] for call in app.calls] == expected.xs.tolist()
    assert app.results == {"name": "lowbudget", "best_params": expected.params, "best_value": expected.fun}
    campaign = lowbudget.Campaign(variables=variables, budget=8, seed=3, journal=app.folder / "tuning.jsonl")
    assert campaign.result().ys.tolist() == expected.ys.tolist()


def test_under_noise_it_saves_an_estimate_with_its_error(app):
    write = app.folder.joinpath("app.py").write_text
    write(
        APP.replace("import json,", "import json, random,").replace("config.offset", "random.gauss(0, 0.1)")
    )
    assert "an estimate, with a standard error" in app(*SWEEP, budget=12, noisy=True)
    assert 0 < app.results["standard_error"] < 1 and app.calls[-1] in app.calls[:-1]


def test_params_sweep_groups_and_give_way_to_the_command_line(app):
    (app.folder / "model").mkdir()
    for name, offset in (("small", 0), ("large", 50)):
        (app.folder / f"model/{name}.yaml").write_text(f"# @package _global_\noffset: {offset}\n")
    (app.folder / "config.yaml").write_text(
        "defaults: [_self_, {model: small}, {override hydra/sweeper: lowbudget}]\nx: 0\nn: 2\n"
        "hydra:\n  sweeper:\n    maximize: true\n    params:\n"
        "      model: glob(*)\n      x: interval(0, 1)\n      +extra: true, false\n      n: 4\n"
    )
    assert "Every point of the space has been tried" in app("x=1")
    assert len(app.calls) == 4 and {(call["x"], call["n"]) for call in app.calls} == {(1, 4)}
    assert app.results["best_value"] == 52 and app.results["best_params"].keys() == {"model", "+extra"}


def test_a_job_that_fails_is_one_failed_evaluation(app):
    shown = app(*SWEEP, budget=7, parallel=3, faults={0: "raise", 1: "exit", 3: "none"})
    errors = sorted(filter(None, (line.error for line in app.told)))
    assert errors == ["RuntimeError: diverged", "SystemExit: 3", "the job returned None, and not one number"]
    assert len(app.calls) == len(app.told) == 7 and 'app.py", line' in shown


def test_an_application_that_never_works_keeps_its_budget(app):
    shown = app(*SWEEP, budget=3, status=1, faults=dict.fromkeys(range(3), "raise"))
    assert (
        "No valid value in 3 evaluations. The first error: RuntimeError: diverged" in shown and not app.told
    )


def test_a_killed_sweep_pays_again_only_for_the_job_that_was_running(app):
    app(*SWEEP, budget=7, parallel=3, status=-9, faults={5: "kill"})
    app(*SWEEP, budget=7)
    points = [call["x"] for call in app.calls]
    assert len(points) == 8 + 1 and points[5] == points[7] and len(set(points)) == len(app.told) == 7
    assert all(float(line.value) == (line.x["x"] - 1) ** 2 for line in app.told)
    assert not list(app.folder.glob(".*.jobs"))


def test_another_config_is_not_mixed_into_a_journal(app):
    app(*SWEEP, budget=2)
    (app.folder / "config.yaml").write_text("x: 0.5\nn: 2\noffset: 1\n")
    shown = app(*SWEEP, budget=3, status=1)
    assert "differs: offset." in shown and "hydra.sweeper.reuse=true" in shown and "Traceback" not in shown
    app(*SWEEP, budget=3, reuse=True)
    assert len(app.calls) == 3


def test_a_file_that_it_reads_and_an_option_of_a_swept_group_are_watched(app):
    write(app.folder, "app.py", APP.replace("return (c", "return float(open('load.txt').read()) + (c"))
    write(app.folder, "load.txt", "1")
    for name in ("small", "large"):
        write(app.folder, f"model/{name}.yaml", "# @package _global_\noffset: 0")
    app(*SWEEP, "+model=small,large", budget=2, optimizer="random")
    used = f"model/{app.told[0].x['+model']}.yaml"
    write(app.folder, used, "# @package _global_\noffset: 5")
    write(app.folder, "load.txt", "2")
    shown = app(*SWEEP, "+model=small,large", budget=3, optimizer="random", status=1)
    assert used in shown and "load.txt" in shown and len(app.calls) == 2 + 2


def test_earlier_data_costs_no_budget(app):
    (app.folder / "old.csv").write_text("x,value\n1,0\n")
    app(*SWEEP, budget=1, data="old.csv")
    assert len(app.calls) == 1 and app.results["best_params"] == {"x": 1}


def test_a_mistyped_key_stops_before_any_job(app):
    assert "Could not override 'xx'" in app(*SWEEP, "xx=1,2", status=1)
    assert not (app.folder / "calls").exists()


def test_a_job_that_dies_under_submitit_loses_no_other(app):
    app(*SWEEP, "hydra/launcher=submitit_local", budget=3, parallel=3, faults={1: "kill"})
    assert [bool(line.error) for line in app.told] == [False, True, False]
    assert [call["x"] for call in app.calls].count(app.told[0].x["x"]) == 1


def test_an_application_that_does_not_use_it_imports_nothing_of_ours(app):
    code = (
        "import sys; from hydra.core.plugins import Plugins; Plugins.instance(); "
        "print(*[name for name in sys.modules if 'lowbudget' in name or name == 'numpy'])"
    )
    shown = subprocess.check_output([sys.executable, "-c", code], cwd=app.folder, text=True)
    assert shown.split() == ["hydra_plugins.lowbudget_sweeper"]


def test_an_error_that_echoes_a_token_is_journalled_without_it(app, monkeypatch):
    monkeypatch.setenv("TOKEN", "made4up5token6")
    (app.folder / "app.py").write_text(APP.replace('"diverged"', "config.token"))
    app(*SWEEP, "+token=${oc.env:TOKEN}", faults={"0": "raise"}, budget=2)
    text = (app.folder / "tuning.jsonl").read_text()
    assert "RuntimeError: ${oc.env:TOKEN}" in text and "made4up" not in text


def test_several_directions_give_the_solutions_of_a_front(app):
    (app.folder / "app.py").write_text(
        APP.replace("return (config.x - 1) ** 2 +", "return config.x, abs(config.x) +")
    )
    app(*SWEEP, budget=6, direction="[maximize,minimize]")
    xs = [call["x"] for call in app.calls]
    front = [x for x in xs if not any(other > x and abs(other) <= abs(x) for other in xs)]
    expected = [{"params": {"x": x}, "values": [x, abs(x)]} for x in sorted(front, reverse=True)]
    assert app.results["solutions"] == expected
