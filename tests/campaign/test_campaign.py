"""Ask and tell."""

import gc
import os
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from lowbudget import Campaign, UsageError, minimize
from lowbudget.campaign import spec
from tests.optimizers.shipped import OPTIONS, budget_for, every_optimizer

SQUARE = {"a": (0, 1), "b": (0, 1)}


def bowl(a, b):
    return (a - 0.3) ** 2 + (a * b - 0.2) ** 2


@pytest.fixture
def path(tmp_path):
    return tmp_path / "campaign.jsonl"


@every_optimizer()
def test_asking_and_telling_makes_the_points_of_minimize_however_often_it_is_reopened(name, path):
    keys = {
        "variables": SQUARE,
        "budget": budget_for(name, 24),
        "optimizer": name,
        "options": OPTIONS.get(name),
    }
    unbroken = minimize(bowl, **keys)
    for number in range(unbroken.nfev):
        if number % 9 == 0:
            campaign = Campaign(journal=path, **keys)
        trial = campaign.ask()
        campaign.tell(trial.id, bowl(**trial.params))
    assert (
        campaign.result().xs.tolist() == unbroken.xs.tolist() and campaign.result().params == unbroken.params
    )


@every_optimizer()
def test_a_campaign_goes_on_within_new_bounds_and_pays_for_no_point_twice(name, path):
    keys = {"optimizer": name, "options": OPTIONS.get(name), "journal": path}
    first = minimize(bowl, variables=SQUARE, budget=5, **keys)
    narrower = {"b": (0, 1), "a": (0.6, 0.9)}
    result = minimize(bowl, variables=narrower, budget=12, **keys)
    made = result.evaluations
    assert (
        made["value"][: first.nfev].tolist() == first.ys.tolist()
        and not made.duplicated(["x.a", "x.b"]).any()
    )
    assert made["x.a"][first.nfev :].between(0.6, 0.9).all() and 0.6 <= result.params["a"] <= 0.9
    assert result.nfev == (2 if name == "centre" else 12)


def test_after_a_restart_from_the_best_point_reopening_changes_nothing(tmp_path):
    def points(name, steps):
        journal = tmp_path / name
        minimize(bowl, variables=SQUARE, budget=9, optimizer="cobyqa", journal=journal)
        for _ in range(12 // steps):
            campaign = Campaign(
                variables=SQUARE | {"a": (0, 2)}, budget=21, optimizer="cobyqa", journal=journal
            )
            for trial in (campaign.ask() for _ in range(steps)):
                campaign.tell(trial, bowl(**trial.params))
        return campaign.result().xs.tolist()

    assert points("at once", 12) == points("one by one", 1)


def test_a_wrong_tell_is_refused_and_changes_nothing(path):
    campaign = Campaign(variables=SQUARE, budget=5, optimizer="random", journal=path)
    first, second = campaign.ask(2)
    campaign.tell(first.id, 1.5)
    before = path.read_bytes()
    wrong = [(9, 1, "no trial with the id 9. Pending: 2"), (True, 1, "no trial"), (1, 2, "correct=True")]
    for trial_id, value, message in [*wrong, (2, "3", "not a number"), (2, {"a": 1, "b": 2}, "objective")]:
        with pytest.raises(UsageError, match=message):
            campaign.tell(trial_id, value)
    with pytest.raises(UsageError, match="another point"):
        campaign.tell(Campaign(variables=SQUARE, optimizer="random", seed=1).ask(2)[1], 1)
    assert (path.read_bytes(), campaign.pending) == (before, [second])
    campaign.tell(first.id, 15, correct=True)
    assert Campaign(variables=SQUARE, budget=5, optimizer="random", journal=path).result().fun == 15


def test_no_more_than_the_budget_is_handed_out_and_dropping_gives_it_back():
    campaign = Campaign(variables=SQUARE, budget=3, optimizer="random")
    trials = campaign.ask(4)
    assert (len(trials), campaign.ask(1)) == (3, [])
    with pytest.raises(UsageError, match="budget is spent"):
        campaign.ask()
    campaign.drop(trials[0].id)
    assert campaign.ask().id == 4 and [trial.id for trial in campaign.pending] == [2, 3, 4]


def test_an_optimizer_that_takes_one_point_at_a_time_says_so_and_moves_on_from_a_dropped_one():
    campaign = Campaign(variables=SQUARE, optimizer="bobyqa")
    with pytest.raises(UsageError, match=r"bobyqa can only take one point at a time.*random"):
        campaign.ask(2)
    trial = campaign.ask()
    with pytest.raises(UsageError, match="Tell or drop trial 1"):
        campaign.ask()
    campaign.drop(trial)
    assert (trial.id, campaign.ask().params != trial.params) == (1, True)


def test_without_a_budget_it_goes_on_and_in_any_thread():
    campaign = Campaign(variables=SQUARE, budget=None, optimizer="de")

    def steps(count):
        for trial in (campaign.ask() for _ in range(count)):
            campaign.tell(trial.id, bowl(**trial.params))

    steps(60)
    with ThreadPoolExecutor(1) as thread:
        thread.submit(steps, 170).result()
    assert campaign.result().nfev == 230 and campaign.result().fun < 1e-3


def test_campaigns_take_turns_and_leave_no_thread_behind():
    threads, keys = threading.enumerate(), {"variables": SQUARE, "budget": 9}
    names = ["cobyqa", "cobyla", "cobyqa", "cobyla", "cma"]
    campaigns = [Campaign(optimizer=name, **keys) for name in names]
    for campaign in campaigns * 8:
        campaign.tell(trial := campaign.ask(), bowl(**trial.params))
    for name, campaign in zip(names, campaigns, strict=True):
        assert campaign.result().xs.tolist() == minimize(bowl, optimizer=name, **keys).xs[:8].tolist()
    del campaigns, campaign
    gc.collect()
    assert threading.enumerate() == threads


def test_python_ends_although_a_librarys_thread_waits_for_a_value():
    code = (
        "import lowbudget; campaign = lowbudget.Campaign(dim=2, optimizer='cobyla'); print(campaign.ask().id)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("1\n", "")


def test_a_value_is_on_the_disk_when_tell_returns(path, monkeypatch):
    campaign, synced = Campaign(variables=SQUARE, journal=path), []
    trial = campaign.ask()
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(path.read_text()))
    campaign.tell(trial.id, 61.25)
    assert "61.25" in synced[0]


def test_a_journal_with_pending_trials_is_not_set_aside_and_two_seeds_may_take_turns(path):
    campaign = Campaign(variables=SQUARE, journal=path)
    trial = campaign.ask()
    with pytest.raises(UsageError, match="waiting for values"):
        Campaign(variables=SQUARE, journal=path, seed=1)
    campaign.tell(trial, 1)
    with pytest.warns(UserWarning, match="Not reused"):
        other = Campaign(variables=SQUARE, journal=path, seed=1)
    other.tell(other.ask(), 7)
    campaign.tell(trial.id, 2, correct=True)
    other.tell(other.ask(), 8)
    assert [Campaign(variables=SQUARE, journal=path, seed=seed).result().ys.tolist() for seed in (0, 1)] == [
        [2],
        [7, 8],
    ]


def test_looking_at_a_journal_changes_nothing(path):
    campaign = Campaign(variables=SQUARE, journal=path, seed=3, budget=9, maximize=True, optimizer="turbo")
    for value in range(5):
        campaign.tell(campaign.ask(), value)
    files = {file: file.read_bytes() for file in path.parent.iterdir()}
    with pytest.warns(UserWarning, match="seed 3"):
        assert Campaign(variables=SQUARE, journal=path).result().nfev == 0
    assert Campaign(variables=SQUARE, journal=path, seed=3, optimizer="turbo").result().nfev == 5
    opened = Campaign.open(path)
    assert (opened.result().fun, opened.remaining, opened.pending) == (4, 4, [])
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == files
    opened.tell(opened.ask(), 9)
    assert (campaign.remaining, campaign.result().fun) == (3, 9)


def test_a_journal_opens_without_the_users_optimizer_and_without_the_right_to_write(path, monkeypatch):
    minimize(sum, [(0, 1)], budget=4, journal=path, optimizer=lambda objective, rng: objective(rng.random(1)))
    Campaign([(0, 1)], budget=6, journal=path.with_name("other")).ask()
    assert Campaign.open(path).result().nfev == 4
    with pytest.raises(UsageError, match="no journal"):
        Campaign.open(path.with_name("none"))
    monkeypatch.setattr("filelock.FileLock.acquire", pytest.fail)
    monkeypatch.setattr("lowbudget.store.journal.Journal.append", pytest.fail)
    assert len(Campaign.open(path.with_name("other")).pending) == 1


def test_a_newer_library_keeps_the_evaluations(path, monkeypatch):
    calls, keys = [], {"variables": SQUARE, "optimizer": "bobyqa", "journal": path, "budget": 8}
    minimize(f := lambda a, b: calls.append(a) or bowl(a, b), **keys)
    monkeypatch.setattr("lowbudget.components.library.installed_version", lambda name: "99.0")
    assert "99.0" in spec.shipped_optimizer("bobyqa").version
    assert (minimize(f, **keys).nfev, len(calls)) == (8, 8 + 1)


class Laboratory(RuleBasedStateMachine):
    """Two processes share a journal. No told value is ever lost, or attached to another point."""

    @initialize(optimizer=st.sampled_from(["random", "scout", "bobyqa", "turbo"]))
    def begin(self, optimizer):
        self.folder = tempfile.TemporaryDirectory()
        self.keys = {"variables": SQUARE, "budget": 6, "optimizer": optimizer}
        self.keys["journal"] = Path(self.folder.name) / "lab.jsonl"
        self.pending, self.told = {}, {}
        self.campaigns = [Campaign(**self.keys) for _ in range(2)]

    @rule(who=st.integers(0, 1), count=st.integers(1, 3))
    def ask(self, who, count):
        campaign = self.campaigns[who]
        if not campaign._engine.spec.optimizer.abilities.batches:
            count = int(not self.pending)
        for trial in campaign.ask(count):
            assert trial.id not in self.pending | self.told
            self.pending[trial.id] = trial.params
        assert len(self.pending) + len(self.told) <= self.keys["budget"]

    @precondition(lambda self: self.pending)
    @rule(who=st.integers(0, 1), data=st.data(), value=st.none() | st.floats(-9, 9))
    def tell_or_fail(self, who, data, value):
        trial_id = data.draw(st.sampled_from(list(self.pending)))
        self.campaigns[who].tell(trial_id, value)
        self.told[trial_id] = (self.pending.pop(trial_id), value)

    @precondition(lambda self: self.told)
    @rule(who=st.integers(0, 1), data=st.data(), value=st.floats(-9, 9), correct=st.booleans())
    def tell_again(self, who, data, value, correct):
        trial_id = data.draw(st.sampled_from(list(self.told)))
        if correct:
            self.campaigns[who].tell(trial_id, value, correct=True)
            self.told[trial_id] = (self.told[trial_id][0], value)
        else:
            with pytest.raises(UsageError):
                self.campaigns[who].tell(trial_id, value)

    @precondition(lambda self: self.pending)
    @rule(who=st.integers(0, 1))
    def drop(self, who):
        self.campaigns[who].drop(self.pending.popitem()[0])

    @rule(who=st.integers(0, 1), torn=st.sampled_from([b"", b'{"line":"trial","id":1,"x":{"a":0.']))
    def kill_and_reopen(self, who, torn):
        with self.keys["journal"].open("ab") as file:
            file.write(torn)
        self.campaigns[who] = Campaign(**self.keys)

    @rule(who=st.integers(0, 1), more=st.integers(1, 5), high=st.sampled_from([0.6, 1, 3]))
    def extend(self, who, more, high):
        self.keys |= {"budget": self.keys["budget"] + more, "variables": {"b": (0, 1), "a": (0, high)}}
        self.campaigns[who] = Campaign(**self.keys)

    @invariant()
    def every_value_is_with_its_point(self):
        for campaign in self.campaigns:
            assert {trial.id: trial.params for trial in campaign.pending} == self.pending
            found = {
                each.id: (each.params, each.value if each.state == "done" else None)
                for each in campaign._engine.history.told
            }
            assert found == self.told
            inside = [
                value
                for params, value in found.values()
                if value is not None
                and params["a"]
                <= campaign._engine.spec.space.upper[campaign._engine.spec.space.names.index("a")]
            ]
            np.testing.assert_equal(campaign.result().fun, min(inside, default=np.nan))

    def teardown(self):
        if hasattr(self, "folder"):
            self.folder.cleanup()


Laboratory.TestCase.settings = settings(max_examples=40, stateful_step_count=30)
TestLaboratory = pytest.mark.filterwarnings("ignore:.*damaged line")(Laboratory.TestCase)


def test_a_lower_budget_leaves_pending_trials_alone_and_an_optimizer_may_keep_a_log(path):
    def search(objective, rng):
        log.append(objective(rng.random(2)))

    log, keys = [], {"variables": SQUARE, "journal": path}
    first = minimize(bowl, budget=3, optimizer=search, **keys)
    Campaign(budget=4, optimizer=search, **keys).ask()
    assert minimize(bowl, budget=3, optimizer=search, **keys).ys.tolist() == first.ys.tolist()
