"""Outages, and evaluations in parallel."""

import os
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import get_context

import numpy as np
import psutil
import pytest

from lowbudget import Campaign, UsageError, minimize
from lowbudget.campaign.evaluating import Evaluator
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.core.goal import Goal
from lowbudget.core.measurement import Measurement
from lowbudget.core.space import Space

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
    assert (resumed.success, len(calls)) == (True, 29 + 32)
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
    before = psutil.Process().children()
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
    assert psutil.Process().children() == before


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


@pytest.mark.parametrize("kind", ["processes", "dask"])
def test_any_executor_takes_a_closure(kind):
    if kind == "dask":
        distributed = pytest.importorskip("distributed")
        pool = distributed.Client(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None)
    else:
        pool = ProcessPoolExecutor(1, get_context("spawn"))
    with pool:
        executor, offset = pool.get_executor() if kind == "dask" else pool, 3
        result = minimize(
            lambda x: x[0] + offset, BOX, budget=6, parallel=2, executor=executor, optimizer="random"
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


def test_what_a_launch_leaves_pending_is_launched_again_only_at_the_end():
    def launch(trials):
        rounds.append([trial.id for trial in trials])
        return trials[:1] if len(rounds) == 1 else trials

    rounds, space = [], Space.box(1, 5)
    campaign = Campaign.of(CampaignSpec.from_user(space, Goal(), "scout", None, 5, 0, parallel=3))
    ending = Evaluator(campaign, lambda x, _: Measurement(x[0] ** 2), launch=launch).run()
    assert rounds == [[1, 2, 3], [4, 5], [2, 3]] and ending.status == "done" and not campaign.pending


def test_an_outage_is_noticed_although_no_earlier_point_lies_in_the_new_bounds(tmp_path):
    f = lambda x: 1 / int(x[0] < 1)  # noqa: E731
    minimize(f, [(0, 0.5)], budget=3, journal=tmp_path / "j")
    stopped = minimize(f, [(1, 2)], budget=60, journal=tmp_path / "j")
    assert stopped.nfev == 13 and "ZeroDivisionError" in stopped.message
