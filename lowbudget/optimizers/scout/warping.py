"""Monotone maps of the values, among which the model picks the one that it explains best."""

from typing import NamedTuple

import numpy as np

from lowbudget.core.space import Array

# Box-Cox maps ((y + shift)^power - shift^power) / power. A power of 1e-6 stands for the logarithm.
_POWERS, _SHIFTS = np.array([(1, 1), (0.5, 0.05), (1e-6, 1), (1e-6, 0.1), (2, 1)]).T[:, :, None]
_MAX_RATIO = 1e30
_EVEN_SHIFT, _GROWING_SHIFT = 2.0, 0.1
"""Under noise, the warp is log(excess + shift). These shifts are in typical excesses."""
_LEAST_NOISE = 0.1
_LIMIT_SHIFTS = np.array([[1e6], [1.0], [0.1]])


class Warps(NamedTuple):
    values: Array
    """A row for each warp, with a root mean square of one."""
    log_jacobians: Array
    """What makes the rows' likelihoods comparable, up to a constant that they share."""


def warp(excess: Array) -> Warps:
    """Every warp of values whose least is zero, and which are not all zero."""
    typical = _typical(excess)
    logs = np.log1p(np.minimum(excess, _MAX_RATIO * typical) / typical / _SHIFTS)
    warped = np.expm1(_POWERS * logs) * (_SHIFTS / _POWERS)
    sizes = np.sqrt(np.einsum("ij,ij->i", warped, warped) / len(excess))
    log_jacobians = ((_POWERS - 1) * logs).sum(axis=1) - len(excess) * np.log(sizes)
    return Warps(warped / sizes[:, None], log_jacobians)


def warp_noisy(excess: Array, grows: bool) -> tuple[Array, Array, float]:
    """Standardized values, the share of the noise's variance that each keeps, and the log Jacobian.

    A strong warp evens out noise that `grows` with the loss. Even noise is spared where the loss is low.
    """
    shift = (_GROWING_SHIFT if grows else _EVEN_SHIFT) * _typical(excess)
    ratios = np.minimum(excess / shift, _MAX_RATIO)
    logs = np.log1p(ratios)
    size, noises = logs.std(), np.ones(len(logs)) if grows else _LEAST_NOISE + (1 + ratios) ** -2
    return (logs - logs.mean()) / size, noises, -logs.sum() - len(logs) * np.log(shift * size)


def warp_keeping_zero(excess: Array) -> tuple[Array, Array]:
    """Rows of asinh(excess / shift), each of which has its own scale, and their log Jacobians."""
    shifts = _LIMIT_SHIFTS * (np.median(np.abs(excess)) or np.abs(excess).max())
    rows = np.arcsinh(excess / shifts)
    sizes = np.sqrt(((rows - rows[:, :1]) ** 2).mean(axis=1))
    return rows / sizes[:, None], -np.log(np.hypot(excess, shifts)).sum(axis=1) - len(excess) * np.log(sizes)


def _typical(excess: Array) -> float:
    positive = np.sort(excess[excess > 0])
    return positive[len(positive) // 2]
