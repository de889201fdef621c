"""`seconds` in a goal is the time of an evaluation, unless something else has that name."""

import math
import time

import pytest

import lowbudget
from lowbudget import Choice, Int
from lowbudget.core.goal import Goal
from lowbudget.core.history import History
from lowbudget.core.measurement import understood
from lowbudget.core.space import Space
from lowbudget.core.trial import Trial


def judged(returned, seconds=2.0, **goal):
    space = Space.box(1, 1)
    history = History(space, Goal.from_user(space, **goal))
    history.put(Trial(1, space.lower, space, state="done", measurement=understood(returned, seconds)))
    return history[1], history.goal.noisy


@pytest.mark.parametrize("returned", [7.0, {"loss": 7.0}, {"loss": 7.0, "seconds": 2.0}])
def test_in_a_constraint_it_is_no_second_output(returned):
    for limit in (1, 3):
        trial, is_noisy = judged(returned, constraints=[f"seconds <= {limit}"])
        assert (trial.value, trial.feasible, is_noisy) == (7, limit == 3, False)


def test_as_an_objective_it_is_noisy_unless_it_is_an_output():
    trial, is_noisy = judged({"loss": 7}, objective={"loss": "min", "seconds": "min"})
    assert (trial.further_values, is_noisy) == ((2,), True)
    trial, is_noisy = judged({"seconds": 5}, objective="seconds")
    assert (trial.value, is_noisy) == (5, False)


def test_a_failure_is_not_quick_and_what_is_told_by_hand_has_no_time():
    assert judged(math.nan, objective="seconds")[0].state == "failed"
    assert "seconds" in judged({"loss": 7}, 0.0, objective="seconds")[0].error


def test_a_variable_of_that_name_stays_a_variable():
    result = lowbudget.minimize(
        lambda seconds: -seconds, variables={"seconds": Int(1, 5)}, constraints=["seconds <= 3"]
    )
    assert result.params == {"seconds": 3}


def test_a_function_that_is_only_timed_may_return_nothing_and_goes_on_from_its_journal(tmp_path):
    keys = {
        "variables": {"pause": Choice(0.1, 0.0)},
        "objective": "seconds",
        "journal": tmp_path / "timed.jsonl",
    }
    for budget in (3, 5):
        result = lowbudget.minimize(lambda pause: time.sleep(pause), budget=budget, **keys)
        assert (result.params, result.nfev) == ({"pause": 0.0}, budget)


def test_earlier_data_keep_their_value_apart_from_their_time():
    keys = {"variables": {"a": (0, 1)}, "constraints": ["seconds <= 5"]}
    rows = [{"a": 0.1, "value": 1, "seconds": 9}, {"a": 0.2, "value": 3, "seconds": 4}]
    result = lowbudget.Campaign(data=rows, **keys).result()
    assert (result.params, result.fun) == ({"a": 0.2}, 3)
