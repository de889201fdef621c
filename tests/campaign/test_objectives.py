"""Several objectives in `minimize` and `Campaign`."""

import math

import numpy as np
import pytest

import lowbudget
from lowbudget.core.errors import UsageError
from lowbudget.core.goal import Goal
from lowbudget.core.pareto import hypervolume
from lowbudget.core.space import Space

BOTH = {"gain": "max", "power": "min"}
SQUARE = {"a": (0, 1), "b": (0, 1)}
READINGS = [(10, 1), (20, 2), (20, 2), (15, 3), (30, 5), None, (99, 0.5), (30, 6), (5, 1), (40, 8)]


def amplifier(a, b):
    return {"gain": a - (b - 0.3) ** 2, "power": a**2 + (b - 0.3) ** 2}


@pytest.mark.parametrize("scale", [1, 1e6])
def test_the_front_is_the_feasible_rows_that_no_other_beats(scale, tmp_path):
    journal = tmp_path / "amplifier.jsonl"
    campaign = lowbudget.Campaign(
        variables=SQUARE, objective=BOTH, constraints=["heat <= 1"], optimizer="random", journal=journal
    )
    for trial, pair in zip(campaign.ask(10), READINGS, strict=True):
        campaign.tell(
            trial, pair and {"gain": pair[0] * scale, "power": pair[1], "heat": 2 * (pair[0] == 99)}
        )
    for result in (campaign.result(), lowbudget.Campaign.open(journal).result()):
        assert result.front["id"].tolist() == [1, 2, 3, 5, 10]
        assert result.front["y.gain"].tolist() == [scale * each for each in (10, 20, 20, 30, 40)]
        assert result.front.equals(result.evaluations.loc[result.front.index])
        assert (result.params, math.isnan(result.fun), result.success) == (None, True, True)


def test_without_a_feasible_point_there_is_no_front():
    result = lowbudget.minimize(
        amplifier, variables=SQUARE, objective=BOTH, constraints=["gain >= 5"], budget=6
    )
    assert (len(result.front), result.success) == (0, False)
    assert "nearest miss" in result.message


def test_a_dict_with_one_entry_is_one_objective():
    one, other = (
        lowbudget.minimize(amplifier, variables=SQUARE, budget=6, **goal)
        for goal in ({"objective": {"gain": "max"}}, {"objective": "gain", "maximize": True})
    )
    assert one.params == other.params
    assert one.front["y.gain"].tolist() == [other.fun]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"objective": BOTH, "maximize": True}, "leave out maximize"),
        ({"objective": {}}, "a dict of outputs"),
        ({"objective": ["gain", "power"]}, "a dict of outputs"),
        ({"objective": {"gain": "up"}}, "min or max"),
        ({"objective": {1: "min"}}, "name of an output"),
        ({"objective": dict.fromkeys("abcdefghi", "min")}, "the limit is 8"),
        ({"objective": BOTH, "optimizer": "cobyla"}, "Use scout, optuna"),
    ],
)
def test_an_impossible_statement_is_refused_before_anything_runs(keys, cause):
    with pytest.raises(UsageError, match=cause):
        lowbudget.minimize(lambda a, b: pytest.fail("It was evaluated."), variables=SQUARE, **keys)


def test_a_constraint_on_an_objective_is_its_worst_value_of_interest():
    rules = ["2 * power <= 16", "power <= 9", "power >= 1", "gain > 3", "gain + power <= 1", "gain <= 99"]
    assert Goal.from_user(Space.box(1, 1), BOTH, constraints=rules).worst_losses == [-3, 8]
    assert Goal.from_user(Space.box(1, 1), BOTH).worst_losses == [math.inf] * 2


@pytest.mark.parametrize("count", [2, 3, 5])
def test_scout_finds_more_of_the_front_than_random_search(count):
    centres = np.random.default_rng(count).uniform(0.1, 0.5, (count, 4))
    names = [f"f{at}" for at in range(count)]

    def volume(optimizer):
        result = lowbudget.minimize(
            lambda x: dict(zip(names, ((x - centres) ** 2).sum(axis=1), strict=True)),
            [(0, 1)] * 4,
            objective=dict.fromkeys(names, "min"),
            budget=20,
            optimizer=optimizer,
        )
        assert not result.restarts
        return hypervolume(result.front[[f"y.{name}" for name in names]].to_numpy(), np.full(count, 0.4))

    assert volume("scout") > volume("random")


def test_under_noise_the_front_is_that_of_the_estimates():
    rng = np.random.default_rng(0)

    def noisy(a, b):
        return amplifier(a, b) | {"gain": amplifier(a, b)["gain"] + 0.1 * rng.standard_normal()}

    result = lowbudget.minimize(noisy, variables=SQUARE, objective=BOTH, noisy=True, budget=30)
    front, true = result.front, amplifier(result.front["x.a"], result.front["x.b"])
    read = result.evaluations.loc[front.index, "y.gain"]
    assert not result.restarts
    assert (front["y.gain"] - true["gain"]).abs().mean() < (read - true["gain"]).abs().mean()
    assert front["y.power"].tolist() == pytest.approx(true["power"].tolist())
    assert (front["error.gain"] > 0).all()
    assert front.sort_values("y.gain")["y.power"].is_monotonic_increasing


def test_a_front_goes_on_from_its_journal_and_from_its_table(tmp_path):
    keys = {"variables": SQUARE, "objective": BOTH}
    first = lowbudget.minimize(amplifier, budget=5, journal=tmp_path / "amplifier.jsonl", **keys)
    second = lowbudget.minimize(amplifier, budget=8, journal=tmp_path / "amplifier.jsonl", **keys)
    assert second.ys[:5].tolist() == first.ys.tolist()
    campaign = lowbudget.Campaign(data=second.evaluations, **keys)
    assert campaign.result().front["y.power"].tolist() == second.front["y.power"].tolist()
    batch = np.array([trial.x for trial in campaign.ask(4)])
    assert np.diff(np.sort(batch[:, 0])).min() > 0.02


def test_failures_and_stopped_trials_are_never_on_the_front():
    def train(a, b):
        if b > 0.8:
            raise RuntimeError("It diverged.")
        for step in range(1, 6):
            lowbudget.progress(outputs := {"gain": 0.1 * a - b**2 - 1 / step, "power": 0.1 * a + b**2})
        return outputs

    result = lowbudget.minimize(train, variables=SQUARE, objective=BOTH, steps=5, budget=12)
    assert not result.restarts and len(result.front) > 1
    assert result.front["y.gain"].tolist() == pytest.approx(
        (0.1 * result.front["x.a"] - result.front["x.b"] ** 2 - 0.2).tolist()
    )
