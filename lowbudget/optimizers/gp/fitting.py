"""The most probable hyperparameters for standardized values at points of the unit cube."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from lowbudget.core.space import Array
from lowbudget.optimizers.gp.posterior import Hyperparameters, Posterior

_LENGTH = 0.25
"""The typical length scale, over the root of the number of variables (Hvarfner et al., 2024)."""
# The centre, the spread, the least and the greatest value of each parameter's Gaussian prior.
_LOG_LENGTH = (0.0, 1.0, -4.0, 5.0)
_LOG_VARIANCE = (0.0, 1.5, -4.0, 7.0)
_LOG_NOISE = {False: (-9.0, 3.0, -16.0, 0.0), True: (-3.0, 2.0, -12.0, 1.0)}
_MEAN = (0.0, 1.0, -10.0, 10.0)


class Prior(NamedTuple):
    """Over the logarithms of each variable's length, the variance and the noise, and then the mean."""

    variables: NDArray[np.intp]
    """The variable of each coordinate. Those of one choice share a length scale."""
    centre: Array
    spread: Array
    least: Array
    greatest: Array

    @classmethod
    def of(cls, variables: NDArray[np.intp], noisy: bool) -> "Prior":
        count = int(variables.max()) + 1
        table = np.array([*[_LOG_LENGTH] * count, _LOG_VARIANCE, _LOG_NOISE[noisy], _MEAN])
        table[:count, [0, 2, 3]] += math.log(_LENGTH * math.sqrt(count))
        return cls(variables, *table.T)

    def hyperparameters(self, parameters: Array) -> Hyperparameters:
        sizes = np.exp(parameters[:-1])
        return Hyperparameters(sizes[self.variables], sizes[-2], sizes[-1], parameters[-1])

    def fitted(self, points: Array, values: Array, start: Array, steps: int) -> Array:
        """The parameters after so many steps of L-BFGS up their posterior."""

        def loss(parameters: Array) -> tuple[float, Array]:
            posterior = Posterior(points, values, self.hyperparameters(parameters))
            gradient, scores = posterior.gradient(), (parameters - self.centre) / self.spread
            gradient = np.append(np.bincount(self.variables, gradient[:-3]), gradient[-3:])
            return posterior.loss() + float(scores @ scores) / 2, gradient + scores / self.spread

        bounds = np.column_stack([self.least, self.greatest])
        options = {"maxiter": steps, "maxfun": 2 * steps, "ftol": 1e-4}
        start = start.clip(self.least, self.greatest)
        return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
