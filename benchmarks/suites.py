"""Whether each problem of some suites can rank optimizers, and gives no gift to their start.

    python -m benchmarks.suites hpo cutest

A figure is the winning rate of `scout` against `random`, or of either against `centre`, on paired cases.
"""

import sys

import numpy as np
import pandas as pd

from lowbudget.core import catalog
from lowbudget.core.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.core.suite import suite_named
from lowbudget.execution.run import run

BUDGET, DIM, SEEDS = 50, 5, 4
PAIRS = [("scout", "random"), ("scout", "centre"), ("random", "centre")]


def losses(optimizer: str, name: str) -> list[float]:
    problem = shipped_problem(name, **{"dim": DIM} if "dim" in catalog.read("problem", name) else {})
    budget = 1 if optimizer == "centre" else BUDGET
    runs = [run(RunSpec(shipped_optimizer(optimizer), problem, budget, seed)) for seed in range(SEEDS)]
    if errors := [each.record.error for each in runs if each.record.error]:
        raise RuntimeError(f"{optimizer} on {name}: {errors[0]}")
    return [np.inf if each.record.loss is None else each.record.loss for each in runs]


def rates(name: str) -> dict[str, float]:
    found = {optimizer: np.array(losses(optimizer, name)) for optimizer in ("scout", "random", "centre")}
    return {f"{a} against {b}": np.mean((found[a] < found[b]) + (found[a] == found[b]) / 2) for a, b in PAIRS}


def main() -> None:
    for suite in sys.argv[1:]:
        table = pd.DataFrame({name: rates(name) for name in suite_named(suite).members}).T
        table.loc["all"] = table.mean()
        print(table.round(2).to_string(), flush=True)


if __name__ == "__main__":
    main()
