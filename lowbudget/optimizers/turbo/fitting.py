"""TuRBO's hyperparameters: their ranges, and Adam on the marginal likelihood."""

import numpy as np

from lowbudget.core.space import Array
from lowbudget.optimizers.gp.posterior import Hyperparameters, Posterior

FULL_FIT = 50
"""The published number of steps from the start values."""

# The least, the start and the greatest value.
_LENGTH = (0.005, 0.5, 2.0)
_VARIANCE = (0.05, 1.0, 20.0)
_NOISE = (5e-4, 0.005, 0.2)

_RATE, _MOMENTUM, _MEMORY, _EPSILON = 0.1, 0.9, 0.999, 1e-8
# The published fit stops early, which keeps it from overfitting. A continued one is pulled back instead.
_PULL = 0.01


class Fitter:
    """A descent from the start values that can be continued on new data.

    The lengths, the variance and the noise are sigmoids of free parameters. The last parameter is the mean.
    """

    def __init__(self, dim: int) -> None:
        self._least, start, greatest = np.array([_LENGTH] * dim + [_VARIANCE, _NOISE]).T
        self._range = greatest - self._least
        self._start = np.append(np.log((start - self._least) / (greatest - start)), 0.0)
        self._free = self._start.copy()
        self._velocity, self._energy = np.zeros((2, dim + 3))
        self._steps = 0

    def advance(self, points: Array, values: Array, steps: int) -> Posterior:
        """Take `steps` steps on the loss per point, and return the posterior where they end."""
        pull = _PULL if self._steps else 0.0
        while True:
            share = 1 / (1 + np.exp(-self._free[:-1]))
            bounded = self._least + self._range * share
            variance, noise = bounded[-2:].tolist()
            prior = Hyperparameters(bounded[:-2], variance, noise, float(self._free[-1]))
            posterior = Posterior(points, values, prior)
            if not steps:
                return posterior
            gradient = posterior.gradient() / len(values)
            gradient[:-1] *= self._range * share * (1 - share) / bounded
            self._step(gradient)
            self._free -= pull * (self._free - self._start)
            steps -= 1

    def _step(self, gradient: Array) -> None:
        """Algorithm 1 of Kingma and Ba, "Adam: A Method for Stochastic Optimization" (2015)."""
        self._steps += 1
        self._velocity += (1 - _MOMENTUM) * (gradient - self._velocity)
        self._energy += (1 - _MEMORY) * (gradient * gradient - self._energy)
        size = np.sqrt(self._energy / (1 - _MEMORY**self._steps)) + _EPSILON
        self._free -= _RATE / (1 - _MOMENTUM**self._steps) * self._velocity / size
