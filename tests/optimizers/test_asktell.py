"""A library is kept in step with any history."""

import math
from dataclasses import dataclass, field

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lowbudget import Campaign, Float
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.components.contracts import Abilities
from lowbudget.core.budget import Budget
from lowbudget.core.goal import Goal
from lowbudget.core.space import Space
from lowbudget.optimizers.asktell import AskTell, Session
from tests.optimizers.kinds import PLANE, bowl, campaign_of, points_of, table_of
from tests.optimizers.shipped import every_optimizer


class Ledger(Session):
    """Random search that notes what becomes of each of its points."""

    def __init__(self, rng):
        self.rng, self.fates = rng, {}

    def ask(self):
        point = self.rng.uniform(-5, 5, 2)
        return self.add(point), point

    def add(self, point):
        assert tuple(point) not in self.fates
        self.fates[tuple(point)] = "pending"
        return tuple(point)

    def tell(self, ticket, outcome, trial):
        assert self.fates[ticket] == "pending"
        self.fates[ticket] = outcome.loss

    def drop(self, ticket):
        self.fates[ticket] = "dropped"


@dataclass(frozen=True)
class Noting(AskTell):
    sessions: list = field(default_factory=list)

    abilities = Abilities(batches=True, earlier_data=True)
    models_values = True

    def session(self, objective, rng):
        self.sessions.append(Ledger(rng))
        return self.sessions[-1]


def noting_campaign():
    return campaign_of(
        CampaignSpec(Space.from_user(variables=PLANE), Goal(), Noting(), "noting", Budget(60), 0)
    )


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.sampled_from(["ask", "tell", "drop", "add", "close", "correct"]), st.integers(0, 9))
    )
)
def test_the_library_knows_each_trial_once_and_as_it_is(steps):
    campaign = noting_campaign()
    for number, (step, which) in enumerate(steps[:25]):
        pending, told = campaign.pending, campaign._engine.history.told
        if step == "ask":
            campaign.ask(1 + which % 2)
        elif step == "add":
            campaign.add(table_of([(number / 8, which / 2)]))
        elif step == "close":
            campaign._engine.close()
        elif step == "correct" and told:
            campaign.tell(told[which % len(told)].id, -number, correct=True)
        elif pending:
            trial = pending[which % len(pending)]
            campaign.drop(trial) if step == "drop" else campaign.tell(trial, number)
    campaign.ask()
    expected = {
        tuple(each.x): each.value if each.state == "done" else each.state for each in campaign._engine.history
    }
    kept = lambda fates: {point: fate for point, fate in fates.items() if fate != "dropped"}  # noqa: E731
    assert kept(campaign._engine.spec.optimizer.sessions[-1].fates) == kept(expected)
    assert campaign._engine.restarts == []


def test_a_model_learns_early_failures_on_the_scale_of_the_first_value():
    campaign = noting_campaign()
    for value in (math.nan, 2.0, 4.0):
        campaign.tell(campaign.ask(), value)
    campaign.ask()
    assert list(campaign._engine.spec.optimizer.sessions[-1].fates.values()) == [4.0, 2.0, 4.0, "pending"]


@every_optimizer(names=["catcma", "cmafmin2", "de", "hyperopt", "optuna", "turbo"])
def test_rounds_make_the_same_points_when_each_has_a_process_of_its_own(name, tmp_path):
    keys = {"variables": PLANE, "optimizer": name, "budget": 24}
    whole = Campaign(**keys)
    for _ in range(3):
        reopened = Campaign(**keys, journal=tmp_path / "rounds.jsonl")
        for campaign in (whole, reopened):
            for trial in campaign.ask(8)[::-1]:
                campaign.tell(trial, bowl(**trial.params))
    assert list(reopened._engine.history) == list(whole._engine.history)


@every_optimizer(names=["bads", "de", "hyperopt", "optuna", "turbo"])
def test_earlier_points_outside_the_bounds_do_no_harm(name):
    with pytest.warns(UserWarning, match="outside"):
        keys = {"variables": {"a": Float(0, 4), "b": Float(0, 4)}, "data": table_of([(1, 1), (9, 1), (2, 3)])}
        assert len(points_of(name, bowl, 5, **keys)) == 8


def test_turbo_bids_for_each_place_of_a_round_and_judges_the_round_as_a_whole():
    """On a flat function each round fails, which halves the region once."""
    points = np.array(points_of("turbo", lambda a, b: 1.0, 40, 8, variables=PLANE, options={"n_init": 8}))
    reach = np.abs(points[8:] - points[0]).reshape(4, 8, 2).max(axis=1).prod(axis=1) ** 0.5
    assert len(np.unique(points, axis=0)) == 40
    assert np.all((reach / [4, 2, 1, 0.5] > 0.3) & (reach / [4, 2, 1, 0.5] < 1.01))


def test_turbo_takes_earlier_points_in_place_of_its_design():
    data = table_of(np.random.default_rng(0).uniform(-5, 5, (20, 2)))
    points = points_of("turbo", bowl, 6, variables=PLANE, data=data)[20:]
    assert np.median([bowl(*point) for point in points]) < data["value"].quantile(0.2)
