"""A Gaussian process on the unit cube, with a Matérn 5/2 kernel and a trend that is shaped like a bowl."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, lapack
from scipy.optimize import minimize

from lowbudget.core.space import Array
from lowbudget.optimizers.gp.kernel import ROOT_5, matern

# The least and the greatest value of each parameter.
_LENGTHS, _VARIANCES, _MEANS = (-4.0, 5.0), (-8.0, 6.0), (-10.0, 10.0)


class Assumptions(NamedTuple):
    """The centre and the spread of some Gaussian priors."""

    length: tuple[float, float]
    """The logarithm of a length scale, over the root of the number of variables (Hvarfner et al., 2024)."""
    roughness: tuple[float, float]
    """The logarithm of the variance that is taken for noise where values have none."""
    bowl: tuple[float, float] = (0.0, 0.0)
    """By about how many standard deviations values rise towards the faces of the cube."""


class TrainingSet(NamedTuple):
    points: Array
    values: Array
    noises: Array
    """The variance of each value's noise, up to a factor that they share."""


class Prior:
    """What is assumed of standardized values.

    The parameters are the logarithms of each variable's length, of the variance and of the noise, and then
    the mean.
    """

    def __init__(self, variables: NDArray[np.intp], ranges: int, noisy: bool, assumed: Assumptions) -> None:
        """`variables` has the variable of each coordinate. After the first `ranges`, they are choices."""
        self.variables, self._ranges, count = variables, ranges, int(variables.max()) + 1
        length = assumed.length[0] + math.log(count) / 2
        table = np.array(
            [
                *[(length, assumed.length[1], length + _LENGTHS[0], length + _LENGTHS[1])] * count,
                (0.0, 2.0, *_VARIANCES),
                (-3.0, 2.0, -12.0, 1.0) if noisy else (*assumed.roughness, -16.0, 0.0),
                (0.0, 1.0, *_MEANS),
            ]
        )
        self.bowl = assumed.bowl
        self.centre, self._spread, self._bounds = table[:, 0], table[:, 1], table[:, 2:]

    def heights(self, points: Array) -> Array:
        """Of the bowl."""
        offsets = points[:, : self._ranges] - 0.5
        return np.einsum("ij,ij->i", offsets, offsets) * (12 / math.sqrt(self._ranges or 1))

    def allowed(self, parameters: Array) -> Array:
        return parameters.clip(self._bounds[:, 0], self._bounds[:, 1])

    def fitted(self, data: TrainingSet, start: Array, steps: int) -> "Process":
        """After so many steps of L-BFGS towards the most probable parameters."""

        def loss(parameters: Array) -> tuple[float, Array]:
            value, gradient = Process(self, parameters, data).loss()
            scores = (parameters - self.centre) / self._spread
            return value + float(scores @ scores) / 2, gradient + scores / self._spread

        options = {"maxiter": steps, "maxfun": 2 * steps, "ftol": 1e-4}
        found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=self._bounds, options=options)
        return Process(self, found.x, data)


class Process:
    """The prior with these parameters, conditioned on the data."""

    def __init__(self, prior: Prior, parameters: Array, data: TrainingSet) -> None:
        points, values, noises = data
        self.parameters, self._prior, self._data = parameters, prior, data
        sizes, self._mean = np.exp(parameters[:-1]), float(parameters[-1])
        self._variance, self.noise = sizes[-2:].tolist()
        self._expected, self._rises = self._trend(points)
        self._scales = ROOT_5 / sizes[prior.variables]
        self._scaled = (points - 0.5) * self._scales
        self._correlation, self._slope = matern(self._scaled, self._scaled)
        covariance = self._variance * self._correlation + self._rises[:, None] * self._rises
        covariance.flat[:: len(points) + 1] += self.noise * noises
        factor = cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
        self._whitener = lapack.dtrtri(factor, lower=True)[0]
        self._weights = self._whitener @ (values - self._expected) @ self._whitener

    def _trend(self, points: Array) -> tuple[Array, Array]:
        """Its mean, and its standard deviation, before any value is seen."""
        heights, (steepness, doubt) = self._prior.heights(points), self._prior.bowl
        return self._mean + steepness * heights, doubt * heights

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
        scaled = self._scaled
        excess = self._whitener.T @ self._whitener - self._weights[:, None] * self._weights
        by_variance = self._variance * np.vdot(excess, self._correlation) / 2
        by_noise = self.noise * (self._data.noises @ excess.diagonal()) / 2
        excess *= self._slope
        pulls = np.einsum("ij,ij->j", scaled, excess.sum(axis=1)[:, None] * scaled - excess @ scaled)
        by_length = np.bincount(self._prior.variables, pulls) * (self._variance / 3)
        return self.misfit, np.append(by_length, [by_variance, by_noise, -self._weights.sum()])

    def predict(self, points: Array) -> tuple[Array, Array]:
        """The mean (2.25) and the standard deviation (2.26) of the function, without noise."""
        expected, rises = self._trend(points)
        cross = self._variance * matern((points - 0.5) * self._scales, self._scaled)[0]
        cross += rises[:, None] * self._rises
        whitened = cross @ self._whitener.T
        variance = self._variance + rises**2 - np.einsum("ij,ij->i", whitened, whitened)
        return expected + cross @ self._weights, np.sqrt(np.maximum(variance, 1e-18))

    def believing(self, points: Array) -> "Process":
        """The process after it has seen its own mean at `points` (Ginsbourger et al., 2010)."""
        if not len(points):
            return self
        known, values, noises = self._data
        values, noises = np.append(values, self.predict(points)[0]), np.append(noises, np.ones(len(points)))
        return Process(self._prior, self.parameters, TrainingSet(np.vstack([known, points]), values, noises))
