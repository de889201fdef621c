"""A Gaussian process on the unit cube: one effect for each variable alone, plus one of all together.

The joint effect has a Matérn 5/2 kernel. A range's own effect is a sum of waves with that kernel's
spectrum (Solin and Särkkä, 2020), and a choice has one number for each value. Own effects carry what
is learnt in one place to every point that shares a value with it.
"""

import math
from typing import NamedTuple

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
# The least and the greatest value of each parameter.
_LENGTHS, _WEIGHTS, _RATIOS, _MEANS = (-4.0, 5.0), (-8.0, 6.0), (-3.0, 2.0), (-10.0, 10.0)


class Assumptions(NamedTuple):
    """The centre and the spread of the Gaussian priors on the logarithms of some parameters."""

    length: tuple[float, float] = (math.log(0.25), 1.0)
    """A length scale, over the root of the number of variables (Hvarfner et al., 2024)."""
    own_weight: tuple[float, float] = (-0.5, 2.0)
    roughness: tuple[float, float] = (-9.0, 3.0)
    """The variance that is taken for noise where values have none."""
    bowl: tuple[float, float] = (0.0, 0.0)
    """By about how many standard deviations values rise towards the faces of the cube. It is no logarithm."""


_USUAL = Assumptions()


class TrainingSet(NamedTuple):
    points: Array
    values: Array
    noises: Array
    """The variance of each value's noise, up to a factor that they share."""


class Prior:
    """What is assumed of standardized values.

    The parameters are the logarithms of each variable's length, of the weights of the joint and of the
    own effects, of the ratio of own to joint lengths and of the noise, and then the mean.
    """

    def __init__(
        self, variables: NDArray[np.intp], ranges: int, noisy: bool, assumed: Assumptions = _USUAL
    ) -> None:
        """`variables` has the variable of each coordinate. After the first `ranges`, they are choices."""
        self.variables, self._ranges, self.count = variables, ranges, int(variables.max()) + 1
        length = assumed.length[0] + math.log(self.count) / 2
        table = np.array(
            [
                *[(length, assumed.length[1], length + _LENGTHS[0], length + _LENGTHS[1])] * self.count,
                (-0.5, 2.0, *_WEIGHTS),
                (*assumed.own_weight, *_WEIGHTS),
                (-0.7, 1.0, *_RATIOS),
                (-3.0, 2.0, -12.0, 1.0) if noisy else (*assumed.roughness, -16.0, 0.0),
                (0.0, 1.0, *_MEANS),
            ]
        )
        self.bowl = assumed.bowl
        self.centre, self._spread, self._bounds = table[:, 0], table[:, 1], table[:, 2:]
        self.frequencies = np.append(np.tile(_WAVES, ranges), np.full(len(variables) - ranges, _WAVES[0]))
        self.owners = np.append(np.repeat(np.arange(ranges), len(_WAVES)), variables[ranges:])
        """The variable of each feature but the last."""

    def features(self, points: Array) -> Array:
        """The waves of each range, the choices, and last the bowl."""
        offsets = points[:, : self._ranges] - 0.5
        bowl = np.einsum("ij,ij->i", offsets, offsets)[:, None] * (12 / math.sqrt(self._ranges or 1))
        angles = (points[:, : self._ranges, None] + _MARGIN) * _WAVES
        waves = np.cos(angles, dtype=np.float32).reshape(len(points), self._ranges * len(_WAVES))
        return np.hstack([waves, _CHOICE_GAIN * points[:, self._ranges :], bowl])

    def allowed(self, parameters: Array) -> Array:
        return parameters.clip(self._bounds[:, 0], self._bounds[:, 1])

    def fitted(self, data: TrainingSet, start: Array, steps: int) -> "Process":
        """After so many steps of L-BFGS towards the most probable parameters."""
        features = self.features(data.points)

        def loss(parameters: Array) -> tuple[float, Array]:
            value, gradient = Process(self, parameters, data, features).loss()
            scores = (parameters - self.centre) / self._spread
            return value + float(scores @ scores) / 2, gradient + scores / self._spread

        options = {"maxiter": steps, "maxfun": 2 * steps, "ftol": 1e-4}
        found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=self._bounds, options=options)
        return Process(self, found.x, data, features)


class Process:
    """The prior with these parameters, conditioned on the data. Their `features` save working them out."""

    def __init__(
        self, prior: Prior, parameters: Array, data: TrainingSet, features: Array | None = None
    ) -> None:
        points, values, noises = data
        features = prior.features(points) if features is None else features
        self.parameters, self._prior, self._data = parameters, prior, data
        sizes, self._mean = np.exp(parameters[:-1]), float(parameters[-1])
        self._variance, weight, ratio, self.noise = sizes[-4:].tolist()
        own_lengths = ratio * sizes[prior.owners]
        self._bends = (own_lengths * prior.frequencies) ** 2 / 5
        spectrum = _POWER * weight / prior.count * own_lengths / (1 + self._bends) ** 3  # (4.15)
        self._spectrum = np.append(spectrum, prior.bowl[1] ** 2)
        self._expected = self._trend(features)
        self._features, self._weighted = features, features * self._spectrum
        self._scales = ROOT_5 / sizes[prior.variables]
        self._scaled = (points - 0.5) * self._scales
        self._joint, self._slope = matern(self._scaled, self._scaled)
        covariance = self._variance * self._joint + self._weighted @ features.T
        covariance.flat[:: len(points) + 1] += self.noise * noises
        factor = cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
        self._whitener = lapack.dtrtri(factor, lower=True)[0]
        self._weights = self._whitener @ (values - self._expected) @ self._whitener

    def _trend(self, features: Array) -> Array:
        return self._mean + self._prior.bowl[0] * features[:, -1]

    @property
    def values(self) -> Array:
        return self._data.values

    @property
    def means(self) -> Array:
        """The mean at each of its own points."""
        return self._data.values - self.noise * self._data.noises * self._weights

    @property
    def misfit(self) -> float:
        """The negative log marginal likelihood (2.30), but for a constant."""
        distance = (self._data.values - self._expected) @ self._weights
        return float(distance / 2 - np.log(self._whitener.diagonal()).sum())

    def distances(self, rows: Array) -> Array:
        """How unlikely each row of other values would be: the first term of (2.30), doubled."""
        return (((rows - self._expected) @ self._whitener.T) ** 2).sum(axis=1)

    def loss(self) -> tuple[float, Array]:
        """The misfit, and its gradient (5.9)."""
        prior, scaled = self._prior, self._scaled
        excess = self._whitener.T @ self._whitener - self._weights[:, None] * self._weights
        by_feature = np.einsum("ij,ij->j", self._weighted, excess @ self._features)[:-1] / 2
        by_own_length = by_feature * (1 - 6 * self._bends / (1 + self._bends))
        by_variance, by_noise = (
            self._variance * np.vdot(excess, self._joint),
            self.noise * (self._data.noises * excess.diagonal()).sum(),
        )
        rest = [by_variance / 2, by_feature.sum(), by_own_length.sum(), by_noise / 2, -self._weights.sum()]
        excess *= self._slope
        pulls = np.einsum("ij,ij->j", scaled, excess.sum(axis=1)[:, None] * scaled - excess @ scaled)
        by_length = np.bincount(prior.variables, pulls) * (self._variance / 3)
        by_length += np.bincount(prior.owners, by_own_length)
        return self.misfit, np.append(by_length, rest)

    def predict(self, points: Array, features: Array | None = None) -> tuple[Array, Array]:
        """The mean (2.25) and the standard deviation (2.26) of the function, without noise."""
        features = self._prior.features(points) if features is None else features
        cross = self._variance * matern((points - 0.5) * self._scales, self._scaled)[0]
        cross += features @ self._weighted.T
        whitened = cross @ self._whitener.T
        variance = self._variance + features**2 @ self._spectrum - np.einsum("ij,ij->i", whitened, whitened)
        return self._trend(features) + cross @ self._weights, np.sqrt(np.maximum(variance, 1e-18))

    def believing(self, points: Array) -> "Process":
        """The process after it has seen its own mean at `points` (Ginsbourger et al., 2010)."""
        if not len(points):
            return self
        known, values, noises = self._data
        values, noises = np.append(values, self.predict(points)[0]), np.append(noises, np.ones(len(points)))
        return Process(self._prior, self.parameters, TrainingSet(np.vstack([known, points]), values, noises))
