"""An exact Gaussian process, given its data and hyperparameters."""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from lowbudget.core.space import Array
from lowbudget.optimizers.gp.kernel import ROOT_5, Floats, blocks, matern


class Hyperparameters(NamedTuple):
    lengths: Array
    """One length scale for each dimension."""
    variance: float
    noise: float
    """The variance of an observation's noise."""
    mean: float


class Posterior:
    """A constant mean, a Matérn 5/2 kernel and Gaussian noise, conditioned on `values` at `points`."""

    def __init__(self, points: Array, values: Array, prior: Hyperparameters) -> None:
        self.prior = prior
        self.points = points
        self.residuals = values - prior.mean
        self.scales = ROOT_5 / prior.lengths
        self._scaled = self._scale(points)
        covariance, self._slope = matern(self._scaled, self._scaled)
        covariance *= prior.variance
        covariance.flat[:: len(points) + 1] = prior.variance + prior.noise
        # The transpose is the same matrix in LAPACK's own order, which saves a copy.
        self._factor, failed = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("the covariance is not positive definite")
        self._weights = self.solve(self.residuals)

    def solve(self, right: Floats) -> Array:
        """The inverse of the observations' covariance, times `right`."""
        return lapack.dpotrs(self._factor, right, lower=True)[0]

    def loss(self) -> float:
        """The negative log marginal likelihood (2.30)."""
        misfit = self.residuals @ self._weights + len(self.points) * math.log(2 * math.pi)
        return float(misfit / 2 + np.log(self._factor.diagonal()).sum())

    def gradient(self) -> Array:
        """Of `loss` (5.9), by the logarithms of the lengths, variance and noise, and then by the mean."""
        scaled, weights, whitener = self._scaled, self._weights, self._whitener()
        excess = whitener.T @ whitener
        excess -= weights[:, None] * weights
        gradient = np.empty(scaled.shape[1] + 3)
        gradient[-2] = by_noise = self.prior.noise * excess.trace() / 2
        gradient[-3] = (len(weights) - self.residuals @ weights) / 2 - by_noise
        gradient[-1] = -weights.sum()
        # The sum over all pairs of their squared differences, without an n x n x dim array.
        excess *= self._slope
        pull = excess.sum(axis=1)[:, None] * scaled - excess @ scaled
        gradient[:-3] = np.einsum("ij,ij->j", scaled, pull) * (self.prior.variance / 3)
        return gradient

    def predict(self, points: Floats) -> tuple[Array, Array]:
        """The mean (2.25) and the standard deviation (2.26) of the function, without noise."""
        mean, explained = np.empty((2, len(points)))
        whitener = self._whitener()
        for block in blocks(len(points), len(self.points)):
            correlation, _ = matern(self._scale(points[block]), self._scaled)
            mean[block] = correlation @ self._weights
            whitened = correlation @ whitener.T
            explained[block] = np.einsum("ij,ij->i", whitened, whitened)
        variance = self.prior.variance
        return self.prior.mean + variance * mean, np.sqrt(np.maximum(variance - variance**2 * explained, 0))

    def means(self, points: Floats) -> Array:
        """Those of `predict`, without the cost of the deviations."""
        parts = (self._scale(points[block]) for block in blocks(len(points), len(self.points)))
        sums = np.concatenate([matern(part, self._scaled)[0] @ self._weights for part in parts])
        return self.prior.mean + self.prior.variance * sums

    def joint(self, points: Floats) -> tuple[Array, Floats]:
        """The mean (2.23) and the covariance (2.24) of the function, without noise."""
        scaled = self._scale(points)
        cross = self.prior.variance * matern(scaled, self._scaled)[0]
        covariance = self.prior.variance * matern(scaled, scaled)[0]
        covariance -= cross @ self.solve(cross.T)
        return self.prior.mean + cross @ self._weights, covariance

    def _scale(self, points: Floats) -> Array:
        return (points - self.points[-1]) * self.scales

    def _whitener(self) -> Array:
        return lapack.dtrtri(self._factor, lower=True)[0]
