"""Whole runs, on a function for each of scout's parts."""

import math
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import rosen

import lowbudget
from lowbudget import Campaign, Int
from lowbudget.optimizers.scout.steps import descending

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


def steps(function, size=1, **arguments):
    """The kind of step that made each point."""
    campaign, kinds = Campaign(**arguments), []
    while trials := campaign.ask(size):
        for trial in trials:
            kinds.append(trial.memo["step"]["kind"] if trial.memo else trial.origin)
            campaign.tell(trial.id, function(trial.x))
    return kinds


def test_line_steps_are_for_effects_that_add_up():
    def count(function):
        return sum("line" in steps(function, bounds=box(2), budget=8, seed=seed) for seed in range(8))

    assert count(lambda x: np.cosh(x[0] - 3) + abs(x[1] - 4)) == 8
    assert count(lambda x: np.hypot(x[0] - 3, x[1] - 4)) == 0


def ellipsoid(x):
    return float(10 ** np.linspace(0, 6, 10) @ (x - np.linspace(-3.3, 3.9, 10)) ** 2)


def coupled(x):
    return ellipsoid(x) + 1e-6 * (x.sum() - 3) ** 2


@pytest.mark.parametrize("function", [ellipsoid, coupled, lambda x: float(f"{ellipsoid(x):.6g}")])
def test_a_weak_coupling_or_rounded_values_cost_a_sum_little(function):
    assert typical(function, box(10), budget=80) < 1e-3


def test_a_second_worker_costs_a_sum_little():
    def least(seed):
        campaign = Campaign(bounds=box(10), budget=80, seed=seed)
        while trials := campaign.ask(2):
            for trial in trials:
                campaign.tell(trial.id, ellipsoid(trial.x))
        return campaign.result().fun

    assert np.median([least(seed) for seed in range(3)]) < 1e-4


def test_an_integer_with_a_thousand_values_costs_a_sum_little():
    variables = {"n": Int(0, 1000), **{f"x{at}": (-5, 5) for at in range(9)}}

    def function(n, **others):
        return ellipsoid(np.array([n / 100 - 5, *others.values()]))

    assert typical(function, variables=variables, budget=80) < 1e-3


def test_a_constraint_that_always_holds_changes_no_point():
    keys = {"objective": "f", "constraints": ["g <= 21"]}
    limited = scout(lambda x: {"f": bowl(x), "g": x.sum()}, box(4), budget=40, **keys)
    assert limited.xs.tolist() == scout(bowl, box(4), budget=40).xs.tolist()


@pytest.mark.parametrize("penalty", [1e6, 1e30])
@pytest.mark.parametrize("noise", [0, 0.05])
def test_a_penalty_is_about_as_good_as_a_failure(penalty, noise):
    def end(bad, seed):
        rng = np.random.default_rng(seed)

        def function(x):
            return bad if x[0] + x[1] > 0.7 else rng.normal(np.sum((x + 1.7) ** 2) / 10, noise)

        return np.sum((scout(function, box(3), budget=30, noisy=bool(noise), seed=seed).x + 1.7) ** 2) / 10

    with_penalty, with_nan = (np.median([end(bad, seed) for seed in range(3)]) for bad in (penalty, math.nan))
    assert with_penalty < 3 * with_nan + noise + 1e-6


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
    def end(seed):
        turn = np.linalg.qr(np.random.default_rng(seed).standard_normal((4, 4)))[0]

        def ridge(x):
            z = turn @ (x - CENTRE)
            return 1e4 * np.sinh(z[0]) ** 2 + np.sum(z[1:] ** 2)

        return scout(ridge, box(4), budget=100, seed=seed).fun

    assert sum(end(seed) < 1e-4 for seed in range(8)) >= 7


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


def valley(x):
    return (x[0] - 3) ** 2 + 10 * (x[0] + x[1]) ** 2 + (x[2] - 1) ** 2


def test_without_bounds_a_failed_start_is_got_over():
    assert steps(lambda x: valley(x) if x.any() else None, dim=3, budget=30).count("nudge") <= 4


def test_without_bounds_a_flat_loss_does_not_hide_the_constraint():
    keys = {"objective": "f", "constraints": ["g <= 1"], "dim": 3, "budget": 60}
    assert all(scout(lambda x: {"f": 0.0, "g": valley(x)}, seed=seed, **keys).success for seed in range(3))


def test_whole_numbers_without_an_end_are_not_nudged():
    keys = {"variables": dict.fromkeys("abc", Int(-50, None)), "x0": dict.fromkeys("abc", 10), "budget": 60}
    assert typical(lambda a, b, c: valley([a, b, c]), **keys) <= 2


def test_line_steps_give_way_to_a_better_point_of_the_user():
    def wells(a, b):
        return min((a - 1) ** 2 + (b - 1) ** 2 + 5, 3 * (a + 4) ** 2 + 3 * (b + 4) ** 2)

    campaign = Campaign(variables={"a": (-5, 5), "b": (-5, 5)}, budget=50)
    for count in range(50):
        if count == 12:
            campaign.add(pd.DataFrame([{"a": -3.5, "b": -3.5, "value": wells(-3.5, -3.5)}]))
        trial = campaign.ask()
        campaign.tell(trial.id, wells(**trial.params))
    assert campaign.result().fun < 0.01


def test_too_many_variables_for_a_model_are_searched_by_ever_finer_walks(monkeypatch):
    monkeypatch.setattr(descending, "_MAX_DIM", 3)
    assert typical(lambda x: np.linalg.norm(x - np.linspace(-2, 2, 10)), box(10), budget=200) < 0.05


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
@pytest.mark.parametrize(("dim", "budget"), [(600, 1500), (2, 10_000)])
def test_large_runs_need_no_restart(dim, budget):
    result = scout(lambda x: np.linalg.norm(x - 1.3), box(dim), budget=budget)
    assert result.restarts == 0
    assert result.fun < 0.6 * result.ys[0]


def noisy_bowl(seed, relative=0.0, even=0.0):
    noise = np.random.default_rng(seed)
    return lambda x: bowl(x) * noise.normal(1, relative) + noise.normal(0, even)


def test_slight_noise_does_not_stop_a_descent():
    ends = [scout(noisy_bowl(seed, 0.003), box(4), budget=70, noisy=True, seed=seed).x for seed in range(5)]
    assert np.median([bowl(x) for x in ends]) < 1e-4


def test_strong_noise_is_measured_once_and_left_to_the_global_step():
    runs = [steps(noisy_bowl(n, even=300), bounds=box(4), budget=9, noisy=True, seed=n) for n in range(9)]
    assert all(kinds[:3] == ["spread", "spread", "repeat"] for kinds in runs)
    assert sum(set(kinds[3:]) == {"global"} for kinds in runs) >= 6


def test_a_descent_gives_way_to_the_global_step_when_it_has_come_down_to_the_noise():
    runs = [steps(noisy_bowl(n, even=0.1), bounds=box(4), budget=54, noisy=True, seed=n) for n in range(5)]
    assert sum("local" in kinds and kinds.count("global") > 5 for kinds in runs) >= 4
