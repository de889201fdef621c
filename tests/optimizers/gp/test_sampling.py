import numpy as np
import pytest

from lowbudget.optimizers.gp.posterior import Hyperparameters, Posterior
from lowbudget.optimizers.gp.sampling import exact, pathwise


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def posterior_of(rng, noise):
    points = rng.random((12, 2))
    return Posterior(
        points, np.sin(5 * points).sum(1), Hyperparameters(np.array([0.3, 0.9]), 2.0, noise, 0.4)
    )


@pytest.mark.parametrize("sampler", [exact, pathwise])
@pytest.mark.parametrize(("reach", "noise"), [(0.5, 5e-4), (0.5, 0.2), (0.004, 5e-4)])
def test_draws_have_the_moments_of_noisy_observations(sampler, reach, noise, rng):
    posterior = posterior_of(rng, noise)
    centre, offsets = posterior.points[0], rng.uniform(-reach, reach, (6, 2)).astype(np.float32)
    draws = np.vstack([sampler(posterior, centre, offsets, 10, rng) for _ in range(1500)])
    mean, covariance = posterior.joint(centre + offsets)
    whitened = np.linalg.solve(np.linalg.cholesky(covariance + noise * np.eye(6)), (draws - mean).T)
    np.testing.assert_allclose(whitened.mean(axis=1), 0, atol=0.04)
    np.testing.assert_allclose(np.cov(whitened), np.eye(6), atol=0.08)


def test_pathwise_draws_choose_the_candidates_that_exact_ones_do(rng):
    posterior = posterior_of(rng, 5e-4)
    centre, offsets = np.full(2, 0.5), rng.uniform(-0.5, 0.5, (30, 2)).astype(np.float32)
    ours = np.vstack([pathwise(posterior, centre, offsets, 5, rng) for _ in range(1000)])
    theirs = exact(posterior, centre, offsets, len(ours), rng)
    chosen = [np.bincount(draws.argmin(axis=1), minlength=30) / len(draws) for draws in (ours, theirs)]
    assert chosen[1].max() < 0.8
    np.testing.assert_allclose(*chosen, atol=0.03)


def test_a_draw_is_one_function_over_all_blocks(rng):
    offsets = np.tile(rng.uniform(-0.5, 0.5, (7, 2)).astype(np.float32), (500, 1))
    draw = pathwise(posterior_of(rng, 1e-6), np.full(2, 0.5), offsets, 1, rng)
    np.testing.assert_allclose(draw.reshape(500, 7).std(axis=0), 1e-3, rtol=0.2)
