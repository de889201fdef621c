"""Libraries on mixtures, each in its own way of stating one."""

import numpy as np
import pytest

import lowbudget
from lowbudget import Float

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
    from scipy.optimize import LinearConstraint, minimize

    paid = []

    def on_the_simplex(x):
        blend = nearest_blend(x)
        if not any(np.allclose(blend, each, rtol=0, atol=1e-9) for each in paid):
            paid.append(blend)
        return loss(*blend)

    total = LinearConstraint(np.ones(4), 1, 1)
    minimize(on_the_simplex, [0.25] * 4, method=name, bounds=[(0, 1)] * 4, constraints=total, options=options)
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
