import math

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import lowbudget
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.core.record import Details, Record, StoredRun
from lowbudget.store.privacy import Names
from lowbudget.store.runs import Contents, Store
from lowbudget.tracking.runs import content_of
from tests.tracking.recorded import stored

VALUES = st.floats(-1e6, 1e6) | st.sampled_from([math.nan, math.inf, -math.inf])


def result_of(values, budget, maximize):
    sign, improved = -1 if maximize else 1, {}
    for number, value in enumerate(values, start=1):
        if math.isfinite(value) and sign * value < min(improved.values(), default=math.inf):
            improved[number] = sign * value
    names = dict.fromkeys(
        ["run_id", "optimizer", "version", "problem", "optimizer_id", "problem_version"], "x"
    )
    record = Record(
        **names,
        dim=1,
        budget=budget,
        seed=0,
        status="timeout",
        evaluations=len(values),
        maximize=maximize,
        improved_at=list(improved),
        improved_to=list(improved.values()),
        finished=0,
    )
    return StoredRun(record, Details(), np.array(values), None)


@settings(max_examples=60)
@given(st.lists(VALUES, max_size=60), st.sampled_from([60, 5000]), st.booleans())
def test_the_curve_is_the_best_valid_value_so_far_up_to_the_last_evaluation(values, budget, maximize):
    content = content_of(result_of(values, budget, maximize), Names([], Contents()))
    best = max if maximize else min
    valid = [number for number, value in enumerate(values, start=1) if math.isfinite(value)]
    steps = [row["evaluations"] for row in content.history]
    assert content.failed
    assert steps == sorted(set(steps))
    assert steps[:1] + steps[-1:] == ([valid[0], len(values)] if valid else [])
    for row in content.history:
        assert row["best"] == best(filter(math.isfinite, values[: row["evaluations"]]))


def test_a_long_curve_is_thinned():
    history = content_of(result_of(list(range(0, -5000, -1)), 5000, False), Names([], Contents())).history
    assert 100 < len(history) <= 200
    assert history[-1] == {"evaluations": 5000, "best": -4999}


def test_the_curve_of_a_noisy_benchmark_is_that_of_its_recommendation(tmp_path):
    stored(
        tmp_path, [spec := RunSpec(shipped_optimizer("random"), shipped_problem("noisy/f107", dim=2), 40, 0)]
    )
    content = content_of(Store(tmp_path).read().result(spec.run_id), Names([], Contents()))
    assert [row["best"] for row in content.history] == lowbudget.trace(spec.run_id, tmp_path)["best"].tolist()
    assert content.history[-1]["best"] == content.summary["best"]
