"""The stopping rule, on curves that are given."""

import math

import numpy as np
import pytest

from lowbudget.optimizers.scout.stopping import LearningCurve, expected_losses, is_hopeless


def finished(first, final):
    return LearningCurve({1: first, 2: final}, final)


PARALLEL = [finished(final + 1, final) for final in (0.1, 0.2, 0.3, 0.4, 0.5, 0.6)]
CROSSING = [finished(2 - final, final) for final in (0.1, 0.2, 0.3, 0.4, 0.5, 0.6)]


def test_a_trial_that_lags_is_stopped_where_early_ranks_hold():
    assert is_hopeless({1: 1.6}, PARALLEL)
    assert not is_hopeless({1: 1.3}, PARALLEL)


def test_a_trial_that_lags_goes_on_while_it_could_win_at_its_own_pace():
    flat = [LearningCurve(dict.fromkeys(range(27), final), final) for _, final in PARALLEL]
    assert is_hopeless({0: 2.0, 1: 1.9}, flat)
    assert not is_hopeless({0: 2.0, 1: 1.5}, flat) and not is_hopeless({0: 2.0}, flat)


def test_none_is_stopped_before_trials_have_finished():
    assert not is_hopeless({1: 99.0}, [*PARALLEL[:2], *[LearningCurve({1: 1.0})] * 9])


@pytest.mark.parametrize("first", [1.0, 1.9, 5.0])
def test_none_is_stopped_where_the_slowest_starters_have_won(first):
    assert not is_hopeless({1: first}, CROSSING)


def test_a_curve_of_nan_is_stopped_unless_all_are_nan_by_then():
    assert is_hopeless({1: math.nan}, PARALLEL)
    assert not is_hopeless(
        {1: math.nan}, [LearningCurve({1: math.nan, 2: 1.0}, final) for _, final in PARALLEL]
    )


@pytest.mark.parametrize("seed", range(20))
def test_the_rule_has_no_unit_and_a_stopped_trial_never_looks_best(seed):
    rng = np.random.default_rng(seed)
    finals = rng.normal(size=rng.integers(1, 12))
    rows, own = np.c_[finals + rng.normal(1, 0.3, len(finals)), finals], rng.normal(1, 2)
    others, scaled = ([finished(*row) for row in each] for each in (rows, 1e6 * rows - 7))
    assert is_hopeless({1: own}, others) == is_hopeless({1: 1e6 * own - 7}, scaled)
    ahead, behind = expected_losses([{1: own}, {1: own + 1}], others)
    assert finals.min() < ahead <= behind
    assert not is_hopeless({1: rows[finals.argmin(), 0]}, others)
