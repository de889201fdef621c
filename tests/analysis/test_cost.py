import numpy as np
import pytest

from lowbudget import analysis
from tests.analysis.made_up import record, series, table


def against_cheap(curves, seconds=40.0):
    costly = series("costly", curves, optimizer_seconds=seconds)
    return analysis.break_even(table(*costly, *series("cheap", [1.0] * len(curves), optimizer_seconds=1.0)))


def test_at_the_break_even_both_have_the_result_at_the_same_time():
    (row,) = against_cheap([{5: 1.0, 20: 0.1}]).itertuples()
    assert (row.optimizer, row.cheaper, row.cost_ratio, row.budget_needed) == ("costly", "cheap", 40, 0.25)
    assert 5 * (row.seconds + 40 / 20) == pytest.approx(20 * row.seconds + 1)


@pytest.mark.parametrize("curves", [[{1: 2.0}], [None], [{20: 0.1}], [{5: 0.1}, {5: 2.0}]])
def test_no_evaluation_is_slow_enough_without_a_gain_in_most_cases(curves):
    assert against_cheap(curves)["seconds"].tolist() == [np.inf]


def test_a_large_gain_pays_at_any_speed():
    assert against_cheap([{1: 0.1}], seconds=2.0)["seconds"].tolist() == [0]


def test_times_are_summed_over_the_timed_runs():
    runs = table(*series("a", [1, 1], optimizer_seconds=2.0), record("a", 1, seed=5, optimizer_seconds=None))
    assert analysis.times(runs).iloc[0, 4:].tolist() == [2, 5, 4, 2, 0.1, False]


@pytest.mark.parametrize(("killed", "seconds"), [("costly", np.inf), ("cheap", 0.0)])
def test_a_killed_run_without_a_time_still_counts_in_the_break_even(killed, seconds):
    curves = {"costly": {5: 1.0}, "cheap": {1: 1.0}}
    runs = [
        record(name, curves[name], optimizer_seconds=cost)
        for name, cost in [("costly", 40.0), ("cheap", 1.0)]
    ]
    other = {"costly": "cheap", "cheap": "costly"}[killed]
    for seed in (1, 2):
        runs.append(record(killed, {1: 9.0}, seed=seed, status="timeout", optimizer_seconds=None))
        runs.append(record(other, {1: 1.0}, seed=seed, optimizer_seconds=0.0))
    (row,) = analysis.break_even(table(*runs)).itertuples()
    assert (row.cases, row.cost_ratio, row.seconds) == (3, 40, seconds)


def test_trials_that_were_stopped_early_do_not_make_thinking_look_cheaper():
    costly = record("costly", {5: 1.0}, optimizer_seconds=40.0, evaluations=160)
    (row,) = analysis.break_even(table(costly, record("cheap", 1.0))).itertuples()
    assert 5 * (row.seconds + 40 / 20) == pytest.approx(20 * row.seconds + 1)
