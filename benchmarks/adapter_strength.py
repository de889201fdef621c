"""No adapter weakens its library: `python -m benchmarks.adapter_strength [NAME ...]`.

With whole numbers and with constraints, our runs meet the library's own call, run against run.
On BBOB at 10·D, our share of targets is compared with the libraries' results in `baselines.csv`.
"""

import math
import statistics
import sys
import warnings
from itertools import product

import pandas as pd

from benchmarks.adapter_direct import CALLS, best_of
from benchmarks.measuring import SHARED_DATA, timed_run, verdict
from lowbudget.components import catalog
from lowbudget.components.spec import shipped_optimizer, shipped_problem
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

PROBLEMS = 24
"""At most so many of a suite, evenly spread."""
DIM, BUDGET, SEEDS = 5, 70, 3


def meet(name: str, suite: str) -> bool:
    optimizer, scores = shipped_optimizer(name), []
    members = [each for each in catalog.names("problem") if each.startswith(f"{suite}/")]
    for member, seed in product(members[:: math.ceil(len(members) / PROBLEMS)], range(SEEDS)):
        problem = shipped_problem(member, dim=DIM)
        best = timed_run(optimizer, problem, BUDGET, seed)[0].best
        ours = math.inf if best is None or math.isnan(best) else best
        direct = best_of(CALLS[name, suite], problem.component, BUDGET, seed)
        scores.append(0.5 if math.isclose(ours, direct, rel_tol=1e-12) else float(ours < direct))
    rate, error = statistics.mean(scores), statistics.stdev(scores) / math.sqrt(len(scores))
    figure = f"wins {rate:.2f} ± {error:.2f} of {len(scores)} runs"
    return verdict(f"{name}, {suite}", figure, "not two standard errors under 0.5", rate + 2 * error >= 0.5)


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
    warnings.simplefilter("ignore")
    results = [meet(name, suite) for name, suite in CALLS if name in names or not names]
    if not (path := SHARED_DATA / "baselines.csv").exists():
        print(f"BBOB is left out, since {path} is absent.")
        return 0 if all(results) else 1
    table = pd.read_csv(path).query(f"budget_factor == 10 and instance <= {INSTANCES}")
    cells = dict(iter(table.groupby(["solver", "dimension"])))
    results += [
        compare(name, dim, theirs)
        for name in BASELINES
        if name in names or not names
        for dim in (5, 10)
        if (theirs := cells[BASELINES[name], dim])["instance"].nunique() == INSTANCES
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
