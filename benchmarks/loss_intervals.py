"""Whether the intervals of `loss_by_budget` cover: `python -m benchmarks.loss_intervals`.

Each simulated study draws a few runs on one problem from a pool of real ones, whose mean is the truth.
"""

import sys

import numpy as np
import pandas as pd

from benchmarks.calibration import make_pool
from benchmarks.measuring import verdict
from lowbudget.analysis import loss_by_budget
from lowbudget.analysis.claims.paper import TASKS
from lowbudget.core.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.execution.run import run
from lowbudget.store.tables import runs_table

STUDIES, SEEDS = 200, 300


def make_gym_pool() -> pd.DataFrame:
    optimizer, problems = shipped_optimizer("cauchy"), map(shipped_problem, TASKS[1])
    specs = (RunSpec(optimizer, problem, 50, seed) for problem in problems for seed in range(SEEDS))
    return runs_table(run(spec).record for spec in specs)


def coverage(pool: pd.DataFrame, seeds: int, rng: np.random.Generator) -> "pd.Series[float]":
    """For each problem, the share of studies with no interval that misses the truth."""
    pool = pool.assign(optimizer="all", optimizer_id="all")
    truth = loss_by_budget(pool).set_index("problem")["loss"]
    drawn = pool.groupby("problem").sample(STUDIES * seeds, replace=True, random_state=rng)
    number = np.arange(len(drawn))
    found = loss_by_budget(drawn.assign(run_id=number, optimizer=number // seeds))
    mean = found["problem"].map(truth)
    return 1 - ((mean < found["low"]) | (mean > found["high"])).groupby(found["problem"]).mean()


def main() -> bool:
    bbob, rng, met = make_pool(), np.random.default_rng(0), []
    plain = bbob.assign(problem="x" + bbob["problem"], regret=np.nan)
    for name, pool in {"BBOB": bbob, "Gym": make_gym_pool(), "BBOB as plain losses": plain}.items():
        for seeds in (10, 15):
            shares = coverage(pool, seeds, rng)
            figure = f"{shares.mean():.1%} cover, {shares.min():.1%} on {shares.idxmin()}"
            met.append(verdict(f"{name}, {seeds} seeds", figure, "95% on average", shares.mean() >= 0.95))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
