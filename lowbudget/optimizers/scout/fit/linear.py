"""Linear models of the residuals and the constraints around a point, and their least within a ball."""

import math
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from lowbudget.core.space import Array

_LEAST_DAMPING, _BISECTIONS = 1e-20, 12
_LENGTH = 0.3
"""The distance in the cube at which the cubes grow as large as the squares."""
_ROUGH, _FAR_ROUGH = 1e-5, 0.03
"""The share of that process's variance that near points have alone, and what far ones have besides."""
_ROUNDING = 1e-13


class Linear(NamedTuple):
    """The outputs at an offset are `heights + slopes @ offset`."""

    heights: Array
    slopes: Array

    @classmethod
    def through(cls, here: Array, offsets: Array, outputs: Array, radius: float) -> Self:
        """The slopes at an exact reading. One factorization serves all outputs.

        What a line misses is taken to be a Gaussian process of squares and cubes. So two points on one line
        tell its curvature, which then does not spoil the slope.
        """
        scaled = offsets * (radius / _LENGTH)
        products = scaled @ scaled.T
        squares = products.diagonal()
        sizes = np.maximum(squares * np.sqrt(1 + squares), _ROUNDING)
        correlation = products**2 * (1 + products) / sizes / sizes[:, None]
        np.fill_diagonal(correlation, 1 + _ROUGH + _FAR_ROUGH * squares / (1 + squares))
        both = np.hstack([offsets, outputs - here]) / sizes[:, None]
        white = solve_triangular(np.linalg.cholesky(correlation), both, lower=True, check_finite=False)
        across, up = np.hsplit(white, [offsets.shape[1]])
        return cls(here, (np.linalg.pinv(across, 1e-12) @ up).T)

    @classmethod
    def averaged(cls, here: Array, offsets: Array, outputs: Array) -> Self:
        """Under noise, `here` is one more reading. A line's error grows with the square of the distance."""
        offsets = np.vstack([offsets, np.zeros_like(offsets[0])])
        distances = np.linalg.norm(offsets[:-1], axis=1)
        weights = 1 / (distances.clip(0.1) * distances.clip(1))
        weights = np.append(weights, weights.max())
        design = np.column_stack([np.ones(len(weights)), offsets])
        found = (np.linalg.pinv(design * weights[:, None], 1e-10) * weights) @ np.vstack([outputs, here])
        return cls(found[0], found[1:].T)

    def squares(self, offset: Array) -> float:
        return float(np.square(self.heights + self.slopes @ offset).sum())


def least_squares_step(model: Linear, limits: Linear) -> Array | None:
    """The best offset in the unit ball at which no limit is above zero, by Levenberg and Marquardt's damping.

    If the limits can be kept only outside the ball, it goes towards them. `None` if they never can.
    """
    count, dim = model.slopes.shape
    padded = np.vstack([model.slopes, np.zeros((max(0, dim - count), dim))])
    left, sizes, axes = np.linalg.svd(padded, full_matrices=False)
    unit = sizes[0] or 1.0
    sizes, heights = sizes / unit, model.heights @ left[:count] / unit
    normals = limits.slopes @ axes.T

    def damped(damping: float) -> Array | None:
        stiffness = np.sqrt(sizes**2 + damping)
        free = -sizes * heights / stiffness**2
        move = _shortest(normals / stiffness, limits.heights + normals @ free)
        return None if move is None else (free + move / stiffness) @ axes

    low, high = _LEAST_DAMPING, 1e3 * (1 + float(np.linalg.norm(heights)))
    if (best := damped(low)) is not None and best @ best <= 1:
        return best
    if (best := damped(high)) is None:
        return None
    for _ in range(_BISECTIONS):
        step = damped(middle := math.sqrt(low * high))
        low, high, best = (
            (low, middle, step) if step is not None and step @ step <= 1 else (middle, high, best)
        )
    return best / max(1, math.sqrt(best @ best))


def _shortest(normals: Array, excesses: Array) -> Array | None:
    """The shortest move with `excesses + normals @ move <= 0` (Lawson and Hanson 1974, chapter 23)."""
    if not (excesses > 0).any():
        return np.zeros(normals.shape[1])
    sizes = np.linalg.norm(normals, axis=1).clip(1e-100)
    unit = (excesses / sizes).max()
    rows = np.vstack([-(normals / sizes[:, None]).T, (excesses / sizes / unit).clip(-1e6)])
    target = np.eye(len(rows))[-1]
    try:
        gap = rows @ nnls(rows, target)[0] - target
    except RuntimeError:  # It has not converged.
        return None
    return unit * gap[:-1] / -gap[-1] if gap[-1] < -1e-12 else None
