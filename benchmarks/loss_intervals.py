"""Whether the intervals of `loss_by_budget` cover: `python -m benchmarks.loss_intervals [FOLDER]`.

Each simulated study draws a few runs on one problem from the pools of `benchmarks.calibration`,
whose mean is the truth.
"""

import sys

import numpy as np
import pandas as pd

from benchmarks.calibration import pools
from benchmarks.measuring import verdict
from lowbudget.analysis import loss_by_budget
from lowbudget.core.suite import OWN

STUDIES = 200


def coverage(pool: pd.DataFrame, seeds: int, rng: np.random.Generator) -> "pd.Series[float]":
    """For each problem, the share of studies with no interval that misses the truth."""
    truth = loss_by_budget(pool).set_index("problem")["loss"]
    drawn = pool.groupby("problem").sample(STUDIES * seeds, replace=True, random_state=rng)
    number = np.arange(len(drawn))
    found = loss_by_budget(drawn.assign(run_id=number, optimizer=number // seeds))
    mean = found["problem"].map(truth)
    return 1 - ((mean < found["low"]) | (mean > found["high"])).groupby(found["problem"]).mean()


def main() -> bool:
    (bbob, gym), rng, met = pools(), np.random.default_rng(0), []
    plain = bbob.assign(suite=OWN.name, regret=np.nan)
    for name, pool in {"BBOB": bbob, "Gym": gym, "BBOB as plain losses": plain}.items():
        for seeds in (10, 15):
            each = {name: coverage(runs, seeds, rng) for name, runs in pool.groupby("optimizer")}
            shares = pd.concat(each)
            figure = f"{shares.mean():.1%} cover, {shares.min():.1%} at worst"
            met.append(verdict(f"{name}, {seeds} seeds", figure, "95% on average", shares.mean() >= 0.95))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
