"""The map between a library's parameters and the coordinates."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lowbudget import Choice, Float, Int
from lowbudget.core.encoding import Encoding
from lowbudget.core.goal import Goal
from lowbudget.core.history import History
from lowbudget.core.objective import View
from lowbudget.core.region import Region
from lowbudget.core.space import Space
from lowbudget.optimizers.parameters import Parameters, variable_names

KINDS = {
    Float(-2, 3): "real",
    Float(1e-9, 1, log=True): "real",
    Float(0.5, 2, step=0.25): "whole",
    Int(-3, 12, step=3): "whole",
    Int(1, 500, log=True): "log",
    Int(1, 9, log=True, step=2): "real",
    Int(0, 10**9): "real",
    Int(1, None): "real",
    Choice("a", None, 3): "choice",
    Int(1, 1): None,
}


def view_of(variables):
    space = Space(tuple(variables), tuple(float(each.low) for each in variables))
    return View(History(space, Goal()), Region(Encoding(space, box_only=True), ()), 1)


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(list(KINDS)), max_size=5), st.sets(st.sampled_from(["whole", "log", "choice"]))
)
def test_a_point_survives_the_way_through_a_library(variables, kinds):
    view = view_of([Float(0, 1), *variables])
    parameters, z = Parameters(view, kinds), np.random.default_rng(0).uniform(view.lower, view.upper)
    values = parameters.values(z)
    assert all(each.low <= value <= each.high for each, value in zip(parameters, values, strict=True))
    assert view.encoding.to_problem(parameters.point(values)) == pytest.approx(view.encoding.to_problem(z))


def test_each_variable_has_its_kind_and_a_fixed_one_is_hidden():
    assert [each.kind for each in Parameters(view_of(KINDS))] == list(KINDS.values())[:-1]


@given(st.integers(1, 1200))
def test_variable_names_are_sorted_and_distinct(dim):
    assert sorted(set(variable_names(dim))) == variable_names(dim)
    assert len(variable_names(dim)) == dim
