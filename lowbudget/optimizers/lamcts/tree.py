"""The partition of the box, and the way down to its most promising leaf."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.svm import SVC

from lowbudget.core.seeds import library_seed
from lowbudget.core.space import Array
from lowbudget.optimizers.gp.kernel import Floats, blocks, squared_distances

Mask = NDArray[np.bool_]


class Boundary:
    """A support vector machine that tells the labelled points from the others."""

    def __init__(self, points: Array, labels: Mask) -> None:
        machine = SVC(gamma="auto", random_state=0).fit(points, labels)
        self._scale = points.shape[1] ** -0.5
        self._vectors = (machine.support_vectors_ * self._scale).astype(np.float32)
        self._weights = machine.dual_coef_[0].astype(np.float32)
        self._threshold = -float(machine.intercept_[0])

    def predict(self, points: Floats) -> Mask:
        """What `SVC.predict` answers, as matrix products: it takes the points one at a time."""
        scaled = points.astype(np.float32) * self._scale
        decision = np.empty(len(points), np.float32)
        for block in blocks(len(points), len(self._vectors)):
            decision[block] = np.exp(-squared_distances(scaled[block], self._vectors)) @ self._weights
        return decision > self._threshold


class Leaf(NamedTuple):
    points: Array
    """Those that clustering sent here. The boundaries may disagree about some."""
    path: list[tuple[Boundary, bool]]
    """Each boundary from the root down, and the side taken."""

    def contains(self, points: Floats) -> Mask:
        inside = np.ones(len(points), bool)
        for boundary, side in self.path:
            inside &= boundary.predict(points) == side
        return inside


def select(points: Array, values: Array, leaf_size: int, cp: float, rng: np.random.Generator) -> Leaf:
    """The leaf with the best bounds on the way down.

    A child's bound needs only its own points, so the nodes off that way are never split.
    """
    path: list[tuple[Boundary, bool]] = []
    while len(points) > leaf_size:
        clustering = KMeans(2, n_init=1, random_state=library_seed(rng))
        labels = clustering.fit(np.column_stack((points, values))).labels_ == 1
        if _one_sided(labels) or _one_sided((boundary := Boundary(points, labels)).predict(points)):
            break
        # The clusters are numbered at random, and so are ties broken.
        side = _bound(values[labels], len(values), cp) > _bound(values[~labels], len(values), cp)
        path.append((boundary, side))
        points, values = points[labels == side], values[labels == side]
    return Leaf(points, path)


def _one_sided(labels: Mask) -> bool:
    return bool(labels.all() or not labels.any())


def _bound(values: Array, parent_count: int, cp: float) -> float:
    """The upper confidence bound, with the released code's square root where the paper has a logarithm."""
    return 2 * cp * math.sqrt(2 * math.sqrt(parent_count) / len(values)) - float(values.mean())
