"""The search for the point of the cube with the highest score, among points that may be proposed."""

from collections.abc import Callable

import numpy as np

from lowbudget.core.space import Array
from lowbudget.optimizers.scout.cube import Cube
from lowbudget.optimizers.scout.evidence import Known

_UNIFORM, _NEARBY, _NEARER = 50, 130, 70
_PARENTS = 4
_SCALES = (0.4, 0.1)


def best_candidate(
    score: Callable[[Array], Array], good: Array, cube: Cube, evidence: Known, rng: np.random.Generator
) -> Array:
    """Score candidates anywhere and near the first `good` points, and then ever nearer the best ones."""
    near = mutants(good[:_PARENTS], _NEARBY, _SCALES[0], cube, rng)
    anywhere = rng.random((_UNIFORM, cube.dim))
    if len(cube.tied):  # The other half is projected, which gives the mixtures that lack some parts.
        anywhere[: _UNIFORM // 2, cube.tied] = cube.mixtures(_UNIFORM // 2, rng)
    points = cube.rounded(np.vstack([anywhere, near]))
    scores = score(points)
    for scale in _SCALES[1:]:
        parents = points[np.argsort(-scores)[:_PARENTS]]
        more = cube.rounded(mutants(parents, _NEARER, scale, cube, rng))
        if not cube.allows(parents[0]):
            more[0] = cube.moved_in(parents[0])
        points, scores = np.vstack([points, more]), np.append(scores, score(more))
    ranked = points[np.argsort(-scores)]
    return next((each for each in ranked if cube.allows(each) and evidence.is_new(each)), ranked[0])


def mutants(parents: Array, count: int, scale: float, cube: Cube, rng: np.random.Generator) -> Array:
    """Steps of many lengths up to `scale`, each in a random share of the variables."""
    which, share, size, coarse = rng.random((4, count, 1))
    chosen, draws = parents[(len(parents) * which[:, 0] ** 2).astype(int)], rng.random((count, cube.count))
    moved = draws <= np.maximum(cube.count**-share, draws.min(axis=1, keepdims=True))
    lengths = np.full((count, cube.dim), 0.5)
    # Shorter steps would never change an integer.
    lengths[:, : cube.ranges] = np.maximum(scale * 0.05**size, 0.3 * coarse**2 * cube.stepped)
    return chosen + moved[:, cube.variables] * lengths * rng.standard_normal(chosen.shape)
