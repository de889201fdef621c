import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lowbudget.benchmark.cluster.packing import pack, task_count
from lowbudget.benchmark.run import run
from lowbudget.benchmark.sweep.plan import Plan
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.store.index import Index
from lowbudget.store.runs import Store

HOUR = 3600.0


@given(st.lists(st.floats(1e-4, 0.5 * HOUR), min_size=1, max_size=200), st.integers(1, 300))
def test_each_run_is_in_one_task_and_each_task_fits_the_limit(seconds, parallelism):
    packs = pack(seconds, HOUR, task_count(seconds, HOUR, 1, parallelism))
    assert sorted(index for indices in packs for index in indices) == list(range(len(seconds)))
    assert max(sum(seconds[index] for index in indices) for indices in packs) <= HOUR


def test_short_runs_share_a_task_and_untimed_ones_do_not():
    assert task_count([0.002] * 2160, HOUR, 1, 256) == 1
    assert task_count([60.0] * 1000, HOUR, 1, 256) == 256
    assert task_count([math.inf] * 12, HOUR, 1, 2) == 12
    assert task_count([math.inf] * 12, HOUR, 4, 2) == 3


def test_stored_timings_order_the_plan_and_give_its_estimate(tmp_path):
    problem = shipped_problem("bbob/f1")
    quick, slow = (
        [RunSpec(shipped_optimizer(name), problem, 10, seed) for seed in (0, 1)]
        for name in ("turbo", "random")
    )
    store = Store(tmp_path)
    untimed = Plan.of(slow + quick, store.read(), Index.of(store))
    assert untimed.missing == quick + slow and not any(cost.measured for cost in untimed.costs)
    timed = run(slow[0])
    timed.record.optimizer_seconds, timed.record.objective_seconds = 50.0, 0.0
    store.add([timed])
    plan = Plan.of(quick + slow, store.read(), Index.of(store))
    assert plan.missing == [slow[1], *quick]
    assert plan.costs[0] == (pytest.approx(50, abs=0.01), True)
