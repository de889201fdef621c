import numpy as np
import pytest
from nevergrad.functions import ArtificialFunction

from lowbudget.components.spec import shipped_problem
from lowbudget.problems.yabbob import SUITE


@pytest.mark.parametrize("rotated", [True, False])
def test_the_values_are_nevergrads(rotated):
    for name in SUITE.members:
        problem = shipped_problem(name, dim=6, rotated=rotated).component
        theirs = ArtificialFunction(problem.function, block_dimension=6, rotation=rotated)
        theirs.parametrization.random_state.set_state(problem.random_state(3).get_state())
        for x in np.random.default_rng(0).normal(size=(3, 6)):
            assert problem.open(2).evaluate(x, 0) == pytest.approx(theirs(x), rel=1e-9)
