"""LA-MCTS with its GP sampler as released, written plainly on scikit-learn: the baseline for our own."""

from dataclasses import dataclass, field

import numpy as np
from scipy.stats import norm, qmc
from sklearn.cluster import KMeans
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern
from sklearn.svm import SVC

from lowbudget.core.objective import Objective
from lowbudget.core.seeds import library_seed
from lowbudget.core.space import Array
from lowbudget.optimizers.gp.observations import latin_hypercube

N_INIT, LEAF_SIZE, CP, CANDIDATES = 40, 20, 1.0, 10_000


@dataclass
class Node:
    points: Array
    values: Array
    path: list[tuple[SVC, int]] = field(default_factory=list)
    children: list["Node"] = field(default_factory=list)

    def grow(self, rng: np.random.Generator) -> None:
        if len(self.points) <= LEAF_SIZE:
            return
        clustering = KMeans(2, n_init=1, random_state=library_seed(rng))
        labels = clustering.fit_predict(np.column_stack((self.points, self.values)))
        machine = SVC(gamma="auto").fit(self.points, labels)
        if len(set(machine.predict(self.points))) == 2:
            for label in (0, 1):
                own = labels == label
                self.children.append(Node(self.points[own], self.values[own], [*self.path, (machine, label)]))
                self.children[-1].grow(rng)

    def leaf(self) -> "Node":
        def bound(child: Node) -> float:
            return -child.values.mean() + 2 * CP * np.sqrt(2 * np.sqrt(len(self.points)) / len(child.points))

        return max(self.children, key=bound).leaf() if self.children else self

    def within(self, points: Array) -> Array:
        for machine, label in self.path:
            if len(points):
                points = points[machine.predict(points) == label]
        return points

    def candidates(self, lower: Array, upper: Array, rng: np.random.Generator) -> Array:
        members, pool = self.within(self.points), np.empty((0, len(lower)))
        for _ in members:
            centre, side = rng.choice(members), 1e-4
            cube = qmc.Sobol(len(lower), seed=rng).random_base2(11)[:2000]
            while side < (upper - lower).max():
                low, high = np.maximum(centre - side / 2, lower), np.minimum(centre + side / 2, upper)
                inside = self.within(low + (high - low) * cube)
                if len(inside) < len(cube):
                    pool = np.vstack((pool, inside))
                    break
                side *= 2
        if not len(pool):
            return rng.uniform(lower, upper, (CANDIDATES, len(lower)))
        return rng.choice(pool, CANDIDATES) if len(pool) > CANDIDATES else pool


def propose(points: Array, values: Array, lower: Array, upper: Array, rng: np.random.Generator) -> Array:
    """One step: build the tree, and take the best expected improvement in its best leaf."""
    root = Node(points, values)
    root.grow(rng)
    if not root.children:
        return rng.uniform(lower, upper)
    leaf = root.leaf()
    model = GaussianProcessRegressor(ConstantKernel() * Matern(nu=2.5), alpha=0.01).fit(points, values)
    candidates = leaf.candidates(lower, upper, rng)
    mean, deviation = model.predict(candidates, return_std=True)
    gain = model.predict(leaf.points).min() - 0.001 - mean
    score = gain / np.maximum(deviation, 1e-12)
    return candidates[np.argmax(gain * norm.cdf(score) + deviation * norm.pdf(score))]


def search(objective: Objective, rng: np.random.Generator) -> None:
    """Spend the budget of a problem with bounds. With the same `rng`, the design is the same as ours."""
    lower, upper = objective.lower, objective.upper
    points = lower + (upper - lower) * latin_hypercube(min(N_INIT, objective.remaining), objective.dim, rng)
    values = np.array([objective(point) for point in points])
    while objective.remaining:
        point = propose(points, values, lower, upper, rng)
        points, values = np.vstack((points, point)), np.append(values, objective(point))
