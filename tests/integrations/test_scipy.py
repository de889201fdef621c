import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import (
    Bounds,
    LinearConstraint,
    NonlinearConstraint,
    OptimizeResult,
    OptimizeWarning,
    minimize,
)
from scipy.sparse import csr_array

import lowbudget
from lowbudget.integrations.scipy import scout

BOX = [(-3, 3), (-3, 3)]


class Bowl:
    def __init__(self):
        self.points = []

    def __call__(self, x, centre=(1, 2)):
        self.points.append(x.tolist())
        return np.sum((x - centre) ** 2)


def solved(f=None, x0=(0, 0), maxfev=40, bounds=BOX, **keywords):
    return minimize(f or Bowl(), x0, method=scout, bounds=bounds, options={"maxfev": maxfev}, **keywords)


@pytest.mark.parametrize(
    ("bounds", "same"),
    [
        (BOX, BOX),
        ([(-3, 3)], BOX),
        (Bounds(-3, 3), BOX),
        (np.array(BOX), Bounds([-3, -3], [3, 3])),
        ([(None, 0.5), (-1, np.inf)], [(None, 0.5), (-1, None)]),
        ([(0, 0), (-3, 3)], [(0, 0), (-3, 3)]),
        (None, None),
    ],
)
def test_it_makes_the_points_of_minimize(bounds, same):
    result = solved(f := Bowl(), bounds=bounds, maxfev=15)
    expected = lowbudget.minimize(Bowl(), same, x0=[0, 0], budget=15)
    assert f.points == expected.xs.tolist() and isinstance(result, OptimizeResult)
    assert (result.x.tolist(), result.fun) == (expected.x.tolist(), expected.fun)
    assert (result.success, result.status, result.nfev, result.maxcv) == (True, 0, 15, 0)


def test_args_reach_the_function_and_the_budget_has_a_default():
    result = minimize(Bowl(), [0, 0], args=((-1, 1),), method=lowbudget.integrations.scipy.scout)
    assert result.x == pytest.approx([-1, 1], abs=0.05) and result.nfev == 20


@pytest.mark.parametrize(
    ("constraints", "is_kept"),
    [
        (LinearConstraint([1, 1], ub=1), True),
        ([LinearConstraint(csr_array([[1.0, 1], [1, 0]]), [-9, -2], [1, 2])], True),
        (NonlinearConstraint(np.sum, -np.inf, 1, keep_feasible=True), True),
        (NonlinearConstraint(lambda x: [x.sum(), x[0]], [-9, -2], [1, 2]), False),
        ({"type": "ineq", "fun": lambda x, most: most - x.sum(), "args": (1,)}, False),
        (({"type": "INEQ", "fun": lambda x: [1 - x.sum(), 9]}, LinearConstraint([1, 0], -2)), False),
    ],
)
@pytest.mark.parametrize("x0", [(0, 0), (2, 2)])
def test_each_form_of_constraint_leads_to_the_nearest_allowed_point(constraints, is_kept, x0):
    result = solved(f := Bowl(), x0, constraints=constraints)
    assert result.success and result.maxcv == 0 and result.x.sum() <= 1 and result.fun < 2.3  # the least is 2
    assert (np.sum(f.points, axis=1).max() <= 1) == is_kept


@settings(max_examples=8)
@given(st.integers(0, 1000))
def test_no_point_breaks_linear_constraints(seed):
    rng = np.random.default_rng(seed)
    matrix, most = rng.normal(size=(3, 2)), rng.uniform(0.1, 1, 3)
    solved(
        f := Bowl(), rng.uniform(0, 3, 2), 8, [(0, None)] * 2, constraints=LinearConstraint(matrix, ub=most)
    )
    assert len(f.points) == 8 and all((matrix @ x <= most).all() and min(x) >= 0 for x in f.points)


def test_a_costly_constraint_is_called_once_for_each_point():
    f, g = Bowl(), Bowl()
    solved(f, maxfev=10, constraints=NonlinearConstraint(lambda x: [g(x), 0], -1, 99))
    assert g.points == f.points


def test_without_a_feasible_point_it_gives_the_nearest_miss():
    result = solved(constraints={"type": "ineq", "fun": lambda x: x[0] - 4})
    assert (result.success, result.status) == (False, 2) and "constraints[0] >= 0" in result.message
    assert result.maxcv == 4 - result.x[0] == pytest.approx(1, abs=0.1)


def test_both_kinds_of_callback_see_the_best_point_and_can_stop():
    def stop(intermediate_result):
        values.append(intermediate_result.fun)
        if len(values) == 7:
            raise StopIteration

    seen, values = [], []
    result = solved(maxfev=7, callback=lambda xk: seen.append(xk))
    assert len(seen) == 7 and seen[-1].tolist() == result.x.tolist()
    result = solved(callback=stop)
    assert (result.success, result.status, result.nfev) == (False, 99, 7)
    assert values == sorted(values, reverse=True) and result.fun == values[-1]


def test_a_function_that_never_works_gives_its_error():
    result = solved(lambda x: 1 / 0)
    assert (result.success, result.status, result.nfev) == (False, 1, 10) and "ZeroDivision" in result.message


def test_a_start_outside_the_bounds_is_moved_onto_them():
    with pytest.warns(OptimizeWarning, match="outside the bounds") as caught:
        solved(f := Bowl(), (9, 0), 3)
    assert f.points[0] == [3, 0] and caught[0].filename == __file__


def test_what_it_does_not_use_is_named(capsys):
    options = {"maxiter": 4, "rhobeg": 1, "disp": True}
    with pytest.warns(OptimizeWarning, match="does not use jac, rhobeg, tol"):
        result = minimize(lambda x: (x @ x, 2 * x), [1.0], jac=True, tol=1e-3, method=scout, options=options)
    assert result.nfev == len(capsys.readouterr().out.splitlines()) == 4


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"constraints": {"type": "eq", "fun": np.sum}}, r"constraints\[0\] is an equality"),
        ({"constraints": NonlinearConstraint(np.sum, 1, 1)}, "is an equality"),
        ({"constraints": LinearConstraint([1, 1], np.inf, np.inf)}, "can never hold"),
        ({"constraints": LinearConstraint([1, 1], 2, 1)}, "can never hold"),
        ({"constraints": LinearConstraint([1, 1], 7)}, "No point within the bounds"),
        ({"constraints": LinearConstraint([1, 1, 1], 1)}, "has 3 columns"),
        ({"constraints": NonlinearConstraint(np.abs, [0, 0, 0], 1)}, "gives 2 values"),
        ({"constraints": ["x1 <= 1"]}, "must be a LinearConstraint"),
        ({"bounds": [(0, 1)] * 3}, "bounds for 3"),
        ({"bounds": [(0, 1, 2, 3)]}, r"\(min, max\) pairs"),
        ({"bounds": [(1, 0), (0, 1)]}, "reversed"),
        ({"maxfev": 0}, "maxfev must be at least 1"),
    ],
)
def test_a_wrong_call_is_refused_before_any_evaluation(keywords, message):
    with pytest.raises(ValueError, match=message):
        solved(f := Bowl(), **keywords)
    assert not f.points


def points_with(**options):
    seen = []
    minimize(
        lambda x: seen.append(x.tolist()) or x @ x, [1, 2], bounds=[(-3, 3)], method=scout, options=options
    )
    return seen


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({"maxfev": np.inf}, 20),
        ({"maxfev": np.inf, "maxiter": 7}, 7),
        ({"maxfev": 6.5, "seed": None}, 6),
        ({"maxfun": np.int64(5), "seed": np.uint32(3)}, 5),
        ({"maxfev": 1e1, "seed": np.random.RandomState(1)}, 10),
    ],
)
def test_it_takes_the_options_of_scipys_own_methods(options, count):
    assert len(points_with(**options)) == count


def test_a_generator_gives_its_own_points_and_none_gives_new_ones():
    first, again, other = (points_with(rng=np.random.default_rng(seed), maxfev=60) for seed in (1, 1, 2))
    assert first == again != other and points_with(seed=None, maxfev=60) != points_with(seed=None, maxfev=60)


@pytest.mark.parametrize(
    ("options", "advice"),
    [({"maxfev": 1e9}, "number that you can afford"), ({"seed": "a"}, "NumPy generator")],
)
def test_an_option_that_cannot_work_says_what_to_give(options, advice):
    with pytest.raises(ValueError, match=advice):
        points_with(**options)


def test_a_linear_equality_is_kept_by_every_point_from_a_start_that_breaks_it():
    points = []

    def miss(x):
        points.append(x)
        return np.sum((x - [0.5, 0.2, 0.1]) ** 2)

    rows = LinearConstraint([[1, 1, 2], [1, 0, 0]], [1, -np.inf], [1, 0.8])
    result = minimize(miss, [0.7, 0.7, 0.7], method=scout, bounds=[(0, 1)] * 3, constraints=rows)
    assert np.allclose(np.array(points) @ [1, 1, 2], 1) and max(x[0] for x in points) <= 0.8
    assert result.success and result.fun < miss(points[0])
