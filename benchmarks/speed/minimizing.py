"""Each kind of problem in Python: `minimize`, its page, and `scout` in Optuna. All have ten variables."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import optuna
from optuna.pruners import BasePruner
from optuna.samplers import BaseSampler, GPSampler, TPESampler

import lowbudget
from benchmarks.speed.python import BUDGETS, VARIABLES, call, valley
from benchmarks.speed.rows import Peer, Row
from lowbudget import Choice, Float, Int
from lowbudget.integrations.optuna import ScoutPruner, ScoutSampler

_STEPS = 9
_NOISE = np.random.default_rng(0)
_REALS = {name: Float(*ends) for name, ends in VARIABLES.items()}
_SHARES = dict.fromkeys(VARIABLES, Float(0, 1))
_TYPES = _REALS | {
    "x0": Choice(0, 1, 2, 3),
    "x1": Int(-5, 5),
    "x2": Int(-5, 5),
    "x3": Float(0.01, 5, log=True),
}
_BRANCHES = {"x0": Choice(0, 1, 2)} | {f"x{at}": Float(-5, 5, when={"x0": at % 3}) for at in range(1, 10)}


class _Kind(NamedTuple):
    function: Callable[..., Any]
    keywords: dict[str, Any]
    variables: dict[str, Any] = _REALS
    in_optuna: Callable[..., Any] = lambda trial, **params: valley(**params)
    """The same function of a trial and its variables."""


def _noisy(**params: float) -> float:
    return float(np.log1p(valley(**params)) + 0.1 * _NOISE.standard_normal())


def _two(**params: float) -> dict[str, float]:
    return {"error": valley(**params), "size": sum((each + 1) ** 2 for each in params.values())}


def _limited(trial: optuna.Trial, **params: float) -> float:
    trial.set_constraint("size", (outputs := _two(**params))["size"] - 80)
    return outputs["error"]


def _residuals(**params: float) -> np.ndarray:
    x = np.array(list(params.values())) - 1.5
    return np.append(10 * (x[1:] - x[:-1] ** 2), 1 - x[:-1])


def _blend(**params: float) -> float:
    """Optuna has no equalities, so the shares are divided by their sum."""
    total = sum(params.values())
    return valley(**{name: 20 * each / total for name, each in params.items()})


def _curve(params: dict[str, float]) -> list[float]:
    return (np.log1p(valley(**params)) + (6 + params["x0"]) / np.arange(1, _STEPS + 1)).tolist()


def _train(**params: float) -> float:
    for loss in _curve(params):
        lowbudget.progress(loss)
    return loss


def _pruned(trial: optuna.Trial, **params: float) -> float:
    for step, loss in enumerate(_curve(params), 1):
        trial.report(loss, step)
        if step < _STEPS and trial.should_prune():
            raise optuna.TrialPruned
    return loss


_KINDS = {
    "types": _Kind(valley, {}, _TYPES),
    "constraints": _Kind(_two, {"objective": "error", "constraints": ["size <= 80"]}, _REALS, _limited),
    "noise": _Kind(_noisy, {"noisy": True}, _REALS, lambda trial, **params: _noisy(**params)),
    "objectives": _Kind(
        _two,
        {"objective": {"error": "min", "size": "min"}},
        _REALS,
        lambda trial, **params: list(_two(**params).values()),
    ),
    "conditions": _Kind(valley, {}, _BRANCHES),
    "steps": _Kind(_train, {"steps": _STEPS}, _REALS, _pruned),
    "residuals": _Kind(_residuals, {"residuals": True}),
    "mixture": _Kind(
        _blend,
        {"constraints": [" + ".join(_SHARES) + " == 1"]},
        _SHARES,
        lambda trial, **params: _blend(**params),
    ),
}


def _ours(kind: _Kind, budget: int, optimizer: str = "scout") -> lowbudget.Result:
    keywords = {"variables": kind.variables, "budget": budget, "optimizer": optimizer, **kind.keywords}
    return lowbudget.minimize(kind.function, **keywords)


def _for_a_page(kind: _Kind, budget: int, folder: Path) -> tuple[lowbudget.Result, Path]:
    return _ours(kind, budget, "random_halving" if "steps" in kind.keywords else "random"), folder


def _theirs(sampler: Callable[..., BaseSampler], kind: _Kind, budget: int) -> None:
    _study(kind, budget, sampler(seed=0), optuna.pruners.MedianPruner())


def _plugged_in(kind: _Kind, budget: int) -> None:
    _study(kind, budget, ScoutSampler(seed=0, budget=budget, noisy="noisy" in kind.keywords), ScoutPruner())


def _study(kind: _Kind, budget: int, sampler: BaseSampler, pruner: BasePruner) -> None:
    """With steps, it runs for as many of them as `minimize` does."""
    spent = 0

    def objective(trial: optuna.Trial) -> Any:
        params: dict[str, Any] = {}
        for name, variable in kind.variables.items():
            if all(params[parent] in values for parent, values in variable.when):
                params[name] = _suggested(trial, name, variable)
        return kind.in_optuna(trial, **params)

    def count(study: optuna.Study, trial: optuna.trial.FrozenTrial) -> None:
        nonlocal spent
        if (spent := spent + (trial.last_step or _STEPS)) > (budget - 1) * _STEPS:
            study.stop()

    directions = ["minimize"] * (2 if isinstance(kind.keywords.get("objective"), dict) else 1)
    study = optuna.create_study(directions=directions, sampler=sampler, pruner=pruner)
    study.optimize(objective, callbacks=[count])


def _suggested(trial: optuna.Trial, name: str, variable: Float | Choice) -> Any:
    if isinstance(variable, Choice):
        return trial.suggest_categorical(name, variable.values)
    if isinstance(variable, Int):
        return trial.suggest_int(name, int(variable.low), int(variable.high))
    return trial.suggest_float(name, variable.low, variable.high, log=variable.log)


def _rows(name: str, kind: _Kind) -> Iterator[Row]:
    tpe = Peer("Optuna's TPE", call(partial(_theirs, TPESampler, kind)))
    gp = Peer("Optuna's GP", call(partial(_theirs, GPSampler, kind)), target=0.05)
    yield Row(f"python/minimize-{name}", "evaluations", BUDGETS, call(partial(_ours, kind)), tpe, power=2)
    yield Row(f"python/against-gp-{name}", "evaluations", BUDGETS[1:2], call(partial(_ours, kind)), gp)
    page = call(lambda given: given[0].report(given[1]), partial(_for_a_page, kind))
    yield Row(f"python/page-{name}", "evaluations", BUDGETS, page)
    if name not in ("residuals", "mixture"):  # which Optuna cannot state
        work = call(partial(_plugged_in, kind))
        yield Row(f"plugin/optuna-{name}", "trials", BUDGETS, work, tpe._replace(target=None), power=2)


ROWS = [row for name, kind in _KINDS.items() for row in _rows(name, kind)]
