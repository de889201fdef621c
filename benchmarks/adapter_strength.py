"""No adapter weakens its library: `python -m benchmarks.adapter_strength [NAME ...]`.

With whole numbers, constraints and noise, our runs meet the library's own call, run against run.
On BBOB at 10·D, our share of targets is compared with the libraries' results in `baselines.csv`.
"""

import math
import statistics
import sys
import warnings
from itertools import product

import pandas as pd

from benchmarks.adapter_direct import CALLS, UNDER_NOISE, best_of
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
MORE_SEEDS = dict.fromkeys([("cmafmin2", "constrained"), ("cmafmin2", "noisy"), ("lqcma", "constrained")], 20)
"""Where the two are close, and runs are cheap."""


def meet(name: str, suite: str) -> bool:
    optimizer, scores = shipped_optimizer(name), []
    members = [each for each in catalog.names("problem") if each.startswith(f"{suite}/")]
    seeds = range(MORE_SEEDS.get((name, suite), SEEDS))
    for member, seed in product(members[:: math.ceil(len(members) / PROBLEMS)], seeds):
        problem = shipped_problem(member, dim=DIM)
        record = timed_run(optimizer, problem, BUDGET, seed)[0]
        if suite == "noisy":
            own = shipped_optimizer("custom", **UNDER_NOISE[name])
            ours, direct = record.loss, timed_run(own, problem, BUDGET, seed)[0].loss
        else:
            ours = math.inf if record.best is None or math.isnan(record.best) else record.best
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
    meetings = [*CALLS, *product(UNDER_NOISE, ["noisy"])]
    results = [meet(name, suite) for name, suite in meetings if name in names or not names]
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
