import cocoex
import numpy as np
import pytest

from lowbudget.core.limits import MAX_INSTANCE
from lowbudget.problems.bbob import Bbob


@pytest.mark.parametrize("function", range(1, 25))
def test_values_and_optima_equal_cocos(function):
    rng = np.random.default_rng(function)
    for dim, number in [(2, 1), (7, 15), (40, 71), (3, MAX_INSTANCE)]:
        ours = Bbob(function, dim).open(seed=number - 1)
        coco = cocoex.BareProblem("bbob", function, dim, number)
        assert ours.optimum == coco.best_value()
        for x in rng.uniform(-5, 5, (5, dim)):
            assert ours.evaluate(x, 0) == pytest.approx(coco(x), rel=1e-10)


def test_dimensions_beyond_cocos_reach_work():
    sphere = Bbob(1, 100).open(seed=0)
    x, step = np.zeros(100), np.eye(100)[99]
    second_difference = (
        sphere.evaluate(x + step, 0) - 2 * sphere.evaluate(x, 0) + sphere.evaluate(x - step, 0)
    )
    assert second_difference == pytest.approx(2)
    assert np.isfinite(Bbob(15, 100).open(seed=0).evaluate(x, 0))
