"""The bookkeeping of early stopping and of several objectives, against Optuna's."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import optuna

import lowbudget
from benchmarks.speed.python import SPACE, VARIABLES, call, earlier, study_of, valley
from benchmarks.speed.rows import Cost, Peer, Row, Work

_STEPS = 27
_TRAININGS, _EVALUATIONS = (4, 12, 120), (100, 10_000, 100_000)


class _Calls:
    """Adds up the time in its blocks. Each side stops other trials, so only the mean can be compared."""

    seconds, count = 0.0, 0

    def __enter__(self) -> None:
        self._began = time.process_time()

    def __exit__(self, *_: object) -> None:
        self.seconds += time.process_time() - self._began
        self.count += 1


def _each_call(search: Callable[[int, Path, _Calls], None]) -> Work:
    def work(size: int, folder: Path) -> Cost:
        search(_TRAININGS[0], folder / "imports", _Calls())
        search(size, folder / "journal", calls := _Calls())
        return Cost(calls.seconds / calls.count)

    return work


def _curve(params: dict[str, float]) -> Iterator[float]:
    end = np.log1p(valley(**params))
    return (float(end + (6 + params["x0"]) / step) for step in range(1, _STEPS + 1))


def _in_minimize(size: int, journal: Path, calls: _Calls) -> None:
    def train(**params: float) -> float:
        for loss in _curve(params):
            with calls:
                lowbudget.progress(loss)
        return loss

    lowbudget.minimize(train, variables=VARIABLES, steps=_STEPS, budget=size, journal=journal)


def _by_hand(size: int, journal: Path, calls: _Calls) -> None:
    campaign = lowbudget.Campaign(variables=VARIABLES, steps=_STEPS, budget=size, journal=journal)
    while campaign.remaining:
        trial = campaign.ask()
        for loss in _curve(trial.params):
            with calls:
                goes_on = campaign.progress(trial.id, loss)
            if not goes_on:
                break
        else:
            campaign.tell(trial.id, loss)


def _in_optuna(size: int, journal: Path, calls: _Calls) -> None:
    """With its default pruner, for as many steps."""
    study = study_of(0, journal)
    while calls.count < size * _STEPS:
        trial = study.ask(SPACE)
        for step, loss in enumerate(_curve(trial.params)):
            with calls:
                trial.report(loss, step)
                is_pruned = trial.should_prune()
            if is_pruned:
                study.tell(trial, state=optuna.trial.TrialState.PRUNED)
                break
        else:
            study.tell(trial, loss)


def _trade_off(size: int, folder: Path) -> lowbudget.Campaign:
    table = earlier(size, folder).rename(columns={"value": "error"})
    table["cost"] = (table[[*VARIABLES]] ** 2).sum(axis=1) ** -1
    return lowbudget.Campaign(variables=VARIABLES, objective={"error": "min", "cost": "min"}, data=table)


def _optunas_trade_off(size: int, folder: Path) -> optuna.Study:
    study = optuna.create_study(directions=["minimize"] * 2)
    for x in earlier(size, folder).to_dict("records"):
        values = [x.pop("value"), 1 / sum(each**2 for each in x.values())]
        study.add_trial(optuna.create_trial(params=x, distributions=SPACE, values=values))
    return study


_PRUNING = Peer("Optuna's report and should_prune", _each_call(_in_optuna), 0.2)

ROWS = [
    Row("python/progress", "trainings", _TRAININGS, _each_call(_in_minimize), _PRUNING),
    Row("python/progress-by-hand", "trainings", _TRAININGS, _each_call(_by_hand), _PRUNING),
    Row(
        "python/front",
        "evaluations",
        _EVALUATIONS,
        call(lambda campaign: campaign.result().front, _trade_off),
        Peer(
            "Optuna's best_trials",
            call(lambda study: study.best_trials, _optunas_trade_off),
            0.2,
            most=10_000,
        ),
    ),
]
