"""The search for a sum of one-variable terms: a line search on every axis, interleaved.

Parabolas refine the dips, and STEP (Swarzberg, Seront and Bersini, 1994) looks for deeper ones.
Baudiš and Pošík (2015) were the first to interleave the two over the axes.
"""

import math
from itertools import count

import numpy as np

from lowbudget.core.space import Array
from lowbudget.optimizers.scout.loop.attempt import Attempt
from lowbudget.optimizers.scout.loop.opening import Profile, adds_up, try_position
from lowbudget.optimizers.scout.loop.rounding import resolution

_MAX_ROUNDS = 300
_POLISHING_ROUNDS = 10
"""With only so many evaluations left for each axis, a dip to refine goes before a look elsewhere."""
_PATIENCE = 2
"""The rounds that an axis with something to gain waits for others that promise more."""
_RECHECKED_ROUNDS = (2, 12, 48)
_ROUNDING = 1e-14
_FINER, _BLUR = 30, 10
"""When values have become so many times finer, differences of up to so many old resolutions are void."""


def search_axes(attempt: Attempt, profiles: dict[int, Profile], rng: np.random.Generator) -> None:
    """Go on until the function proves to be no sum after all, or every axis is known well."""
    dim, lower, upper = attempt.dim, attempt.lower, attempt.upper
    gains, positions = np.array([_refine(profiles[i], lower[i], upper[i]) for i in range(dim)]).T
    waited, looks, coarsest = np.zeros(dim), count(), resolution(attempt.values, attempt.largest)
    for turn in range(1, _MAX_ROUNDS * dim):
        if turn / dim in _RECHECKED_ROUNDS:
            mix = np.array([rng.choice(list(profiles[axis])) for axis in range(dim)])
            if not adds_up(attempt, profiles, mix):
                return
        finest = coarsest and resolution(attempt.values, attempt.least)
        if finest < coarsest / _FINER:
            for axis, profile in profiles.items():
                _forget_blurred(profile, float(attempt.best[axis]), _BLUR * coarsest)
                gains[axis], positions[axis] = _refine(profile, lower[axis], upper[axis])
            coarsest = finest
        promising = gains > max(_ROUNDING * abs(attempt.least), finest / 10)
        if promising.any() and (turn % 2 or attempt.objective.remaining <= _POLISHING_ROUNDS * dim):
            waited = (waited + 1) * promising
            axis = int((waited if waited.max() > _PATIENCE * dim else gains).argmax())
            position, waited[axis] = positions[axis], 0
        else:
            axis = next(looks) % dim
            position = _look_elsewhere(profiles[axis], lower[axis], upper[axis], attempt.objective.bounded)
        if try_position(attempt, axis, float(position), profiles[axis]) == math.inf:
            return
        gains[axis], positions[axis] = _refine(profiles[axis], lower[axis], upper[axis])


def _forget_blurred(profile: Profile, best: float, blur: float) -> None:
    """Drop the positions that rounding could not tell from the best, but for the furthest."""
    by_distance = sorted(profile.keys() - {best}, key=lambda position: abs(position - best))
    for position in by_distance[:-1]:
        if profile[position] < blur:
            del profile[position]


def _refine(profile: Profile, lower: float, upper: float) -> tuple[float, float]:
    """The largest gain that a parabola promises on this axis, and where."""
    x, y = np.array(sorted(profile.items())).T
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
    value, position = min((o for o in offers if o[0] < 0 and o[1] not in profile), default=(0.0, x[best]))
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


def _look_elsewhere(profile: Profile, lower: float, upper: float, bounded: bool) -> float:
    """The middle of the gap in which the gentlest parabola would reach below the best value."""
    x, y = np.array(sorted(profile.items())).T
    if not bounded:
        lower, upper = _beyond(x, 0, 1, lower, upper), _beyond(x, -1, 1, lower, upper)
    heights = np.sqrt(y + (0.03 * np.median(y) or y.max() or 1.0))
    x, heights = np.r_[lower, x, upper], np.r_[heights[0], heights, heights[-1]]
    gap = (np.diff(x) / (heights[1:] + heights[:-1])).argmax()
    return float(x[gap] + x[gap + 1]) / 2
