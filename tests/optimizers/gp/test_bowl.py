import numpy as np
from scipy.optimize import approx_fprime

from lowbudget.optimizers.gp.bowl import Assumptions, Prior, Process, TrainingSet

RNG = np.random.default_rng(0)
FLAT = Assumptions(length=(-1.4, 1.0), roughness=(-9.0, 3.0))
BOWL = FLAT._replace(bowl=(0.3, 0.5))


def even(points, values):
    return TrainingSet(points, values, np.ones_like(values))


def test_the_gradient_is_that_of_the_loss():
    prior = Prior(np.array([0, 1, 2, 2, 2]), ranges=2, noisy=True, assumed=BOWL)
    points = np.hstack([RNG.random((20, 2)), 0.4 * np.eye(3)[RNG.integers(3, size=20)]])
    values, at = RNG.standard_normal(20), prior.centre + RNG.normal(0, 0.3, len(prior.centre))

    def loss(parameters):
        return Process(prior, parameters, TrainingSet(points, values, np.linspace(0.1, 1, 20))).loss()

    np.testing.assert_allclose(
        loss(at)[1], approx_fprime(at, lambda p: loss(p)[0], 1e-6), rtol=1e-3, atol=1e-3
    )


def test_two_variables_that_matter_are_found_among_six():
    prior, points = Prior(np.arange(6), 6, False, FLAT), np.random.default_rng(1).random((160, 6))
    values = np.sin(4 * points[:, 1]) * np.cos(3 * points[:, 4])
    mean, _ = prior.fitted(even(points[:60], values[:60]), prior.centre, 40).predict(points[60:])
    assert np.std(mean - values[60:]) < 0.1 * values.std()


def test_a_believed_point_keeps_the_mean_and_loses_its_doubt():
    prior, points = Prior(np.arange(2), 2, False, FLAT), np.random.default_rng(2).random((12, 2))
    process = prior.fitted(even(points[:6], np.sin(9 * points[:6, 0])), prior.centre, 10)
    (mean, doubt), (after, left) = (
        process.predict(points[6:]),
        process.believing(points[6:7]).predict(points[6:]),
    )
    np.testing.assert_allclose(after, mean, atol=1e-6)
    assert left[0] < doubt[0] / 5


def test_its_means_are_its_predictions_at_its_own_points():
    prior, points = Prior(np.arange(2), 2, True, BOWL), np.random.default_rng(3).random((9, 2))
    process = Process(prior, prior.centre, TrainingSet(points, np.arange(9.0), np.linspace(0.1, 2, 9)))
    np.testing.assert_allclose(process.means, process.predict(points)[0], atol=1e-9)
