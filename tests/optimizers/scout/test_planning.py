"""Proposals from histories of every kind: with rounds, earlier data, types, constraints and noise."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from lowbudget import Campaign, Choice, Float, Int

SQUARE = {"a": (0, 1), "b": (0, 1)}
MIXED = {"rate": Float(1e-4, 1, log=True), "depth": Int(1, 8), "loss": Choice("x", "y", None), "w": (1, 2)}


def bowl(a, b):
    return (a - 0.8) ** 2 + 3 * (b - 0.3) ** 2 + (a - 0.8) * (b - 0.3)


def in_rounds(function, size, **arguments):
    campaign = Campaign(**arguments)
    while trials := campaign.ask(size):
        for trial in reversed(trials):
            campaign.tell(trial.id, function(**trial.params))
    assert campaign.result().restarts == 0
    return campaign.result()


def typical(function, size, score=lambda result: result.fun, **arguments):
    """The middle run of three seeds. Any one may be sent elsewhere by how a processor rounds."""
    return sorted((in_rounds(function, size, seed=seed, **arguments) for seed in range(3)), key=score)[1]


def test_rounds_find_the_bottom_and_their_points_differ():
    result = typical(bowl, 4, variables=SQUARE, budget=32)
    assert result.fun < 1e-4
    assert min(pdist(batch).min() for batch in result.xs.reshape(-1, 4, 2)) > 1e-3


def test_a_batch_is_the_same_when_each_point_is_asked_of_a_new_campaign(tmp_path):
    def points(reopen):
        keys = {"variables": SQUARE, "budget": 16, "journal": tmp_path / f"{reopen}.jsonl"}
        campaign = Campaign(**keys)
        for _ in range(4):
            for trial in [(Campaign(**keys) if reopen else campaign).ask() for _ in range(4)]:
                campaign.tell(trial.id, bowl(**trial.params))
        return campaign.result().xs.tolist()

    assert points(reopen=True) == points(reopen=False)


@pytest.mark.filterwarnings("ignore:.*outside")
def test_earlier_rows_are_used_even_outside_the_bounds():
    rows = pd.DataFrame(np.random.default_rng(0).uniform(-0.3, 1.3, (25, 2)), columns=["a", "b"])
    rows["value"] = bowl(rows.a, rows.b)
    assert typical(bowl, 1, variables=SQUARE, budget=3, data=rows).fun < 1e-3


def test_a_small_space_is_used_up_without_a_repeat():
    variables = {"n": Int(1, 4), "kind": Choice("p", "q", "r")}
    result = in_rounds(lambda n, kind: n + ord(kind), 3, variables=variables, budget=20)
    assert len({tuple(x) for x in result.xs}) == result.nfev == 12


def test_mixed_variables_reach_their_best_values_and_their_ends():
    def loss(rate, depth, loss, w):
        return (np.log10(rate) + 3) ** 2 + (depth - 6) ** 2 / 9 + (loss is not None) - w

    found = typical(loss, 1, variables=MIXED, budget=35).params
    assert found == {"rate": pytest.approx(1e-3, rel=0.03), "depth": 6, "loss": None, "w": 2}


@pytest.mark.parametrize("limit", ["g <= 0.5", "a**2 + b**2 <= 0.5"])
def test_it_lands_on_a_curved_constraint(limit):
    keys = {"objective": "f", "maximize": True, "constraints": [limit], "budget": 20}
    result = typical(lambda a, b: {"f": 3 * a + 4 * b, "g": a**2 + b**2}, 1, variables=SQUARE, **keys)
    assert result.fun == pytest.approx(5 * 0.5**0.5, abs=1e-3)


def test_it_reaches_the_tip_of_a_narrow_wedge_of_constraints():
    def regret(seed):
        rng = np.random.default_rng(seed)
        tip, normals = rng.uniform(0.2, 0.8, 5), rng.standard_normal((5, 5))
        normals -= 0.98 * normals.mean(axis=0)
        outputs = np.vstack([-normals.sum(axis=0), normals])

        def function(**params):
            return dict(zip("fabcde", outputs @ (np.array([*params.values()]) - tip), strict=True))

        variables, limits = {f"x{at}": (0, 1) for at in range(5)}, [f"{name} <= 0" for name in "abcde"]
        keys = {"objective": "f", "constraints": limits, "budget": 30, "seed": seed}
        return in_rounds(function, 1, variables=variables, **keys).fun

    assert np.median([regret(seed) for seed in range(3)]) < 1e-6


def test_it_learns_where_evaluations_fail():
    result = typical(lambda a, b: bowl(a, b) if b < 0.4 else None, 2, variables=SQUARE, budget=36)
    assert result.fun < 1e-3
    assert np.isnan(result.ys[12:]).mean() < 0.3


def test_under_noise_it_finds_the_bottom_more_closely_than_one_value_tells():
    noise = np.random.default_rng(0)
    keys = {"variables": SQUARE, "budget": 40, "noisy": True, "score": lambda result: bowl(**result.params)}
    result = typical(lambda a, b: noise.normal(bowl(a, b), 0.03), 1, **keys)
    assert bowl(**result.params) < 0.015


@pytest.mark.parametrize(
    "memo",
    [
        None,
        "text",
        {"fits": {"loss": [1.0]}, "step": {"kind": "local", "centre": 999, "radius": 0.1}},
        {"step": {"kind": "walk", "centre": 1, "axis": 7}},
        {
            "fits": {"loss": [-1e9] * 8, "local loss": [1e9] * 18},
            "step": {"kind": "local", "centre": 1, "radius": 1e300, "length": 1e300},
        },
    ],
)
def test_it_goes_on_from_any_memo(memo):
    campaign = Campaign(variables=SQUARE, budget=20)
    while trials := campaign.ask(2):
        for trial in trials:
            campaign._engine.history[trial.id].memo = memo
            campaign.tell(trial.id, bowl(**trial.params))
            campaign._engine.history.rewrites += 1
    assert campaign.result().restarts == 0
    assert campaign.result().fun < 1e-2


@settings(derandomize=True, max_examples=20, deadline=None)
@given(
    values=st.lists(st.floats() | st.sampled_from([0.0, 1.0, 1e100, None]), min_size=1, max_size=9),
    size=st.integers(1, 5),
    noisy=st.booleans(),
    is_open=st.booleans(),
    constraints=st.sampled_from([[], ["g <= 1"], ["depth * w <= 5"]]),
)
def test_no_history_can_crash_it(values, size, noisy, is_open, constraints):
    answers = iter(values * 40)
    start = {"rate": 0.1, "depth": 2, "loss": None, "w": 1.5}
    space = {"variables": MIXED | {"w": (1, None)}, "x0": start} if is_open else {"variables": MIXED}
    result = in_rounds(
        lambda **_: None if (f := next(answers)) is None else {"f": f, "g": next(answers)},
        size,
        budget=14,
        objective="f",
        noisy=noisy,
        constraints=constraints,
        **space,
    )
    assert result.nfev == 14


def test_under_noise_that_grows_with_the_loss_it_gets_far_below_the_first_values():
    noise = np.random.default_rng(0)
    result = in_rounds(
        lambda a, b: bowl(a, b) * noise.lognormal(0, 0.5), 1, variables=SQUARE, budget=40, noisy=True
    )
    assert bowl(**result.params) < 1e-3


def test_it_copes_with_everything_at_once_and_no_budget():
    noise = np.random.default_rng(0)

    def loss(rate, depth, loss, w):
        return (np.log10(rate) + 3) ** 2 / 4 + (depth - 6) ** 2 / 9 + (loss is not None) + (w - 4) ** 2 / 9

    def outputs(**params):
        failed = params["rate"] > 0.2
        return (
            None if failed else {"f": noise.normal(loss(**params), 0.02), "g": params["w"] + params["depth"]}
        )

    start, variables = {"rate": 0.1, "depth": 2, "loss": "x", "w": 1.5}, MIXED | {"w": (1, None)}
    rows = pd.DataFrame([row | outputs(**row) for row in (start | {"depth": depth} for depth in (1, 3, 4))])
    keys = {"objective": "f", "noisy": True, "constraints": ["g <= 9.5", "depth * w <= 30"]}
    campaign = Campaign(variables=variables, x0=start, data=rows, **keys)
    for _ in range(12):
        for trial in campaign.ask(4):
            campaign.tell(trial.id, outputs(**trial.params))
    assert campaign.result().restarts == 0
    assert loss(**campaign.result().params) < 0.25 < loss(**start) / 10


def test_under_noise_it_reaches_a_corner_although_it_expects_a_bowl():
    noise, variables = np.random.default_rng(0), dict.fromkeys("abcd", (0, 1))

    def slope(a, b, c, d):
        return a + 2 * b + (1 - c) + d / 2

    result = in_rounds(
        lambda **x: noise.normal(slope(**x), 0.2), 1, variables=variables, budget=40, noisy=True
    )
    assert slope(**result.params) < 0.15
