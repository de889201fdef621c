"""LA-MCTS's model of all the points: one length scale, zero mean, and values in their own units."""

import math

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtr

from lowbudget.core.space import Array
from lowbudget.optimizers.gp.kernel import Floats
from lowbudget.optimizers.gp.posterior import Hyperparameters, Posterior

_NOISE = 0.01
_MARGIN = 0.001
# Of the length and of the variance. With a shorter length, rounding in distances could outweigh the noise.
_BOUNDS = np.log([(1e-2, 1e5), (1e-5, 1e5)])
# L-BFGS-B squares the likelihood's gradient, which is itself quadratic in the values.
_LARGEST_VALUE = 1e20
_GROWTH_TO_REFIT = 1.05


class Surrogate:
    """Fits its hyperparameters anew whenever the data have grown by a twentieth."""

    def __init__(self) -> None:
        self._logs = np.zeros(2)
        self._fitted_to = 0

    def posterior(self, points: Array, values: Array) -> Posterior:
        values = values * (_LARGEST_VALUE / max(np.abs(values).max(), _LARGEST_VALUE))
        if len(values) >= _GROWTH_TO_REFIT * self._fitted_to:
            fit = minimize(_loss, np.zeros(2), (points, values), "L-BFGS-B", jac=True, bounds=_BOUNDS)
            self._logs, self._fitted_to = fit.x, len(values)
        return _posterior(self._logs, points, values)


def _posterior(logs: Array, points: Array, values: Array) -> Posterior:
    length, variance = np.exp(logs)
    return Posterior(points, values, Hyperparameters(np.full(points.shape[1], length), variance, _NOISE, 0.0))


def _loss(logs: Array, points: Array, values: Array) -> tuple[float, Array]:
    posterior = _posterior(logs, points, values)
    gradient = posterior.gradient()
    return posterior.loss(), np.array([gradient[:-3].sum(), gradient[-3]])


def expected_improvement(posterior: Posterior, candidates: Floats, incumbents: Array) -> Array:
    """Of each candidate, over the least posterior mean among `incumbents`."""
    mean, deviation = posterior.predict(candidates)
    gain = posterior.predict(incumbents)[0].min() - _MARGIN - mean
    score = gain / np.maximum(deviation, 1e-12)
    return gain * ndtr(score) + deviation * np.exp(-(score**2) / 2) / math.sqrt(2 * math.pi)
