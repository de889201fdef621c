"""Test functions that are not BBOB's: in shifted boxes of uneven widths, with optima far from the centre."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np

import lowbudget
from lowbudget.core.space import Array

Hazard = Literal["none", "noise", "steps", "failures", "unbounded"]


def _ranks(z: Array) -> Array:
    return np.arange(1, len(z) + 1)


def _levy(z: Array) -> float:
    w = z / 2
    return np.sin(np.pi * w[0]) ** 2 + np.sum(w**2 * (1 + 10 * np.sin(np.pi * w + 1) ** 2))


def _decay_fit(z: Array) -> float:
    """The squared error of a sum of exponential decays, by the logarithms of their rates."""
    times, rates = np.geomspace(0.01, 10, 40)[:, None], np.geomspace(0.3, 10, len(z))
    errors = np.exp(-times * rates * np.exp(z.clip(-50, 50) / 3)) - np.exp(-times * rates)
    return np.sum(errors.sum(axis=1) ** 2)


# Each has its least value, zero, at the origin, and is made for offsets of up to about ten.
FUNCTIONS: dict[str, Callable[[Array], float]] = {
    "ackley": lambda z: 20 - 20 * np.exp(-0.4 * np.sqrt(np.mean(z**2))) + np.e - np.exp(np.cos(4 * z).mean()),
    "cone": lambda z: np.abs(z) @ _ranks(z),
    "decay fit": _decay_fit,
    "double sum": lambda z: np.sum(z.cumsum() ** 2),
    "griewank": lambda z: z @ z / 40 + 1 - np.prod(np.cos(3 * z / np.sqrt(_ranks(z)))),
    "largest": lambda z: np.abs(z).max(),
    "levy": _levy,
    "log cosh": lambda z: np.sum(np.logaddexp(z * _ranks(z), -z * _ranks(z)) - math.log(2)),
    "rosenbrock": lambda z: np.sum(100 * (z[1:] / 3 - (z[:-1] / 3 + 1) ** 2 + 1) ** 2 + z[:-1] ** 2 / 9),
    "styblinski": lambda z: np.sum(z**2 * (z**2 - 11.614 * z + 34.583)),
    "well": lambda z: -np.expm1(-np.mean(z**2 * _ranks(z)) / (10 * len(z))),
    "zakharov": lambda z: z @ z + (z @ _ranks(z) / 2) ** 2 + (z @ _ranks(z) / 2) ** 4,
}


class Case:
    """One function. Odd seeds rotate it, and every third puts a variable's optimum on a bound."""

    def __init__(self, name: str, dim: int, seed: int, hazard: Hazard) -> None:
        rng = np.random.default_rng([seed, dim, list(FUNCTIONS).index(name)])
        self._function, self._seed, self._hazard = FUNCTIONS[name], seed, hazard
        self._centre, self._unit = rng.uniform(-100, 100, dim), 10 ** rng.uniform(-2, 2, dim)
        if hazard == "unbounded":
            self._unit = np.ones(dim)
        self._optimum = rng.choice([-1, 1], dim) * rng.uniform(2, 4.9, dim)
        if seed % 3 == 0:
            self._optimum[0] = 5.0
        self._rotation = np.linalg.qr(rng.standard_normal((dim, dim)))[0] if seed % 2 else np.eye(dim)
        normal = rng.standard_normal(dim)
        self._wall = normal / np.linalg.norm(normal)

    def error(self, x: Array) -> float:
        """The value without noise."""
        offset = (x - self._centre) / self._unit - self._optimum
        if self._hazard == "failures" and offset @ self._wall > 0.5:
            return math.nan
        z = self._rotation @ offset
        return float(self._function(np.round(2 * z) / 2 if self._hazard == "steps" else z))

    def solve(self, optimizer: str, budget: str) -> float:
        """The error of the point that `optimizer` returns. Errors below 1e-8 tie."""
        noise, level = np.random.default_rng(self._seed), 0.01 * (self._hazard == "noise")
        floor = 10.0 if level and self._seed % 4 < 2 else 0.0  # Without it, noise fades at the optimum.
        box = np.column_stack([self._centre - 5 * self._unit, self._centre + 5 * self._unit])
        space = {"x0": self._centre} if self._hazard == "unbounded" else {"bounds": box}
        result = lowbudget.minimize(
            lambda x: (self.error(x) + floor) * noise.normal(1, level),
            budget=budget,
            optimizer=optimizer,
            seed=self._seed,
            **space,
        )
        return math.inf if result.x is None else max(self.error(result.x), 1e-8)
