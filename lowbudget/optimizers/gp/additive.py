"""A Gaussian process on the unit cube: one effect for each variable alone, plus one of all together.

The joint effect has a Matérn 5/2 kernel. A range's own effect is a sum of waves with that kernel's
spectrum (Solin and Särkkä, 2020), and a choice has one number for each value. Own effects carry what
is learnt in one place to every point that shares a value with it.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, lapack
from scipy.optimize import minimize

from lowbudget.core.space import Array
from lowbudget.optimizers.gp.kernel import ROOT_5, matern

_MARGIN = 0.25
"""The waves are those of a wider interval, so that an effect may slope at the cube's faces."""
_WAVES = np.arange(1, 13) * math.pi / (1 + 2 * _MARGIN)
_CHOICE_GAIN = 4.0
_POWER = 3.2
"""It gives the own effects together a variance near their weight."""
_LENGTH = 0.25
"""The typical length scale, over the root of the number of variables (Hvarfner et al., 2024)."""
# The centre, the spread, the least and the greatest value of each parameter's Gaussian prior.
_LOG_LENGTH = (0.0, 1.0, -4.0, 5.0)
_LOG_WEIGHT = (-0.5, 2.0, -8.0, 6.0)
_LOG_RATIO = (-0.7, 1.0, -3.0, 2.0)
_LOG_NOISE = {False: (-9.0, 3.0, -16.0, 0.0), True: (-3.0, 2.0, -12.0, 1.0)}
_MEAN = (0.0, 1.0, -10.0, 10.0)


class Prior:
    """What is assumed of standardized values.

    The parameters are the logarithms of each variable's length, of the weights of the joint and of the
    own effects, of the ratio of own to joint lengths and of the noise, and then the mean.
    """

    def __init__(self, variables: NDArray[np.intp], ranges: int, noisy: bool) -> None:
        """`variables` has the variable of each coordinate. After the first `ranges`, they are choices."""
        self.variables, self._ranges, self.count = variables, ranges, int(variables.max()) + 1
        rest = [_LOG_WEIGHT, _LOG_WEIGHT, _LOG_RATIO, _LOG_NOISE[noisy], _MEAN]
        table = np.array([_LOG_LENGTH] * self.count + rest)
        table[: self.count, [0, 2, 3]] += math.log(_LENGTH * math.sqrt(self.count))
        self.centre, self._spread, self._bounds = table[:, 0], table[:, 1], table[:, 2:]
        self.frequencies = np.r_[np.tile(_WAVES, ranges), np.full(len(variables) - ranges, _WAVES[0])]
        self.owners = np.r_[np.repeat(np.arange(ranges), len(_WAVES)), variables[ranges:]]
        """The variable of each feature."""

    def features(self, points: Array) -> Array:
        angles = (points[:, : self._ranges, None] + _MARGIN) * _WAVES
        waves = np.cos(angles, dtype=np.float32).reshape(len(points), self._ranges * len(_WAVES))
        return np.hstack([waves, _CHOICE_GAIN * points[:, self._ranges :]])

    def allowed(self, parameters: Array) -> Array:
        return parameters.clip(self._bounds[:, 0], self._bounds[:, 1])

    def fitted(self, points: Array, values: Array, start: Array, steps: int) -> "Process":
        """After so many steps of L-BFGS towards the most probable parameters."""
        features = self.features(points)

        def loss(parameters: Array) -> tuple[float, Array]:
            value, gradient = Process(self, parameters, points, values, features).loss()
            scores = (parameters - self.centre) / self._spread
            return value + float(scores @ scores) / 2, gradient + scores / self._spread

        options = {"maxiter": steps, "maxfun": 2 * steps, "ftol": 1e-4}
        found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=self._bounds, options=options)
        return Process(self, found.x, points, values, features)


class Process:
    """The prior with these parameters, conditioned on `values` at `points`, which have those `features`."""

    def __init__(
        self, prior: Prior, parameters: Array, points: Array, values: Array, features: Array
    ) -> None:
        self.parameters, self._prior, self._points, self._values = parameters, prior, points, values
        sizes, self._mean = np.exp(parameters[:-1]), float(parameters[-1])
        self._variance, weight, ratio, self._noise = sizes[-4:].tolist()
        own_lengths = ratio * sizes[prior.owners]
        self._bends = (own_lengths * prior.frequencies) ** 2 / 5
        self._spectrum = _POWER * weight / prior.count * own_lengths / (1 + self._bends) ** 3  # (4.15)
        self._features, self._weighted = features, features * self._spectrum
        self._scales = ROOT_5 / sizes[prior.variables]
        self._scaled = (points - 0.5) * self._scales
        self._joint, self._slope = matern(self._scaled, self._scaled)
        covariance = self._variance * self._joint + self._weighted @ features.T
        covariance.flat[:: len(points) + 1] += self._noise
        factor = cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
        self._whitener = lapack.dtrtri(factor, lower=True)[0]
        self._weights = self._whitener @ (values - self._mean) @ self._whitener

    def misfits(self, rows: Array) -> Array:
        """How unlikely each row of other values would be: the first term of (2.30), doubled."""
        return (((rows - self._mean) @ self._whitener.T) ** 2).sum(axis=1)

    def loss(self) -> tuple[float, Array]:
        """The negative log marginal likelihood (2.30) but for a constant, and its gradient (5.9)."""
        prior, scaled = self._prior, self._scaled
        excess = self._whitener.T @ self._whitener - self._weights[:, None] * self._weights
        by_feature = np.einsum("ij,ij->j", self._weighted, excess @ self._features) / 2
        by_own_length = by_feature * (1 - 6 * self._bends / (1 + self._bends))
        by_variance, by_noise = self._variance * np.vdot(excess, self._joint), self._noise * excess.trace()
        rest = [by_variance / 2, by_feature.sum(), by_own_length.sum(), by_noise / 2, -self._weights.sum()]
        excess *= self._slope
        pulls = np.einsum("ij,ij->j", scaled, excess.sum(axis=1)[:, None] * scaled - excess @ scaled)
        by_length = np.bincount(prior.variables, pulls) * (self._variance / 3)
        by_length += np.bincount(prior.owners, by_own_length)
        misfit = (self._values - self._mean) @ self._weights
        return float(misfit / 2 - np.log(self._whitener.diagonal()).sum()), np.append(by_length, rest)

    def predict(self, points: Array, features: Array | None = None) -> tuple[Array, Array]:
        """The mean (2.25) and the standard deviation (2.26) of the function, without noise."""
        features = self._prior.features(points) if features is None else features
        cross = self._variance * matern((points - 0.5) * self._scales, self._scaled)[0]
        cross += features @ self._weighted.T
        whitened = cross @ self._whitener.T
        variance = self._variance + features**2 @ self._spectrum - np.einsum("ij,ij->i", whitened, whitened)
        return self._mean + cross @ self._weights, np.sqrt(np.maximum(variance, 1e-18))

    def believing(self, points: Array) -> "Process":
        """The process after it has seen its own mean at `points` (Ginsbourger et al., 2010)."""
        if not len(points):
            return self
        values, points = np.r_[self._values, self.predict(points)[0]], np.vstack([self._points, points])
        return Process(self._prior, self.parameters, points, values, self._prior.features(points))
