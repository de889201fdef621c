import json
import math

import pytest

from lowbudget.core.errors import EvaluationError
from lowbudget.problems.programs.printed import read_residuals


@pytest.mark.parametrize(
    "printed",
    [
        "[1, -2.5]",
        "[1/2] meshing\n[0, 0]\n[1,-25e-1]\r\n",
        "done, tolerance = 1\n" + json.dumps([1, -2.5], indent=1),
    ],
)
def test_the_list_at_the_end_counts(printed):
    assert read_residuals(printed) == [1, -2.5]


@pytest.mark.parametrize(
    "printed",
    [
        "r = [1, 2]\npeak = 3",
        "peak = 3\n[1, 2]",
        json.dumps({"r": [1, 2], "peak": 3}, indent=1),
        "r=[1, 2], peak=3",
    ],
)
def test_it_may_stand_among_outputs(printed):
    assert read_residuals(printed, "r", ["peak"]) == {"r": [1, 2], "peak": 3}


def test_a_table_and_nan_are_read():
    (first, second), _ = read_residuals(json.dumps([[1, math.nan], [3, 4]], indent=1).replace("NaN", "-nan"))
    assert first == 1 and math.isnan(second)


@pytest.mark.parametrize(
    "printed", ["", "1.5", "[1. 2.]", "[1, 2", "[1, 2]\nstep 2 diverged", "r = [1]\nstep 2"]
)
def test_anything_else_is_a_failure(printed):
    with pytest.raises(EvaluationError, match="no JSON list"):
        read_residuals(printed)
