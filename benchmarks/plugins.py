"""Whether `scout` finds as good a point inside Optuna, SciPy and Hydra as in `lowbudget.minimize`."""

import contextlib
import io
import math
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import hydra
import numpy as np
import optuna
import scipy.optimize
from omegaconf import DictConfig, OmegaConf
from threadpoolctl import threadpool_limits

import lowbudget
from benchmarks.measuring import verdict
from benchmarks.scout.functions import FUNCTIONS
from lowbudget import Choice, Float, Int
from lowbudget.integrations.optuna import ScoutSampler
from lowbudget.integrations.scipy import scout

_BUDGET = 30
_LEVEL = 1.25
"""The largest ratio of errors that counts as level."""

_PLAIN: dict[str, Any] = dict.fromkeys("abc", Float(-5, 5))
_MIXED: dict[str, Any] = {"a": Float(1e-5, 1e5, log=True), "b": Int(-20, 20), "c": Choice("p", "q", "r")}

Function = Callable[..., float]


def _problem(name: str, seed: int, mixed: bool) -> Function:
    """Its least value is zero, away from the centre."""
    rng = np.random.default_rng(seed)
    optimum = rng.integers(-16, 17, 3) / 4
    offsets = dict(zip("pqr", rng.permutation([0, 1, -2]) + optimum[2], strict=True))

    def f(a: float, b: float, c: Any) -> float:
        x = [math.log10(a), b / 4, offsets[c]] if mixed else [a, b, c]
        return float(FUNCTIONS[name](x - optimum))

    return f


def _distribution(variable: Any) -> optuna.distributions.BaseDistribution:
    if isinstance(variable, Choice):
        return optuna.distributions.CategoricalDistribution(variable.values)
    if isinstance(variable, Int):
        return optuna.distributions.IntDistribution(int(variable.low), int(variable.high))
    return optuna.distributions.FloatDistribution(variable.low, variable.high, variable.log)


def _by_optuna(f: Function, mixed: bool, seed: int, budget: int | None = _BUDGET) -> float:
    space = {name: _distribution(each) for name, each in (_MIXED if mixed else _PLAIN).items()}
    study = optuna.create_study(sampler=ScoutSampler(seed=seed, budget=budget))
    for _ in range(_BUDGET):
        trial = study.ask(space)
        study.tell(trial, f(**trial.params))
    return study.best_value


def _by_scipy(f: Function, _mixed: bool, seed: int) -> float:
    options = {"maxfev": _BUDGET, "seed": seed}
    return scipy.optimize.minimize(
        lambda x: f(*x), [0] * 3, method=scout, bounds=[(-5, 5)], options=options
    ).fun


def _by_hydra(f: Function, mixed: bool, seed: int) -> float:
    @hydra.main(version_base="1.3")
    def application(config: DictConfig) -> float:
        return f(**config)

    sweeps = ["tag(log,interval(1e-5,1e5))", "range(-20,21)", "p,q,r"] if mixed else ["interval(-5,5)"] * 3
    with tempfile.TemporaryDirectory() as folder:
        keys = [f"hydra.sweeper.budget={_BUDGET}", f"hydra.sweeper.seed={seed}", f"hydra.sweep.dir={folder}"]
        keys += [f"+{name}={sweep}" for name, sweep in zip("abc", sweeps, strict=True)]
        with (
            patch("sys.argv", ["app", "-m", "hydra/sweeper=lowbudget", *keys]),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            application()
        return OmegaConf.load(Path(folder) / "optimization_results.yaml").best_value


def level() -> list[bool]:
    """The geometric mean of the errors' ratios. Hydra takes long to compose a job, so it gets few runs."""
    every = [(name, seed) for name in FUNCTIONS for seed in range(3)]
    ways: list[tuple[str, Callable[[Function, bool, int], float], bool, list[tuple[str, int]]]] = [
        ("Optuna", _by_optuna, False, every),
        ("Optuna", _by_optuna, True, every),
        ("Optuna without a budget", lambda *given: _by_optuna(*given, budget=None), False, every),
        ("SciPy", _by_scipy, False, every),
        ("Hydra", _by_hydra, False, every[::19]),
        ("Hydra", _by_hydra, True, every[7::19]),
    ]
    met = []
    for label, solve, mixed, runs in ways:
        ratios = []
        for name, seed in runs:
            f, variables = _problem(name, seed, mixed), _MIXED if mixed else _PLAIN
            own = lowbudget.minimize(f, variables=variables, budget=_BUDGET, seed=seed).fun
            ratios.append(max(solve(f, mixed, seed), 1e-8) / max(own, 1e-8))
        ratio, kind = statistics.geometric_mean(ratios), "mixed" if mixed else "real"
        figure = (
            f"{ratio:.2f} times the error of minimize, and equal in {ratios.count(1)} of {len(runs)} runs"
        )
        if "without" in label:
            print(f"{label}, {kind} variables: {figure}")
        else:
            met.append(verdict(f"{label}, {kind} variables", figure, f"{_LEVEL}", ratio <= _LEVEL))
    return met


if __name__ == "__main__":
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with threadpool_limits(1):
        sys.exit(not all(level()))
