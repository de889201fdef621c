"""One contract, for every file in conf/optimizer/."""

import itertools
import logging
import math
import os
import pickle
import random
import sys
import tempfile
import threading
import warnings
from pathlib import Path

import numpy as np
import pytest

from lowbudget.benchmark import contract
from lowbudget.benchmark.run import run
from lowbudget.campaign.adapter import STOPPED_EARLY
from lowbudget.campaign.isolation import prepare
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from tests.optimizers.shipped import (
    NAMES,
    OPTIONS,
    budget_for,
    component,
    every_optimizer,
    is_costly,
    minimize,
)

BOX = [(-5, 5)] * 2
EXPLORING = [name for name in NAMES if name != "centre"]  # On a user's problem, it ends after one point.
CENTRE = "Searches beyond the centre"
# What `check` rightly says of these, as the docs do.
KNOWN = {
    "centre": [(CENTRE, "fault")],
    "qorandomsearch": [(CENTRE, "fault")],
    "sdiagonalcma": [(CENTRE, "fault")],
    "newuoa": [("Takes any problem", "limit")],
}
# Variants of CMA-ES and wizards, for which `cma` and `ngopt` stand in.
SHARE_AN_ADAPTER = [
    "defaultcma",
    "diagonalcma",
    "metamodel",
    "multicma",
    "multiscalecma",
    "ngopt16",
    "ngopt16rl",
    "specialrl",
]


def sphere(x):
    return float(np.sum((x - 1.0) ** 2))


class Counted:
    """The sphere, except on the calls (counted from 1) or in the half-space that it is told to spoil."""

    def __init__(self, on_calls=(), in_half=sphere):
        self.calls, self._on_calls, self._in_half = 0, dict(on_calls), in_half

    def __call__(self, x):
        self.calls += 1
        return self._on_calls.get(self.calls, self._in_half if x[0] > 0 else sphere)(x)


@every_optimizer(slow=["bads", "lamcts", "nomad", *SHARE_AN_ADAPTER])
def test_check_finds_nothing(name):
    if is_costly(name):
        # A few evaluations cannot show where it searches. The test after this one does.
        exam = contract.Examination(component(name), budget_for(name))
        moot = (contract.minimizes, contract.searches_beyond_the_centre)
        rules = contract.rules_for(component(name))
        results = [(title, list(rule(exam))) for title, rule in rules.items() if rule not in moot]
    else:
        results = list(contract.examine(component(name)))
    assert [(title, one.kind) for title, found in results for one in found] == KNOWN.get(name, []), results


@every_optimizer(names=["ax", "bo", "optuna_gp", "smac", "smac2"])
def test_a_costly_model_leads_down_a_slope(name):
    """One uniform point in 800 lies this far down."""
    assert minimize(name, lambda x: x[0] + x[1], BOX, budget=40 if name == "smac2" else 14).fun < -9.5


@pytest.mark.parametrize("budget", [1, 5, 23])
@every_optimizer(names=EXPLORING)
def test_the_budget_is_exact_in_ten_dimensions(name, budget):
    function, budget = Counted(), min(budget, budget_for(name))
    result = minimize(name, function, [(-5, 5)] * 10, budget=budget)
    assert (function.calls, result.nfev, result.success) == (budget, budget, True)


@every_optimizer(names=EXPLORING)
def test_nan_never_becomes_the_best(name):
    function = Counted({1: lambda x: math.nan, 5: lambda x: math.nan})
    result = minimize(name, function, BOX, budget=budget_for(name) + 2)
    assert function.calls == budget_for(name) + 2
    assert np.flatnonzero(np.isnan(result.ys)).tolist() == [0, 4]
    assert result.fun == np.nanmin(result.ys) == sphere(result.x)


@every_optimizer(names=EXPLORING)
def test_a_spoilt_half_of_the_box_does_not_end_the_run(name):
    bad = itertools.cycle([math.inf, -math.inf, None, 1e300])
    function = Counted({1: lambda x: 1 / 0, 2: sphere}, in_half=lambda x: next(bad))
    # The second point works only once, which would rightly pass for an outage.
    result = minimize(name, function, BOX, budget=budget_for(name) + 1, max_errors=None)
    assert function.calls == budget_for(name) + 1
    assert result.fun == sphere(result.x)


@every_optimizer()
def test_ties_do_not_crash_it(name):
    trial = contract.Examination(component(name), budget_for(name)).run(lambda x, _: float(x[0] > 1))
    assert (trial.error, trial.crash, trial.history.spent) == ("", None, budget_for(name))


@every_optimizer()
def test_twelve_variables_keep_their_order(name):
    """A library that sorts x10 before x2 would hand the start back shuffled, or search around that."""
    start = np.linspace(-4.4, 4.4, 12)
    made = minimize(name, sphere, [(-5, 5)] * 12, x0=start, budget=budget_for(name, 14)).xs
    shuffled = start[np.argsort([f"x{index}" for index in range(12)])]
    assert made[0].tolist() == start.tolist()
    assert np.isclose(made, shuffled)[:, shuffled != start].sum(axis=1).max() < 5


@every_optimizer()
def test_units_do_not_matter(name):
    """Given the same values, it makes the same points in a tiny, a huge and a distant interval."""
    # A model would hit a sphere's optimum twice, and rounding would decide whether that is one point.
    # It would also decide between axes that are alike.
    usual = minimize(name, lambda x: sphere(x * [1, 0.7, 1.3]) ** 0.7, [(-5, 5)] * 3)
    lower, upper = np.array([1e-9, -1e300, 1e6]), np.array([2e-9, 1e300, 1e6 + 1])
    values = iter(usual.ys)
    odd = minimize(name, lambda x: next(values), np.column_stack([lower, upper]))
    # Scout's models read its points back from the history, rounded, and that adds up.
    count = 25 if name == "scout" else None
    shares, usual_shares = (odd.xs - lower) / (upper - lower), (usual.xs + 5) / 10
    np.testing.assert_allclose(shares[:count], usual_shares[:count], atol=1e-6 if count else 1e-9)


@pytest.mark.parametrize("bounds", [[(-3, 7), (0, 4)], None], ids=["box", "unbounded"])
@every_optimizer(names=EXPLORING)
def test_the_users_start_comes_first(name, bounds):
    trial = minimize(name, sphere, bounds, x0=[6.9, 0.0])
    assert trial.xs[0].tolist() == [6.9, 0.0]
    assert (trial.success, trial.nfev) == (True, budget_for(name))


@pytest.mark.parametrize("functions", [(5, 12), pytest.param((1, 7, 23), marks=pytest.mark.full)], ids=str)
@every_optimizer()
def test_no_exception_restarts_it_on_bbob(name, functions):
    optimizer = shipped_optimizer(name, **OPTIONS.get(name, {}))
    # A sphere and a slope are solved exactly, f7 has plateaus, f12 values up to 1e10, and f23 is rugged.
    for function in functions:
        spec = RunSpec(optimizer, shipped_problem(f"bbob/f{function}", dim=2), budget_for(name, 90), 0)
        result = run(spec)
        assert result.record.status == "done"
        assert [note for note in result.details.notes if note.text != STOPPED_EARLY] == []


@every_optimizer(names=EXPLORING)
def test_ctrl_c_gets_through_the_library(name):
    def interrupt(x):
        raise KeyboardInterrupt

    threads, function = threading.enumerate(), Counted({3: interrupt})
    with pytest.raises(KeyboardInterrupt) as caught:
        minimize(name, function, BOX)
    assert (function.calls, caught.value.result.nfev, caught.value.result.restarts) == (3, 2, 0)
    assert threading.enumerate() == threads


def process_state():
    torch = sys.modules.get("torch")
    loggers = [logging.getLogger(name) for name in ("", "ax", "BADS", "hyperopt", "optuna", "smac")]
    return {
        "numpy": pickle.dumps(np.random.get_state()),
        "python": random.getstate(),
        "torch": torch and (torch.get_rng_state().numpy().tobytes(), torch.get_default_dtype()),
        "logging": [(list(logger.handlers), logger.propagate) for logger in loggers],
        "levels": (logging.root.level, logging.root.manager.disable),
        "warnings": list(warnings.filters),
        "floats": (np.geterr(), np.get_printoptions()),
        "streams": (sys.stdout, sys.stderr),
        "environment": (dict(os.environ), Path.cwd(), threading.current_thread()),
    }


@every_optimizer(costly_too=True)
def test_neither_the_caller_nor_the_function_notices_it(name, tmp_path, monkeypatch, capfd, caplog):
    prepare(component(name))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    caplog.set_level(logging.INFO)
    before, threads, seen = process_state(), threading.enumerate(), []

    def function(x):
        seen.append(process_state())
        return sphere(x)

    result = minimize(name, function, BOX, x0=[2.0, -1.0])
    assert result.success
    assert {key for state in [*seen, process_state()] for key in state if state[key] != before[key]} == set()
    assert threading.enumerate() == threads
    assert (list(tmp_path.iterdir()), tuple(capfd.readouterr()), caplog.messages) == ([], ("", ""), [])
