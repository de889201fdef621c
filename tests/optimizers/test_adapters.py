"""What the adapters of the other libraries add to them."""

import logging
from importlib import import_module

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lowbudget
from lowbudget.benchmark.contract.probe import watch
from lowbudget.benchmark.run import run
from lowbudget.components import library
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.core.encoding import RADIUS
from lowbudget.core.space import Space
from lowbudget.optimizers import smac
from lowbudget.optimizers.ax import Ax
from tests.optimizers.shipped import budget_for, component, every_optimizer, minimize

BOX = [(-5, 5)] * 2
LOCAL = ["bobyqa", "cobyqa", "newuoa", "nlopt_cobyla", "slsqp"]


def sphere(x):
    return float(np.sum((x - 1.0) ** 2))


@pytest.mark.parametrize("name", LOCAL)
def test_a_solver_that_converged_restarts_from_a_new_point(name):
    trial = watch(component(name), lambda x, _: sphere(x), Space.box(2, RADIUS), 200, seed=0)
    starts = trial.points[[0, *(note.evaluation for note in trial.restarts)]]
    assert trial.crash is None
    assert len(np.unique(starts, axis=0)) == len(starts) > 2
    assert starts[0].tolist() == [0, 0]
    assert np.abs(starts).max() <= 4


@pytest.mark.parametrize("name", ["bobyqa", "cobyqa", "newuoa", "nlopt_cobyla"])
@pytest.mark.parametrize(("bounds", "step", "expected"), [(BOX, None, 2), (None, None, 1), (BOX, 0.5, 0.5)])
def test_the_first_step(name, bounds, step, expected):
    result = lowbudget.minimize(sphere, bounds, dim=2, budget=2, optimizer=name, options={"step": step})
    assert result.xs.tolist() == [[0, 0], [expected, 0]]


@settings(max_examples=60)
@given(
    name=st.sampled_from([*LOCAL, "cmafmin2", "lqcma"]),
    start=st.lists(st.sampled_from([-5.0, 5.0]) | st.floats(-5, 5), min_size=2, max_size=4),
    budget=st.integers(1, 30),
)
def test_any_start_and_budget_keep_the_contract(name, start, budget):
    space = Space.from_user([(-5, 5)] * len(start), x0=start)
    trial = watch(component(name), lambda x, _: sphere(x), space, budget, seed=0)
    assert (trial.error, trial.crash, trial.outside, trial.history.spent) == ("", None, None, budget)
    assert trial.points[0].tolist() == start


def test_newuoa_refuses_one_free_variable():
    with pytest.raises(lowbudget.UsageError, match="needs at least two variables"):
        lowbudget.minimize(sphere, [(0, 1), (3, 3)], optimizer="newuoa")


def test_a_file_in_the_working_folder_does_not_steer_pycma(tmp_path, monkeypatch):
    usual = minimize("cmafmin2", sphere, BOX).xs
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cma_signals.in").write_text("{'maxiter': 1}")
    np.testing.assert_array_equal(minimize("cmafmin2", sphere, BOX).xs, usual)


@every_optimizer(names=["ax", "bo", "de", "hyperopt", "optuna", "optuna_gp", "pso", "smac", "smac2"])
def test_a_sampler_learns_the_value_of_the_users_start(name):
    def points(at_start):
        function = lambda x: at_start if x.tolist() == [4, -3] else sphere(x)  # noqa: E731
        return minimize(name, function, BOX, x0=[4, -3], budget=budget_for(name, 70)).xs

    assert not np.array_equal(points(-10.0), points(1000.0))


@every_optimizer(names=["bads", "optuna_gp"], costly_too=True)
def test_a_failed_first_evaluation_does_not_blind_a_gaussian_process(name):
    failures = [np.nan]
    assert minimize(name, lambda x: failures.pop() if failures else sphere(x), BOX, budget=25).fun < 0.01


@every_optimizer(names=["bads"])
def test_bads_does_not_set_up_the_callers_logging(name, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    minimize(name, sphere, BOX, budget=3)
    assert logging.root.handlers == []


def told(monkeypatch, module, maker, name, problem, options):
    """The keywords with which a run on this problem, or on a user's, builds one of a library's objects."""
    calls, original = [], getattr(import_module(module), maker)
    monkeypatch.setattr(
        f"{module}.{maker}", lambda *args, **keys: calls.append(keys) or original(*args, **keys)
    )
    if problem:
        record = run(RunSpec(shipped_optimizer(name), shipped_problem(problem, **options), 3, 0)).record
        assert (record.status, record.restarts) == ("done", 0)
    else:
        minimize(name, sphere, BOX, budget=3)
    return calls[-1]  # An optimizer may build one before, to load its library.


@every_optimizer(names=["bads", "optuna_gp", "smac2"], costly_too=True)
@pytest.mark.parametrize(
    ("problem", "options", "noise"),
    [
        ("bbob/f1", {"dim": 2}, False),
        ("gym/mountaincarcontinuous-v0", {"protocol": "paired"}, False),
        ("gym/mountaincarcontinuous-v0", {"protocol": "noisy"}, True),
        (None, {}, None),
    ],
)
def test_a_library_is_told_what_is_known_of_the_noise(name, problem, options, noise, monkeypatch):
    case = name, problem, options
    if name == "bads":
        assert told(monkeypatch, "pybads", "BADS", *case)["options"].get("uncertainty_handling") is noise
    elif name == "optuna_gp":
        keys = told(monkeypatch, "optuna.samplers", "GPSampler", *case)
        assert keys["deterministic_objective"] is (noise is False)
    else:
        assert told(monkeypatch, "smac", "Scenario", *case)["deterministic"] is (noise is False)


@every_optimizer(names=["smac2"], costly_too=True)
def test_smac_repeats_points_only_under_known_noise(name):
    noisy = shipped_problem("gym/mountaincarcontinuous-v0", protocol="noisy")
    assert len(np.unique(run(RunSpec(shipped_optimizer(name), noisy, 4, 0)).points, axis=0)) < 4
    assert len(np.unique(minimize(name, sphere, BOX, budget=4).xs, axis=0)) == 4


@every_optimizer(names=["smac2"])
def test_smacs_lighter_forest_makes_the_points_of_its_own(name, monkeypatch):
    spec = RunSpec(shipped_optimizer(name), shipped_problem("bbob/f8", dim=2), 8, 0)
    ours = run(spec).points
    monkeypatch.setattr(smac, "_forest", lambda scenario: None)
    np.testing.assert_array_equal(run(spec).points, ours)


@pytest.mark.pinned
@every_optimizer(names=["ax"], costly_too=True)
def test_ax_gets_its_method_which_names_a_new_optimizer_only_when_changed(name, monkeypatch):
    from ax.api.client import Client

    methods, configure = [], Client.configure_generation_strategy

    def watched(client, **keys):
        methods.append(keys["method"])
        configure(client, **keys)

    monkeypatch.setattr(Client, "configure_generation_strategy", watched)
    shipped = lowbudget.reference().query("optimizer == 'ax'")["optimizer_id"]
    assert set(shipped) == {shipped_optimizer(name).digest}
    monkeypatch.setattr(Ax, "libraries", component(name).libraries)  # The first points need no JAX.
    lowbudget.minimize(sphere, BOX, budget=2, optimizer=name, options={"method": "quality"})
    assert methods == ["quality"]
    assert shipped_optimizer(name, method="quality").digest not in set(shipped)


def test_axs_quality_method_is_refused_without_its_sampler(monkeypatch):
    """Each of its model's steps would fail, and the restarts would make a Sobol search of it."""
    monkeypatch.setattr(library, "installed_version", lambda name: None if name == "jax" else "1")
    assert shipped_optimizer("ax").name == "ax"
    with pytest.raises(lowbudget.UsageError, match=r"needs jax.*\[ax-quality\]"):
        shipped_optimizer("ax", method="quality")
