"""Joint draws of the observations that a posterior expects at many points.

The points are `centre + offsets`, so that small steps keep their digits in single precision.
Each function returns one row for each of `count` draws.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky

from lowbudget.core.space import Array
from lowbudget.optimizers.gp.kernel import Floats, blocks, frequencies, matern
from lowbudget.optimizers.gp.posterior import Posterior

Offsets = NDArray[np.float32]

_FEATURES = 128


def exact(
    posterior: Posterior, centre: Array, offsets: Offsets, count: int, rng: np.random.Generator
) -> Floats:
    """Through a Cholesky factor over all the points, at a cost that is cubic in their number."""
    mean, covariance = posterior.joint(centre + offsets)
    covariance.flat[:: len(mean) + 1] += posterior.prior.noise
    factor = cholesky(covariance.T, overwrite_a=True, check_finite=False)
    return mean + rng.standard_normal((count, len(mean))) @ factor


def pathwise(
    posterior: Posterior, centre: Array, offsets: Offsets, count: int, rng: np.random.Generator
) -> Floats:
    """A draw from the prior plus its exact update, at a cost that is linear in the number of points.

    This is Matheron's rule, as in Wilson et al., "Efficiently Sampling Functions from Gaussian Process
    Posteriors" (2020). The prior is a sum of random Fourier features. They are new in every call, so
    the mean and covariance of the draws are exactly the posterior's.
    """
    prior, noise = posterior.prior, math.sqrt(posterior.prior.noise)
    scales = posterior.scales.astype(np.float32)
    known = (posterior.points - centre).astype(np.float32) * scales
    waves = frequencies(_FEATURES, len(centre), rng)
    phases = rng.random(_FEATURES, dtype=np.float32) * (2 * math.pi)
    amplitudes = rng.standard_normal((count, _FEATURES), dtype=np.float32)
    amplitudes *= math.sqrt(2 * prior.variance / _FEATURES)

    def from_prior(scaled: Floats) -> Floats:
        angles = scaled @ waves
        angles += phases
        return amplitudes @ np.cos(angles, out=angles).T

    misfit = posterior.residuals - from_prior(known) - rng.normal(0, noise, (count, len(known)))
    update = (prior.variance * posterior.solve(misfit.T).T).astype(np.float32)
    draws = rng.standard_normal((count, len(offsets)), dtype=np.float32) * noise + prior.mean
    for block in blocks(len(offsets), max(len(known), _FEATURES)):
        scaled = offsets[block] * scales
        draws[:, block] += from_prior(scaled) + update @ matern(scaled, known)[0].T
    return draws
