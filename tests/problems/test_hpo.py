import math

import numpy as np
import pytest

from lowbudget.components.spec import shipped_problem
from lowbudget.core.encoding import Encoding
from lowbudget.problems.hpo import SUITE


def random_points(problem, count):
    encoding = Encoding(problem.space, box_only=False)
    return map(encoding.to_problem, np.random.default_rng(0).uniform(-5, 5, (count, encoding.dim)))


def on_the_grid(value, grid):
    return value if value in grid else min(grid, key=lambda each: abs(math.log(each / value)))


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=() if name.endswith(("protein", "imagenet")) else pytest.mark.full)
        for name in SUITE.groups["tables"]
    ],
)
def test_a_tables_value_is_the_mean_of_the_librarys_repeats(name):
    library = pytest.importorskip("hpo_benchmarks")
    problem = shipped_problem(name).component
    theirs, ours = getattr(library, problem.source)(problem.task, seed=0), problem.exact(4)
    for x in random_points(problem, 10):
        chosen = {
            key: on_the_grid(value, theirs.search_space[key]) for key, value in problem.settings(5)(x).items()
        }
        mean = np.mean(list({value for _ in range(60) for value in theirs(chosen).values()}))
        assert ours.value(x) == pytest.approx(mean if problem.source == "HPOLib" else 100 - mean)
        assert ours.value(x) > ours.optimum


def test_each_choice_comes_first_in_some_instance():
    problem = shipped_problem("hpo/svc_digits").component
    kernels = {problem.settings(instance)(problem.space.lower)["kernel"] for instance in range(1, 16)}
    assert kernels == {"rbf", "poly", "sigmoid"}


@pytest.mark.parametrize("name", SUITE.groups["models"])
def test_a_model_repeats_its_value_and_depends_on_the_instance_and_the_point(name):
    problem = shipped_problem(name).component
    points = list(random_points(problem, 3))
    first, other, again = (list(map(problem.exact(seed).value, points)) for seed in (0, 1, 0))
    assert first == again != other and len(set(first)) > 1 and np.isfinite(first).all()
