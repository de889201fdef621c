"""A learnt measure of distance, under which a narrow valley looks round."""

from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from lowbudget.core.space import Array

_RATE = 0.3
_MAX_CHANGE = 0.5
_PULL = 1.1
_MAX_STRETCH = 8.0


@cache
def _half(dim: int) -> NDArray[np.bool_]:
    return np.tri(dim, dtype=bool)


class Metric(NamedTuple):
    """Orthonormal `axes` (rows), and the logarithm of the stretch along each. Volumes are kept."""

    axes: Array
    stretches: Array

    @classmethod
    def plain(cls, dim: int) -> Self:
        return cls(np.eye(dim), np.zeros(dim))

    @classmethod
    def unpacked(cls, numbers: Array, dim: int) -> Self:
        matrix = np.zeros((dim, dim))
        matrix[_half(dim)] = numbers
        stretches, axes = lapack.dsyev(matrix, lower=True)[:2]
        return cls(axes.T, stretches.clip(-_MAX_STRETCH, _MAX_STRETCH))

    def packed(self) -> Array:
        """One half of the metric's logarithm, a symmetric matrix that may be rounded without harm."""
        return (self.axes.T * self.stretches @ self.axes)[_half(len(self.axes))]

    @property
    def forward(self) -> Array:
        """Offsets (rows) times this matrix have the metric's lengths."""
        return self.axes.T * np.exp(self.stretches)

    @property
    def backward(self) -> Array:
        return np.exp(-self.stretches)[:, None] * self.axes

    def moved(self, gradient: Array, count: int) -> "Metric":
        """One proximal step up the `gradient` of the likelihood of `count` points by a small strain.

        The prior holds each stretch at the median until the data insist, and lets go of large ones.
        Without it, dim² numbers would be fitted to the accidents of a few dozen points.
        """
        dim = len(gradient)
        slopes, directions = lapack.dsyev(gradient)[:2]
        slopes -= slopes.sum() / dim
        rate = 1 / max(count / (_RATE * dim), np.abs(slopes).max() / _MAX_CHANGE)
        _, sizes, axes, _ = lapack.dgesvd((self.forward @ directions * np.exp(rate * slopes)).T)
        stretches = np.log(sizes)
        stretches -= (stretches[dim // 2] + stretches[(dim - 1) // 2]) / 2
        pull = rate * _PULL * dim / (1 + 2 * np.abs(stretches))
        stretches -= stretches.clip(-pull, pull)
        return Metric(axes, (stretches - stretches.sum() / dim).clip(-_MAX_STRETCH, _MAX_STRETCH))
