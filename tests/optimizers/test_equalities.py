"""Libraries on mixtures, each in its own way of stating one."""

from functools import partial

import numpy as np
import pytest

import lowbudget
from lowbudget import Choice, Float
from lowbudget.core.goal import Goal
from lowbudget.core.history import History
from lowbudget.core.objective import View
from lowbudget.core.space import Space
from lowbudget.optimizers.equalities import Shares
from tests.optimizers.shipped import component, every_optimizer

NAMES = ("a", "b", "c", "d")
BLEND = {"variables": dict.fromkeys(NAMES, (0, 1)), "constraints": ["a + b + c + d == 1"]}
BEST = np.array([0.55, 0.3, 0.15, 0.0])


def loss(a, b, c, d):
    return float(np.cosh([a, b, c, d] - BEST) @ [1, 2, 3, 4] - 10 + 0.1 * d)


def nearest_blend(x):
    """Held, Wolfe and Crowder's projection."""
    shift = ((np.sort(x)[::-1].cumsum() - 1) / np.arange(1, len(x) + 1)).max()
    return (x - shift).clip(0)


@pytest.mark.parametrize(
    ("name", "options", "count"), [("cobyqa", {}, 10), ("slsqp", {"eps": 1e-5, "ftol": 1e-11}, 14)]
)
def test_scipy_makes_the_points_of_a_direct_call_with_a_linear_constraint(name, options, count):
    """After its first step on a model, rounding errors decide between COBYQA's choices."""
    import cobyqa
    from scipy.optimize import LinearConstraint, minimize

    paid = []

    def on_the_simplex(x):
        blend = nearest_blend(x)
        if not any(np.allclose(blend, each, rtol=0, atol=1e-9) for each in paid):
            paid.append(blend)
        return loss(*blend)

    total = LinearConstraint(np.ones(4), 1, 1)
    solve = cobyqa.minimize if name == "cobyqa" else partial(minimize, method=name)
    solve(on_the_simplex, [0.25] * 4, bounds=[(0, 1)] * 4, constraints=total, options=options)
    made = lowbudget.minimize(loss, optimizer=name, budget=count, **BLEND).xs
    np.testing.assert_allclose(made, paid[:count], atol=5e-4)


@pytest.mark.parametrize("name", ["cobyqa", "slsqp"])
def test_scipy_keeps_an_equality_beside_a_constraint_on_an_output(name):
    keys = BLEND | {"objective": "y", "constraints": [*BLEND["constraints"], "cost <= 0.4"]}
    result = lowbudget.minimize(
        lambda **x: {"y": loss(**x), "cost": x["a"]}, optimizer=name, budget=70, **keys
    )
    assert result.params["a"] == pytest.approx(0.4, abs=1e-3)
    np.testing.assert_allclose(result.xs.sum(axis=1), 1)


@pytest.mark.parametrize("name", ["cobyqa", "slsqp"])
def test_an_equality_that_is_no_plane_is_left_to_lowbudget(name):
    keys = BLEND | {"variables": BLEND["variables"] | {"a": Float(0.01, 1, log=True)}}
    result = lowbudget.minimize(loss, optimizer=name, budget=70, **keys)
    assert result.fun < 0.5 * result.ys[0]


@every_optimizer(names=["optuna", "optuna_gp"])
def test_optuna_makes_the_points_of_the_transform_that_it_advises(name, monkeypatch):
    import optuna

    monkeypatch.setattr("lowbudget.optimizers.optuna.library_seed", lambda rng: 7)
    samplers, blends, budget = optuna.samplers, [], 20 if name == "optuna" else 12

    def objective(trial):
        amounts = -np.log(np.clip([trial.suggest_float(key, 0, 1) for key in NAMES], 1e-12, 1 - 1e-12))
        blends.append(amounts / amounts.sum())
        return loss(*blends[-1])

    sampler = (
        samplers.TPESampler(seed=7, multivariate=True) if name == "optuna" else samplers.GPSampler(seed=7)
    )
    optuna.create_study(sampler=sampler).optimize(objective, budget)
    made = lowbudget.minimize(loss, optimizer=name, budget=budget, **BLEND).xs
    np.testing.assert_allclose(made, blends, atol=1e-8 if name == "optuna" else 1e-3)


def test_the_transform_keeps_bounds_and_weights_and_can_be_undone():
    variables = {"heat": (20, 90), "a": (1, 9), "kind": Choice("x", "y"), "b": (0.5, 30), "c": (0, 20)}
    space = Space.from_user(variables=variables)
    goal = Goal.from_user(space, constraints=["2 * a + b + c == 18"])
    view = View(History(space, goal), component("optuna").region(space, goal), 10)
    shares = Shares(view)
    for point in np.random.default_rng(0).uniform(-5, 5, (20, view.dim)):
        blend = shares.blend(point)
        _, a, _, b, c = view.encoding.to_problem(blend, rounded=False)
        assert 2 * a + b + c == pytest.approx(18) and blend[[0, 4, 5]].tolist() == point[[0, 4, 5]].tolist()
        np.testing.assert_allclose(shares.blend(shares.point(blend)), blend, atol=1e-9)


@pytest.mark.parametrize("equalities", [["a - b == 0.2"], ["a + b == 1", "c + d == 1"]], ids=str)
@every_optimizer(names=["optuna"])
def test_optuna_searches_the_coordinates_that_other_equalities_leave(name, equalities):
    made = lowbudget.minimize(loss, optimizer=name, budget=12, **BLEND | {"constraints": equalities}).xs
    assert np.linalg.matrix_rank(made - made[0], 1e-6) == 4 - len(equalities)


@every_optimizer(names=["optuna"])
def test_without_the_transform_optuna_reaches_blends_that_lack_a_part(name):
    keys = BLEND | {"optimizer": name, "budget": 10}
    assert lowbudget.minimize(loss, **keys).xs.all()
    assert not lowbudget.minimize(loss, options={"shares": False}, **keys).xs.all()
