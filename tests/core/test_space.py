import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import Bounds

from lowbudget import UsageError
from lowbudget.core.encoding import Encoding
from lowbudget.core.space import Space

NUMBERS = st.floats(-1e150, 1e150).filter(lambda number: number == 0 or abs(number) > 1e-150)
BOXES = st.lists(st.tuples(NUMBERS, NUMBERS).map(sorted), min_size=1, max_size=6).filter(
    lambda box: any(low < high for low, high in box)
)


@given(BOXES, st.data())
def test_any_point_lands_in_the_box(box, data):
    encoding = Encoding(Space.from_user(box), box_only=False)
    z = data.draw(st.lists(st.floats(allow_nan=False), min_size=encoding.dim, max_size=encoding.dim))
    x = encoding.to_problem(np.array(z))
    assert all(low <= value <= high for value, (low, high) in zip(x, box, strict=True))


@given(BOXES, st.booleans(), st.data())
def test_the_start_maps_to_the_users_own_numbers(box, box_only, data):
    x0 = [data.draw(st.floats(low, high)) if low < high else low for low, high in box]
    for space in (Space.from_user(box, x0=x0), Space.from_user(x0=x0)):
        encoding = Encoding(space, box_only)
        assert encoding.to_problem(encoding.x0).tolist() == x0


def test_a_box_is_shown_as_bbobs_and_fixed_variables_are_hidden():
    encoding = Encoding(Space.from_user([(0, 1), (7, 7), (1e3, 1e6)]), box_only=False)
    assert encoding.lower.tolist() == [-5, -5]
    assert encoding.to_problem(np.array([-5.0, 5.0])).tolist() == pytest.approx([0, 7, 1e6])
    assert encoding.to_problem(np.array([2.5, 0.0])).tolist() == pytest.approx([0.75, 7, 500_500])


def test_the_tangent_map_gives_cauchy_quartiles_and_finite_faces():
    encoding = Encoding(Space.unbounded(3, scale=2.0), box_only=True)
    assert encoding.to_problem(np.array([-2.5, 2.5, 9.0])) == pytest.approx([-2, 2, 2 * 1.633e16], rel=1e-3)


@pytest.mark.parametrize(
    ("given_", "message"),
    [
        ({}, "bounds are missing"),
        ({"bounds": {"width": [2, 1]}}, "'width' are reversed"),
        ({"bounds": [[0, 1], [3]]}, "variable 2 must be two finite numbers"),
        ({"bounds": [[0, None]]}, "variable 1 must be two finite numbers"),
        ({"bounds": [[0, np.inf]]}, "finite"),
        ({"bounds": [0, 1]}, "one .lower, upper. pair"),
        ({"bounds": []}, "pair for each variable"),
        ({"bounds": [[1, 1]]}, "nothing to optimize"),
        ({"bounds": [[0, 1]], "dim": 2}, "dim is 2"),
        ({"bounds": [[0, 1]], "x0": [0, 0]}, "x0 has 2 values"),
        ({"bounds": {"a": [0, 1]}, "x0": [2]}, "outside the bounds of 'a'"),
        ({"bounds": {"width": [0, 1]}, "x0": {"widht": 0}}, "Did you mean 'width'"),
        ({"dim": 2, "x0": [0, np.nan]}, "finite numbers"),
        ({"dim": 10_001}, "limit of 10,000"),
    ],
)
def test_a_wrong_space_is_refused_by_name(given_, message):
    with pytest.raises(UsageError, match=message):
        Space.from_user(**given_)


@pytest.mark.parametrize(
    ("given_", "lower", "upper"),
    [
        ({"bounds": Bounds([0, 1], [2, 3])}, [0, 1], [2, 3]),
        ({"bounds": Bounds(0, 1), "dim": 3}, [0, 0, 0], [1, 1, 1]),
        ({"bounds": Bounds(0), "x0": [1, 2]}, [0, 0], [np.inf, np.inf]),
    ],
)
def test_scipys_bounds_are_taken(given_, lower, upper):
    space = Space.from_user(**given_)
    assert (space.lower.tolist(), space.upper.tolist()) == (lower, upper)
