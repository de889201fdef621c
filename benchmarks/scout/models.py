"""Small models on scikit-learn's bundled data. Each gives its error on rows that it was not fitted to."""

from functools import cache
from typing import Any

import numpy as np
from numpy import exp, sqrt

from lowbudget.core.space import Array


@cache
def _diabetes() -> tuple[Array, Array]:
    from sklearn.datasets import load_diabetes

    x, y = load_diabetes(return_X_y=True)
    return x / x.std(axis=0), (y - y.mean()) / y.std()


def kernel_ridge(ridge: float, gamma: float, kernel: str, degree: int, features: int) -> Any:
    x, y = _diabetes()
    x = x[:200, [2, 8, 3, 6, 1, 9, 7, 4, 5, 0][:features]]
    products = x @ x[:100].T
    squares = np.abs((x**2).sum(axis=1)[:, None] + (x[:100] ** 2).sum(axis=1) - 2 * products)
    if kernel == "polynomial":
        gram = (1 + gamma * products) ** degree
    else:
        gram = exp(-gamma * (squares if kernel == "gaussian" else sqrt(squares)))
    return np.mean(
        (gram[100:] @ np.linalg.solve(gram[:100] + ridge * np.eye(100), y[:100]) - y[100:200]) ** 2
    )


def _test_error(model: Any) -> Any:
    x, y = _diabetes()
    return np.mean((model.fit(x[:120], y[:120]).predict(x[300:]) - y[300:]) ** 2)


def svr(cost: float, gamma: float, epsilon: float, kernel: str, degree: int) -> Any:
    from sklearn.svm import SVR

    return _test_error(SVR(C=cost, gamma=gamma, epsilon=epsilon, kernel=kernel, degree=degree, tol=0.01))


def tree(depth: int, leaf: int, features: float, pruning: float, splitter: str) -> Any:
    from sklearn.tree import DecisionTreeRegressor

    sizes = {"max_depth": depth, "min_samples_leaf": leaf, "max_features": features}
    return _test_error(DecisionTreeRegressor(splitter=splitter, ccp_alpha=pruning, random_state=0, **sizes))


@cache
def _digits() -> tuple[Array, Array]:
    from sklearn.datasets import load_digits

    x, y = load_digits(return_X_y=True)
    x = x[:400] - x[:400].mean(axis=0)
    return x @ np.linalg.svd(x, full_matrices=False)[2][:24].T / 10, np.eye(10)[y[:400]]


def network(rate: float, momentum: float, decay: float, scale: float, width: int, activation: str) -> Any:
    """The cross-entropy of one hidden layer after 12 steps of gradient descent."""
    (x, y), rng = _digits(), np.random.default_rng(0)
    weights = [scale * rng.standard_normal(shape) / sqrt(shape[0]) for shape in ((24, width), (width, 10))]
    speeds: list[Any] = [0, 0]

    def forward(rows: Array) -> tuple[Array, Array, Array]:
        sums = rows @ weights[0]
        if activation == "relu":
            hidden, slopes = np.maximum(sums, 0), sums > 0
        else:
            hidden = np.tanh(sums) if activation == "tanh" else np.tanh(sums / 2) / 2 + 0.5
            slopes = 1 - hidden**2 if activation == "tanh" else hidden * (1 - hidden)
        scores = hidden @ weights[1]
        odds = exp(scores - scores.max(axis=1)[:, None])
        return hidden, slopes, odds / odds.sum(axis=1)[:, None]

    for step in range(12):
        rows = slice(step % 4 * 50, step % 4 * 50 + 50)
        hidden, slopes, chances = forward(x[rows])
        errors = (chances - y[rows]) / 50
        for layer, gradient in enumerate((x[rows].T @ (errors @ weights[1].T * slopes), hidden.T @ errors)):
            speeds[layer] = momentum * speeds[layer] + gradient + decay * weights[layer]
            weights[layer] = weights[layer] - rate * speeds[layer]
    return -np.log((forward(x[200:])[2] * y[200:]).sum(axis=1) + 1e-12).mean()


def neighbours(count: int, features: int, whitening: float, power: float, distance: str) -> Any:
    """The share of digits that a weighted vote of their neighbours gets wrong."""
    from scipy.spatial.distance import cdist

    x, y = _digits()
    x = x[:, :features] / x[:, :features].std(axis=0) ** whitening
    distances = cdist(x[80:], x[:80], distance) + 1e-9
    near = distances <= np.partition(distances, count, axis=1)[:, count - 1 : count]
    return np.mean(((near * distances**-power) @ y[:80]).argmax(axis=1) != y[80:].argmax(axis=1))


def random_features(ridge: float, gamma: float, count: int, features: int, shape: str, law: str) -> Any:
    """The squared error of a ridge regression from random features of the digits to their labels."""
    (x, y), rng = _digits(), np.random.default_rng(count)
    draws = {"normal": rng.standard_normal, "cauchy": rng.standard_cauchy}[law]((features, count))
    sums = gamma * x[:, :features] @ draws + rng.uniform(-1, 1, count)
    hidden = {"cos": np.cos, "tanh": np.tanh, "abs": np.abs, "sign": np.sign}[shape](sums)
    fitted = np.linalg.solve(hidden[:120].T @ hidden[:120] + ridge * np.eye(count), hidden[:120].T @ y[:120])
    return np.mean((hidden[120:] @ fitted - y[120:]) ** 2)
