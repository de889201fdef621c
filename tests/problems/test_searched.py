"""The suites `curves/` and `conditional/`."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lowbudget.benchmark.run import run
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.core.encoding import Encoding
from lowbudget.problems import conditional, curves
from lowbudget.problems.curves import gradients, growing
from lowbudget.problems.hpo.searched import fixed_rows, tabulated

SEARCHED = curves.SUITE.members + conditional.SUITE.groups["models"]


def problem_of(name):
    return shipped_problem(name).component


def random_points(problem, count, seed=0):
    encoding = Encoding(problem.space, box_only=False)
    return [encoding.to_problem(z) for z in encoding.draw(np.random.default_rng(seed), count)]


@pytest.mark.parametrize("name", SEARCHED)
def test_the_best_known_settings_are_allowed_and_have_their_value(name):
    """Another processor's rounding can send a training elsewhere, but not far."""
    problem, best = problem_of(name), tabulated()[name]
    variables = problem.variables
    assert all(variables[key].allows(variables[key].number(each)) for key, each in best.settings.items())
    assert problem.loss(best.settings) == pytest.approx(best.value, rel=0.1)
    assert problem.exact(3).optimum == best.value < problem.exact(3).value(problem.space.middle)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(instance=st.integers(1, 1000))
def test_an_instance_keeps_the_ends_and_the_order_of_each_range(instance):
    problem = problem_of("curves/linear_cancer")
    space, meant = problem.space, problem.settings(instance)
    low, middle, high = (np.array([*meant(x).values()]) for x in (space.lower, space.middle, space.upper))
    assert low == pytest.approx(space.lower) and high == pytest.approx(space.upper)
    assert (low < middle).all() and (middle < high).all() and (middle != space.middle).any()


def test_curves_cross_in_some_problems_and_hardly_in_others():
    from scipy.stats import spearmanr

    def agreement(name):
        problem = problem_of(name)
        made = np.array([list(problem.curve(problem.settings(1)(x))) for x in random_points(problem, 40)])
        assert made.shape[1] == problem.goal.steps
        return spearmanr(made[:, 0], made[:, -1]).statistic

    assert agreement("curves/linear_cancer") < 0.55 < agreement("curves/momentum_digits")


def test_the_curve_of_kernel_ridge_is_scikit_learns_on_more_and_more_rows():
    from sklearn.kernel_ridge import KernelRidge

    rows = fixed_rows("friedman")
    ours = growing.kernel_ridge(rows, ridge=0.1, gamma=0.05, power=2, components=10, whitening=0)
    for size in (11, 22, 33):
        model = KernelRidge(0.1, kernel="rbf", gamma=0.05).fit(rows.inputs[:size], rows.targets[:size])
        assert next(ours) == pytest.approx(
            np.mean((model.predict(rows.held_inputs) - rows.held_targets) ** 2)
        )


def test_the_curve_of_boosting_is_scikit_learns():
    from sklearn.ensemble import GradientBoostingRegressor

    rows, shape = fixed_rows("friedman"), {"max_depth": 2, "min_samples_leaf": 20}
    model = GradientBoostingRegressor(learning_rate=0.3, n_estimators=5, init="zero", **shape)
    ours = growing.boosting(rows, rate=0.3, subsample=1, **shape)
    for predicted in model.fit(rows.inputs, rows.targets).staged_predict(rows.held_inputs):
        assert next(ours) == pytest.approx(np.mean((predicted - rows.held_targets) ** 2))


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_a_networks_gradient_is_the_slope_of_its_loss(activation):
    from scipy.optimize import approx_fprime

    rows, seen = fixed_rows("clusters"), []
    rows = rows._replace(held_inputs=rows.inputs, held_targets=rows.targets)

    def loss(shift):
        def optimizer(weights):
            weights[1] += np.linspace(-1, 1, 9).reshape(3, 3) ** 3
            for weight, change in zip(weights, shift, strict=True):
                weight[0, 0] += change
            return seen.append

        return next(gradients._network(rows, optimizer, 3, len(rows.inputs), 0, activation=activation))

    slopes = approx_fprime(np.zeros(2), loss)
    assert [each[0, 0] for each in seen[0]] == pytest.approx(slopes, abs=1e-5)


def test_a_stopped_trial_pays_for_its_steps_and_is_never_the_result():
    made = run(RunSpec(shipped_optimizer("random_halving"), shipped_problem("curves/kernel_digits"), 4, 0))
    steps, record = np.array(made.details.columns["steps"]), made.record
    assert 3 * 20 < steps.sum() <= 4 * 20 < 20 * len(steps)
    assert record.best == made.values[steps == 20].min()
    assert record.regret == record.best - tabulated()["curves/kernel_digits"].value


def test_a_choice_of_stages_is_scikit_learns_pipeline():
    from sklearn import decomposition, discriminant_analysis, metrics, pipeline, preprocessing

    chosen = {"scaling": "range", "reduction": "pca", "pca_n_components": 5, "pca_whiten": True}
    chosen |= {"model": "discriminant", "discriminant_shrinkage": 0.2}
    rows, model = (
        fixed_rows("breast_cancer"),
        pipeline.make_pipeline(
            preprocessing.MinMaxScaler(),
            decomposition.PCA(5, whiten=True),
            discriminant_analysis.LinearDiscriminantAnalysis("lsqr", 0.2),
        ),
    )
    chances = model.fit(rows.inputs, rows.targets).predict_proba(rows.held_inputs)
    problem = problem_of("conditional/pipeline_cancer")
    assert problem.loss(chosen) == pytest.approx(metrics.log_loss(rows.held_targets, chances))


@pytest.mark.parametrize("name", conditional.SUITE.groups["formulas"])
@settings(max_examples=8, derandomize=True, deadline=None)
@given(seed=st.integers(0, 999))
def test_a_formula_is_least_at_its_bottom_and_ignores_what_is_off(name, seed):
    problem = problem_of(name)
    space, value, bottom = problem.space, problem.exact(seed).value, problem.bottom(seed + 1)
    assert value(bottom) == 0
    for x in random_points(problem, 10, seed):
        assert 0 < value(x) == value(np.where(space.is_on(x), x, space.upper))
