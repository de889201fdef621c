"""Importances against total effects that are known in closed form."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lowbudget
from lowbudget import Choice, Float, Int
from lowbudget.report.campaign.effects import effects_of
from tests.report.campaign.made_up import sampled, told

CUBE = dict.fromkeys("abc", (0, 1))


def effects(subject):
    return effects_of(subject.space, subject.goal, subject.evaluations.told, subject.shown.trial)


def importances(subject):
    found = effects(subject)
    assert not found.why_unknown
    return {each.variable: each.importance for each in found.importances}


def slice_of(found, *names):
    return found.surrogate.slice(*(each for name in names for each in found.ranges if each.name == name))


def shares(**totals):
    return {name: total / sum(totals.values()) for name, total in totals.items()}


def ishigami(a, b, c):
    return math.sin(a) + 7 * math.sin(b) ** 2 + 0.1 * c**4 * math.sin(a)


@pytest.mark.parametrize(
    ("f", "variables", "count", "expected"),
    [
        (lambda a, b, c: 3 * a + b, CUBE, 30, shares(a=9, b=1, c=0)),
        (lambda a, b, c: a * b, dict.fromkeys("abc", (-1, 1)), 40, shares(a=1, b=1, c=0)),
        (ishigami, dict.fromkeys("abc", (-math.pi, math.pi)), 250, shares(a=0.5576, b=0.4424, c=0.2437)),
        (
            lambda a, b, c: math.log10(a) + b + 2 * (c == "y"),
            {"a": Float(1e-6, 1, log=True), "b": Int(1, 3), "c": Choice("x", "y")},
            40,
            shares(a=36 / 12, b=2 / 3, c=1),
        ),
    ],
)
def test_importances_are_the_total_effects(f, variables, count, expected):
    assert importances(sampled(f, variables, count)) == pytest.approx(expected, abs=0.04)


def test_noise_is_not_taken_for_an_effect():
    rng = np.random.default_rng(1)
    subject = sampled(lambda a, b, c: 2 * a + b + rng.normal(0, 0.4), CUBE, 120, noisy=True)
    assert importances(subject) == pytest.approx(shares(a=4, b=1, c=0), abs=0.08)
    assert subject.recommended.noise == pytest.approx(0.4, rel=0.2)


def test_a_search_that_closes_in_on_the_optimum_gives_them_for_the_ranges_that_it_tried():
    weights = np.array([4, 1, 0, 0])
    result = lowbudget.minimize(lambda x: weights @ (x - 0.3) ** 2, [(-1, 1)] * 4, budget=40)
    found = effects(result._subject)
    totals = [
        np.var((np.linspace(each.low, each.high, 999) - 0.3) ** 2) for each in found.ranges
    ] * weights**2
    assert [each.variable for each in found.importances[:2]] == ["x1", "x2"]
    assert found.importances[0].importance == pytest.approx(totals[0] / totals.sum(), abs=0.03)


@pytest.mark.parametrize("noisy", [False, True])
@pytest.mark.parametrize("count", [3, 12, 40])
def test_chance_alone_gives_no_importances(count, noisy):
    for seed in range(4):
        rng = np.random.default_rng([seed, count])
        found = effects(sampled(lambda *_, rng=rng: rng.normal(), CUBE, count, seed, noisy=noisy))
        assert "too few to tell" in found.why_unknown and not found.importances and not found.surrogate


def test_variables_that_moved_together_or_not_at_all_get_no_number():
    steps = np.linspace(0, 1, 20)
    assert "a and b apart" in effects(told(CUBE, [(t, t, t * 7 % 1, t) for t in steps])).why_unknown
    found = importances(told(CUBE, [(t, 0.5, t * 7 % 1, t) for t in steps]))
    assert found["a"] > 0.99 and math.isnan(found["b"])
    assert "same value" in effects(sampled(lambda *_: 1.0, CUBE, 20)).why_unknown


def test_a_few_penalties_do_not_hide_the_rest():
    subject = sampled(lambda a, b, c: 1e9 if (c * 1000) % 1 < 0.08 else 3 * a + b, CUBE, 60)
    assert effects(subject).left_out
    assert importances(subject) == pytest.approx(shares(a=9, b=1, c=0), abs=0.05)


def test_designs_that_a_constraint_on_the_variables_rules_out_do_not_count():
    subject = sampled(lambda a, b, c: a + b, CUBE, 40, constraints=["a <= 0.5"])
    assert importances(subject) == pytest.approx(shares(a=1, b=4, c=0), abs=0.04)


def test_a_slice_has_the_users_sign_and_marks_where_a_constraint_breaks():
    def f(a, b, c):
        return {"gain": 5 - 9 * (a - 0.7) ** 2 + b, "power": 10 * a}

    subject = sampled(f, CUBE, 50, objective="gain", maximize=True, constraints=["power <= 6"])
    along, b = slice_of(effects(subject), "a"), subject.recommended.trial.params["b"]
    assert along.means == pytest.approx(f(along.numbers[0], b, 0)["gain"], abs=0.05)
    clear = abs(along.numbers[0] - 0.6) > 0.02
    assert (along.is_infeasible == (along.numbers[0] > 0.6))[clear].all()


def test_only_pairs_that_interact_are_named_with_their_share_of_the_variance():
    square = dict.fromkeys("abc", (-1, 1))
    ((*pair, share),) = effects(sampled(lambda a, b, c: a * b + c / 2, square, 40)).interactions
    assert set(pair) == {"a", "b"} and share == pytest.approx((1 / 9) / (1 / 9 + 1 / 12), abs=0.04)
    assert not effects(sampled(lambda a, b, c: a**2 + math.sin(2 * b) + c, square, 40)).interactions


@pytest.fixture(scope="module")
def blend():
    shares = np.random.default_rng(0).dirichlet([1, 1, 1], 80).round(3)
    rows = [(a, b, c := 1 - a - b, (a - 0.5) ** 2 + (c - 0.2) ** 2) for a, b, _ in shares if b <= 0.6]
    subject = told(CUBE | {"b": (0, 0.6)}, rows, constraints=["a + b + c == 1"])
    return effects(subject), subject.recommended.trial.x


def test_along_one_part_of_a_mixture_the_others_keep_the_sum_and_their_proportions(blend):
    found, (_, b, c) = blend
    along = slice_of(found, "a")
    (a,) = along.numbers
    rest = np.maximum((1 - a) * c / (b + c), 1 - a - 0.6)
    assert along.means == pytest.approx((a - 0.5) ** 2 + (rest - 0.2) ** 2, abs=0.02)
    both = slice_of(found, "a", "c")
    left = 1 - np.add.outer(*both.numbers)
    assert (np.isfinite(both.means) == (abs(left - 0.3) < 0.3 + 1e-9)).all() and not found.interactions


@settings(max_examples=25)
@given(st.floats(0, 1), st.sampled_from([(0.4, 0.6, 0), (1, 0, 0), (0.2, 0.3, 0.5)]))
def test_any_change_of_a_part_keeps_the_sum_and_the_bounds(blend, a, start):
    region = blend[0].surrogate.region
    (point,) = region.changed(np.array([start], float), {region.ranges[0]: np.array([a])})
    assert point[0] == a and point.sum() == pytest.approx(1, abs=1e-6) and 0 <= point[1] <= 0.6
