"""The first proposals: the start, and then a Latin hypercube that is drawn one point at a time."""

import numpy as np

from lowbudget.core.space import Array
from lowbudget.optimizers.gp.kernel import squared_distances
from lowbudget.optimizers.scout.cube import Cube
from lowbudget.optimizers.scout.evidence import Evidence

_DRAWS = 8
_MAX_DECADES = 5.0
"""How far an open end is searched while all values are equal, in powers of ten of the window."""


def spread(cube: Cube, evidence: Evidence, planned: int, rng: np.random.Generator) -> Array:
    """A point in slices and with choices that the others have left free, of a design of `planned` points."""
    taken = np.vstack([evidence.points, evidence.failed, evidence.pending])
    draws = rng.random((_DRAWS, cube.dim))
    if not len(taken):
        draws[0, : cube.ranges] = cube.start[: cube.ranges]
        return cube.rounded(draws)[0]
    slices = max(planned, len(taken) + 1)
    for axis in range(cube.ranges):
        used = (taken[:, axis] * slices).astype(int)
        free = np.setdiff1d(np.arange(slices), used)
        draws[:, axis] = (rng.choice(free, _DRAWS) + draws[:, axis]) / slices
    draws[:, cube.ranges :] -= np.count_nonzero(taken[:, cube.ranges :], axis=0)
    draws = np.array([draw if cube.allows(draw) else cube.moved_in(draw) for draw in cube.rounded(draws)])
    point = draws[squared_distances(draws, taken).min(axis=1).argmax()]
    if len(evidence.points) + len(evidence.failed) > planned:  # Nothing here tells points apart.
        decades = min((len(taken) - planned) / 4, _MAX_DECADES)
        point[cube.is_open] = 0.5 + (point[cube.is_open] - 0.5) * 10 ** rng.uniform(0, decades)
    return point
