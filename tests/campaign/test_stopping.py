"""Early stopping in Python: what is stopped, what it costs, and that it never passes for a result."""

import math
import re
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import lowbudget
from lowbudget import Campaign, UsageError, handles, minimize, progress
from lowbudget.usercode.hints import Changes
from lowbudget.usercode.monitor import Monitor

SQUARE = {"a": (0, 1), "b": (0, 1)}
STEPS = 9


def final(a, b):
    return (a - 0.3) ** 2 + (b - 0.6) ** 2


def train(a, b):
    for step in range(1, STEPS + 1):
        progress(loss := final(a, b) + 1 / step)
    return loss


def flattering(a, b):
    """Every report beats every result."""
    for _ in range(STEPS):
        progress(final(a, b) - 100)
    return final(a, b)


@handles("stopping", "batches", should_stop=lambda objective, trial, step: trial.id % 3 != 1)
def two_of_three(objective, rng):
    while objective.remaining:
        objective.submit(rng.uniform(objective.lower, objective.upper))


def run(f=train, **keys):
    return minimize(f, **{"variables": SQUARE, "steps": STEPS, "budget": 6} | keys)


@pytest.mark.parametrize("keys", [{}, {"noisy": True}, {"parallel": 2, "executor": ThreadPoolExecutor(2)}])
def test_scout_stops_trials_and_spends_what_that_saves(keys):
    result = run(budget=12, min_steps=2, **keys)
    table = result.evaluations
    stopped = table[table.state == "stopped"]
    assert len(stopped) and stopped.steps.between(2, STEPS - 1).all() and not table.failed.any()
    assert 11 * STEPS < table.steps.sum() <= 12 * STEPS and result.nfev == len(table)
    assert (table.seconds > 0).all() and final(**result.params) < 0.03
    assert f"{len(stopped)} of {len(table)} trials" in result.message


def test_lowbudgets_own_processes_carry_the_reports():
    table = run(optimizer=two_of_three, parallel=2, budget=3).evaluations
    assert table.steps.tolist() == [STEPS if each % 3 == 1 else 1 for each in table.id] and len(table) > 3


@pytest.mark.parametrize("keys", [{}, {"noisy": True}])
def test_a_stopped_trial_is_neither_best_nor_failed(keys, tmp_path):
    seen, journal = [], tmp_path / "j"
    result = run(
        flattering,
        optimizer=two_of_three,
        max_errors=1,
        journal=journal,
        callback=lambda _, value: seen.append(value),
        **keys,
    )
    table = result.evaluations
    assert result.success and result.fun > -1 and table.value.min() < -99 and not table.failed.any()
    assert min(np.nanmin(result.ys), np.nanmin(seen), table.best.min()) >= 0
    assert Campaign.open(journal).result().evaluations.state.tolist() == table.state.tolist()
    page = result.report(tmp_path / "page").read_text()
    assert 'id="curves"' in page and '"name":"failed"' not in page and ', infeasible"' not in page
    assert not re.search(r'data-key="-\d', page)
    taken = Campaign(variables=SQUARE, data=journal).result()
    assert taken.fun >= 0 and taken.evaluations.state.tolist() == table.state.tolist()
    with pytest.warns(UserWarning, match="left out as stopped"):
        taken = Campaign(variables=SQUARE, data=tmp_path / "page/tables/evaluations.csv").result()
    assert taken.fun >= 0 and set(taken.evaluations.state) == {"done"}


def test_none_is_stopped_where_the_best_at_the_end_is_the_worst_at_first():
    def crossing(a, b):
        for step in range(1, STEPS + 1):
            progress(loss := final(a, b) * (2 * step / STEPS - 1) + 1 / step)
        return loss

    table = run(crossing, budget=15).evaluations
    assert (table.steps > STEPS / 2).all() and table.best.iloc[-1] < 1 / STEPS + 0.01


def told(campaign, *curves):
    """Whether the last of the curves is finished."""
    for curve in curves:
        trial = campaign.ask()
        if goes_on := all(campaign.progress(trial.id, report) for report in curve):
            campaign.tell(trial.id, curve[-1])
    return goes_on


@pytest.mark.parametrize(("loss", "gain", "goes_on"), [(50, -50, False), (50, 9, True), (0, -50, True)])
def test_with_several_objectives_only_a_trial_that_is_poor_in_all_is_stopped(loss, gain, goes_on):
    def curve(loss, gain):
        return [{"loss": loss + lag, "gain": gain - lag} for lag in (2, 1, 0)]

    campaign = Campaign(variables=SQUARE, objective={"loss": "min", "gain": "max"}, steps=3)
    assert told(campaign, curve(3, 1), curve(2, 2), curve(1, 3), curve(loss, gain)) == goes_on
    assert set(campaign.result().front.state) == {"done"}


def test_a_trial_that_breaks_a_constraint_sets_no_bar():
    def curve(loss, size):
        return [{"loss": loss + lag, "size": size} for lag in (2, 1, 0)]

    campaign = Campaign(variables=SQUARE, objective="loss", constraints=["size <= 1"], steps=3)
    assert told(campaign, curve(3, 2), curve(2, 2), curve(1, 2), curve(52, 0), curve(51, 0), curve(50, 0))
    assert not told(campaign, [99.0, 99.0])
    assert campaign.ask() and campaign.result().fun == 50


def test_starts_run_to_their_end():
    starts = [{"a": 0.1 * each, "b": 0.5} for each in range(3)]
    table = run(optimizer=two_of_three, x0=starts).evaluations
    assert table.state.tolist()[:5] == ["done"] * 4 + ["stopped"]


def test_a_campaign_that_goes_on_makes_the_same_trials(tmp_path):
    def interrupt(trial):
        if trial.id == 9:
            raise StopIteration

    run(budget=12, journal=tmp_path / "j", callback=interrupt)
    resumed, whole = run(budget=12, journal=tmp_path / "j"), run(budget=12)
    assert resumed.xs.tolist() == whole.xs.tolist() and "stopped" in set(whole.evaluations.state)


def test_the_lines_of_progress_count_the_budget(capsys):
    result = run(optimizer=two_of_three, budget=3, verbose=True)
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines] == ["1.0/3", "1.1/3", "1.2/3", "2.2/3"] and result.nfev == 4
    assert "stopped" in lines[1] and lines[1].endswith("after 1 step")


def test_a_long_series_leaves_a_small_journal(tmp_path):
    def long(a, b):
        for step in range(100_000):
            progress(final(a, b) + 1 / (1 + step))
        return final(a, b)

    assert run(long, steps=100_000, budget=1, journal=tmp_path / "j").evaluations.steps[0] == 100_000
    assert (tmp_path / "j").stat().st_size < 50_000


def test_steps_by_hand_are_all_counted_after_a_reopening(tmp_path):
    campaign = Campaign(variables=SQUARE, steps=200, journal=tmp_path / "j")
    trial = campaign.ask()
    assert all(campaign.progress(trial.id, 1 / step) for step in range(1, 200))
    again = Campaign.open(tmp_path / "j")
    assert again.pending[0].reports == campaign.pending[0].reports and len(again.pending[0].reports) < 120
    again.tell(trial.id, 1.0)
    assert again.result().evaluations.steps[0] == 199


def test_only_a_report_does_not_wait_for_the_disk(tmp_path, monkeypatch):
    campaign = Campaign(variables=SQUARE, steps=STEPS, optimizer=two_of_three, journal=tmp_path / "j")
    campaign.ask()
    monkeypatch.setattr("os.fsync", (synced := []).append)
    assert campaign.progress(1, 1.0) and not synced
    assert campaign.ask().id == 2 and len(synced) == 1
    assert not campaign.progress(2, 1.0) and len(synced) == 2


def test_a_stopped_trial_that_was_kept_apart_stays_stopped(tmp_path, monkeypatch):
    def edit(trial):
        """As if a program had been edited, which is noticed after each evaluation."""
        monkeypatch.setattr(Monitor, "changes_during", lambda *_: Changes(["train.sh"], []))

    keys = {"optimizer": two_of_three, "journal": tmp_path / "j"}
    assert "kept apart" in run(flattering, callback=edit, **keys).message
    monkeypatch.undo()
    result = run(flattering, reuse=True, **keys)
    assert result.evaluations.state[1] == "stopped" and result.fun >= 0


def test_each_report_may_come_from_another_process(tmp_path):
    trial = Campaign(variables=SQUARE, steps=67, journal=tmp_path / "j").ask()
    assert all(Campaign.open(tmp_path / "j").progress(trial.id, 1.0) for _ in range(67))
    with pytest.raises(UsageError, match="more than steps=67"):
        Campaign.open(tmp_path / "j").progress(trial.id, 1.0)


def test_a_function_that_swallows_every_exception_is_still_stopped():
    def stubborn(a, b):
        try:
            return train(a, b)
        except lowbudget.Stopped:
            return -1.0

    assert run(stubborn, optimizer=two_of_three).fun > 0


@pytest.mark.parametrize(
    ("f", "keys", "words"),
    [
        (lambda a, b: sum(train(a, b) for _ in range(3)), {}, "more than steps=9"),
        (final, {}, "never reported"),
        (lambda a, b: progress({"los": 1.0}), {"objective": "loss"}, "has los. It needs 'loss'"),
        (lambda a, b: progress("1.0 %"), {}, "not a number"),
        (train, {"min_steps": 10}, "above steps"),
        (train, {"executor": ProcessPoolExecutor(1), "parallel": 2}, "cannot carry"),
    ],
)
def test_wrong_reports_are_an_error(f, keys, words):
    with pytest.raises(UsageError, match=words):
        run(f, **keys)


def test_an_optimizer_without_the_ability_finishes_every_trial():
    assert run(optimizer="random").evaluations.steps.tolist() == [STEPS] * 6
    with pytest.raises(UsageError, match="should_stop=rule"):
        handles("stopping")


def test_a_time_limit_leaves_out_the_pause(tmp_path, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])

    def slow(a, b):
        now[0] += 1
        return final(a, b)

    keys = {"variables": SQUARE, "journal": tmp_path / "j", "reuse": True}
    first = minimize(slow, time_limit=5, **keys)
    now[0] += 10
    assert (first.nfev, minimize(slow, time_limit=8, **keys).nfev) == (5, 8)
    assert first.message == "The time limit is reached." and math.isfinite(first.fun)
