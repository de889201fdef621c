"""A limit holds for the decimals that the user types or sees."""

import re
from fractions import Fraction

import pandas as pd
import pytest
import scipy.optimize
from hypothesis import given
from hypothesis import strategies as st

from lowbudget import Campaign, Float, minimize
from lowbudget.core.goal import Goal
from lowbudget.core.space import Space
from lowbudget.integrations.scipy import scout

TENTHS = dict.fromkeys("ab", Float(0, 1, step=0.1))
NUMBERS = st.floats(-9, 9) | st.integers(-40, 40).map(lambda tenths: tenths / 10)


def holds(text, **values):
    goal = Goal.from_user(Space.from_user(variables=dict.fromkeys(values, (-1, 1))), constraints=[text])
    return not any(each.violation(values) for each in goal.constraints)


@given(NUMBERS, NUMBERS)
def test_a_constraint_holds_exactly_as_written(a, b):
    for text in (
        "a <= b",
        "a + b < 0.3",
        "1e9 * (a + b - 0.3) <= 0",
        "-a * 2 >= b / 3 - 1",
        "abs(a - b) > 0.1",
        "a * b >= 0.06",
        "-1 <= max(a, b) ** 2 <= 1.21",
    ):
        in_fractions = re.sub(r"\d[\d.e]*", r"Fraction('\g<0>')", text)
        exact = {"a": Fraction(repr(a)), "b": Fraction(repr(b)), "Fraction": Fraction}
        assert holds(text, a=a, b=b) == eval(in_fractions, exact)


@pytest.mark.parametrize(
    ("text", "values", "is_kept"),
    [
        ("a + b <= 0.3", (0.1, 0.2), True),
        ("a + b > 0.3", (0.1, 0.2), False),
        ("a + b + c <= 1", (0.33, 0.56, 0.11), True),
        ("a + b <= 3e-21", (1e-21, 2e-21), True),
        ("a + b <= 3e-21", (1e-21, 2.000000000000001e-21), False),
        ("a + b <= 1", (1, 1e-300), False),
        ("(a - b) / 1e-9 <= 1e8", (1000000.3, 1000000.2), True),
        ("sqrt(a^2 + b^2) <= 0.17", (0.08, 0.15), True),
        ("sqrt(0.3 - a - b) <= 1", (0.1, 0.2), True),
        ("1 / (0.3 - a - b) <= 1", (0.1, 0.2), False),
        ("log(a) <= 1", (0,), False),
        ("a * 2 >= 1", (float("inf"),), True),
        ("a^b >= 1", (10, 1e9), False),
    ],
)
def test_decimals_at_a_limit(text, values, is_kept):
    assert holds(text, **dict(zip("abc", values, strict=False))) == is_kept


def test_a_design_on_the_limit_is_proposed_and_taken_from_data():
    f, keys = lambda a, b: abs(a - 0.1) + abs(b - 0.2), {"variables": TENTHS, "constraints": ["a + b <= 0.3"]}
    result = minimize(f, budget=20, **keys)
    assert (result.nfev, result.params) == (10, {"a": 0.1, "b": 0.2})
    assert minimize(f, budget=1, data=pd.DataFrame({"a": [0.1], "b": [0.2], "value": [0]}), **keys).fun == 0


def test_scipy_keeps_a_start_on_a_linear_limit():
    keys = {"bounds": [(0, 1)] * 2, "constraints": scipy.optimize.LinearConstraint([1, 1], ub=0.3)}
    found = scipy.optimize.minimize(sum, [0.1, 0.2], method=scout, options={"maxfev": 1}, **keys)
    assert found.x.tolist() == [0.1, 0.2]


def test_a_printed_design_keeps_its_constraints(capsys):
    keys = {"variables": dict.fromkeys("abc", (0, 1)), "constraints": ["a + b + c < 1"], "budget": 20}
    minimize(lambda a, b, c: 0, optimizer="random", verbose=True, **keys)
    lines = [line for line in capsys.readouterr().out.splitlines() if "/20" in line]
    assert len(lines) == 20
    assert all(sum(map(Fraction, re.findall(r"=([^,\s]+)", line))) < 1 for line in lines)


def test_a_page_shows_the_digits_that_decide(tmp_path):
    start = {"a": 0.1234565001, "b": 0.8765434999 - 1e-10, "c": 0.7654321987}
    limits = ["a + b < 1", "power <= 5"]
    campaign = Campaign(variables=dict.fromkeys(start, (0, 1)), x0=start, objective="y", constraints=limits)
    campaign.tell(campaign.ask().id, {"y": 1, "power": 4.99999999, "mass": 1.23456789})
    page = campaign.result().report(tmp_path).read_text()
    assert re.findall(r'class="setting">([^<]+)', page) == [repr(start["a"]), repr(start["b"]), "0.765432"]
    assert "4.99999999, against at most 5<" in page and page.count(">4.99999999<") == 2
    assert ">1.23457<" in page
