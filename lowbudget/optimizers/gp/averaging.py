"""The mean of noisy readings at each design, with an error that allows for not knowing the model.

The most probable process often takes noise for signal, and is then far too sure. So many processes are
averaged, each by its marginal likelihood. They differ in their lengths, in the amount of noise, in how far
a design may lie off the smooth surface, and in whether the noise grows towards high or low values.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp, softmax

from lowbudget.core.space import Array
from lowbudget.optimizers.gp.kernel import ROOT_5, Floats, matern
from lowbudget.optimizers.gp.smoothing import most_probable, unit_spans, usual_length

_RATIOS = np.exp(np.arange(-22.0, 6.0, 0.75))[:, None]
"""Of the variance of the noise to that of the surface."""
_RATIO_PRIOR = -(((np.log(_RATIOS[:, 0]) + 3) / 5) ** 2) / 2
_STRETCHES = {0.4: -2.0, 1.0: 0.0, 2.5: 0.0, 6.0: 0.0}
"""Factors on the lengths, and their log priors. With short ones, any noise passes for signal."""
_FITTING_COST = 0.5
"""The log likelihood that fitting one length gains by chance alone."""
_ROUGHNESS = {0.01: 0.0, 0.5: -1.0}
"""The variance of a design's own offset from the surface, over that of the noise, and its log prior."""
_OFFSETS = (1.5, 0.3, 0.06)
"""Where a logarithm has its pole: so far beyond an extreme, in distances from that to the median."""
_WARP_PRIOR = -3.0
_LEAST_TO_WARP = 8
_LEAST_NOISE = 1e-3
_CAUTION = 1.2
"""A factor on the errors, since a real function is like none of the processes."""


class Averages(NamedTuple):
    """Each has an entry for each design."""

    values: Array
    errors: Array
    noises: Array
    """The standard deviation of one reading."""


class _Scale(NamedTuple):
    """Readings as they are if `side` is 0, and otherwise the logarithm of their distance from a pole."""

    side: float = 0.0
    pole: float = 0.0

    def of(self, readings: Array) -> Array:
        return np.log(self.side * (readings - self.pole)) if self.side else readings

    def back(self, means: Array, variances: Array, noises: Array) -> Array:
        """The mean reading, the variance of that mean, and that of a reading, which are log-normal."""
        if not self.side:
            return np.array(np.broadcast_arrays(means, variances, noises))
        # Readings span 1. A process that does not fit them may predict anything, and must not overflow.
        variances, noises = np.minimum(variances, 2), np.minimum(noises, 2)
        distances = np.exp(np.minimum(means, 2) + (variances + noises) / 2)
        squares = distances**2
        return np.array(
            [self.pole + self.side * distances, squares * np.expm1(variances), squares * np.expm1(noises)]
        )


def averaged(points: Array, designs: NDArray[np.intp], readings: Array) -> Averages:
    """`points` has a row for each design, and `designs` the row of each reading.

    The readings are not all equal. Designs without any come last.
    """
    unit = float(np.abs(readings).max())  # A penalty may be too large to subtract or to square.
    centre, size = float(np.median(readings / unit)), float(np.ptp(readings / unit))
    readings, counts, points = (readings / unit - centre) / size, np.bincount(designs), unit_spans(points)
    tried = slice(len(counts))
    scales = _scales(readings)
    rows = np.array([scale.of(readings) for scale in scales])
    means = np.array([np.bincount(designs, row) / counts for row in rows])
    scatter = ((rows - means[:, designs]) ** 2).sum(axis=1)
    # Repeats that agree only show that the noise is not far above the step in which values are read.
    steps = np.array([np.diff(np.unique(row)).min() for row in rows])
    scatter = np.maximum(scatter, (len(readings) - len(counts)) * steps**2 / 12)
    # A logarithm's Jacobian makes its likelihood one of the readings themselves.
    priors = np.array([_WARP_PRIOR - row.sum() + row.mean() for row in rows])
    priors[0] = 0.0
    even = (priors - (len(readings) - 1) * np.log(rows.std(axis=1))).argmax()
    lengths = most_probable(points[tried], (means[even] - rows[even].mean()) / rows[even].std()).prior.lengths
    # Lengths that were fitted to a few points are too good to be true, so equal ones compete with them.
    usual = np.full_like(lengths, usual_length(len(lengths)))
    likelihoods, moments = [], []
    cost = _FITTING_COST * len(lengths) + float((np.log(lengths / usual) ** 2).sum()) / 2
    for (each, charge), stretch in product([(lengths, cost), (usual, 0.0)], _STRETCHES):
        scaled = (points - points.mean(axis=0)) * ROOT_5 / (each * stretch)
        kernel = matern(scaled, scaled[tried])[0]
        for roughness, prior in _ROUGHNESS.items():
            likelihood, *found = _conditioned(kernel, roughness, counts, means, scatter)
            likelihoods.append(
                likelihood + prior + _STRETCHES[stretch] - charge + priors[:, None] + _RATIO_PRIOR
            )
            moments.append([scale.back(*own) for scale, *own in zip(scales, *found, strict=True)])
    value, error, noise = _mixed(np.array(likelihoods), np.array(moments))
    return Averages(unit * (centre + size * value), unit * (size * error), unit * (size * noise))


def _mixed(likelihoods: Array, moments: Array) -> tuple[Array, Array, Array]:
    """The fields of `Averages`. The axes are kernels, scales, the three moments, ratios and designs."""
    values, variances, noises = np.moveaxis(moments, 2, 0)
    within, weights = softmax(likelihoods, axis=(0, 2)), softmax(logsumexp(likelihoods, axis=(0, 2)))

    def by_scale(numbers: Array) -> Array:
        return np.einsum("ksr,ksrd->sd", within, numbers)

    # A miss matters by the noise that it is measured against, so a process with more of it counts less.
    # One with next to none must not win by that alone.
    shares = 1 / np.sqrt(noises + _LEAST_NOISE * by_scale(noises)[:, None] + 1e-300)
    value = weights @ by_scale(shares * values) / (weights @ by_scale(shares))
    error = _CAUTION * np.sqrt(weights @ by_scale(variances + (values - value) ** 2))
    return value, error, np.sqrt(weights @ by_scale(noises))


def _scales(readings: Array) -> list[_Scale]:
    distinct = np.unique(readings)
    if len(distinct) < _LEAST_TO_WARP:
        return [_Scale()]
    ends, middle = {1.0: distinct[0], -1.0: distinct[-1]}, np.median(distinct)
    poles = [(side, end + offset * (end - middle)) for side, end in ends.items() for offset in _OFFSETS]
    return [_Scale(), *(_Scale(side, pole) for side, pole in poles if pole != ends[side])]


def _conditioned(
    kernel: Floats, roughness: float, counts: NDArray[np.intp], means: Array, scatter: Array
) -> tuple[Array, Array, Array, Array]:
    """By scale and ratio: the log likelihood, each design's mean and its variance, and that of the noise.

    One eigendecomposition serves all ratios. The surface's level and variance are integrated out.
    """
    readings, spreads = int(counts.sum()), 1 / counts + roughness
    whitener = spreads**-0.5
    kernel, cross = np.split(kernel, [len(counts)])
    eigenvalues, basis = np.linalg.eigh(kernel * whitener * whitener[:, None])
    basis *= whitener[:, None]
    inverses = 1 / (np.maximum(eigenvalues, 0) + _RATIOS)
    ones = basis.sum(axis=0)
    level = (inverses @ ones**2)[:, None]
    projected = (means @ basis)[:, None]
    height = (projected * inverses @ ones)[..., None] / level
    residuals = projected - ones * height
    misfit = (residuals**2 * inverses).sum(axis=2) + scatter[:, None] / _RATIOS[:, 0]
    volume = np.log(spreads).sum() - np.log(inverses).sum(axis=1) + np.log(level[:, 0])
    volume += (readings - len(counts)) * np.log(_RATIOS[:, 0])
    precisions = inverses @ (basis**2).T - (inverses * ones @ basis.T) ** 2 / level
    own, variance = _RATIOS / counts, misfit[..., None] / max(readings - 3, 1)
    cross, weights = cross @ basis, residuals * inverses
    unexplained = 1 - inverses @ (cross**2).T + (1 - inverses * ones @ cross.T) ** 2 / level
    return (
        -(volume + (readings - 1) * np.log(misfit)) / 2,
        np.dstack([means[:, None] - own * (weights @ basis.T), height + weights @ cross.T]),
        variance * np.hstack([own - own**2 * precisions, unexplained + roughness * _RATIOS]).clip(0),
        variance * _RATIOS,
    )
