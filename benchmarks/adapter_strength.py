"""No adapter weakens its library: `python -m benchmarks.adapter_strength [NAME ...]`.

Compares our share of targets on BBOB at 10·D with that of the library called directly, on the same
functions and instances. The libraries' results are read from `baselines.csv`.
"""

import sys

import pandas as pd

from benchmarks.measuring import SHARED_DATA, timed_run, verdict
from lowbudget.core.spec import shipped_optimizer, shipped_problem
from lowbudget.core.targets import share_reached

BASELINES = {
    "bobyqa": "nlopt-bobyqa",
    "centre": "centre-only",
    "cmafmin2": "cma-fmin2",
    "cobyla": "ng-Cobyla",
    "cobyqa": "cobyqa",
    "lqcma": "lq-cma",
    "newuoa": "nlopt-newuoa",
    "optuna": "optuna-tpe",
    "pso": "ng-PSO",
    "random": "random",
    "slsqp": "slsqp",
}
INSTANCES = 5
MARGIN = 0.015


def compare(name: str, dim: int, theirs: pd.DataFrame) -> bool:
    optimizer = shipped_optimizer(name)
    records = [
        timed_run(optimizer, shipped_problem(f"bbob/f{function}", dim=dim), "10d", instance - 1)[0]
        for function, instance in zip(theirs["function"], theirs["instance"], strict=True)
    ]
    ours, direct = share_reached(record.regret for record in records), theirs["fraction_of_targets"].mean()
    figure = f"{ours:.3f} against {direct:.3f}"
    return verdict(f"{name}, {dim}-D", figure, f"within {MARGIN}", abs(ours - direct) <= MARGIN)


def main(names: list[str]) -> int:
    path = SHARED_DATA / "baselines.csv"
    if not path.exists():
        print(f"There is nothing to compare with: {path} is absent.")
        return 2
    table = pd.read_csv(path).query(f"budget_factor == 10 and instance <= {INSTANCES}")
    cells = dict(iter(table.groupby(["solver", "dimension"])))
    results = [
        compare(name, dim, theirs)
        for name in names or BASELINES
        for dim in (5, 10)
        if (theirs := cells[BASELINES[name], dim])["instance"].nunique() == INSTANCES
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
