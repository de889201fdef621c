"""Scout with `residuals=True` against SciPy's `least_squares`, Optuna's default, and itself without them.

python -m benchmarks.scout.fits [--seeds N] [--first-seed N] [--tuning]

Each model is fitted to its own curve at a random point, with 2% of noise on the data. All methods start at
the centre, and see a logarithmic variable on its scale. Each call of `least_squares` counts, and it starts
again at a random point if it ends early. The models under `--tuning` are those that scout was developed on.
"""

import argparse
import math
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import optuna
from scipy.optimize import least_squares
from scipy.special import erf
from threadpoolctl import threadpool_limits

import lowbudget
from benchmarks.measuring import verdict
from lowbudget.core.space import Array

Residuals = Callable[[Array], Array]
BUDGETS = (3, 5, 10)
_T = np.linspace(0.02, 1, 30)
_TIE = 1e-3
"""Sums of squares that differ by a smaller share are the same fit."""


class Model(NamedTuple):
    name: str
    ranges: list[tuple[float, float]]
    """One that spans a factor of 20 or more is logarithmic."""
    curve: Callable[..., Array]

    def at(self, unit: Array) -> Array:
        pairs = zip(unit, self.ranges, strict=True)
        return self.curve(*(a * (b / a) ** u if 0 < 20 * a <= b else a + (b - a) * u for u, (a, b) in pairs))


def _steps(rates: Callable[..., tuple[float, ...]], *start: float) -> Array:
    """An ODE's first two states, by the midpoint rule."""
    state, path = np.array(start), []
    for _ in range(40):
        state = (state + np.array(rates(*(state + np.array(rates(*state)) / 80))) / 40).clip(-1e3, 1e3)
        path.append(state[:2])
    return np.ravel(path[1::2])


def _peak(height: float, place: float, width: float) -> Array:
    return height * np.exp(-(((_T - place) / width) ** 2))


TUNING = [
    Model(
        "two decays",
        [(0.1, 10), (1, 30), (0.1, 10), (0.1, 3)],
        lambda a, b, c, d: a * np.exp(-b * _T) + c * np.exp(-d * _T),
    ),
    Model(
        "two peaks",
        [(0.5, 3), (0.1, 0.5), (0.05, 0.3), (0.5, 3), (0.5, 0.9), (0.05, 0.3)],
        lambda *p: _peak(*p[:3]) + _peak(*p[3:]),
    ),
    Model(
        "a damped wave",
        [(0.5, 3), (0.2, 5), (5, 25), (-3, 3)],
        lambda a, b, c, d: a * np.exp(-b * _T) * np.sin(c * _T + d),
    ),
    Model(
        "a ratio",
        [(0.1, 10), (0, 5), (0.05, 5), (0.01, 1)],
        lambda a, b, c, d: a * (_T**2 + b * _T) / (_T**2 + c * _T + d),
    ),
    Model(
        "predators",
        [(2, 10), (1, 6), (2, 10), (1, 6)],
        lambda a, b, c, d: _steps(lambda x, y: (x * (a - b * y), y * (d * x - c)), 1, 1),
    ),
]
HELD_OUT = [
    Model(
        "dose and response",
        [(0, 1), (1, 10), (0.03, 0.9), (0.5, 5)],
        lambda a, b, c, d: a + b / (1 + (c / _T) ** d),
    ),
    Model("Gompertz's growth", [(1, 50), (1, 30), (1, 20)], lambda a, b, c: a * np.exp(-b * np.exp(-c * _T))),
    Model(
        "an epidemic",
        [(5, 40), (1, 10), (1e-3, 0.1)],
        lambda a, b, c: _steps(lambda s, i: (-a * s * i, (a * s - b) * i), 1, c),
    ),
    Model(
        "a chain of reactions",
        [(0.5, 20)] * 4 + [(0.5, 2)],
        lambda a, b, c, d, e: _steps(
            lambda y, z, x: (a * x - (b + d) * y + c * z, b * y - c * z, -a * x), 0, 0, e
        ),
    ),
    Model(
        "a resonance",
        [(0.1, 10), (0.1, 0.9), (0.02, 0.5), (0, 2)],
        lambda a, b, c, d: d + a / np.hypot(b**2 - _T**2, c * _T),
    ),
    Model(
        "Duffing's spring",
        [(20, 200), (0.2, 8), (0, 100), (0.5, 2), (-5, 5)],
        lambda a, b, c, d, e: _steps(lambda x, v: (10 * v, -(a * x + c * x**3) / 10 - b * v), d, e / 10),
    ),
    Model(
        "a spectrum",
        [
            (0.5, 3),
            (0.1, 0.4),
            (0.05, 0.2),
            (0.5, 3),
            (0.6, 0.9),
            (0.05, 0.2),
            (0, 2),
            (0.3, 0.7),
            (0.05, 0.3),
            (-1, 1),
        ],
        lambda *p: (
            _peak(*p[:3]) + p[3] / (1 + ((_T - p[4]) / p[5]) ** 2) + p[6] * erf((_T - p[7]) / p[8]) + p[9]
        ),
    ),
]


def fit_of(model: Model, seed: int) -> Residuals:
    rng = np.random.default_rng(seed)
    curve = model.at(rng.uniform(0.05, 0.95, len(model.ranges)))
    data = curve + rng.normal(0, 0.02 * curve.std(), len(curve))
    return lambda unit: model.at(unit) - data


def by_scout(f: Residuals, dim: int, budget: int, seed: int) -> float:
    return lowbudget.minimize(f, [(0, 1)] * dim, residuals=True, budget=budget, seed=seed).fun


def by_scout_on_the_sum(f: Residuals, dim: int, budget: int, seed: int) -> float:
    return lowbudget.minimize(lambda x: np.square(f(x)).sum(), [(0, 1)] * dim, budget=budget, seed=seed).fun


def by_scipy(f: Residuals, dim: int, budget: int, seed: int) -> float:
    values, rng, start = list[float](), np.random.default_rng([seed, 1]), np.full(dim, 0.5)

    def counted(x: Array) -> Array:
        if len(values) == budget:
            raise TimeoutError
        values.append(float(np.square(residuals := f(x)).sum()))
        return residuals

    with suppress(TimeoutError):
        while True:
            least_squares(counted, start, bounds=(0, 1))
            start = rng.random(dim)
    return min(values)


def by_optuna(f: Residuals, dim: int, budget: int, seed: int) -> float:
    study, names = (
        optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed)),
        list(map(str, range(dim))),
    )
    study.enqueue_trial(dict.fromkeys(names, 0.5))
    study.optimize(
        lambda trial: np.square(f(np.array([trial.suggest_float(at, 0, 1) for at in names]))).sum(), budget
    )
    return study.best_value


RIVALS = {"least_squares": by_scipy, "Optuna": by_optuna, "scout on the sum": by_scout_on_the_sum}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=12)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--tuning", action="store_true")
    given = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    seeds, met = range(given.first_seed, given.first_seed + given.seeds), True
    for each in BUDGETS:
        wins = defaultdict[str, dict[str, list[float]]](dict)
        for model in TUNING if given.tuning else HELD_OUT:
            for seed in seeds:
                run = (fit_of(model, seed), len(model.ranges), each * len(model.ranges), seed)
                with threadpool_limits(1):
                    ours, others = by_scout(*run), {name: rival(*run) for name, rival in RIVALS.items()}
                for name, theirs in others.items():
                    win = 0.5 if math.isclose(ours, theirs, rel_tol=_TIE) else float(ours < theirs)
                    wins[name].setdefault(model.name, []).append(win)
        for name, own in wins.items():
            rates, worst = np.mean(list(own.values()), axis=0), min(own, key=lambda model: sum(own[model]))
            rate, error = rates.mean(), rates.std(ddof=1) / math.sqrt(len(rates))
            figure = f"{rate:.2f} ± {error:.2f}, and {np.mean(own[worst]):.2f} on {worst}"
            met &= verdict(
                f"Winning rate against {name} at {each}·D", figure, "above 0.5", rate - 2 * error > 0.5
            )
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
