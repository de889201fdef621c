import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern

from lowbudget.optimizers.gp.posterior import Hyperparameters, Posterior

cases = given(count=st.integers(1, 30), dim=st.integers(1, 6), seed=st.integers(0, 1000))


def prior_of(parameters):
    positive = np.exp(parameters[:-1])
    return Hyperparameters(positive[:-2], positive[-2], positive[-1], parameters[-1])


def case(count, dim, seed):
    rng = np.random.default_rng(seed)
    parameters = np.append(rng.uniform(-3, 0.7, dim), rng.uniform([-3, -7, -1], [3, -2, 1]))
    return rng.random((count, dim)), rng.normal(size=count), parameters, rng.random((40, dim))


@settings(max_examples=25)
@cases
def test_agrees_with_scikit_learn(count, dim, seed):
    points, values, parameters, new = case(count, dim, seed)
    prior = prior_of(parameters)
    kernel = ConstantKernel(prior.variance) * Matern(prior.lengths, nu=2.5)
    theirs = GaussianProcessRegressor(kernel, alpha=prior.noise, optimizer=None)
    mean, covariance = theirs.fit(points, values - prior.mean).predict(new, return_cov=True)
    ours = Posterior(points, values, prior)
    assert ours.loss() == pytest.approx(-theirs.log_marginal_likelihood_value_)
    np.testing.assert_allclose(
        ours.predict(new), (mean + prior.mean, covariance.diagonal() ** 0.5), atol=1e-7
    )
    np.testing.assert_allclose(ours.joint(new)[0], mean + prior.mean, atol=1e-7)
    np.testing.assert_allclose(ours.joint(new)[1], covariance, atol=1e-7)


@settings(max_examples=25)
@cases
def test_gradient_agrees_with_finite_differences(count, dim, seed):
    points, values, parameters, _ = case(count, dim, seed)

    def loss(shift):
        return Posterior(points, values, prior_of(parameters + shift)).loss()

    expected = [(loss(shift) - loss(-shift)) / 2e-5 for shift in 1e-5 * np.eye(dim + 3)]
    gradient = Posterior(points, values, prior_of(parameters)).gradient()
    np.testing.assert_allclose(gradient, expected, rtol=1e-4, atol=1e-4)


def test_predicts_many_points_as_it_does_few():
    points, values, parameters, new = case(30, 3, 0)
    posterior = Posterior(points, values, prior_of(parameters))
    np.testing.assert_allclose(
        posterior.predict(np.tile(new, (200, 1))), np.tile(posterior.predict(new), 200)
    )


def test_refuses_a_singular_covariance():
    with pytest.raises(np.linalg.LinAlgError, match="not positive definite"):
        Posterior(np.zeros((2, 1)), np.zeros(2), Hyperparameters(np.ones(1), 1.0, 0.0, 0.0))
