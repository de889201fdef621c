"""The opening: one or two steps along each axis, and a test of whether their effects add up."""

import math

import numpy as np

from lowbudget.core.space import Array
from lowbudget.optimizers.scout.loop.attempt import Attempt
from lowbudget.optimizers.scout.loop.rounding import resolution

Profile = dict[float, float]
"""Positions tried on one axis, the start first, and by how much each was worse than the best of them."""

_TOLERANCE = 1e-10
_COARSEST = 1e-3
"""Values that are rounded to more than this share of an effect prove nothing."""


def walk(attempt: Attempt, step: float, rng: np.random.Generator) -> dict[int, Profile]:
    """Step along each axis from the best point so far, and the other way if that is no better."""
    profiles = {}
    for axis in rng.permutation(attempt.dim).tolist():
        start = float(attempt.best[axis])
        profiles[axis] = profile = {start: 0.0}
        for move in rng.permutation([-step, step]):
            position = float(min(max(start + move, attempt.lower[axis]), attempt.upper[axis]))
            if position != start and try_position(attempt, axis, position, profile) < 0:
                break
    return profiles


def try_position(attempt: Attempt, axis: int, position: float, profile: Profile) -> float:
    """Move one variable of the best point, and note the change in value in its profile."""
    point, before = attempt.best, attempt.least
    point[axis] = position
    profile[position] = change = attempt(point) - before
    if change < 0:
        profile.update({tried: excess - change for tried, excess in profile.items()})
    return change


def first_mix(profiles: dict[int, Profile], best: Array) -> Array:
    """A good point that `walk` has not seen: early axes leave their best, and late ones their start."""
    mix = best.copy()
    for turn, (axis, profile) in enumerate(profiles.items()):
        barred = best[axis] if 2 * turn < len(profiles) else next(iter(profile))
        mix[axis] = min(profile.keys() - {barred}, key=profile.__getitem__, default=barred)
    return mix


def adds_up(attempt: Attempt, profiles: dict[int, Profile], mix: Array) -> bool:
    """Whether the profiles predict the value at `mix`, as they do for a sum of one-variable terms."""
    depths = [max(profile.values()) for profile in profiles.values()]
    if np.count_nonzero(depths) < 2 or math.inf in depths:
        return False
    expected = attempt.least + sum(profile[mix[axis]] for axis, profile in profiles.items())
    error, depth = abs(attempt(mix) - expected), float(np.median([depth for depth in depths if depth]))
    # The prediction sums up to two rounded values for each axis.
    rounding = resolution(attempt.values, attempt.largest) * math.sqrt(2 * len(profiles) + 2)
    return error < max(_TOLERANCE * depth, min(rounding, _COARSEST * max(depths)))
