"""Outages, and evaluations in parallel."""

import os
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing import get_context
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from lowbudget import Campaign, Int, UsageError, minimize
from lowbudget.campaign import engine
from lowbudget.store import snapshots
from tests.sweeping import until

BOX = [(0, 1)] * 2


def test_an_outage_is_told_from_a_region_that_fails(tmp_path):
    calls = []

    def licensed(x):
        calls.append(x)
        if len(calls) in range(9, 25):
            raise OSError("no licence")
        return float(np.sum((x - 0.3) ** 2))

    keys = {"budget": 40, "journal": tmp_path / "j"}
    stopped = minimize(licensed, BOX, **keys)
    assert (stopped.success, len(calls)) == (False, 19) and "no licence" in stopped.message
    calls += [None] * 10
    resumed = minimize(licensed, BOX, **keys)
    assert (resumed.success, len(calls)) == (True, 29 + 1 + 32)
    assert resumed.xs.tolist() == minimize(licensed, BOX, budget=40).xs.tolist()

    calls.clear()
    strip = minimize(
        lambda x: calls.append(x) or 1 / int(x[0] < 0.03), BOX, x0=[0, 0], budget=60, optimizer="random"
    )
    assert (strip.success, len(calls)) == (True, 60) and "check" in set(strip.evaluations.origin)


def test_an_outage_near_the_end_of_the_budget_is_noticed_too():
    values = iter([1.0] * 8)
    assert "stopped working" in minimize(lambda x: next(values), BOX, budget=13).message


def test_a_lambda_runs_in_processes_that_end_with_the_run():
    result = minimize(
        lambda x: {"y": x[0], "pid": os.getpid()},
        BOX,
        objective="y",
        budget=9,
        parallel=2,
        optimizer="random",
    )
    assert result.ys.tolist() == result.xs[:, 0].tolist() and os.getpid() not in set(
        result.evaluations["y.pid"]
    )
    assert not any(map(psutil.pid_exists, set(result.evaluations["y.pid"])))


def test_the_next_evaluation_starts_as_soon_as_one_ends():
    """The first cannot end until all others have, so rounds would never finish."""
    started, others_ended = [], threading.Event()

    def f(x):
        started.append(x)
        if len(started) == 12:
            others_ended.set()
        return float(x is not started[0] or others_ended.wait(20))

    with ThreadPoolExecutor(8) as threads:
        assert minimize(f, BOX, budget=12, parallel=2, executor=threads, optimizer="random").fun == 1


def test_any_executor_takes_a_closure():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        offset = 3
        result = minimize(
            lambda x: x[0] + offset, BOX, budget=6, parallel=2, executor=pool, optimizer="random"
        )
    assert result.ys.tolist() == (result.xs[:, 0] + 3).tolist()


@pytest.mark.parametrize("error", [StopIteration, ZeroDivisionError])
def test_what_is_in_flight_when_the_callback_ends_the_run_is_kept(error, tmp_path):
    calls = []

    def f(x):
        calls.append(x)
        time.sleep(0.05 * len(calls))
        return 1.0

    def callback(x, value):
        raise error

    keys = {"budget": 20, "optimizer": "random", "journal": tmp_path / "j"}
    with ThreadPoolExecutor(3) as threads, suppress(ZeroDivisionError):
        minimize(f, BOX, parallel=3, executor=threads, callback=callback, **keys)
    assert Campaign(BOX, **keys).result().nfev == len(calls) < 20


def test_what_cannot_run_in_parallel_is_refused_at_once():
    lock = threading.Lock()
    with pytest.raises(UsageError, match="ThreadPoolExecutor"):
        minimize(lambda x: lock.locked(), BOX, parallel=2, optimizer="random")
    with pytest.raises(UsageError, match="one point at a time"):
        minimize(pytest.fail, BOX, parallel=2, optimizer="cobyla")
    with pytest.raises(UsageError, match="limit of 1,000"):
        minimize(pytest.fail, BOX, parallel=1001)


def test_an_outage_is_noticed_although_no_earlier_point_lies_in_the_new_bounds(tmp_path):
    f = lambda x: 1 / int(x[0] < 1)  # noqa: E731
    minimize(f, [(0, 0.5)], budget=3, journal=tmp_path / "j")
    stopped = minimize(f, [(1, 2)], budget=60, journal=tmp_path / "j")
    assert stopped.nfev == 13 and "ZeroDivisionError" in stopped.message


def test_values_are_on_the_disk_while_a_callback_runs(tmp_path):
    """The first callback returns only once all four are there."""
    gate, journal, found = threading.Event(), tmp_path / "j", []

    def f(x):
        found.append(x)
        return float(x is found[0] or gate.wait(20))

    def callback(trial):
        gate.set()
        until(lambda: len(snapshots.read(journal).told) == 4, seconds=20)
        raise KeyboardInterrupt

    with ThreadPoolExecutor(4) as threads, pytest.raises(KeyboardInterrupt) as caught:
        minimize(
            f,
            BOX,
            budget=4,
            parallel=4,
            executor=threads,
            journal=journal,
            callback=callback,
            optimizer="random",
        )
    assert caught.value.result.nfev == Campaign.open(journal).result().nfev == 4


def test_an_executor_without_parallel_says_so():
    with ThreadPoolExecutor(2) as threads, pytest.warns(UserWarning, match="one evaluation at a time"):
        minimize(sum, BOX, budget=2, executor=threads)


NOISE = np.random.default_rng(0)


@pytest.mark.parametrize("kind", ["ours", "forked"])
def test_workers_never_repeat_each_others_noise(kind):
    def f(x):
        return {"y": NOISE.normal(), "global": np.random.random()}

    with ProcessPoolExecutor(2, get_context("fork")) as pool:
        keys = {
            "budget": 12,
            "parallel": 2,
            "optimizer": "random",
            "executor": None if kind == "ours" else pool,
        }
        made = minimize(f, BOX, objective="y", noisy=True, **keys).evaluations
    assert made["y.y"].nunique() == made["y.global"].nunique() == 12


def test_points_that_failed_while_nothing_worked_are_not_paid_for_again(tmp_path):
    def f(x):
        calls.append(tuple(x))
        return 1 / int(len(calls) > 25)

    calls, keys = [], {"budget": 20, "journal": tmp_path / "j", "optimizer": "random", "x0": [0.5, 0.5]}
    assert [minimize(f, BOX, **keys).success for _ in range(2)] == [False, False]
    assert len(set(calls)) == len(calls) == 20
    result = minimize(f, BOX, **keys)
    assert (result.success, result.nfev) == (True, 20) and [0.5, 0.5] in result.xs[5:].tolist()


def test_a_small_space_that_failed_whole_is_tried_again(tmp_path, monkeypatch):
    keys = {"variables": {"n": Int(1, 3)}, "journal": tmp_path / "j"}
    f = lambda n: n * float(os.environ["LICENCE"])  # noqa: E731
    assert not minimize(f, **keys).success
    monkeypatch.setenv("LICENCE", "1")
    assert sorted(minimize(f, **keys).ys) == [1, 2, 3]


def test_an_evaluation_that_hangs_is_ended_as_a_failure():
    result = minimize(
        lambda n: time.sleep(600 * (n == 2)) or n, variables={"n": Int(1, 3)}, evaluation_timeout="2s"
    )
    made = result.evaluations
    assert (
        made.failed.tolist() == (made["x.n"] == 2).tolist()
        and "timeout of 2 s" in made.error.dropna().iloc[0]
    )
    with ThreadPoolExecutor(1) as threads, pytest.raises(UsageError, match="cannot be ended"):
        minimize(sum, BOX, executor=threads, evaluation_timeout=1)


def test_a_time_limit_is_the_total_so_far_without_pauses(tmp_path, monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(engine, "time", SimpleNamespace(monotonic=lambda: clock.now, time=time.time))

    def f(x):
        clock.now += 60
        return x[0]

    run = partial(minimize, f, BOX, optimizer="random", journal=tmp_path / "j", reuse=True)
    first = run(time_limit="25m")
    assert (first.nfev, first.success, first.message) == (25, True, "The time limit is reached.")
    clock.now += 1e6
    assert [run(time_limit="0.5h").nfev, run(time_limit="1h", budget=33).nfev] == [30, 33]


def test_an_output_that_raises_when_it_is_looked_at_costs_no_evaluation():
    class Settings(dict):
        __getattr__ = dict.__getitem__

    result = minimize(lambda x: {"y": x[0], "used": Settings(n=1)}, [(0, 1)], objective="y", budget=3)
    assert result.nfev == 3 and result.outputs["used"] == {"n": 1}


def test_the_error_of_a_callback_carries_the_evaluations():
    with pytest.raises(ZeroDivisionError) as caught:
        minimize(sum, [(0, 1)], budget=9, callback=lambda trial: 1 / (trial.id - 3))
    assert caught.value.result.nfev == 3


def test_a_pending_point_that_a_new_constraint_forbids_is_not_evaluated(tmp_path):
    Campaign([(0, 1)], x0=[0.5], journal=tmp_path / "j").ask()
    result = minimize(sum, [(0, 1)], constraints=["x1 <= 0.1"], budget=3, journal=tmp_path / "j")
    assert result.nfev == 3 and result.xs.max() <= 0.1
