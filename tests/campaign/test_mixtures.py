"""Equalities, and rules that join comparisons."""

import itertools
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lowbudget import Campaign, Choice, Float, Int, UsageError, minimize
from lowbudget.core.goal import Goal
from lowbudget.core.region import Region
from lowbudget.core.space import Space


def shares(count, step=None, **others):
    variables = {f"s{at}": Float(0, 1, step=step) for at in range(count)}
    return {"variables": variables | others, "constraints": [f"{' + '.join(variables)} == 1"]}


def total(numbers):
    return sum(Fraction(repr(each)) for each in numbers)


@pytest.mark.parametrize("optimizer", ["scout", "random", "bobyqa", "optuna"])
@pytest.mark.parametrize(("count", "step"), [(3, None), (7, 0.05), (20, None), (20, 0.05)])
def test_every_point_keeps_the_sum_in_decimals(optimizer, count, step):
    keys = shares(count, step, s1=Float(0.1, 0.2, step=step))
    result = minimize(lambda **s: (s["s0"] - 0.3) ** 2, budget=14, optimizer=optimizer, **keys)
    assert {total(row) for row in result.xs.tolist()} == {1} and len(np.unique(result.xs, axis=0)) == 14
    assert result.xs.min() >= 0 and 0.1 <= result.xs[:, 1].min() <= result.xs[:, 1].max() <= 0.2
    assert result.evaluations.feasible.all()


def uniform(objective, rng):
    assert objective.dim == objective.history.space.dim - 1
    while objective.remaining:
        objective(rng.uniform(objective.lower, objective.upper))


@pytest.mark.parametrize("optimizer", ["random", uniform])
@pytest.mark.parametrize(("count", "step"), [(3, None), (7, 0.05)])
def test_equal_shares_are_explored_alike(optimizer, count, step):
    xs = minimize(lambda **_: 0, budget=600, optimizer=optimizer, **shares(count, step)).xs
    assert np.abs(xs.mean(axis=0) - 1 / count).max() < 4 * xs.std() / np.sqrt(len(xs))
    assert xs.std(axis=0).min() > 0.75 * xs.std(axis=0).max()


def test_random_mixtures_are_uniform():
    xs = minimize(lambda **_: 0, budget=1000, optimizer="random", **shares(3)).xs
    assert (xs > 0.5).mean() == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize("optimizer", ["scout", "bobyqa"])
def test_a_share_can_be_exactly_nothing_or_all(optimizer):
    for at in (0, 3):
        result = minimize(lambda at=at, **s: -s[f"s{at}"], budget=25, optimizer=optimizer, **shares(4))
        assert result.x.tolist() == np.eye(4)[at].tolist()


@settings(max_examples=25)
@given(st.data())
def test_any_point_is_put_on_any_system_that_has_a_solution(data):
    steps = data.draw(st.lists(st.sampled_from([None, 0.5, 1, 2]), min_size=4, max_size=5))
    space = Space.from_user(
        variables={name: Float(0, 6, step=step) for name, step in zip("abcde", steps, strict=False)}
    )
    rows = st.lists(st.integers(-2, 3), min_size=space.dim, max_size=space.dim).filter(any)
    matrix = np.array(data.draw(st.lists(rows, min_size=1, max_size=2)))
    totals = matrix @ np.resize([2, 4], space.dim)
    texts = [
        " + ".join(f"{each} * {name}" for each, name in zip(row, space.keys, strict=True)) + f" == {wanted}"
        for row, wanted in zip(matrix, totals, strict=True)
    ]
    region = Region.of(
        space, Goal.from_user(space, constraints=texts).on_variables, reduced=data.draw(st.booleans())
    )
    for z in np.random.default_rng(0).uniform(-5, 5, (3, region.encoding.dim)):
        x = region.encoding.to_problem(z)
        assert region.allows(x) and not space.outside(x)
        np.testing.assert_allclose(matrix @ x, totals, atol=1e-10)


@pytest.mark.parametrize("optimizer", ["scout", "random", "cma"])
def test_a_mixture_combines_with_conditions_and_other_constraints(optimizer):
    variables = {
        "kind": Choice("pure", "plain", "doped"),
        "a": Float(0, 1, when={"kind": ["plain", "doped"]}),
        "b": Float(0, 1, when={"kind": ["plain", "doped"]}),
        "trace": Float(1e-4, 0.1, log=True, when={"kind": "doped"}),
    }
    limits = ["kind == 'pure' or a + b + trace == 1", "a * b <= 0.2"]
    calls = []
    minimize(
        lambda kind, **s: calls.append(s) or s.get("a", 1),
        variables=variables,
        constraints=limits,
        budget=20,
        optimizer=optimizer,
    )
    assert len(set(map(repr, calls))) == 20
    assert all(total(each.values()) == 1 and each["a"] * each["b"] <= 0.2 for each in calls if each)


@pytest.mark.parametrize(
    "rule",
    [
        "method != 'exact' or size <= 2",
        "not (method == 'exact' and size > 2) and size != 4",
        "method == 'a, or ^b' or not fast",
        "size * size == 4 or fast == True",
        "not 2 <= size < 4",
        "method == other",
        "size + fast == 3",
    ],
)
def test_a_rule_allows_just_what_it_says(rule):
    variables = {
        "method": Choice("exact", "a, or ^b"),
        "size": Int(1, 4),
        "fast": Choice(False, True),
        "other": Choice("exact", None),
    }
    grid = itertools.product(("exact", "a, or ^b"), range(1, 5), (False, True), ("exact", None))
    allowed = {each for each in grid if eval(rule, dict(zip(variables, each, strict=True)))}
    result = minimize(lambda **_: 0, variables=variables, constraints=[rule], budget=40, optimizer="random")
    assert set(map(tuple, result.xs.tolist())) == allowed and result.nfev == len(allowed)


def test_rows_that_miss_the_sum_by_rounding_are_put_on_it(tmp_path):
    rows = [[0.333, 0.333, 0.333, 0, 1], [0.5, 0.4, 0, 0, 0], [0.2, 0.2, 0.5, 0.1, 2]]
    keys = shares(4) | {"data": pd.DataFrame(rows, columns=["s0", "s1", "s2", "s3", "value"])}
    with pytest.warns(UserWarning, match="1 row put on an equality"):
        result = Campaign(journal=tmp_path / "journal", **keys).result()
    assert result.evaluations.feasible.tolist() == [True, False, True] and total(result.x.tolist()) == 1
    assert result.x.tolist() == pytest.approx([1 / 3] * 3 + [0]) and result.x[3] == 0
    assert len(Campaign(journal=tmp_path / "journal", **keys).result().ys) == 3


def test_a_start_keeps_what_it_names_and_the_rest_makes_up_the_sum():
    starts = [{"s0": 0.5}, dict.fromkeys(["s0", "s1", "s2"], 1 / 3)]
    result = minimize(lambda **_: 0, x0=starts, budget=3, **shares(3))
    assert result.xs[:2].tolist() == [[0.5, 0.25, 0.25], [1 / 3] * 3]
    assert minimize(lambda **_: 0, x0=starts[0], budget=2, optimizer="cma", **shares(3)).xs[0, 1] == 0.25


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (shares(3, s0=Float(0.6, 1), s1=Float(0.5, 1)), "between 1.1 and 3, and not to 1"),
        (shares(2, s0=Float(0, 0.9, step=0.3), s1=Float(0, 0.9, step=0.3)), "steps miss the sum"),
        (shares(3) | {"constraints": ["s0 + s1 == 1", "s0 + s1 == 0.5"]}, "contradict"),
        (shares(2) | {"constraints": ["s0 + s1 == 1", "s0 == s1"]}, "only one point"),
        (shares(3) | {"constraints": ["s0 * s1 == 0.1"]}, "allow a tolerance"),
        (shares(3) | {"constraints": ["s0 != 0.1"]}, "allow a tolerance"),
        (shares(3) | {"constraints": ["s0 + power == 1"]}, "allow a tolerance"),
        (shares(3) | {"constraints": ["s0 < 0.5 or power < 1"]}, "only variables"),
        (shares(2, kind=Choice("a", "b")) | {"constraints": ["kind != 'c'"]}, "'c', which is none of"),
        (
            shares(2, kind=Choice("a", "b"), **dict.fromkeys(["s0", "s1"], Float(0, 1, when={"kind": "a"}))),
            "never hold where kind == 'b'",
        ),
        (shares(3) | {"x0": {"s0": 0.7, "s1": 0.7}}, "x0 breaks"),
        (shares(2, s0=Float(0, None)) | {"x0": [0.5, 0.5]}, "finite bounds"),
    ],
)
def test_an_impossible_statement_is_refused_with_its_cause(keys, message):
    with pytest.raises(UsageError, match=message):
        minimize(lambda **_: pytest.fail("evaluated"), **keys)
