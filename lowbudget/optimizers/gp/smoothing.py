"""A Gaussian process that learns how much noise there is, for a campaign's estimates, page and score."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from lowbudget.core.limits import HUGE
from lowbudget.core.space import Array
from lowbudget.optimizers.gp.posterior import Hyperparameters, Posterior

_FAR_ABOVE = 6.0
"""Values are cut off so many times further above the median than the least lies below it."""
_MAX_STEPS = 40


class Smoothed(NamedTuple):
    means: Array
    errors: Array
    """The standard deviation of each mean."""


def smoothed(points: Array, values: Array) -> Smoothed:
    """At the points themselves. The low values are the ones that matter."""
    values = values.clip(-HUGE, HUGE)
    median = float(np.median(values))
    values = np.minimum(values, median + (_FAR_ABOVE * (median - values.min()) or np.inf))
    scale, points = float(values.std()) or abs(median) or 1.0, unit_spans(points)
    fit = most_probable(points, (values - median) / scale)
    means, errors = fit.predict(points)
    return Smoothed(median + scale * means, scale * errors)


def unit_spans(points: Array) -> Array:
    """Stretched so that each coordinate that varies does so by one."""
    return points / np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0), 1)


def usual_length(dim: int) -> float:
    return 0.3 * dim**0.5


def most_probable(points: Array, values: Array) -> Posterior:
    """The process with the most probable hyperparameters, for unit spans and standardized values."""
    dim = points.shape[1]
    # Gaussian priors on the logarithms of the lengths, the variance and the noise, and on the mean.
    usual = np.array([*[np.log(usual_length(dim))] * dim, 0.0, np.log(0.1), 0.0])
    precisions = np.array([*[1.0] * dim, 0.5, 0.3, 0.5])

    def posterior(free: Array) -> Posterior:
        *lengths, variance, noise = np.exp(free[:-1]).tolist()
        return Posterior(points, values, Hyperparameters(np.array(lengths), variance, noise, float(free[-1])))

    def loss(free: Array) -> tuple[float, Array]:
        model, pull = posterior(free), precisions * (free - usual)
        return model.loss() + float(pull @ (free - usual)) / 2, model.gradient() + pull

    bounds = [*[(-5.0, 4.0)] * dim, (-6.0, 5.0), (-13.0, 1.0), (-10.0, 10.0)]
    return posterior(minimize(loss, usual, jac=True, bounds=bounds, options={"maxiter": _MAX_STEPS}).x)
