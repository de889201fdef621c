"""The calls of `import lowbudget`, timed in this process. Imports are made before the clock starts."""

import contextlib
import io
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import pandas as pd
from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend

import lowbudget
from benchmarks.speed import stores
from benchmarks.speed.rows import Cost, Peer, Row, Work, clock
from lowbudget import analysis

optuna.logging.set_verbosity(optuna.logging.ERROR)

VARIABLES = {f"x{index}": (-5, 5) for index in range(10)}
SPACE = {name: optuna.distributions.FloatDistribution(*ends) for name, ends in VARIABLES.items()}
BUDGETS, TRIALS = (20, 100, 1000), (20, 300, 3000)


def valley(**params: float) -> float:
    """Rosenbrock's, moved off the centre."""
    x = np.array(list(params.values())) - 1.5
    return float(np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2))


def call(timed: Callable[[Any], object], prepared: Callable[[int, Path], Any] = lambda size, _: size) -> Work:
    """`timed` takes what `prepared` has made. Its very first call pays for imports, and is made again."""
    is_warm = False

    def work(size: int, folder: Path) -> Cost:
        nonlocal is_warm
        if not is_warm:
            is_warm = True
            (folder / "first").mkdir()
            work(size, folder / "first")
        with contextlib.redirect_stdout(io.StringIO()):
            given = prepared(size, folder)
            with clock() as cost:
                timed(given)
        return cost

    return work


def search_with(sampler: Callable[[int], optuna.samplers.BaseSampler]) -> Work:
    """`sampler` takes the budget."""
    return call(lambda size: _tell(optuna.create_study(sampler=sampler(size)), size))


TPE = search_with(lambda _: optuna.samplers.TPESampler(seed=0))
GP = search_with(lambda _: optuna.samplers.GPSampler(seed=0))


def _tell(study: optuna.Study, count: int) -> optuna.Study:
    for _ in range(count):
        trial = study.ask(SPACE)
        study.tell(trial, valley(**trial.params))
    return study


def study_of(count: int, journal: Path | None = None) -> optuna.Study:
    storage = journal and JournalStorage(JournalFileBackend(str(journal)))
    sampler = optuna.samplers.RandomSampler(0)
    return _tell(
        optuna.create_study(study_name="s", sampler=sampler, storage=storage, load_if_exists=True), count
    )


def _campaign(count: int, journal: Path | None = None) -> lowbudget.Campaign:
    campaign = lowbudget.Campaign(variables=VARIABLES, budget=10**6, optimizer="random", journal=journal)
    for _ in range(count):
        trial = campaign.ask()
        campaign.tell(trial.id, valley(**trial.params))
    return campaign


def _in_folder(size: int, folder: Path) -> tuple[int, Path]:
    return size, folder / "kept"


def _filled(fill: Callable[[int, Path], object], size: int, folder: Path) -> Path:
    fill(size, folder / "journal")
    return folder / "journal"


def earlier(size: int, _: Path) -> pd.DataFrame:
    table = pd.DataFrame(
        np.random.default_rng(0).uniform(-5, 5, (size, len(VARIABLES))), columns=[*VARIABLES]
    )
    return table.assign(value=[valley(**row) for row in table.to_dict("records")])


def _add_to_study(table: pd.DataFrame) -> None:
    rows = zip(table[[*VARIABLES]].to_dict("records"), table["value"], strict=True)
    study_of(0).add_trials(
        optuna.create_trial(params=x, distributions=SPACE, value=value) for x, value in rows
    )


def _sweep(size: int, store: Path) -> None:
    """Of this process alone. The row `command/sweep` counts the workers too."""
    lowbudget.sweep(optimizer="random", seed=range(size), store=store, workers=1, wandb=False)


def _analyse(runs: pd.DataFrame) -> None:
    for study in analysis.studies(runs):
        analysis.verdict(study.runs, pool=True)
        analysis.ecdf(study.runs)


def a_run(size: int, _: Path) -> tuple[str, Path]:
    return lowbudget.load(store := stores.of(size))["run_id"].iloc[-1], store


def _policy_run(_: int, folder: Path) -> tuple[str, Path]:
    keys = {"optimizer": "random", "problem": "gym/cartpole-v1", "budget": 5, "wandb": False}
    return lowbudget.sweep(**keys, store=folder)["run_id"][0], folder


minimize = call(lambda size: lowbudget.minimize(valley, variables=VARIABLES, budget=size))

ROWS = [
    Row("python/minimize", "evaluations", BUDGETS, minimize, Peer("Optuna's TPE", TPE), power=2),
    Row("python/ask-tell", "trials", TRIALS, call(_campaign), Peer("Optuna", call(study_of), 0.2)),
    Row(
        "python/journal",
        "trials",
        TRIALS,
        call(lambda given: _campaign(*given), _in_folder),
        Peer("Optuna", call(lambda given: study_of(*given), _in_folder), most=300),
    ),
    Row(
        "python/reopen",
        "trials",
        TRIALS,
        call(partial(_campaign, 1), partial(_filled, _campaign)),
        Peer("Optuna", call(partial(study_of, 1), partial(_filled, study_of)), most=300),
    ),
    Row(
        "python/add",
        "rows",
        TRIALS,
        call(lambda table: _campaign(0).add(table), earlier),
        Peer("Optuna", call(_add_to_study, earlier)),
    ),
    Row(
        "python/evaluations",
        "trials",
        TRIALS,
        call(lambda campaign: campaign.result().evaluations, lambda size, _: _campaign(size)),
        Peer("Optuna", call(optuna.Study.trials_dataframe, lambda size, _: study_of(size))),
    ),
    Row(
        "python/page",
        "trials",
        BUDGETS,
        call(
            lambda given: given[0].report(given[1]), lambda size, folder: (_campaign(size).result(), folder)
        ),
    ),
    Row("python/sweep", "runs", (1, 100, 1000), call(lambda given: _sweep(*given), _in_folder)),
    Row("python/load", "runs", stores.SIZES, call(lowbudget.load, lambda size, _: stores.of(size))),
    Row("python/trace", "runs", stores.SIZES, call(lambda given: lowbudget.trace(*given), a_run)),
    Row(
        "python/analysis",
        "runs",
        stores.SIZES,
        call(_analyse, lambda size, _: lowbudget.load(stores.of(size))),
    ),
    Row("python/reference", "call", (1,), call(lambda _: lowbudget.reference())),
    Row("python/advise", "call", (1,), call(lambda _: lowbudget.advise(8, 100))),
    Row("python/policy", "call", (1,), call(lambda given: lowbudget.policy(*given), _policy_run)),
]
