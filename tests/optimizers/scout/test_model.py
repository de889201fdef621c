"""The model against the textbook's formulas, written out plainly, and its gradients against differences."""

from functools import partial

import numpy as np
import pytest
from scipy.linalg import expm
from scipy.optimize import approx_fprime
from scipy.stats import boxcox_llf, multivariate_normal

from lowbudget.optimizers.scout import warping
from lowbudget.optimizers.scout.local import model as module
from lowbudget.optimizers.scout.local.ball import least_in_ball
from lowbudget.optimizers.scout.local.fitting import Fit
from lowbudget.optimizers.scout.local.metric import Metric
from lowbudget.optimizers.scout.local.model import Beliefs, Data, Model
from lowbudget.optimizers.scout.local.subproblem import least_within_limits
from lowbudget.optimizers.scout.warping import Warps, warp

LOGS = np.array([0.2, -0.5, -1.0, 0.3, -4.0, -1.0, 0.1])
POINTS = np.vstack([np.zeros(3), np.random.default_rng(0).standard_normal((14, 3))])
POINTS /= np.median(np.sort(np.linalg.norm(POINTS, axis=1))[2:])  # the model's unit is then one
VALUES = np.sin(POINTS @ [1, 2, 0.5]) + (POINTS**2).sum(axis=1)
MODEL = Model(Data(POINTS, Warps(VALUES[None], np.zeros(1))), Beliefs(LOGS, Metric.plain(3)))


def kernel(u, v, logs=LOGS):
    slope, bowl, quadratic, departure, _, _, length = np.exp(logs)
    r = np.sqrt(5) * np.linalg.norm(u - v) / length
    amplitude = (1 + module._GROWTH * u @ u) * (1 + module._GROWTH * v @ v)
    polynomial = module._CONSTANT + slope * u @ v + bowl * (u @ u) * (v @ v) + quadratic * (u @ v) ** 2
    return polynomial + departure * amplitude * (1 + r + r * r / 3) * np.exp(-r)


def covariance(points, logs=LOGS):
    return np.array([[kernel(u, v, logs) for v in points] for u in points]) + np.exp(logs[4]) * np.eye(15)


def likelihood(points, logs=LOGS):
    matrix = covariance(points, logs)
    return multivariate_normal(cov=matrix * (VALUES @ np.linalg.solve(matrix, VALUES)) / 15).logpdf(VALUES)


def settled(offsets, excess, with_metric=True):
    beliefs = Beliefs.initial(offsets.shape[1])
    for _ in range(40):
        model = Model(Data(offsets, warp(excess)), beliefs)
        beliefs = model.improved(with_metric)
    return model


def test_the_likelihood_is_the_gaussian_one():
    assert MODEL.likelihood - 15 / 2 * np.log(2 * np.pi * np.e) == pytest.approx(likelihood(POINTS))


def test_the_bound_and_its_gradient():
    inverse = np.linalg.inv(covariance(POINTS))

    def bound(point):
        k = np.array([kernel(point, other) for other in POINTS])
        mean = k @ inverse @ VALUES / np.sqrt(VALUES @ inverse @ VALUES / 15)
        return mean - 1.5 * np.sqrt(kernel(point, point) - k @ inverse @ k)

    point = np.array([0.3, -0.7, 0.2])
    value, gradient = MODEL.bound(point, 1.5)
    assert value == pytest.approx(bound(point))
    assert np.dot(np.ravel(MODEL.predict(point[None])), [1, -1.5]) == pytest.approx(value)
    np.testing.assert_allclose(gradient, approx_fprime(point, bound, 1e-6), atol=1e-3)


def test_the_gradient_by_the_metric(monkeypatch):
    monkeypatch.setattr(Metric, "moved", lambda self, gradient, count: gradient)
    strain = np.array([[1, 0.5, -2], [0.5, -0.3, 1], [-2, 1, 0.7]])
    rise = (likelihood(POINTS @ expm(1e-5 * strain)) - likelihood(POINTS @ expm(-1e-5 * strain))) / 2e-5
    assert np.vdot(MODEL.improved(with_metric=True).metric, strain) == pytest.approx(rise, rel=1e-4)


def test_the_weights_settle_at_the_posteriors_peak():
    beliefs = MODEL.beliefs
    for _ in range(300):
        beliefs = Model(Data(POINTS, Warps(VALUES[None], np.zeros(1))), beliefs).improved(with_metric=False)

    def posterior(logs):
        return likelihood(POINTS, logs) - module._PRECISIONS @ (logs - module._MEANS) ** 2 / 2

    np.testing.assert_allclose(approx_fprime(beliefs.logs, posterior, 1e-5), 0, atol=1e-2)


def test_the_warps_jacobians_are_those_of_box_and_cox():
    excess = np.array([0, 0.2, 0.7, 1, 3, 40])
    warps = warp(1e9 * excess)
    ours = warps.log_jacobians - len(excess) * np.log(warps.values.std(axis=1))
    pairs = zip(warping._POWERS.ravel(), warping._SHIFTS.ravel(), strict=True)
    np.testing.assert_allclose(ours, [boxcox_llf(power, excess + shift) for power, shift in pairs], atol=1e-6)


def test_the_metric_finds_a_ridge_and_leaves_a_round_bowl_alone():
    offsets = np.vstack([np.zeros(4), np.random.default_rng(1).standard_normal((30, 4))])
    across, lengths = np.array([1, -1, 1, 1]) / 2, np.linalg.norm(offsets, axis=1)
    metric = settled(offsets, np.abs(offsets @ across) ** 3 + 1e-4 * lengths**2).beliefs.metric
    assert abs(metric.axes[0] @ across) > 0.999
    assert metric.stretches[0] - metric.stretches[1] > 2
    assert np.abs(settled(offsets, lengths**3).beliefs.metric.stretches).max() < 0.3


@pytest.mark.parametrize(
    ("radius", "most", "expected"),
    [(5, 9, [0.6, 0.8]), (0.5, 9, [0.3, 0.4]), (5, 0.1, [0.1, 0.8])],
    ids=["inside", "on the ball", "on a bound"],
)
def test_a_bowls_proposal_is_its_lowest_allowed_point(radius, most, expected):
    rng = np.random.default_rng(2)
    offsets = np.vstack([np.zeros(2), -rng.uniform(0, 2, (12, 2))])
    model = settled(offsets, ((offsets - [0.6, 0.8]) ** 2).sum(axis=1) - 1, with_metric=False)
    room, bound = (np.full(2, -9.0), np.array([most, 9])), partial(model.bound, optimism=1.1)
    offset = least_in_ball(bound, radius / model.unit, model.unit * np.eye(2), room, rng)
    np.testing.assert_allclose(offset, expected, atol=0.02)


@pytest.mark.parametrize(
    ("reach", "most", "expected"),
    [(5, 9, [0.6, 0.8]), (0.5, 9, [0.3, 0.4]), (2, 0.28, [0.28, 0.96])],
    ids=["on the limit", "on the ball", "on the limit and a bound"],
)
def test_a_slope_is_followed_as_far_as_a_limit_allows(reach, most, expected):
    slope, room = -np.array([3.0, 4.0]), (np.full(2, -9.0), np.array([most, 9]))
    loss, limit = lambda u: (slope @ u, slope), lambda u: (u @ u - 1, 2 * u)
    offset = least_within_limits(loss, [limit], reach, np.eye(2), room, np.random.default_rng(0))
    np.testing.assert_allclose(offset, expected, atol=0.01)


def test_points_with_another_choice_lend_their_shape_and_not_their_level():
    offsets = np.vstack([np.zeros(2), np.random.default_rng(3).standard_normal((15, 2))])
    is_other = np.arange(16) > 2
    values = ((offsets - [0.3, 0.1]) ** 2).sum(axis=1) - 0.1 + 5 * is_other
    data = Data(offsets, Warps(values[None], np.zeros(1)), np.outer(is_other, is_other) * 1.0)
    model, _ = Fit.initial(2, learns=False)._replace(extra_steps=20).improved(data, len(offsets))
    means = model.predict(offsets[is_other] / model.unit)[0] * model.scale
    assert np.abs(means - (values[is_other] - 5)).mean() < 1


def test_a_fit_survives_a_memo():
    offsets = np.vstack([np.zeros(3), np.random.default_rng(4).standard_normal((40, 3))])
    data = Data(offsets, warp(np.abs(offsets @ [1, 2, -1]) ** 3))
    _, fit = Fit.initial(3)._replace(extra_steps=20).improved(data, len(offsets))
    again = Fit.initial(3).restored(fit.packed().round(3))
    assert np.ptp(fit.metric.stretches) > 1
    np.testing.assert_allclose(
        *(np.linalg.norm(offsets @ f.learnt.metric.forward, axis=1) for f in (fit, again)), rtol=0.02
    )
