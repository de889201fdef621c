"""The solvers that need residuals."""

import math
from contextlib import suppress

import numpy as np
import pytest

import lowbudget
from lowbudget.benchmark.run import run
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.core.errors import UsageError
from tests.optimizers.shipped import FOR_FITS, every_optimizer

BOX = [(-5, 5)] * 2
TIMES = np.linspace(0, 1, 8)
each_solver = every_optimizer(names=FOR_FITS)


def decay(x):
    return x[0] * np.exp(x[1] * TIMES) - 2 * np.exp(-1.5 * TIMES)


def directly(name, f, dim):
    bounds = np.full(dim, -5.0), np.full(dim, 5.0)
    if name == "dfols":
        import dfols

        dfols.solve(f, np.zeros(dim), bounds=bounds, rhobeg=2)
    else:
        from scipy.optimize import least_squares

        least_squares(f, np.zeros(dim), bounds=bounds, method="dogbox", x_scale=2)


@pytest.mark.parametrize("problem", ["fit/nist_rat43", "fit/mw_osborne2"])
@each_solver
def test_it_makes_the_points_of_a_direct_call(name, problem):
    chosen, values = shipped_problem(problem), []
    evaluate, dim = chosen.component.open(0).evaluate, chosen.component.space.dim

    def residuals(x):
        values.append(np.square(found := evaluate(x, 0)).sum())
        if len(values) == 4 * dim:
            raise TimeoutError
        return found

    with suppress(TimeoutError):
        directly(name, residuals, dim)
    assert run(RunSpec(shipped_optimizer(name), chosen, 4 * dim, 0)).values.tolist() == values


@each_solver
def test_a_problem_without_residuals_is_refused_before_any_evaluation(name):
    with pytest.raises(UsageError, match="needs the residuals of a fit"):
        lowbudget.minimize(pytest.fail, BOX, optimizer=name)


@pytest.mark.parametrize("budget", [1, 2, 70])
@pytest.mark.parametrize("bounds", [BOX, None], ids=["box", "unbounded"])
@each_solver
def test_it_begins_at_the_start_and_spends_its_budget_in_silence(name, bounds, budget, capfd, recwarn):
    result = lowbudget.minimize(decay, bounds, x0=[5, 0], residuals=True, optimizer=name, budget=budget)
    assert (result.xs[0].tolist(), result.nfev) == ([5, 0], budget)
    assert (tuple(capfd.readouterr()), list(recwarn)) == (("", ""), [])


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
@each_solver
def test_it_fits_in_any_units(name, unit):
    result = lowbudget.minimize(lambda x: unit * decay(x), BOX, residuals=True, optimizer=name, budget=40)
    np.testing.assert_allclose(result.x, [2, -1.5], atol=1e-4)


@each_solver
def test_it_gets_past_failures_at_its_start_and_on_its_way(name):
    calls = iter(range(100))

    def spoilt(x):
        return [math.nan] if next(calls) in (0, 4) else decay(x)

    result = lowbudget.minimize(spoilt, BOX, residuals=True, optimizer=name, budget=100)
    assert np.flatnonzero(np.isnan(result.ys)).tolist() == [0, 4] and result.fun < 1e-8


@each_solver
def test_it_is_kept_from_a_fit_that_breaks_a_constraint(name):
    def outputs(x):
        return {"misfit": decay(x), "height": x[0]}

    keys = {"objective": "misfit", "constraints": ["height <= 1"], "residuals": True}
    made = lowbudget.minimize(outputs, BOX, optimizer=name, budget=40, **keys).xs
    assert not np.isclose(made, [2, -1.5], atol=1e-3).all(axis=1).any()
