import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern

from lowbudget.optimizers.lamcts.surrogate import Surrogate, expected_improvement

POINTS = np.random.default_rng(0).uniform(-5, 5, (50, 3))
VALUES = np.sin(POINTS[:, 0]) + POINTS[:, 1] ** 2 / 5


def test_fits_as_scikit_learn_does():
    theirs = GaussianProcessRegressor(ConstantKernel() * Matern(nu=2.5), alpha=0.01).fit(POINTS, VALUES)
    ours = Surrogate().posterior(POINTS, VALUES).prior
    assert [ours.variance, ours.lengths[0]] == pytest.approx(np.exp(theirs.kernel_.theta), rel=1e-3)


def test_refits_once_the_data_have_grown_by_a_twentieth():
    surrogate = Surrogate()
    first, second, third = (surrogate.posterior(POINTS[:count], VALUES[:count]) for count in (40, 41, 42))
    assert len(second.points) == 41
    assert first.prior.variance == second.prior.variance != third.prior.variance


def test_expected_improvement_is_the_mean_gain_of_draws():
    rng = np.random.default_rng(1)
    posterior, new = Surrogate().posterior(POINTS, VALUES), rng.uniform(-3, 3, (10, 3))
    draws = rng.normal(*posterior.predict(new), (100_000, 10))
    gains = np.maximum(posterior.predict(POINTS[:3])[0].min() - 0.001 - draws, 0).mean(axis=0)
    assert gains.max() > 0.1
    np.testing.assert_allclose(expected_improvement(posterior, new, POINTS[:3]), gains, atol=0.005)
