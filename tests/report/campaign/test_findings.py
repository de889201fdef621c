import numpy as np
import pytest

from lowbudget import Choice, Float, Int
from lowbudget.report.campaign import limits
from lowbudget.report.campaign.digits import value_text
from lowbudget.report.campaign.effects import Effects
from lowbudget.report.campaign.trend import trend_of
from tests.report.campaign.made_up import told

STEPS = np.arange(40.0)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        (STEPS[:9], "Too early to tell"),
        (1e6 - STEPS, "Still improving"),
        (0.5**STEPS, "Still improving"),
        ([1e9, *(100 - STEPS)], "Still improving"),
        (1 + 0.5**STEPS, "Levelled off"),
        ([*0.3 ** STEPS[:26], *[2e-14] * 13, 3e-16], "Levelled off"),
        ([*0.4 ** STEPS[:26], *[5e-11] * 13, 4e-15], "Levelled off"),
        ([*-STEPS[:32], *[np.nan] * 8], "Held up by failures"),
        (abs(STEPS - 5), "Levelled off"),
        (5 - 1e-9 * (STEPS == 38) + STEPS % 2, "Levelled off"),
    ],
)
def test_whether_the_search_still_improves(values, verdict, sign):
    subject = told({"a": (0, 1)}, [(0.5, sign * value) for value in values], maximize=sign < 0)
    assert trend_of(subject, 0.0).verdict == verdict


def test_under_noise_a_lucky_value_is_no_progress():
    subject = told({"a": (0, 40)}, [(at, -0.5 * (at == 38)) for at in STEPS], noisy=True)
    assert "noise" in trend_of(subject, noise=0.3).verdict
    assert trend_of(subject, noise=0.1).verdict == "Still improving"


def test_while_the_noise_is_unknown_a_gain_is_not_called_noise():
    variables, rng = dict.fromkeys("abcdefghijkl", (0, 1)), np.random.default_rng(0)
    subject = told(variables, [(*rng.random(12), 24 - at) for at in STEPS[:13]], noisy=True)
    found = trend_of(subject, subject.recommended.noise)
    assert found.verdict == "The noise is unknown" and "from 24 to 12" in found.evidence


def test_an_infeasible_value_is_no_progress():
    rows = [(at, {"cost": -at, "power": at}) for at in STEPS]
    subject = told({"a": (0, 40)}, rows, objective="cost", constraints=["power <= 10"])
    assert trend_of(subject, 0.0).verdict == "Levelled off"


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        (Float(0, 1), 1.0, "on its upper bound, 1"),
        (Float(0, 1), 0.004, "next to its lower bound, 0"),
        (Float(1e-6, 1, log=True), 1e-4, None),
        (Int(1, 8), 8, "on its upper bound, 8"),
        (Int(1, 8), 7, None),
        (Int(0, 1), 1, None),
        (Choice(1, 2, 3), 3, None),
    ],
)
def test_a_design_on_a_bound_gets_a_warning(variable, value, words):
    warnings = limits.on_bounds(told({"a": variable}, [(value, 1.0)]), Effects())
    assert [each.partition(". ")[0] for each in warnings] == ([f"a is {words}"] if words else [])


def test_each_side_of_a_constraint_has_its_margin():
    goal = {"objective": "y", "constraints": ["2 <= y <= 4", "a + 1 <= y", "y <= 3", "z <= 1"]}
    subject = told({"a": (0, 5)}, [(1, {"y": 3.99, "z": None}), (1, {"y": 1, "z": None})], **goal)
    assert [margin[1:] for margin in limits.margins(subject, subject.shown)] == [
        ("3.99, against at least 2", "holds", "1.99 (100%) to spare"),
        ("3.99, against at most 4", "at its limit", "0.01 (0.25%) to spare"),
        ("2, against at most 3.99", "holds", "1.99 (50%) to spare"),
        ("3.99, against at most 3", "broken", "by 0.99 (33%)"),
        ("no value", "broken", ""),
    ]


@pytest.mark.parametrize(
    ("constraint", "values", "standing"),
    [("g <= 0", [-1e-4, -2, 1], "at its limit"), ("g <= 299.5", [297, 280, 310], "holds")],
)
def test_nearness_to_a_limit_goes_by_the_spread_of_the_output(constraint, values, standing):
    rows = [(at, {"y": at, "g": g}) for at, g in enumerate(values)]
    subject = told({"a": (0, 5)}, rows, objective="y", constraints=[constraint])
    assert limits.margins(subject, subject.shown)[0].standing == standing


@pytest.mark.parametrize(
    ("powers", "here", "standing"),
    [
        ([4.6, 5.2] * 4, "4.9 ± 0.1", "too close to tell"),
        ([3.6, 4.2] * 4, "3.9 ± 0.1", "holds"),
        ([4.9, 6.1, 6, 6.2] * 2, "5.8 ± 0.2", "broken"),
        ([4.0], "4,", "too close to tell"),
    ],
)
def test_a_noisy_constraint_has_its_estimate_and_its_chance(powers, here, standing):
    rows = [(1, {"y": 1, "power": power}) for power in powers]
    subject = told({"a": (0, 5)}, rows, objective="y", constraints=["power <= 5"], noisy=True)
    (margin,) = limits.margins(subject, subject.shown)
    assert " ".join(margin.here.split()).startswith(here) and margin.standing == standing


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [(61.2345, 0.4321, "61.23 ± 0.43"), (123456.0, 4321.0, "123500 ± 4300"), (-0.004, 0.52, "-0.004 ± 0.52")],
)
def test_an_estimate_has_no_more_digits_than_its_error_allows(value, error, text):
    assert value_text(value, error, 6).split() == text.split()
