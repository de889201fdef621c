"""The optimizers that stand on the Gaussian process, where such a model is apt to break."""

import itertools

import numpy as np
import pytest

import lowbudget

each_optimizer = pytest.mark.parametrize("name", ["turbo", "turbo20", "lamcts", "lamcts_turbo"])


def sphere(x):
    return float(np.sum((x - 0.3) ** 2))


HARD = {
    "flat": lambda x: 7.0,
    "plateaus": lambda x: np.floor(sphere(x)),
    "huge": lambda x: 1e100 * sphere(x),
    "cliff": lambda x: 1e300 if x[0] > 0.5 else sphere(x),
    "tiny": lambda x: 1e-300 * sphere(x),
    "corner": lambda x: x.sum(),
    "mostly failing": lambda x: sphere(x) if x[0] > 0.8 else np.nan,
    "always failing": lambda x: np.nan,
}


def minimize(name, f, dim, budget, **more):
    result = lowbudget.minimize(f, [(-1, 1)] * dim, budget=budget, optimizer=name, **more)
    assert (result.nfev, result.restarts) == (budget, 0)
    return result


@each_optimizer
@pytest.mark.parametrize("kind", HARD)
@pytest.mark.parametrize(("dim", "budget"), [(2, 80), pytest.param(1, 300, marks=pytest.mark.full)])
def test_never_crashes(name, kind, dim, budget):
    minimize(name, HARD[kind], dim, budget)


@each_optimizer
@pytest.mark.parametrize(("dim", "budget"), [(1, 1), (1, 75), pytest.param(264, 80, marks=pytest.mark.full)])
def test_takes_any_size(name, dim, budget):
    minimize(name, sphere, dim, budget)


@pytest.mark.parametrize("name", ["turbo", "lamcts"])
def test_an_early_failure_steers_the_search_as_the_worst_value_would(name):
    def points(first):
        calls = itertools.count()
        return minimize(name, lambda x: min(sphere(x), 1.0) if next(calls) else first, 3, 45).xs

    np.testing.assert_array_equal(points(np.nan), points(1.0))


@each_optimizer
def test_the_start_is_the_first_point_of_the_first_design_only(name):
    start = [0.123, -0.9]
    given, free = (minimize(name, sphere, 2, 80, x0=x0).xs for x0 in (start, None))
    assert np.flatnonzero(np.isclose(given, start).all(axis=1)).tolist() == [0]
    np.testing.assert_allclose(given[1:20], free[1:20])
