import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lowbudget import analysis
from lowbudget.analysis.curves import Curves
from tests.analysis.made_up import record, series, table


def test_the_ecdf_counts_targets_as_they_are_reached():
    curve = analysis.ecdf(table(record("a", {2: 50.0, 5: 1.0, 20: 0.0})), at=[1, 2, 4, 5, 20])
    assert (curve["share"] * 51).round(9).tolist() == [0, 2, 2, 11, 51]


def test_each_function_weighs_the_same_and_missing_ones_are_marked():
    runs = table(*series("a", [0, 0, 0]), record("a", 1e3, "bbob/f6"), record("b", 0))
    found = analysis.shares(runs)
    assert found[["share", "functions", "complete"]].to_numpy().tolist() == [[0.5, 2, True], [1, 1, False]]
    groups = analysis.shares(runs, "group").query("optimizer == 'a'").set_index("group")["share"]
    assert groups.to_dict() == {"moderate (f6-f9)": 0, "separable (f1-f5)": 1}


def test_a_failed_run_counts_and_earns_no_restart():
    runs = table(record("a", {2: 0.0}), record("a", None, seed=1, evaluations=1))
    assert analysis.shares(runs)["share"].tolist() == [0.5]
    assert analysis.ert(runs, [1.0])["ert"].tolist() == [2 + 20]


def test_simulated_restarts_equal_sampled_ones():
    trials = [(3, 5), (None, 4), (None, 7), (9, 9)]  # the hit and the length
    runs = table(
        *(
            record("a", {hit or 1: 0.0 if hit else 1e3}, seed=seed, evaluations=length)
            for seed, (hit, length) in enumerate(trials)
        )
    )
    rng, runtimes = np.random.default_rng(0), []
    for _ in range(20_000):
        spent = 0
        while (trial := trials[rng.integers(4)])[0] is None:
            spent += trial[1]
        runtimes.append(spent + trial[0])
    at = [2, 3, 7, 10, 20, 60]
    sampled = [np.mean(np.array(runtimes) <= count) for count in at]
    assert analysis.ecdf(runs, at=at)["share"].tolist() == pytest.approx(sampled, abs=0.01)
    assert analysis.ranking(runs)["score"][0] == pytest.approx(sampled[4], abs=0.01)
    assert analysis.ert(runs, [1.0])["ert"][0] == pytest.approx(np.mean(runtimes), rel=0.02)


def test_sensitivity_leaves_out_functions_and_changes_targets():
    runs = table(record("a", 0, "bbob/f1"), record("a", 0, "bbob/f5"), record("a", 0.9, "bbob/f2"))
    expected = [(2 + 11 / 51) / 3, (1 + 11 / 51) / 2, 11 / 51, (2 + 11 / 21) / 3, (2 + 1 / 41) / 3]
    assert analysis.sensitivity(runs).iloc[0, 3:].tolist() == pytest.approx(expected)


@settings(max_examples=30)
@given(st.lists(st.lists(st.integers(0, 9), max_size=8), min_size=1, max_size=5))
def test_curves_agree_with_a_scan_of_all_values(histories):
    def improvements(values):
        return {n + 1: float(v) for n, v in enumerate(values) if v < min(values[:n], default=np.inf)}

    curves = Curves(table(*(record("a", improvements(v), seed=seed) for seed, v in enumerate(histories))))
    hits = [[next((n + 1 for n, v in enumerate(h) if v <= t), np.inf) for t in (0, 4)] for h in histories]
    assert curves.hitting_times(np.array([0, 4])).tolist() == hits
    assert curves.best_after(np.array([3])).tolist() == [[min(h[:3], default=np.inf)] for h in histories]
    assert curves.final().tolist() == [min(h, default=np.inf) for h in histories]


def trials_of_unequal_lengths():
    """Six on each of two functions, which converge at their own rates and mostly end before the budget."""
    return table(
        *(
            record(
                "a",
                {at: 60 * 0.5 ** (at * rate / number) for at in range(1, length, 3)},
                f"bbob/f{number}",
                seed,
                budget=100,
                evaluations=length,
            )
            for number in (1, 2)
            for seed, (rate, length) in enumerate(
                [(0.1, 12), (0.3, 100), (0.5, 30), (1, 7), (1, 45), (2, 20)]
            )
        )
    )


def test_erts_and_the_ecdf_with_restarts_equal_cocopps():
    """The figures are those of cocopp 2.9.1 on the export: `detERT`, and `drawSP` with 3,000 samples."""
    runs = trials_of_unequal_lengths()
    erts = [8.2, 27.5, 54.333333, 101, 15.5, 58.333333, np.inf, np.inf]
    assert analysis.ert(runs, [10, 1e-2, 1e-5, 1e-8])["ert"].tolist() == pytest.approx(erts)
    heights = [0.1078, 0.3407, 0.5825, 0.7311, 0.8252]
    assert analysis.ecdf(runs, at=[5, 20, 50, 100, 400])["share"].tolist() == pytest.approx(heights, abs=1e-3)
    assert analysis.shares(runs)["share"].item() == pytest.approx(heights[3], abs=1e-3)


def test_a_run_with_many_stopped_trials_is_charged_only_its_budget():
    runs = table(record("a", {2: 0.0}, evaluations=90), record("a", 5.0, seed=1, evaluations=90))
    assert analysis.ert(runs, [1.0])["ert"].tolist() == [2 + 20]
