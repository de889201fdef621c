"""Whole runs, on a function for each of scout's parts."""

import math
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import rosen

import lowbudget
from lowbudget.optimizers.scout.loop import attempt, opening, search

scout = partial(lowbudget.minimize, optimizer="scout")
CENTRE = np.array([3.7, -4.1, 1.3, -2.9])
ROTATION = np.linalg.qr(np.random.default_rng(0).standard_normal((4, 4)))[0]


def box(dim):
    return [(-5, 5)] * dim


def bowl(x):
    return float(np.sum((ROTATION @ (x - CENTRE) * [1, 2, 3, 4]) ** 2))


def typical(function, *bounds, **arguments):
    """The median result of three seeds. Any one run may be sent elsewhere by how a processor rounds."""
    return np.median([scout(function, *bounds, seed=seed, **arguments).fun for seed in range(3)])


def verdicts(function, monkeypatch, **arguments):
    """What each test for a sum found."""
    found, adds_up = [], opening.adds_up
    monkeypatch.setattr(opening, "adds_up", lambda *given: found.append(adds_up(*given)) or found[-1])
    scout(function, **arguments)
    return found


@pytest.mark.parametrize("seed", range(8))
def test_the_test_for_a_sum_tells_two_variables_that_interact(seed, monkeypatch):
    arguments = {"bounds": box(2), "budget": 6, "seed": seed}
    assert verdicts(lambda x: np.cosh(x[0] - 3) + abs(x[1] - 4), monkeypatch, **arguments) == [True]
    assert verdicts(lambda x: np.hypot(x[0] - 3, x[1] - 4), monkeypatch, **arguments) == [False]


def test_a_function_that_only_seemed_a_sum_goes_to_the_model():
    def hidden(x):
        return np.sum((x - 4) ** 2) + (x[0] > 3) * (x[0] - 3) ** 2 * (x[1] - x[0] - 0.5) ** 2

    assert typical(hidden, box(2), budget=70) < 1 / 12  # the best with only one variable moved is 1/8


def test_a_rugged_sum_is_solved():
    def rastrigin(x):
        return np.sum((x - CENTRE) ** 2 + 10 - 10 * np.cos(2 * np.pi * (x - CENTRE)))

    assert typical(rastrigin, box(4), budget="100d") < 1e-8


def test_a_slope_leads_to_the_corner():
    assert scout(lambda x: x @ [1, -2, 3, -4], box(4), budget=20).x.tolist() == [-5, 5, -5, 5]


@pytest.mark.parametrize("space", [{"bounds": box(4)}, {"dim": 4}, {"bounds": box(4), "x0": [5, 5, -5, 5]}])
def test_a_rotated_bowl_is_solved_from_any_start(space):
    assert typical(bowl, budget=60, **space) < 1e-8


def test_a_curved_valley_is_followed():
    assert typical(rosen, x0=[-1.2, 1], budget=120) < 1e-8


def test_a_narrow_ridge_is_followed():
    """About a third of the runs stall on its walls, and rounding decides which."""

    def ridge(x):
        z = ROTATION @ (x - CENTRE)
        return 1e4 * np.sinh(z[0]) ** 2 + np.sum(z[1:] ** 2)

    assert sum(scout(ridge, box(4), budget=150, seed=seed).fun < 1e-4 for seed in range(16)) >= 4


def test_noise_does_not_hide_that_an_unbounded_function_is_a_bowl():
    noise = np.random.default_rng(0)
    ends = [scout(lambda x: bowl(x) * noise.normal(1, 0.01), dim=4, budget=100, seed=n).x for n in range(3)]
    assert np.median([bowl(x) for x in ends]) < 1e-4


def test_a_failing_region_next_to_the_optimum_and_around_the_start():
    def fenced(x):
        return bowl(x) if 0.5 < x[0] < 4 else math.nan

    assert math.isnan(scout(fenced, box(4), budget=20).ys[0])
    assert typical(fenced, box(4), budget=120) < 1e-4


def test_a_restart_finds_the_deeper_well():
    def wells(x):
        return min(np.hypot(*(x - 0.5)) ** 3 + 1, np.hypot(*(x + 4)) ** 2 / 3)

    assert typical(wells, box(2), budget=250) < 1e-6


@pytest.mark.parametrize("scale", [1e-1, 1e2, 1e5])
def test_the_ladder_leaves_a_plateau_of_any_width(scale):
    assert scout(lambda x: -float(x[0] > scale), dim=8, budget=100).fun == -1


@pytest.mark.parametrize("start", [{"dim": 3}, {"bounds": [(0, None)] * 3, "x0": [1, 1, 1], "noisy": True}])
def test_only_gains_lead_it_beyond_a_million_steps(start):
    assert 1e3 < np.abs(scout(lambda x: 1.0, budget=40, **start).xs).max() <= 1e6
    assert scout(lambda x: -x[0], budget=70, **start).x[0] > 1e7


def test_a_smooth_well_that_is_flat_at_the_start_is_solved():
    def well(x):
        return min(1, np.hypot(x[0] - 1, 2 * x[1] - x[0] - 2) ** 2 / 4)

    assert typical(well, dim=2, budget=300) < 1e-10


def test_many_variables_are_searched_in_blocks(monkeypatch):
    monkeypatch.setattr(search, "_MAX_MODEL_DIM", 3)
    assert typical(lambda x: np.linalg.norm(x - np.linspace(-4, 4, 10)), box(10), budget=200) < 0.05


def test_a_full_trail_keeps_its_best_point(monkeypatch):
    monkeypatch.setattr(attempt, "_CAPACITY", 4)
    seen = []

    def optimizer(objective, rng):
        path = attempt.Attempt(objective, objective.x0)
        while objective.remaining:
            path(rng.uniform(-5, 5, 4))
            seen.append((path.least, bowl(path.best), len(path.values)))

    result = lowbudget.minimize(bowl, box(4), budget=40, optimizer=optimizer)
    least, at_best, sizes = np.array(seen).T
    assert least.tolist() == at_best.tolist() == np.minimum.accumulate(result.ys)[1:].tolist()
    assert sizes.max() == 4


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    values=st.lists(st.floats() | st.sampled_from([0.0, 1.0, 1e100]), min_size=1, max_size=12),
    dim=st.integers(1, 4),
    bounded=st.booleans(),
)
def test_no_values_can_crash_it(values, dim, bounded):
    answers = iter(values * 40)
    result = scout(lambda x: next(answers), box(dim) if bounded else None, dim=dim, budget=40)
    assert (result.nfev, result.restarts) == (40, 0)


@pytest.mark.full
@pytest.mark.parametrize(("dim", "budget"), [(3000, 6000), (2, 10_000)])
def test_large_runs_need_no_restart(dim, budget):
    result = scout(lambda x: np.linalg.norm(x - 1.3), box(dim), budget=budget)
    assert result.restarts == 0
    assert result.fun < 0.6 * result.ys[0]
