"""A point that kills the process fails after two deaths, and no other point is blamed."""

import os
import signal
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest

from lowbudget import Campaign, LowBudgetError, minimize

FORK = get_context("fork")


def deadly(x):
    time.sleep(0.01 * (x[0] <= 4))
    return os._exit(11) if x[0] > 4 else x[0]


def run(journal, f=deadly, pool=None):
    keys = {"parallel": 3, "executor": pool(3)} if pool else {}
    try:
        minimize(f, [(0, 5)], budget=12, optimizer="random", journal=journal, **keys)
    except (LowBudgetError, KeyboardInterrupt):
        os._exit(1)
    if pool:
        keys["executor"].shutdown()


def exit_of(*arguments):
    (process := FORK.Process(target=run, args=arguments)).start()
    process.join()
    return process.exitcode


@pytest.mark.parametrize("pool", [None, ThreadPoolExecutor, lambda count: ProcessPoolExecutor(count, FORK)])
def test_repeating_the_call_gets_past_it(tmp_path, pool):
    deaths = next(count for count in range(20) if exit_of(tmp_path / "j", deadly, pool) == 0)
    made = Campaign.open(tmp_path / "j").result().evaluations
    assert len(made) == 12 and made.failed.tolist() == (made["x.x1"] > 4).tolist()
    assert (
        made.failed.sum() < deaths <= 2 * made.failed.sum() and "died 2 times" in made.error.dropna().iloc[0]
    )


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_and_a_schedulers_signal_are_no_deaths(tmp_path, number):
    def interrupted(x):
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.raise_signal(number)

    assert [exit_of(tmp_path / "j", interrupted) != 0 for _ in range(4)] == [True] * 4
    campaign = Campaign.open(tmp_path / "j")
    assert ([trial.id for trial in campaign.pending], campaign.result().nfev) == ([1], 0)


def test_our_own_workers_lose_one_evaluation_to_it():
    made = minimize(deadly, [(0, 5)], budget=8, optimizer="random", parallel=2, x0=[4.5]).evaluations
    assert made.failed.tolist() == (made["x.x1"] > 4).tolist() and "exit status 11" in made.error[0]


def test_an_executor_that_was_broken_before_blames_no_point(tmp_path):
    with ProcessPoolExecutor(1, FORK) as pool:
        pool.submit(os._exit, 1).exception()
        for _ in range(3):
            with pytest.raises(LowBudgetError, match="could not be started"):
                minimize(sum, [(0, 5)], journal=tmp_path / "j", executor=pool, parallel=1)
    assert (
        minimize(sum, [(0, 5)], budget=3, journal=tmp_path / "j").evaluations.failed.tolist() == [False] * 3
    )


def test_each_point_that_was_running_at_a_death_runs_alone(tmp_path):
    def f(x):
        running.append(x)
        time.sleep(0.03)
        beside.append(len(running) - 1)
        running.pop()
        return x[0]

    running, beside = [], []
    assert exit_of(tmp_path / "j", lambda x: time.sleep(0.3) or os._exit(11), ThreadPoolExecutor) == 11
    suspects = len(Campaign.open(tmp_path / "j").pending)
    run(tmp_path / "j", f, ThreadPoolExecutor)
    assert beside[:suspects] == [0] * suspects != [] and len(beside) == 12
