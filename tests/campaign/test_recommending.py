"""Under noise, the recommendation is the best design and not the luckiest."""

import numpy as np
import pytest

import lowbudget
from lowbudget import Campaign, Int, minimize
from lowbudget.campaign.recommending import noise_of, recommend, to_confirm
from lowbudget.campaign.remarks import remark_on
from lowbudget.core.measurement import understood
from lowbudget.core.trial import Trial
from lowbudget.core.wording import chance_text, estimate_text
from tests.report.campaign.made_up import history_of
from tests.sweeping import write


def true_yield(a):
    return 80 - 40 * (a - 0.6) ** 2


def test_the_last_tenth_of_the_budget_repeats_the_choice():
    rng = np.random.default_rng(0)
    keys = {"variables": {"a": (0, 1)}, "maximize": True, "noisy": True, "optimizer": "random"}
    result = minimize(lambda a: rng.normal(true_yield(a), 2), budget=60, **keys)
    repeats = result.evaluations.query("origin == 'confirmation'")
    assert repeats.evaluation.tolist() == list(range(55, 61)) and set(repeats["x.a"]) == {result.params["a"]}
    assert abs(result.fun - true_yield(**result.params)) < 3 * result.error and result.feasibility == 1
    assert 0.1 < result.error < 2 / 6**0.5 and true_yield(**result.params) > 79.5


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


LIMITED = {"objective": "cost", "constraints": ["power <= 5"], "noisy": True}


def read(f, settings, **goal):
    return history_of({"a": (0, 1)}, [(a, f(a)) for a in settings], **goal)


def test_a_lucky_reading_does_not_keep_a_constraint():
    rng = np.random.default_rng(0)
    f = lambda a: {"cost": a, "power": rng.normal(5.3 + a / 10, 0.3)}  # noqa: E731
    histories = [read(f, rng.random(25), **LIMITED) for _ in range(20)]
    assert sum(each.best is not None for each in histories) >= 15
    refused = [each for each in histories if each.best and not recommend(each)]
    assert len(refused) >= sum(each.best is not None for each in histories) - 2
    assert all(remark_on(each, None).startswith("No design is likely to keep") for each in refused)


def test_a_design_at_a_noisy_limit_keeps_it_and_gives_little_away():
    rng, keys = np.random.default_rng(0), {"variables": {"a": (0, 1)}, "budget": 30, **LIMITED}
    f = lambda a: {"cost": rng.normal(-a, 0.02), "power": rng.normal(3 + 4 * a, 0.3)}  # noqa: E731
    results = [minimize(f, seed=seed, optimizer="random", **keys) for seed in range(10)]
    margins = np.array([2 - 4 * each.params["a"] for each in results])
    assert (margins >= 0).sum() >= 8 and np.median(margins) < 0.35
    assert all(each.feasibility >= 0.9 and 0.03 < each.output_errors["power"] < 0.25 for each in results)


def test_a_margin_under_the_noise_is_too_close_to_tell():
    powers = iter([4.6, 5.2] * 4)
    history = read(lambda a: {"cost": 1, "power": next(powers)}, [0.5] * 8, **LIMITED)
    best = recommend(history)
    assert 0.7 <= best.feasibility < 0.9 and best.outputs["power"] == pytest.approx(4.9)
    assert "too close to tell" in remark_on(history, best) and "power=4.9 ± 0.1" in remark_on(history, best)


@pytest.mark.parametrize("settings", [[0.1], [0.1, 0.5, 0.9], [0.5] * 3])
def test_there_is_no_error_bar_while_the_noise_is_unknown(settings):
    rng = np.random.default_rng(0)
    history = read(lambda a: {"cost": rng.normal(50, 10), "power": rng.normal(1, 0.1)}, settings, **LIMITED)
    best = recommend(history)
    assert (best.error, best.output_errors, best.feasibility, noise_of(history)) == (None, {}, None, None)
    assert "the noise is unknown" in remark_on(history, best)


def test_with_a_budget_of_16_the_estimate_beats_one_reading_and_its_error_is_honest():
    rng, keys = np.random.default_rng(0), {"variables": {"a": (0, 1)}, "maximize": True, "noisy": True}
    f = lambda a: rng.normal(true_yield(a), 2)  # noqa: E731
    results = [minimize(f, budget=16, seed=seed, optimizer="random", **keys) for seed in range(30)]
    misses = np.array([each.fun - true_yield(**each.params) for each in results])
    assert np.sqrt((misses**2).mean()) < 0.8 * 2
    assert (abs(misses) <= [2 * each.error for each in results]).sum() >= 25


def test_the_noise_of_the_objective_and_of_each_limited_output():
    rng = np.random.default_rng(0)
    f = lambda a: {"cost": rng.normal(9 * a, 2), "power": rng.normal(a, 0.1), "other": 1}  # noqa: E731
    assert noise_of(read(f, rng.random(80), **LIMITED)) == pytest.approx({None: 2, "power": 0.1}, rel=0.4)


@pytest.mark.parametrize("repeat", [{"cost": 1.0, "power": 9.0}, {"cost": 9.0, "power": 1.0}, None])
def test_repeats_that_rule_their_design_out_lead_to_another(repeat):
    rng = np.random.default_rng(0)
    rows = [(a, {"cost": rng.normal(a, 0.1), "power": rng.normal(1, 0.1)}) for a in [1, *[2, 3] * 6]]
    history = history_of({"a": Int(1, 3)}, rows, **LIMITED)
    first = to_confirm(history, None)
    for number in range(14, 18):
        made = understood({name: rng.normal(mean, 0.1) for name, mean in repeat.items()} if repeat else None)
        history.put(Trial(number, first.x, history.space, "confirmation", None, "done", made))
    best = recommend(history)
    assert (first.params, best.trial.params, to_confirm(history, None).params) == (
        {"a": 1},
        {"a": 2},
        {"a": 2},
    )
    assert remark_on(history, best).startswith("The first choice, a=1, was ruled out by 4 repeats.")


@pytest.mark.parametrize("power", [lambda a: 5 + max(0, a - 0.6), lambda a: 5 + (a > 0.6)])
def test_an_output_that_can_at_best_lie_on_its_limit_keeps_it(power):
    rng = np.random.default_rng(0)
    history = read(lambda a: {"cost": rng.normal(-a, 0.01), "power": power(a)}, np.arange(21) / 20, **LIMITED)
    best = recommend(history)
    assert (best.trial.params, best.outputs["power"], best.feasibility) == ({"a": 0.6}, 5, 1)


def test_an_output_that_repeats_exactly_is_no_estimate():
    rng = np.random.default_rng(0)
    f = lambda a: {"cost": rng.normal(-a, 0.01), "power": 10 * a, "name": "x"}  # noqa: E731
    best = recommend(read(f, [*np.arange(11) / 10] * 2, **LIMITED))
    assert (best.outputs["power"], list(best.output_errors), best.feasibility) == (5, ["cost"], 1)


def test_a_penalty_does_not_blind_the_estimate():
    rng = np.random.default_rng(0)
    best = recommend(read(lambda a: 1e30 if a > 0.4 else rng.normal(a, 0.1), rng.random(60), noisy=True))
    assert best.error < 0.1 and abs(best.value - best.trial.params["a"]) < 0.15


def test_the_command_line_stores_and_shows_the_estimates(said, tmp_path):
    body = "return {'cost': random.gauss(-a, 0.05), 'power': random.gauss(3 + 4 * a, 0.2)}"
    write(tmp_path, "model.py", f"import random\ndef f(a): {body}")
    keys = "problem=function problem.target=model.py:f problem.variables={a:[0,1]} problem.noisy=true"
    shown = said(f"{keys} problem.objective=cost 'problem.constraints=[power<=5]' budget=30 wandb=off")
    run = lowbudget.load().iloc[0]
    assert run.best == run.loss and run.standard_error > 0 and 0.7 <= run.feasibility <= 1
    power = estimate_text(run["y.power"], run.output_errors["power"])
    for text in (shown, said("status")):
        assert f"{run.best} (an estimate" in text and f"power={power}" in text
        assert chance_text(run.feasibility) in text
