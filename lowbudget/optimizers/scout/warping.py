"""Monotone maps of the values, among which the model picks the one that it explains best."""

from typing import NamedTuple

import numpy as np

from lowbudget.core.space import Array

# Box-Cox maps ((y + shift)^power - shift^power) / power. A power of 1e-6 stands for the logarithm.
_POWERS, _SHIFTS = np.array([(1, 1), (0.5, 0.05), (1e-6, 1), (1e-6, 0.1), (2, 1)]).T[:, :, None]
_MAX_RATIO = 1e30


class Warps(NamedTuple):
    values: Array
    """A row for each warp, with a root mean square of one."""
    log_jacobians: Array
    """What makes the rows' likelihoods comparable, up to a constant that they share."""


def warp(excess: Array) -> Warps:
    """Every warp of values whose least is zero, and which are not all zero."""
    positive = np.sort(excess[excess > 0])
    typical = positive[len(positive) // 2]
    logs = np.log1p(np.minimum(excess, _MAX_RATIO * typical) / typical / _SHIFTS)
    warped = np.expm1(_POWERS * logs) * (_SHIFTS / _POWERS)
    sizes = np.sqrt(np.einsum("ij,ij->i", warped, warped) / len(excess))
    log_jacobians = ((_POWERS - 1) * logs).sum(axis=1) - len(excess) * np.log(sizes)
    return Warps(warped / sizes[:, None], log_jacobians)
