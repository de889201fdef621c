import numpy as np
import pytest
from sklearn.svm import SVC

from benchmarks.sklearn_lamcts import Node
from lowbudget.optimizers.lamcts.tree import Boundary, select


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("dim", [1, 5, 40])
def test_a_boundary_predicts_as_its_machine_does(dim, rng):
    points, new = rng.uniform(-3, 3, (60, dim)), rng.uniform(-3, 3, (5000, dim))
    labels = points[:, 0] > np.median(points[:, 0])
    expected = SVC(gamma="auto").fit(points, labels).predict(new)
    assert 0.05 < expected.mean() < 0.95
    assert np.mean(Boundary(points, labels).predict(new) == expected) > 0.999


def test_the_way_down_ends_where_a_whole_tree_does(rng):
    points = rng.uniform(-5, 5, (120, 2))
    values = 1e6 * (points[:, 0] > 0) + 1e4 * (points[:, 1] > 0) + 1e2 * (points[:, 1] > -2.5)
    root = Node(points, values)
    root.grow(rng)
    leaf = select(points, values, 20, 1.0, rng)
    assert len(leaf.path) == 3
    np.testing.assert_array_equal(leaf.points, root.leaf().points)
    assert leaf.contains(np.array([[-3, -4], [-3, -1], [-3, 3], [3, -4]])).tolist() == [True] + [False] * 3


@pytest.mark.parametrize(("cp", "count"), [(18, 16), (19, 9)])
def test_exploration_favours_the_smaller_child(cp, count, rng):
    """The bonuses are 2 cp sqrt(10 / 9) and 2 cp sqrt(10 / 16), which differ by 10 at cp = 18.97."""
    points = np.append(np.linspace(-4, -3, 16), np.linspace(3, 4, 9))[:, None]
    assert len(select(points, 10.0 * (points[:, 0] > 0), 20, cp, rng).points) == count


@pytest.mark.parametrize(("count", "depth"), [(20, 0), (21, 1)])
def test_only_a_node_above_the_leaf_size_is_split(count, depth, rng):
    points = np.linspace(-5, 5, count)[:, None]
    assert len(select(points, points[:, 0], 20, 1.0, rng).path) == depth


def test_a_node_stays_whole_if_the_machine_sees_one_class(rng):
    points = rng.uniform(-1, 1, (40, 2))
    assert not select(points, 1e6 * (np.arange(40) == 0), 20, 1.0, rng).path
