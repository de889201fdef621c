"""Models that grow by a tree, or by some rows of data. Each yields its squared error after every step."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from lowbudget.core.space import Array
from lowbudget.problems.hpo.data import Split, as_columns

ROWS_IN_A_STEP = 11


def boosting(rows: Split, rate: float, subsample: float, **shape: Any) -> Iterator[float]:
    """Each tree is fitted to what those before it have left."""
    left, held_left = as_columns(rows.targets).copy(), as_columns(rows.held_targets).copy()
    for tree in _trees(rows, left, subsample, shape):
        left -= rate * tree[: len(left)]
        held_left -= rate * tree[len(left) :]
        yield _squared(held_left)


def forest(rows: Split, subsample: float, **shape: Any) -> Iterator[float]:
    """The mean of the trees so far."""
    held = as_columns(rows.held_targets)
    total = np.zeros_like(held)
    for trees, tree in enumerate(_trees(rows, as_columns(rows.targets), subsample, shape), 1):
        total += tree[len(rows.inputs) :]
        yield _squared(total / trees - held)


def kernel_ridge(
    rows: Split, ridge: float, gamma: float, power: float, components: int, whitening: float
) -> Iterator[float]:
    """With the kernel exp(-gamma * distance ** power), on principal components.

    The Cholesky factor for the first rows is a corner of the whole one, so one factor serves every step.
    """
    from scipy.linalg import cholesky, solve_triangular
    from scipy.spatial.distance import cdist

    variances, axes = np.linalg.eigh(np.cov(rows.inputs.T))
    axes = axes[:, -components:] / variances[-components:] ** (whitening / 2)
    points, size = np.vstack([rows.inputs, rows.held_inputs]) @ axes, len(rows.inputs)
    kernel = np.exp(-gamma * cdist(points[:size], points) ** power)
    factor = cholesky(kernel[:, :size] + ridge * np.eye(size), lower=True)
    weights, reach = (
        solve_triangular(factor, each, lower=True) for each in (as_columns(rows.targets), kernel[:, size:])
    )
    left = as_columns(rows.held_targets).copy()
    for first in count(0, ROWS_IN_A_STEP):
        some = slice(first, first + ROWS_IN_A_STEP)
        left -= reach[some].T @ weights[some]
        yield _squared(left)


def _trees(rows: Split, targets: Array, subsample: float, shape: dict[str, Any]) -> Iterator[Array]:
    """What one tree after another predicts for all rows, each fitted to the `targets` as they then are."""
    from sklearn.tree import DecisionTreeRegressor

    state, size = np.random.RandomState(0), len(targets)
    inputs = np.vstack([rows.inputs, rows.held_inputs]).astype(np.float32)
    tree = DecisionTreeRegressor(random_state=state, **shape)
    while True:
        some = state.permutation(size)[: round(subsample * size)]
        tree.fit(inputs[some], targets[some], check_input=False)
        yield tree.predict(inputs, check_input=False).reshape(len(inputs), -1)


def _squared(errors: Array) -> float:
    return float((errors**2).sum() / len(errors))
