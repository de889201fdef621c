"""Public test functions, each with the range of its variables."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy import cos, exp, pi, sin, sqrt

from lowbudget.core.space import Array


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


def _goldstein_price(x: Array) -> Any:
    a, b = x
    first = 1 + (a + b + 1) ** 2 * (19 - 14 * a + 3 * a**2 - 14 * b + 6 * a * b + 3 * b**2)
    return first * (30 + (2 * a - 3 * b) ** 2 * (18 - 32 * a + 12 * a**2 + 48 * b - 36 * a * b + 27 * b**2))


def _shekel(x: Array) -> Any:
    centres = np.array([[4, 4], [1, 1], [8, 8], [6, 6], [3, 7], [2, 9]])[:, np.arange(len(x)) % 2]
    return -np.sum(1 / (((x - centres) ** 2).sum(axis=1) + np.array([0.1, 0.2, 0.2, 0.4, 0.4, 0.6])))


def _eggholder(x: Array) -> Any:
    a, b = x[:-1], x[1:] + 47
    return -np.sum(b * sin(sqrt(np.abs(a / 2 + b))) + a * sin(sqrt(np.abs(a - b))))


@cache
def _waves(dim: int, length: float) -> tuple[Array, Array]:
    rng = np.random.default_rng(dim)
    frequencies = rng.standard_normal((200, dim)) / sqrt(rng.chisquare(5, (200, 1)) / 5)
    return frequencies / (length * sqrt(dim) * rng.lognormal(0, 0.6, dim)), rng.uniform(0, 2 * pi, 200)


def _landscape(length: float) -> Callable[[Array], Any]:
    """A draw from a Gaussian process, in a shallow bowl."""

    def height(x: Array) -> Any:
        frequencies, phases = _waves(len(x), length)
        return cos(frequencies @ x + phases).sum() / 10 + 6 * np.mean((x - 0.4) ** 2)

    return height


def _hillside(x: Array) -> Any:
    """Half of the variables are best at a bound."""
    offsets = x - np.resize([1.4, 0.3, -0.6, 0.85], len(x))
    return offsets**2 @ _ranks(x) ** 0.5 + np.sum(offsets[1:] * offsets[:-1])


def _decay_fit(x: Array) -> Any:
    """The squared error of a sum of exponential decays, by the logarithms of their rates."""
    times, rates = np.geomspace(0.01, 10, 20)[:, None], np.geomspace(0.3, 10, len(x))
    return np.sum(((exp(-times * rates * exp(x)) - exp(-times * rates)) @ _ranks(x)) ** 2)


# Each range is moved where the optimum would be the centre.
FORMULAS: dict[str, tuple[Callable[[Array], Any], float, float]] = {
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
    "decay fit": (_decay_fit, -1.5, 3.5),
    "eggholder": (_eggholder, -512, 512),
    "goldstein-price": (_goldstein_price, -2, 2),
    "hills": (_landscape(0.3), 0, 1),
    "hillside": (_hillside, 0, 1),
    "ramp": (lambda x: np.sum(exp(x * (-1) ** _ranks(x)) / _ranks(x)), 0, 1),
    "peaks": (_landscape(0.08), 0, 1),
    "rastrigin": (lambda x: np.sum(x**2 - 10 * cos(2 * pi * x)), -3.3, 6.9),
    "schwefel": (lambda x: -x @ sin(sqrt(np.abs(x))), -500, 500),
    "shekel": (_shekel, 0, 10),
    "well": (lambda x: -exp(-np.mean(x**2 * _ranks(x)) / len(x)), -2, 5),
    "zakharov": (lambda x: x @ x + (x @ _ranks(x) / 2) ** 2 + (x @ _ranks(x) / 2) ** 4, -5, 10),
    "drop wave": (lambda x: -(1 + cos(12 * sqrt(x @ x))) / (x @ x / 2 + 2), -2.6, 5.1),
    "holder table": (lambda x: -abs(sin(x[0]) * cos(x[1]) * exp(abs(1 - sqrt(x @ x) / pi))), -7, 10),
    "salomon": (lambda x: 1 - cos(2 * pi * sqrt(x @ x)) + 0.1 * sqrt(x @ x), -30, 70),
    "shubert": (
        lambda x: np.prod(cos(np.outer(x, np.arange(2, 7)) + np.arange(1, 6)) @ np.arange(1, 6)),
        -4,
        5,
    ),
}
