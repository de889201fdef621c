"""What the adapters of the other libraries add to them."""

import logging

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lowbudget
from lowbudget.core.frame import RADIUS
from lowbudget.core.space import Space
from lowbudget.execution.contract.probe import watch
from lowbudget.optimizers.bridge import variable_names
from tests.optimizers.shipped import budget_for, component, every_optimizer, minimize

BOX = [(-5, 5)] * 2
LOCAL = ["bobyqa", "cobyqa", "newuoa", "slsqp"]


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


@pytest.mark.parametrize("name", ["bobyqa", "cobyqa", "newuoa"])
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
    assert (trial.error, trial.crash, trial.outside, trial.trace.count) == ("", None, None, budget)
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


@given(st.integers(1, 1200))
def test_variable_names_are_sorted_and_distinct(dim):
    assert sorted(set(variable_names(dim))) == variable_names(dim)
    assert len(variable_names(dim)) == dim
