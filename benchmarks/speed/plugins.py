"""`scout` inside Optuna, SciPy and Hydra, against what each would use without it."""

from pathlib import Path

import numpy as np
import scipy.optimize

from benchmarks.speed.commands import stock_hydra
from benchmarks.speed.python import BUDGETS, GP, VARIABLES, call, minimize, search_with, valley
from benchmarks.speed.rows import Cost, Peer, Row
from lowbudget.integrations.optuna import ScoutSampler
from lowbudget.integrations.scipy import scout


def _through_scipy(size: int) -> None:
    scipy.optimize.minimize(
        lambda x: valley(**dict(zip(VARIABLES, x, strict=True))),
        np.zeros(len(VARIABLES)),
        method=scout,
        bounds=list(VARIABLES.values()),
        options={"maxfev": size},
    )


def _sweeper(size: int, folder: Path) -> Cost:
    return stock_hydra(
        folder, "-m", "hydra/sweeper=lowbudget", f"hydra.sweeper.budget={size}", "x=interval(-1,2)"
    )


def _basic_sweeper(size: int, folder: Path) -> Cost:
    return stock_hydra(folder, "-m", f"x=range({size})")


_SAMPLER = search_with(lambda budget: ScoutSampler(seed=0, budget=budget))

ROWS = [
    Row("plugin/optuna", "trials", BUDGETS, _SAMPLER, Peer("Optuna's GP", GP, 0.1, most=100), power=2),
    Row(
        "plugin/scipy", "evaluations", BUDGETS, call(_through_scipy), Peer("minimize", minimize, 1.5), power=2
    ),
    Row("plugin/hydra", "jobs", (5, 24, 240), _sweeper, Peer("Hydra's own sweeper", _basic_sweeper, 1.0)),
]
