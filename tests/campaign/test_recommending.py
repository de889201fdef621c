"""Under noise, the recommendation is the best design and not the luckiest."""

import numpy as np
import pytest

import lowbudget
from lowbudget import Campaign, Int, minimize
from tests.sweeping import write


def true_yield(a):
    return 80 - 40 * (a - 0.6) ** 2


def test_the_estimate_is_the_mean_of_repeats_that_took_no_part_in_the_choice():
    rng = np.random.default_rng(0)
    keys = {"variables": {"a": (0, 1)}, "maximize": True, "noisy": True, "optimizer": "random"}
    result = minimize(lambda a: rng.normal(true_yield(a), 2), budget=60, **keys)
    repeats = result.evaluations.query("origin == 'confirmation'")
    assert repeats.evaluation.tolist() == list(range(55, 61)) and set(repeats["x.a"]) == {result.params["a"]}
    assert result.fun == pytest.approx(repeats.value.mean()) and result.fun < result.ys.max()
    assert 0.4 < result.error < 1.4 and true_yield(**result.params) > 79.5


def test_one_lucky_value_does_not_win():
    campaign = Campaign(variables={"a": (0, 1)}, maximize=True, noisy=True, optimizer="random", budget=None)
    rng = np.random.default_rng(1)
    for trial in campaign.ask(50):
        campaign.tell(trial, rng.normal(true_yield(**trial.params), 2))
    campaign.add({"a": [0.2], "value": [86.0]})
    result = campaign.result()
    assert abs(result.params["a"] - 0.6) < 0.15 and abs(result.fun - 80) < 3 * result.error


def test_a_point_that_is_feasible_only_by_luck_is_not_recommended():
    rng = np.random.default_rng(2)
    f = lambda a: {"gain": a + rng.normal(0, 0.01), "power": a + rng.normal(0, 0.1)}  # noqa: E731
    keys = {"objective": "gain", "maximize": True, "constraints": ["power <= 0.5"], "optimizer": "random"}
    result = minimize(f, variables={"a": (0, 1)}, noisy=True, budget=80, **keys)
    made = result.evaluations
    assert (
        0.35 < result.params["a"] <= 0.5 < made["x.a"][made.feasible].max() and result.outputs["power"] <= 0.5
    )


def test_points_may_repeat_and_a_tenth_of_a_raised_budget_is_still_the_limit(tmp_path):
    rng, keys = np.random.default_rng(3), {"variables": {"a": Int(1, 3)}, "journal": tmp_path / "j"}
    for budget in (20, 50):
        result = minimize(lambda a: rng.normal(a, 0.3), noisy=True, budget=budget, **keys)
        assert (result.nfev, result.params) == (budget, {"a": 1})
        assert (result.evaluations.origin == "confirmation").sum() == budget // 10


def test_the_command_line_stores_and_shows_the_estimate(said, tmp_path):
    write(tmp_path, "model.py", "import random\ndef f(a): return random.gauss(a, 0.2)")
    keys = "problem=function problem.target=model.py:f problem.variables={a:[0,1]} problem.noisy=true"
    shown = said(f"{keys} budget=30 wandb=off")
    run = lowbudget.load().iloc[0]
    values = lowbudget.trace(run.run_id).value
    assert run.best == run.loss == pytest.approx(values[-3:].mean()) and run.standard_error > 0
    assert all(f"{run.best} (an estimate" in text for text in (shown, said("status")))
