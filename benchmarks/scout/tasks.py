"""Public test problems as a user would declare them: with types, with constraints, or with noise.

Scout's proposals were tuned on `TUNING`. No function of `FINAL` is among those.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from numpy import cos, exp, pi, sin, sqrt

from benchmarks.scout import designs
from lowbudget import Choice, Float, Int
from lowbudget.core.space import Array
from lowbudget.core.variables import Variable

_NOISE = 0.1
"""Its standard deviation, as a share of the gap between the median and the least of 1,000 random values."""


@dataclass(frozen=True)
class Task:
    name: str
    variables: Sequence[Variable]
    function: Callable[..., Any]
    """Gives the loss, or a tuple of the loss and each output that must be at most zero."""
    budget: int
    noise: float = 0.0
    batch: int = 1

    def outputs(self, values: Sequence[Any]) -> Array:
        return np.atleast_1d(np.array(self.function(*values), float))

    def one_at_a_time(self) -> "Task":
        return replace(self, batch=1)


def _hartmann(sharpness: list[list[float]], centres: list[list[int]]) -> Callable[[Array], Any]:
    a, p = np.array(sharpness), np.array(centres) / 1e4
    return lambda x: -np.array([1, 1.2, 3, 3.2]) @ exp(-(a * (x - p) ** 2).sum(axis=1))


def _branin(x: Array) -> Any:
    return (x[1] - 5.1 * x[0] ** 2 / (4 * pi**2) + 5 * x[0] / pi - 6) ** 2 + (10 - 1.25 / pi) * cos(x[0]) + 10


def _levy(x: Array) -> Any:
    w = (x - 1) / 4
    inner = np.sum(w[:-1] ** 2 * (1 + 10 * sin(pi * (w[:-1] + 1) + 1) ** 2))
    return sin(pi * w[0]) ** 2 + inner + w[-1] ** 2 * (1 + sin(2 * pi * w[-1]) ** 2)


def _camel(x: Array) -> Any:
    return (4 - 2.1 * x[0] ** 2 + x[0] ** 4 / 3) * x[0] ** 2 + x[0] * x[1] + 4 * (x[1] ** 2 - 1) * x[1] ** 2


def _powell(x: Array) -> Any:
    a, b, c, d = x.reshape(-1, 4).T
    return np.sum((a + 10 * b) ** 2 + 5 * (c - d) ** 2 + (b - 2 * c) ** 4 + 10 * (a - d) ** 4)


def _ranks(x: Array) -> Array:
    return np.arange(1.0, len(x) + 1)


# Each with its range, which is moved where the optimum would be the centre.
_FUNCTIONS: dict[str, tuple[Callable[[Array], Any], float, float]] = {
    "ackley": (lambda x: -20 * exp(-0.2 * sqrt(np.mean(x**2))) - exp(cos(2 * pi * x).mean()), -7, 16),
    "branin": (lambda x: _branin(x - [5, 0]), 0, 15),
    "hartmann6": (
        _hartmann(
            [
                [10, 3, 17, 3.5, 1.7, 8],
                [0.05, 10, 17, 0.1, 8, 14],
                [3, 3.5, 1.7, 10, 17, 8],
                [17, 8, 0.05, 10, 0.1, 14],
            ],
            [
                [1312, 1696, 5569, 124, 8283, 5886],
                [2329, 4135, 8307, 3736, 1004, 9991],
                [2348, 1451, 3522, 2883, 3047, 6650],
                [4047, 8828, 8732, 5743, 1091, 381],
            ],
        ),
        0,
        1,
    ),
    "levy": (_levy, -5, 13),
    "rosenbrock": (lambda x: np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2), -2, 2),
    "styblinski": (lambda x: np.sum(x**4 - 16 * x**2 + 5 * x) / 2, -5, 5),
    "alpine": (lambda x: np.abs(x * sin(x) + 0.1 * x).sum(), -4, 10),
    "camel": (_camel, -1.5, 2.5),
    "dixon-price": (lambda x: (x[0] - 1) ** 2 + _ranks(x)[1:] @ (2 * x[1:] ** 2 - x[:-1]) ** 2, -2, 6),
    "griewank": (lambda x: x @ x / 4000 - np.prod(cos(x / sqrt(_ranks(x)))), -200, 500),
    "hartmann3": (
        _hartmann(
            [[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]],
            [[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]],
        ),
        0,
        1,
    ),
    "michalewicz": (lambda x: -sin(x) @ sin(_ranks(x) * x**2 / pi) ** 20, 0, pi),
    "powell": (_powell, -2, 5),
    "trid": (lambda x: np.sum((x - 1) ** 2) - x[1:] @ x[:-1], -36, 36),
}


def _typed(name: str, kinds: str, budget: int) -> Task:
    """A letter for each variable: f is a float, i one of 12 steps, and c one of 5 values in no order."""
    function, low, high = _FUNCTIONS[name]
    rng = np.random.default_rng(len(kinds))
    levels = [rng.permutation(np.linspace(low, high, 11)[1::2]) for _ in kinds]
    declared = {"f": Float(low, high), "i": Int(0, 11), "c": Choice(*"abcde")}

    def number(kind: str, value: Any, own: Array) -> Any:
        if kind == "c":
            return own["abcde".index(value)]
        return low + (high - low) * value / 11 if kind == "i" else value

    def loss(*values: Any) -> Any:
        return function(np.array(list(map(number, kinds, values, levels))))

    return Task(f"{name} {kinds}", [declared[kind] for kind in kinds], loss, budget)


def _plain(name: str, dim: int, budget: int, batch: int = 1) -> Task:
    return replace(_typed(name, "f" * dim, budget), name=f"{name} {dim}", batch=batch)


def _noisy(name: str, dim: int, budget: int) -> Task:
    function, low, high = _FUNCTIONS[name]
    values = [function(x) for x in np.random.default_rng(0).uniform(low, high, (1000, dim))]
    return replace(_plain(name, dim, budget), noise=_NOISE * float(np.median(values) - min(values)))


@cache
def _diabetes() -> tuple[Array, Array]:
    from sklearn.datasets import load_diabetes

    x, y = load_diabetes(return_X_y=True)
    return x / x.std(axis=0), (y - y.mean()) / y.std()


def _kernel_ridge(ridge: float, gamma: float, kernel: str, degree: int, features: int) -> Any:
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


def _svr(cost: float, gamma: float, epsilon: float, kernel: str, degree: int) -> Any:
    from sklearn.svm import SVR

    return _test_error(SVR(C=cost, gamma=gamma, epsilon=epsilon, kernel=kernel, degree=degree, tol=0.01))


def _tree(depth: int, leaf: int, features: float, pruning: float, splitter: str) -> Any:
    from sklearn.tree import DecisionTreeRegressor

    sizes = {"max_depth": depth, "min_samples_leaf": leaf, "max_features": features}
    return _test_error(DecisionTreeRegressor(splitter=splitter, ccp_alpha=pruning, random_state=0, **sizes))


def _log(low: float, high: float) -> Float:
    return Float(low, high, log=True)


def _constrained(*names: str) -> list[Task]:
    return [Task(name, *designs.DESIGNS[name]) for name in names]


def _continuous(sizes: list[tuple[str, int, int]]) -> dict[str, list[Task]]:
    return {
        "noisy": [_noisy(*size) for size in sizes],
        "rounds": [_plain(name, dim, 8 * (budget // 8), batch=8) for name, dim, budget in sizes],
        "earlier data": [_plain(*size) for size in sizes],
    }


_KERNELS = Choice("gaussian", "laplace", "polynomial")
TUNING = {
    "mixed": [
        _typed("ackley", "ccfff", 60),
        _typed("hartmann6", "fcifcf", 60),
        _typed("levy", "cciiffff", 80),
        _typed("rosenbrock", "ifif", 50),
        _typed("styblinski", "ciciif", 60),
        Task(
            "kernel ridge",
            [_log(1e-4, 1e3), _log(1e-4, 10), _KERNELS, Int(1, 4), Int(1, 10)],
            _kernel_ridge,
            40,
        ),
    ],
    "constrained": _constrained("g04", "g06", "g09", "gramacy", "spring", "pressure vessel"),
    **_continuous(
        [
            ("ackley", 4, 60),
            ("branin", 2, 40),
            ("hartmann6", 6, 80),
            ("levy", 5, 60),
            ("rosenbrock", 4, 60),
            ("styblinski", 3, 50),
        ]
    ),
}
FINAL = {
    "mixed": [
        _typed("alpine", "cifcf", 60),
        _typed("dixon-price", "ffcii", 60),
        _typed("griewank", "ccciiiffff", 80),
        _typed("hartmann3", "cif", 40),
        _typed("michalewicz", "fcif", 50),
        _typed("trid", "iifcff", 60),
        Task(
            "svr",
            [_log(0.01, 30), _log(1e-4, 0.3), _log(0.01, 1), Choice("rbf", "poly", "sigmoid"), Int(1, 4)],
            _svr,
            40,
        ),
        Task(
            "tree",
            [Int(1, 10), Int(1, 40, log=True), Float(0.1, 1), _log(1e-4, 0.3), Choice("best", "random")],
            _tree,
            40,
        ),
    ],
    "constrained": _constrained(
        "g07", "g08", "g10", "g24", "cantilever", "speed reducer", "truss", "welded beam"
    ),
    **_continuous(
        [
            ("alpine", 4, 60),
            ("camel", 2, 40),
            ("dixon-price", 5, 60),
            ("griewank", 6, 60),
            ("hartmann3", 3, 40),
            ("michalewicz", 4, 60),
            ("powell", 8, 80),
            ("trid", 6, 60),
        ]
    ),
}
