"""Candidates in a leaf's region, which is known only through its classifiers."""

import numpy as np

from lowbudget.core.space import Array
from lowbudget.optimizers.gp.kernel import Floats
from lowbudget.optimizers.lamcts.tree import Leaf

_CANDIDATES = 10_000
_FIRST_SIDE = 1e-4
_MAX_CUBES = 40
# Along any direction, the farthest of 32 random corners of a cube lies about as far out
# as the farthest of the 2000 points with which the published method fills it.
_PROBES = 32


def candidates(leaf: Leaf, lower: Array, upper: Array, rng: np.random.Generator) -> Floats:
    """Points of the region, from cubes around the leaf's points. Failing that, points of the whole box."""
    members = leaf.points[leaf.contains(leaf.points)]
    if leaf.path and len(members):
        centres = members[rng.integers(len(members), size=min(len(members), _MAX_CUBES))]
        low, high = _cubes(leaf, centres, lower, upper, rng)
        if len(low):
            pool = _fill(low, high, rng)
            if (inside := leaf.contains(pool)).any():
                return pool[inside]
    return _fill(lower[None], upper[None], rng)


def _cubes(
    leaf: Leaf, centres: Array, lower: Array, upper: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """The corners of cubes that doubled until they left the region. Those that never did are dropped."""
    dim, width = len(lower), (upper - lower).max()
    sides = _FIRST_SIDE * 2 ** np.arange(np.ceil(np.log2(width / _FIRST_SIDE)))
    steps = sides[:, None, None] * rng.choice((-0.5, 0.5), (_PROBES, dim))
    probes = np.add(centres[:, None, None], steps, dtype=np.float32)
    probes.clip(lower.astype(np.float32), upper.astype(np.float32), out=probes)
    outside = ~leaf.contains(probes.reshape(-1, dim)).reshape(len(centres), -1)
    kept = outside.any(axis=1)
    reach = sides[outside[kept].argmax(axis=1) // _PROBES, None] / 2
    return np.maximum(centres[kept] - reach, lower), np.minimum(centres[kept] + reach, upper)


def _fill(low: Array, high: Array, rng: np.random.Generator) -> Floats:
    """Equally many uniform points in each of several boxes."""
    points = rng.random((_CANDIDATES // len(low), *low.shape), dtype=np.float32)
    points *= (high - low).astype(np.float32)
    points += low.astype(np.float32)
    return points.reshape(-1, low.shape[1])
