"""A search along one line, from the losses at some positions on it.

Parabolas refine the dips, and STEP (Swarzberg, Seront and Bersini, 1994) looks for deeper ones.
"""

import math
from functools import lru_cache

import numpy as np

from lowbudget.core.space import Array

Line = tuple[tuple[float, float], ...]
"""Positions in order, each with how much worse it is than the best of them."""


@lru_cache(maxsize=4096)  # A step changes only one line.
def refined(line: Line, lower: float, upper: float) -> tuple[float, float]:
    """The largest gain that a parabola promises on this line, and where."""
    x, y = np.array(line).T
    best = int(y.argmin())
    if len(x) == 2:
        return math.inf, _beyond(x, best, 1, lower, upper) if lower < x[best] < upper else x.mean()
    nearest = np.sort(np.abs(x - x[best]).argsort()[:3])
    (position,), (value,) = _vertices(x[nearest], y[nearest])
    if best in (0, len(x) - 1) and not x[0] < position < x[-1]:
        limit = _beyond(x, best, 4, lower, upper)
        if not abs(position - x[best]) < abs(limit - x[best]):
            position, value = limit, -y[nearest].max()
    offers = [(value, position)]
    dips = (y[1:-1] < y[:-2]) & (y[1:-1] < y[2:])
    if 0 < best < len(x) - 1 and x[best - 1] < position < x[best + 1]:
        dips[best - 1] = False  # its nearest points know it better than its two neighbours
    elif 0 < best < len(x) - 1:
        offers, dips[best - 1] = [], True
    vertices, values = _vertices(x, y)
    offers += zip(values[dips], vertices[dips], strict=True)
    value, position = min((o for o in offers if o[0] < 0 and o[1] not in x), default=(0.0, x[best]))
    return -value, position


def _beyond(x: Array, end: int, spans: int, lower: float, upper: float) -> float:
    """The position so many times the width of `x` past its first or last entry."""
    return float(min(max(x[end] + (spans if end else -spans) * (x[-1] - x[0]), lower), upper))


def _vertices(x: Array, y: Array) -> tuple[Array, Array]:
    """The minimum of the parabola through each three points in a row, or NaN where it has none."""
    slopes = np.diff(y) / np.diff(x)
    curvatures = np.diff(slopes) / (x[2:] - x[:-2])
    curvatures[curvatures <= 0] = np.nan
    positions = (x[:-2] + x[1:-1] - slopes[:-1] / curvatures) / 2
    return positions, y[1:-1] - curvatures * (positions - x[1:-1]) ** 2


def elsewhere(line: Line, lower: float, upper: float, is_open: bool) -> float:
    """The middle of the gap in which the gentlest parabola would reach below the best value."""
    x, y = np.array(line).T
    if is_open:
        lower, upper = _beyond(x, 0, 1, lower, upper), _beyond(x, -1, 1, lower, upper)
    heights = np.sqrt(y + (0.03 * np.median(y) or y.max() or 1.0))
    x, heights = np.r_[lower, x, upper], np.r_[heights[0], heights, heights[-1]]
    gap = (np.diff(x) / (heights[1:] + heights[:-1])).argmax()
    return float(x[gap] + x[gap + 1]) / 2
