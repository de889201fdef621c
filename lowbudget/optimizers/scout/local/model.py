"""A Gaussian process around the best point: a quadratic, plus a smooth departure from it.

With u and v the offsets from the best point, in a metric and in units of their median length,

    k(u, v) = c + w0 u·v + w1 |u|²|v|² + w2 (u·v)² + w3 a(u) a(v) Matérn(|u - v| / length) + w4 [u is v].

The terms are a slope, a round bowl, any quadratic, the departure and noise. The amplitude a grows
with the square of the distance, so that far points shape the model without blurring it nearby.
Points with other choices than the best one's have one more term, with the weight w5: a shift and a
departure of their own. So they tell the model as much as the choices prove not to matter.
Equation numbers are those of Rasmussen and Williams, "Gaussian Processes for Machine Learning".
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from lowbudget.core.space import Array
from lowbudget.optimizers.gp.kernel import ROOT_5, matern
from lowbudget.optimizers.scout.local.metric import Metric
from lowbudget.optimizers.scout.warping import Warps

_CONSTANT = 5.0
_GROWTH = 1.5
# Gaussian priors on the logarithms of the six weights and of the length.
_MEANS = np.array([0, 0.5, -1, -1.5, -16, -1, 0.6])
_PRECISIONS = np.array([0.8, 0.8, 0.8, 0.8, 0.45, 0.2, 1.5])
_TAIL = 1.5
"""Further below its mean, a prior pulls no harder. So a term that the data do not need soon vanishes."""
LOG_RANGE = (-28, 12)
_MAX_CHANGES = np.array([1, 1, 1, 1, 1, 1, 0.3])


class Beliefs(NamedTuple):
    """The hyperparameters. Each step improves on those of the step before."""

    logs: Array
    """The logarithms of the six weights and of the length."""
    metric: Metric

    @classmethod
    def initial(cls, dim: int) -> "Beliefs":
        return cls(_MEANS, Metric.plain(dim))


class Data(NamedTuple):
    offsets: Array
    """From the best point."""
    warps: Warps
    others: Array | None = None
    """For each two points, how far they depart from the best point's choices in the same way."""


class Model:
    """The process, given the data. It keeps the warp that is most likely."""

    def __init__(self, data: Data, beliefs: Beliefs, unit: float = 0.0) -> None:
        offsets, warps, others = data
        self.beliefs = beliefs
        points = offsets @ beliefs.metric.forward
        squares = np.einsum("ij,ij->i", points, points)
        lengths = np.sort(squares[squares > 0])
        self.unit = unit or math.sqrt(lengths[len(lengths) // 2])
        self._points, self._squares = points, squares = points / self.unit, squares / self.unit**2
        *self._weights, length = np.exp(beliefs.logs).tolist()
        self._scale = ROOT_5 / length
        self._amplitudes = 1 + _GROWTH * squares
        self._products = points @ points.T
        self._departure, self._slopes = matern(points * self._scale, points * self._scale)
        envelope = (self._weights[3] * self._amplitudes)[:, None] * self._amplitudes
        self._departure *= envelope
        self._slopes *= envelope
        self._others = None
        if others is not None:
            self._others = self._weights[5] * others * (1 + self._departure / self._weights[3])
        self._whitener = _whitener(self._covariance())
        # The log marginal likelihood (2.30) of each warp, with the overall variance at its best.
        whitened = warps.values @ self._whitener.T
        variances = np.einsum("ij,ij->i", whitened, whitened) / len(points)
        scores = warps.log_jacobians - len(points) / 2 * np.log(variances)
        self.warp = warp = int(scores.argmax())
        self.scale = math.sqrt(variances[warp])
        """The warped value for which `bound` gives one."""
        self.likelihood = float(scores[warp] + np.log(self._whitener.diagonal()).sum())
        self._coefficients = whitened[warp] @ self._whitener / self.scale

    def _covariance(self) -> Array:
        slope, bowl, quadratic, _, noise, _ = self._weights
        covariance = (slope + quadratic * self._products) * self._products
        covariance += (bowl * self._squares)[:, None] * self._squares
        covariance += self._departure
        covariance += _CONSTANT if self._others is None else _CONSTANT + self._others
        covariance.flat[:: len(covariance) + 1] += noise
        return covariance

    def improved(self, with_metric: bool) -> Beliefs:
        """The beliefs after one step up the posterior, by the gradient (5.9) of the likelihood."""
        inverse = self._whitener.T @ self._whitener
        outer = self._coefficients[:, None] * self._coefficients
        seen, expected = self._shares(outer), self._shares(inverse)
        excess = outer - inverse
        pairs = excess * self._slopes * (self._scale**2 / 3)
        totals = pairs.sum(axis=1)
        by_length = totals @ self._squares - np.vdot(pairs, self._products)
        gradient = np.append((seen - expected) / 2, by_length)
        # A term's share of the data is a cheap measure of the likelihood's curvature in its weight.
        curvature = np.append(np.maximum(seen, expected) / 2, 4 * expected[3]).clip(0)
        logs, metric = self.beliefs
        precisions = _PRECISIONS / np.maximum(1, (_MEANS - logs) / _TAIL)
        change = (gradient - precisions * (logs - _MEANS)) / (curvature + precisions)
        if with_metric:
            metric = metric.moved(self._by_strain(excess, pairs, totals), len(excess))
        return Beliefs((logs + change.clip(-_MAX_CHANGES, _MAX_CHANGES)).clip(*LOG_RANGE), metric)

    def _shares(self, matrix: Array) -> Array:
        """The inner product of `matrix` with each weighted term of the kernel."""
        slope, bowl, quadratic, _, noise, _ = self._weights
        linear = matrix * self._products
        return np.array(
            [
                slope * linear.sum(),
                bowl * (self._squares @ matrix @ self._squares),
                quadratic * np.vdot(linear, self._products),
                np.vdot(matrix, self._departure),
                noise * matrix.trace(),
                0.0 if self._others is None else np.vdot(matrix, self._others),
            ]
        )

    def _by_strain(self, excess: Array, pairs: Array, totals: Array) -> Array:
        """The likelihood's gradient by a symmetric E, as every point u becomes u + E u."""
        slope, bowl, quadratic, *_ = self._weights
        mixing = excess * (slope + 2 * quadratic * self._products) + pairs
        by_amplitude = np.einsum("ij,ij->i", excess, self._departure) * _GROWTH / self._amplitudes
        mixing.flat[:: len(mixing) + 1] += 2 * (bowl * (excess @ self._squares) + by_amplitude) - totals
        return self._points.T @ mixing @ self._points

    def predict(self, points: Array) -> tuple[Array, Array]:
        """The mean (2.25) and the standard deviation (2.26) at each row."""
        slope, bowl, quadratic, departure, *_ = self._weights
        squares, products = np.einsum("ij,ij->i", points, points), points @ self._points.T
        amplitudes = 1 + _GROWTH * squares
        cross = matern(points * self._scale, self._points * self._scale)[0]
        cross *= (departure * amplitudes)[:, None] * self._amplitudes
        cross += (slope + quadratic * products) * products + (bowl * squares)[:, None] * self._squares
        cross += _CONSTANT
        whitened = cross @ self._whitener.T
        prior = _CONSTANT + slope * squares + (bowl + quadratic) * squares**2 + departure * amplitudes**2
        variances = prior - np.einsum("ij,ij->i", whitened, whitened)
        return cross @ self._coefficients, np.sqrt(np.maximum(variances, 1e-14))

    def bound(self, point: Array, optimism: float) -> tuple[float, Array]:
        """The mean less so many standard deviations at one point, and its gradient."""
        slope, bowl, quadratic, departure, *_ = self._weights
        square, products = float(point @ point), self._points @ point
        amplitude = 1 + _GROWTH * square
        distances = np.sqrt(np.abs(self._squares + (square - 2 * products))) * self._scale
        decays = np.exp(-distances) * self._amplitudes * (departure * amplitude)
        slopes = (1 + distances) * decays
        departures = slopes + distances * distances * decays / 3
        factors = slope + quadratic * products
        covariances = factors * products + (bowl * square) * self._squares + departures + _CONSTANT
        whitened = self._whitener @ covariances
        prior = _CONSTANT + slope * square + (bowl + quadratic) * square**2 + departure * amplitude**2
        deviation = math.sqrt(max(prior - whitened @ whitened, 1e-14))

        weights = self._coefficients + (optimism / deviation) * (whitened @ self._whitener)
        pulls = weights * slopes * (self._scale**2 / 3)
        radial = 2 * (bowl * (weights @ self._squares) + _GROWTH / amplitude * (weights @ departures))
        prior_rise = slope + 2 * (bowl + quadratic) * square + 2 * departure * amplitude * _GROWTH
        radial -= pulls.sum() + optimism / deviation * prior_rise
        gradient = (weights * (factors + quadratic * products) + pulls) @ self._points + radial * point
        return float(covariances @ self._coefficients) - optimism * deviation, gradient


def _whitener(covariance: Array) -> Array:
    """The inverse of the Cholesky factor, with as little added to the diagonal as rounding allows."""
    diagonal = covariance.diagonal().copy()
    for jitter in (1e-13, 1e-10, 1e-7, 1e-4, 1):
        np.fill_diagonal(covariance, diagonal * (1 + jitter * len(diagonal)))
        factor, failed = lapack.dpotrf(covariance.T, lower=True)
        if not failed:
            break
    return lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
