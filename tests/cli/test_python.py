"""`lowbudget.sweep`."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import hydra
import numpy as np
import pandas as pd
import pytest

import lowbudget
from tests.sweeping import CLOCKS, results, write


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_it_makes_the_command_lines_runs_and_returns_only_its_own(cli, capsys, tmp_path):
    cli("optimizer=random,cobyla", "problem=bbob/f15", "problem.dim=2,3", "seed=0,2", "wandb=off", "store=a")
    keys = {"optimizer": ["random", "cobyla"], "problem": "glob(bb*/f15)", "problem__dim": np.array([2, 3])}
    runs = lowbudget.sweep(**keys, seed=range(0, 4, 2), store=Path("b"), wandb=False)
    pd.testing.assert_frame_equal(runs.drop(columns=CLOCKS), results(tmp_path / "a"))
    assert len(lowbudget.sweep("store=a", **keys, seed=2, wandb=False)) == 4
    assert "4 already stored, 0 to run" in capsys.readouterr().out


def test_a_users_problem_is_given_in_pythons_values(tmp_path):
    write(tmp_path, "m.py", "def f(n, kind, w): return {'cost': n + w, 'size': len(kind)}")
    variables = {"n": lowbudget.Int(1, 3), "kind": lowbudget.Choice("a, b", "1"), "w": (0, 1e-7)}
    (run,) = lowbudget.sweep(
        problem="function",
        problem__target="m.py:f",
        problem__variables=variables,
        problem__objective="cost",
        problem__constraints=["size <= 1", "n >= ${oc.env:NOT_SET,2}"],
        optimizer="random",
        budget=20,
        wandb=False,
    ).to_dict("records")
    assert (run["x.n"], run["x.kind"], run["feasible"]) == (2, "1", True) and run["x.w"] <= 1e-7


def test_names_and_choices_that_hydras_grammar_cannot_hold_arrive_as_they_are(tmp_path, cli):
    write(tmp_path, "m.py", "def f(**point): return point['flow (l/min)'] + len(point['kind'])")
    variables = {"flow (l/min)": (1, 2), "kind": lowbudget.Choice("a\\", "${b}'")}
    keys = {"problem": "function", "problem__target": "m.py:f", "optimizer": "random", "wandb": False}
    (run,) = lowbudget.sweep(**keys, problem__variables=variables, budget=10).to_dict("records")
    assert run["x.kind"] == "a\\" and run["best"] == run["x.flow (l/min)"] + 2
    assert "lowbudget.sweep(problem='function', " in cli("status").stdout


def test_it_leaves_a_hydra_application_as_it_was_and_works_in_a_thread(tmp_path):
    write(tmp_path, "app/config.yaml", "rate: 3")
    before = list(sys.path), dict(os.environ)
    with hydra.initialize_config_dir(str(tmp_path / "app"), version_base="1.3"), ThreadPoolExecutor() as pool:
        call = pool.submit(lowbudget.sweep, hydra__job__env_set={"A": "a,b"}, optimizer="random", wandb=False)
        assert call.result()["status"].tolist() == ["done"]
        assert hydra.compose("config") == {"rate": 3}
    assert (sys.path, dict(os.environ)) == before


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"optimiser": "cma"}, "Did you mean 'optimizer'"),
        ({"seed": []}, "no values"),
        ({"seed": range(10**30)}, "past the limit"),
        ({"problem__dim": 2, "problem.dim": "3"}, "given twice"),
        ({"store": ["a", "b"]}, "cannot be swept"),
        ({"problem": "function", "problem__target": lambda x: 0}, "model.py:gain"),
    ],
)
def test_a_wrong_call_raises(keys, message):
    with pytest.raises(lowbudget.UsageError, match=message):
        lowbudget.sweep(**keys)
