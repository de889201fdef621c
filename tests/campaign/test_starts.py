"""The user's own starts: several of them, and ones that name only some variables."""

import numpy as np
import pytest

from lowbudget import Campaign, Choice, UsageError, minimize
from lowbudget.core.space import Space

VARIABLES = {"a": (0, 1), "kind": Choice("x", "y")}
STARTS = [{"a": 0.123, "kind": "y"}, {"a": 0.9, "kind": "x"}, {"a": 0.4, "kind": "y"}]


@pytest.mark.parametrize("optimizer", ["scout", "random", "bobyqa", "cma", "optuna"])
def test_each_start_is_evaluated_first_and_once(optimizer):
    calls = []

    def f(**params):
        calls.append(params)
        return float(params != STARTS[1])

    result = minimize(f, variables=VARIABLES, x0=[*STARTS, STARTS[0]], budget=8, optimizer=optimizer)
    assert calls[:3] == STARTS and not any(each in STARTS for each in calls[3:])
    assert (result.nfev, result.params) == (8, STARTS[1])


def test_a_round_begins_with_the_starts_that_are_left(tmp_path):
    keys = {"variables": VARIABLES, "x0": STARTS, "journal": tmp_path / "journal"}
    assert [trial.params for trial in Campaign(**keys).ask(2)] == STARTS[:2]
    assert [trial.params in STARTS for trial in Campaign(**keys).ask(3)] == [True, False, False]


def test_starts_may_be_rows():
    rows = np.array([[1.0, 2, 3], [4, 5, 6]])
    assert minimize(sum, x0=rows, budget=4).xs[:2].tolist() == rows.tolist()
    space = Space.from_user(x0=rows)
    assert Space.from_description(space.described()).starts == space.starts == ((1, 2, 3), (4, 5, 6))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"x0": [STARTS[0], {"a": 2, "kind": "x"}]}, "start 2 of x0 is outside the bounds of 'a'"),
        ({"x0": STARTS, "constraints": ["a < 0.8"]}, "start 2 of x0 breaks"),
        ({"x0": STARTS, "budget": 2}, "3 starts"),
    ],
)
def test_a_start_that_cannot_be_used_is_refused_by_name(keys, message):
    with pytest.raises(UsageError, match=message):
        minimize(lambda **named: pytest.fail("evaluated"), variables=VARIABLES, **keys)
