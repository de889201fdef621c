"""Whether intervals cover and tests err as stated: `python -m benchmarks.calibration`.

Random search is run twice on each of 300 instances of the 24 BBOB functions in 3-D, with other random
numbers. That makes two copies of one optimizer whose true scores are known. Each simulated study
draws a few seeds from this pool, for both copies and all functions at once.
"""

import itertools
import sys

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from benchmarks.measuring import verdict
from lowbudget.analysis.comparing import Contest
from lowbudget.core.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.execution.run import run
from lowbudget.store.tables import runs_table

INSTANCES, STUDIES = 300, 400
DESIGNS = {
    "24 functions": ([f"bbob/f{number}" for number in range(1, 25)], (1, 3, 5, 15)),
    "f21 alone": (["bbob/f21"], (5, 15)),
}


def make_pool() -> pd.DataFrame:
    copies = [shipped_optimizer("random", name=name) for name in "ab"]
    records = []
    for function, instance in itertools.product(range(1, 25), range(INSTANCES)):
        problem = shipped_problem(f"bbob/f{function}", dim=3, instance=1001 + instance)
        for copy, optimizer in enumerate(copies):
            records.append(run(RunSpec(optimizer, problem, 30, 1000 + instance + copy * INSTANCES)).record)
    return runs_table(records)


def simulate(pool: pd.DataFrame, seeds: int, rng: np.random.Generator) -> tuple[int, int]:
    """How often the interval of a's score covers, and how often the copies are called different."""
    both = pd.concat([pool, pool.assign(optimizer=pool["optimizer"].map({"a": "b", "b": "a"}))])
    truth = Contest(both.assign(seed=np.arange(len(both)) // len(pool))).ranking["score"][0]
    rows = pool.groupby("instance").indices
    covered = different = 0
    for _ in range(STUDIES):
        drawn = [rows[instance] for instance in rng.choice(list(rows), seeds)]
        study = pool.iloc[np.concatenate(drawn)].assign(seed=np.repeat(range(seeds), len(drawn[0])))
        swapped = (rng.random(seeds) < 0.5)[study["seed"]]  # so that the pool's own luck favours neither
        study["optimizer"] = np.where((study["optimizer"] == "a") != swapped, "a", "b")
        contest = Contest(study)
        own = contest.scores.loc["a"]
        covered += own["low"] <= truth <= own["high"]
        different += contest.comparisons["different"].any()
    return covered, different


def main() -> bool:
    runs, rng, met = make_pool(), np.random.default_rng(0), []
    measures = {"targets": runs, "wins": runs.assign(problem="x" + runs["problem"], regret=np.nan)}
    for (measure, table), (design, (problems, sizes)) in itertools.product(measures.items(), DESIGNS.items()):
        for seeds in sizes:
            covered, different = simulate(table[runs["problem"].isin(problems)], seeds, rng)
            worst = max(STUDIES - covered, different)
            figure = f"{covered / STUDIES:.1%} cover, {different / STUDIES:.1%} called different"
            within = binomtest(int(worst), STUDIES, 0.05, alternative="greater").pvalue > 0.01
            subject = f"{measure}, {design}, {seeds} seeds"
            met.append(verdict(subject, figure, f"95% and 5%, within the error of {STUDIES} studies", within))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
