"""What a sweep on SLURM decides without asking it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lowbudget.benchmark.cluster import slurm
from lowbudget.benchmark.cluster.feeder import Lanes
from lowbudget.store.submissions import Submitted

TASK = Submitted("7_0", "", "", [])


@given(
    st.integers(1, 8), st.lists(st.tuples(st.integers(1, 10), st.integers(0, 6)), max_size=25), st.randoms()
)
def test_arrays_together_never_pass_array_parallelism(parallelism, steps, random):
    lanes, left, waits = Lanes(parallelism), {}, {}

    def may_run():
        return [array for array, size in left.items() if size and not any(map(left.get, waits[array]))]

    for array, (size, endings) in zip(map(str, range(25)), steps, strict=False):
        waits[array] = lanes.predecessors(size, [f"{each}_{n}" for each in left for n in range(left[each])])
        lanes.add(array, size, waits[array])
        left[array] = size
        for _ in range(endings + 1):
            assert sum(min(left[each], parallelism) for each in may_run()) <= parallelism
            if running := may_run():
                left[random.choice(running)] -= 1


def test_arrays_that_fit_side_by_side_wait_for_nothing():
    lanes = Lanes(10)
    lanes.add("1", 8, [])
    assert lanes.predecessors(8, ["1_3", "1_5"]) == []
    assert lanes.predecessors(9, ["1_3", "1_5"]) == ["1"]


@pytest.mark.parametrize(
    "reason",
    [
        "QOSMinGRES",
        "AssocMaxMemPerNode",
        "QOSNotAllowed",
        "AccountNotAllowed",
        "JobHeldAdmin",
        "JobHoldMaxRequeue",
        "launch failed requeued held",
        "job requeued in held state",
        "DependencyNeverSatisfied",
    ],
)
def test_a_wait_without_end_is_an_obstacle(reason):
    assert reason in slurm.obstacle(TASK, reason)


@pytest.mark.parametrize(
    "reason", ["None", "Priority", "Resources", "Dependency", "JobArrayTaskLimit", "QOSMaxJobsPerUserLimit"]
)
def test_a_wait_for_ones_turn_is_no_obstacle(reason):
    assert slurm.obstacle(TASK, reason) is None


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["use_srun=false", "nodes=2"], "only one node"),
        (["additional_parameters.clusters='a,b'"], "Name one cluster"),
        (["use_srun=false", "max_num_timeout=1", "teardown=[date]"], "teardown"),
        (["max_queued=0"], "max_queued"),
    ],
)
def test_options_that_cannot_work_are_refused(cli, options, cause):
    keys = [f"++hydra.launcher.{option}" for option in options]
    assert cause in cli("hydra/launcher=submitit_slurm", *keys, "dry_run=true", status=2).stderr
