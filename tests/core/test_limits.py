from datetime import timedelta

import numpy as np
import pytest

from lowbudget.components.spec import shipped_problem
from lowbudget.core.errors import UsageError
from lowbudget.core.limits import seconds


@pytest.mark.parametrize(
    "spelling",
    [3960, 3960.0, np.int64(3960), "3960", "3.96e3s", "66m", "66 m", "1.1h", timedelta(minutes=66)],
)
def test_each_spelling_of_a_duration_gives_the_same_seconds(spelling):
    assert repr(seconds("timeout", spelling)) == "3960.0"


@pytest.mark.parametrize(
    "wrong", [0, "0s", -1, "-1m", True, None, "", "m", "5ms", "1:30", "1h30m", np.nan, np.inf]
)
def test_what_is_no_duration_is_refused_with_the_units(wrong):
    with pytest.raises(UsageError, match=r"time_limit must be a duration .* s, m, h or d"):
        seconds("time_limit", wrong)


def test_a_wait_may_be_zero():
    assert seconds("wandb.max_wait", "0d", or_zero=True) == 0


def test_the_spelling_of_a_timeout_is_no_part_of_an_id():
    problems = [
        shipped_problem("command", command="echo", dim=1, timeout=each) for each in (43200, "720m", ".5d")
    ]
    assert len({problem.digest for problem in problems}) == 1
    assert all(problem.variant.endswith("timeout 43200.0 s") for problem in problems)
    assert all(problem.config == problems[0].config for problem in problems)
