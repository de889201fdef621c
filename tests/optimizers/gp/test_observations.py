import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lowbudget
from lowbudget.optimizers.gp.observations import latin_hypercube, observe


@given(count=st.integers(1, 50), dim=st.integers(1, 8))
def test_a_latin_hypercube_has_one_point_in_each_slice(count, dim):
    slices = np.floor(latin_hypercube(count, dim, np.random.default_rng(count)) * count)
    assert (np.arange(count) == np.sort(slices, axis=0).T).all()


def test_the_axes_of_a_latin_hypercube_are_independent():
    points = latin_hypercube(1000, 3, np.random.default_rng(0))
    np.testing.assert_allclose(np.corrcoef(points.T), np.eye(3), atol=0.1)


@pytest.mark.parametrize(
    ("returned", "modelled", "best"),
    [
        ([math.nan, 2.0, 5.0, -math.inf], [5, 2, 5, 5], 2),
        ([None, -3.0, -3.0], [0, -3, -3], -3),
        ([0.0, math.nan], [0, 1], 0),
        ([math.nan, math.inf], [1, 1], math.inf),
    ],
)
def test_a_failure_is_never_best_and_stays_in_scale(returned, modelled, best):
    made, answers = [], iter(returned)

    def search(objective, rng):
        made.append(observe(objective, rng.random((len(returned) - 1, 2))))
        made[0].extend(observe(objective, rng.random((1, 2))))

    lowbudget.minimize(lambda x: next(answers), [(0, 1)] * 2, budget=len(returned), optimizer=search)
    assert (made[0].values.tolist(), made[0].best) == (modelled, best)
