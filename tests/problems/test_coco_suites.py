"""Our mixint, constrained and noisy against COCO's own library."""

import cocoex
import numpy as np
import pytest
from scipy.stats import ks_2samp

from lowbudget import UsageError
from lowbudget.problems.constrained import Constrained
from lowbudget.problems.mixint import MixedInteger
from lowbudget.problems.noisy import Additive, CocoNoise


def coco(suite, index, dim, instance):
    return cocoex.Suite(suite, f"instances:{instance}", f"dimensions:{dim} function_indices:{index}")[0]


@pytest.mark.parametrize(("dim", "instance"), [(5, 1), (10, 4), (20, 77)])
def test_mixint_has_cocos_bounds_and_values(dim, instance):
    rng = np.random.default_rng(0)
    for number in range(1, 25):
        problem, theirs = MixedInteger(function=number, dim=dim), coco("bbob-mixint", number, dim, instance)
        space, ours = problem.space, problem.open(instance - 1)
        assert (space.lower == theirs.lower_bounds).all() and (space.upper == theirs.upper_bounds).all()
        for x in rng.uniform(space.lower, space.upper, (4, dim)):
            x[: 4 * dim // 5] = x[: 4 * dim // 5].round()
            assert ours.evaluate(x, 0) == pytest.approx(theirs(x), rel=1e-7, abs=1e-7)


@pytest.mark.parametrize(
    ("kind", "suite", "count"), [(MixedInteger, "bbob-mixint", 24), (Constrained, "bbob-constrained", 54)]
)
def test_the_optimum_is_the_value_at_cocos_best_point(kind, suite, count, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in range(1, count + 1):
        theirs = coco(suite, number, 5, 3)
        theirs._best_parameter("print")
        best = theirs(np.loadtxt("._bbob_problem_best_parameter.txt"))
        assert kind(function=number, dim=5).open(2).optimum == pytest.approx(best, rel=1e-9)


@pytest.mark.parametrize("dim", [2, 3, 5, 10, 20, 40])
def test_constrained_returns_cocos_value_and_each_of_its_constraints(dim):
    x = np.linspace(-4, 3, dim)
    for number in range(1, 55):
        theirs = coco("bbob-constrained", number, dim, 2)
        outputs = Constrained(function=number, dim=dim).open(1).evaluate(x, 0)
        assert list(outputs.values()) == [theirs(x), *theirs.constraint(x)]


@pytest.mark.parametrize("number", range(103, 131, 3))
def test_noisy_has_cocos_functions(number):
    """Cauchy noise leaves most readings exact, but for a constant."""
    for dim, instance in ((2, 1), (10, 8)):
        theirs, x = coco("bbob-noisy", number - 100, dim, instance), np.linspace(-4, 3, dim)
        values, counts = np.unique([theirs(x) for _ in range(20)], return_counts=True)
        ours = CocoNoise(function=number, dim=dim).exact(instance - 1).value(x)
        assert ours + (10 if number <= 106 else 1000) == pytest.approx(values[counts.argmax()], rel=1e-9)


@pytest.mark.parametrize("number", [101, 102, 103, 107, 108, 109])
def test_noisy_has_cocos_noise(number):
    theirs, ours = coco("bbob-noisy", number - 100, 5, 1), CocoNoise(function=number, dim=5).open(0)
    samples = [(theirs(np.ones(5)), ours.evaluate(np.ones(5), index)) for index in range(2000)]
    assert ks_2samp(*np.round(samples, 7).T).pvalue > 0.001


def test_additive_noise_is_a_share_of_the_typical_regret_and_follows_the_seed_and_the_count():
    problem, x = Additive(function=8, dim=3, noise=0.2, instance=5), np.ones(3)
    noise = [problem.open(0).evaluate(x, index) - problem.exact(0).value(x) for index in range(500)]
    assert np.std(noise) == pytest.approx(0.2 * problem.typical_regret(0), rel=0.1)
    assert problem.open(0).evaluate(-x, 7) - problem.exact(0).value(-x) == pytest.approx(noise[7])
    assert problem.open(1).evaluate(x, 7) != problem.open(0).evaluate(x, 7)


@pytest.mark.parametrize(("kind", "dim"), [(MixedInteger, 2), (MixedInteger, 80), (Constrained, 4)])
def test_a_dimension_that_the_suite_lacks_is_refused(kind, dim):
    with pytest.raises(UsageError, match=f"problem.dim={dim}"):
        kind(function=1, dim=dim)
