"""Our LA-MCTS against a plain scikit-learn one, for speed and for score.

python -m benchmarks.lamcts [--dim 5] [--budget 10d] [--instances 2]
"""

import argparse
import sys
from itertools import product

import numpy as np

from benchmarks.measuring import timed_run, verdict
from lowbudget.components.spec import shipped_optimizer, shipped_problem
from lowbudget.core.targets import share_reached

OURS = shipped_optimizer("lamcts")
BASELINE = shipped_optimizer("custom", target="benchmarks.sklearn_lamcts:search")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dim", type=int, default=5)
    parser.add_argument("--budget", default="10d")
    parser.add_argument("--instances", type=int, default=2)
    arguments = parser.parse_args()
    rows = []
    # A pair of runs shares its seed and so its initial design: only the steps after that differ.
    for seed, (instance, function) in enumerate(product(range(1, arguments.instances + 1), range(1, 25))):
        problem = shipped_problem(f"bbob/f{function}", dim=arguments.dim, instance=instance)
        runs = [timed_run(optimizer, problem, arguments.budget, seed) for optimizer in (OURS, BASELINE)]
        design, _ = timed_run(OURS, problem, OURS.config["n_init"], seed)
        rows.append(
            [seconds for _, seconds in runs] + [record.regret for record, _ in runs] + [design.regret]
        )
    table = np.array(rows)
    (fast, slow), (ours, theirs, design) = table[:, :2].mean(axis=0), map(share_reached, table[:, 2:].T)
    better, worse = np.sum(table[:, 2] < table[:, 3]), np.sum(table[:, 2] > table[:, 3])
    print(f"D={arguments.dim}, budget {arguments.budget}, {len(rows)} pairs of runs")
    print(f"Ours ends better in {better} and worse in {worse}. The design alone has a share of {design:.4f}.")
    cost = f"{fast:.3f} s against {slow:.2f} s a run, {slow / fast:.0f} times less"
    met = verdict("CPU", cost, "20 times", slow >= 20 * fast)
    score = f"{ours:.4f} against {theirs:.4f}"
    met &= verdict("Share of targets", score, "at most 0.005 below", ours >= theirs - 0.005)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
