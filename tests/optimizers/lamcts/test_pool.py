import numpy as np

from benchmarks.sklearn_lamcts import Node
from lowbudget.optimizers.lamcts.pool import candidates
from lowbudget.optimizers.lamcts.tree import Leaf, select

LOWER, UPPER = np.full(5, -5.0), np.full(5, 5.0)


def test_candidates_lie_in_the_region_and_spread_as_the_published_ones_do():
    rng = np.random.default_rng(0)
    points = rng.uniform(LOWER, UPPER, (36, 5))
    values = 1e3 * (points[:, 0] > np.median(points[:, 0])) + 1e3 * (points[:, 0] > 4.9)
    root = Node(points, values)
    root.grow(rng)
    leaf = select(points, values, 20, 1.0, rng)
    ours = np.vstack([candidates(leaf, LOWER, UPPER, rng) for _ in range(4)])
    theirs = np.vstack([root.leaf().candidates(LOWER, UPPER, rng) for _ in range(2)])

    def spread(pool):
        return np.median(np.linalg.norm(pool[::10, None] - leaf.points, axis=2).min(axis=1))

    assert np.abs(ours).max() <= 5
    assert len(root.leaf().within(ours)) > 0.999 * len(ours)
    assert 0.8 < spread(ours) / spread(theirs) < 1.25


def test_the_root_has_the_whole_box():
    pool = candidates(Leaf(np.zeros((3, 5)), []), LOWER, UPPER, np.random.default_rng(0))
    np.testing.assert_allclose(np.quantile(pool, [0, 0.25, 1], axis=0).T, [[-5, -2.5, 5]] * 5, atol=0.15)
