"""Types, constraints and known points, with any optimizer."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lowbudget import Choice, Float, Int, UsageError, minimize
from lowbudget.core.encoding import Encoding
from lowbudget.core.space import Space
from tests.optimizers.shipped import OPTIONS, budget_for, every_optimizer

MIXED = {
    "rate": Float(1e-4, 1, log=True),
    "depth": Int(1, 8),
    "loss": Choice("a", None, 2, True),
    "width": (1, 2),
}
ENDS = {"a": Float(0.8, 1, step=0.1), "b": Int(1, 3), "c": Float(1, 10, log=True)}


@every_optimizer()
def test_every_optimizer_takes_types_and_constraints(name):
    calls = []

    def f(rate, depth, loss, width):
        calls.append((rate, depth, repr(loss), width))
        return {"cost": np.log10(rate) ** 2 - depth + (loss is None), "power": depth * width}

    start = {"rate": 0.003, "depth": 2, "loss": None, "width": 1.1}
    limits = ["power <= 5", "depth + width < 7"]
    keys = {"optimizer": name, "options": OPTIONS.get(name), "budget": budget_for(name, 30)}
    result = minimize(f, variables=MIXED, x0=start, objective="cost", constraints=limits, **keys)
    assert calls[0] == (0.003, 2, "None", 1.1) and len(set(calls)) == len(calls) == result.nfev
    assert result.nfev == (1 if name == "centre" else keys["budget"]) and result.success
    assert all(
        type(depth) is int and type(rate) is float and depth + width < 7 for rate, depth, _, width in calls
    )
    made = result.evaluations
    assert result.outputs == f(**result.params) and result.fun == made.value[made["y.power"] <= 5].min()


def test_the_last_value_of_a_range_is_neither_lost_nor_overshot():
    drawn = minimize(lambda a, b, c: 0, variables=ENDS, budget=1500, optimizer="random").evaluations
    for name, values in {"x.a": [0.8, 0.9, 1.0], "x.b": [1, 2, 3]}.items():
        counts = Counter(drawn[name])
        assert sorted(counts) == values and min(counts.values()) > 430
    assert 0.45 < (drawn["x.c"] < 10**0.5).mean() < 0.55
    assert minimize(lambda a, b, c: a + b + c, variables=ENDS, maximize=True).params == {
        "a": 1,
        "b": 3,
        "c": 10,
    }


VARIABLES = st.sampled_from(
    [
        *MIXED.values(),
        *ENDS.values(),
        Int(16, 512, log=True),
        Int(-6, 6, step=3),
        Float(0, None),
        Float(None, 5, log=True),
        Int(1, None),
    ]
)


@given(st.lists(VARIABLES, min_size=1, max_size=4), st.booleans(), st.data())
def test_any_coordinates_give_an_allowed_point_that_maps_back(variables, box_only, data):
    start = [2 if isinstance(each, Choice | tuple) else each.nearest(1.0) for each in variables]
    space = Space.from_user(variables=dict(zip("abcd", variables, strict=False)), x0=start)
    encoding = Encoding(space, box_only)
    x = encoding.to_problem(
        np.array(
            data.draw(
                st.lists(
                    st.floats(-4.9, 4.9) | st.floats(-50, 50), min_size=encoding.dim, max_size=encoding.dim
                )
            )
        )
    )
    assert space.outside(x) == [] and space.values(encoding.to_problem(encoding.x0)) == start
    np.testing.assert_allclose(encoding.to_problem(encoding.from_problem(x)), x, rtol=1e-6, atol=1e-9)
    assert Space.from_description(space.described()).variables == space.variables


def test_an_open_end_is_searched_far_beyond_the_start():
    variables = {"size": Float(0, None), "share": (0, 1)}
    result = minimize(
        lambda size, share: (size / 4000 - 1) ** 2 + share, variables=variables, x0=[100, 0.5], budget=60
    )
    assert result.fun < 1e-3 and result.xs.min() >= 0


@pytest.mark.parametrize("optimizer", ["scout", "random", "bobyqa", "cma"])
def test_no_point_is_paid_for_twice(optimizer):
    slope = minimize(lambda x: x[0], [(0, 1)], budget=30, optimizer=optimizer)
    grid = minimize(
        lambda **x: sum(x.values()),
        variables=dict.fromkeys("abcd", Int(1, 5)),
        budget=60,
        optimizer=optimizer,
    )
    assert (len(np.unique(slope.xs)), len(np.unique(grid.xs, axis=0))) == (30, 60)
    small = minimize(
        lambda a, b: a, variables={"a": Int(1, 3), "b": Choice("x", "y")}, budget=20, optimizer=optimizer
    )
    assert (small.nfev, small.success, small.fun) == (6, True, 1) and "Every point" in small.message


@pytest.mark.parametrize(("optimizer", "seed"), [("scout", 0), ("random", 1), ("de", 2)])
def test_no_point_breaks_a_constraint_on_the_variables(optimizer, seed):
    for kind, names, limit in [
        (Float(0, 1), "abcd", 1),
        (Int(1, 10), "abc", 10),
        (Float(0, 1), "abcd", 1e-3),
    ]:
        keys = {"constraints": [f"{' + '.join(names)} <= {limit}"], "optimizer": optimizer, "seed": seed}
        result = minimize(
            lambda **x: -sum(x.values()), variables=dict.fromkeys(names, kind), budget=12, **keys
        )
        assert result.nfev == len(np.unique(result.xs, axis=0)) == 12 and result.ys.min() >= -limit


def test_an_infeasible_point_ranks_after_all_feasible_ones_by_its_violation():
    seen = []

    def search(objective, rng):
        seen.extend(objective([z]) for z in (-1, -4, 4, 1, -2))

    f = lambda a: {"cost": -a, "size": a}  # noqa: E731
    minimize(
        f, variables={"a": (-5, 5)}, objective="cost", constraints="size <= 0", budget=5, optimizer=search
    )
    assert np.argsort(seen).tolist() == [0, 4, 1, 3, 2]


def test_without_a_feasible_point_the_nearest_miss_is_named():
    result = minimize(
        lambda a: {"y": a, "yield": a}, variables={"a": (0, 1)}, objective="y", constraints=["yield > 2"]
    )
    assert (result.success, result.params) == (False, None) and "'yield > 2' with yield=1" in result.message


def test_a_misspelt_output_stops_at_the_first_evaluation_which_is_kept(tmp_path):
    calls, keys = (
        [],
        {"variables": {"a": (0, 1)}, "objective": "gain", "budget": 4, "journal": tmp_path / "j"},
    )
    f = lambda a: calls.append(a) or {"gain": a, "power": np.float32(a), "curve": np.ones(2), "odd": -np.inf}  # noqa: E731
    stopped = minimize(f, constraints=["powr <= 5"], **keys)
    assert (stopped.success, len(calls)) == (False, 1) and "Did you mean 'power'" in stopped.message
    result = minimize(f, constraints=["power <= 5"], **keys)
    assert (len(calls), result.ys[0]) == (4 + 1, 0.5)  # with the check
    assert result.evaluations.loc[0, ["y.curve", "y.odd"]].tolist() == [[1, 1], -np.inf]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"bounds": [[False, True]]}, "Choice"),
        ({"bounds": {"a": ["1", "2"]}}, "Choice"),
        ({"variables": {"a": ["x", "y", "z"]}}, "Choice"),
        ({"variables": {"a": (0, None)}}, "x0"),
        ({"variables": MIXED, "x0": [0.1, 2.5, "a", 1]}, "'depth': 2.5"),
        ({"variables": MIXED, "x0": [0.1, 2, 1, 1]}, "none of"),
        ({"variables": MIXED, "constraints": ["depth * width == 4"]}, "equality"),
        ({"variables": MIXED, "constraints": ["depth + width < 2"]}, "No point within the bounds"),
        ({"variables": MIXED, "constraints": ["depth < 2"], "x0": [0.1, 2, "a", 1]}, "x0 breaks"),
        ({"variables": MIXED, "constraints": ["loss < 2"]}, "'loss' to be a number"),
        ({"variables": MIXED, "constraints": ["__import__('os').getpid() < 2"]}, "Cannot read"),
        ({"variables": MIXED, "constraints": ["depth"]}, "Cannot read"),
    ],
)
def test_a_wrong_problem_is_refused_at_once(keys, message):
    with pytest.raises(UsageError, match=message):
        minimize(lambda *x, **named: pytest.fail("evaluated"), **keys)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Float(0, 1, log=True), "above zero"),
        (lambda: Float(0, 1, step=0.3), "End it at 0.9"),
        (lambda: Int(1, 2.5), "whole numbers"),
        (lambda: Choice("a", "a"), "twice"),
        (lambda: Choice(["a", "b"]), r"Choice\(\*values\)"),
        (lambda: Choice(*range(1001)), "1,000"),
    ],
)
def test_a_wrong_variable_is_refused(make, message):
    with pytest.raises(UsageError, match=message):
        make()


def test_a_result_at_the_edge_of_an_unbounded_search_says_so():
    assert "edge of the search" in minimize(lambda x: x[0], dim=1, budget=80).message
    assert "edge" not in minimize(lambda x: (x[0] - 40) ** 2, dim=1, budget=80).message


def test_variables_without_names_are_x1_and_x2_in_a_constraint():
    result = minimize(lambda x: -sum(x), [(0, 1)] * 2, constraints=["x1 + x2 <= 1"], optimizer="random")
    assert result.nfev == 20 and result.fun == pytest.approx(-1) and result.xs.sum(axis=1).max() <= 1


def test_a_function_that_never_gave_a_value_can_be_mended(tmp_path):
    keys = {"variables": {"a": (0, 1)}, "objective": "gain", "budget": 4, "journal": tmp_path / "j"}
    assert not minimize(lambda a: {"gian": a}, **keys).success
    with pytest.warns(UserWarning, match="has changed"):
        assert minimize(lambda a: {"gain": a}, **keys).success
