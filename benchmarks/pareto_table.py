"""Write the best known fronts of `pareto/`: python -m benchmarks.pareto_table

COCO's problems have its own ideal points, reference points and best hypervolumes. A table's front is exact.
A design's is searched, and the share that the second half of the search added is printed.
"""

import contextlib
import math
import re
import tempfile
from pathlib import Path

import cocoex
import moocore
import msgspec
import numpy as np

from lowbudget.components.spec import shipped_problem
from lowbudget.core.fronts import BestFront, just_beyond
from lowbudget.core.space import Array
from lowbudget.core.variables import Int
from lowbudget.problems.bbob import bbob_function
from lowbudget.problems.pareto import SUITE
from lowbudget.problems.pareto.biobj import INSTANCES, Biobjective
from lowbudget.problems.pareto.designs import Designed
from lowbudget.problems.pareto.formulas import FORMULAS
from lowbudget.problems.pareto.networks import CostlyNetwork
from lowbudget.problems.pareto.problem import TABLE, Best

_ROUNDS, _POINTS = 100, 3000
_SPHERE = BestFront([0.0] * 3, [1.1] * 3, 1.1**3 - math.pi / 6)


def of_coco(problem: Biobjective) -> list[Best]:
    """COCO gives its best hypervolume only to its log, as a share of the box from ideal to reference."""
    dim, found = problem.space.dim, []
    chosen = f"dimensions:{dim} function_indices:{problem.function}"
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        observer = cocoex.Observer("bbob-biobj", "")
        for each in cocoex.Suite("bbob-biobj", f"instances:1-{INSTANCES}", chosen):
            each.observe_with(observer)(np.zeros(dim))
            parts = tuple(map(int, re.findall(r"_i(\d+)_", each.name)))
            found.append((parts, each.largest_fvalues_of_interest.tolist()))
            each.free()
        shares = re.findall(r"reference value = (\S+)", next(Path().rglob("*_hyp.dat")).read_text())
    entries = []
    for (parts, reference), share in zip(found, shares, strict=True):
        ideal = [bbob_function(*own, dim).optimum.y for own in zip(problem.pair, parts, strict=True)]
        volume = float(share) * float(np.subtract(reference, ideal).prod())
        entries.append(Best(BestFront(ideal, reference, volume), parts))
    return entries


def of_losses(losses: Array) -> BestFront:
    front = moocore.filter_dominated(losses)
    reference = [float(f"{each:.5g}") for each in just_beyond(front)]
    return BestFront(front.min(axis=0).tolist(), reference, float(moocore.hypervolume(front, ref=reference)))


def searched(task: str) -> BestFront:
    """Each round moves designs of the front along the differences of others, and by steps of any size."""
    formula, rng, count = FORMULAS[task], np.random.default_rng(0), _POINTS
    low, high = np.array([(each.low, each.high) for each in formula.variables], float).T
    is_whole, columns = [isinstance(each, Int) for each in formula.variables], len(formula.objectives)
    points, losses, fronts = np.empty((0, len(low))), np.empty((0, columns)), []
    new = rng.uniform(low, high, (5 * count, len(low)))
    for _ in range(_ROUNDS):
        new = np.where(is_whole, new.round(), new).clip(low, high)
        rows = np.array([formula.outputs(*x) for x in new.tolist()])
        keeps = (rows[:, columns:] <= 0).all(axis=1)
        points, losses = np.vstack([points, new[keeps]]), np.vstack([losses, rows[keeps, :columns]])
        kept = moocore.is_nondominated(losses)
        points, losses = points[kept], losses[kept]
        fronts.append(losses)
        parents, one, other = points[rng.integers(len(points), size=(3, count))]
        parents[: count // 10] = points[rng.choice(losses.argmin(axis=0), count // 10)]  # to extend its ends
        along, around = 10 ** rng.uniform(-3.5, 0, (2, count, 1))
        steps = around * (high - low) * rng.standard_normal(parents.shape) * (rng.random(parents.shape) < 0.3)
        new = parents + along * (one - other) + steps
    best = of_losses(losses)
    late = 1 - moocore.hypervolume(fronts[_ROUNDS // 2], ref=best.reference) / best.volume
    print(f"{task}: {len(losses):,} designs; the second half of the search added {late:.1e}", flush=True)
    return best


def entries_of(label: str) -> list[Best]:
    problem = shipped_problem(label).component
    if isinstance(problem, Biobjective):
        return of_coco(problem)
    if isinstance(problem, CostlyNetwork):
        return [Best(of_losses(np.log10([column.ravel() for column in problem.columns_of_table]).T))]
    if isinstance(problem, Designed):
        return [Best(_SPHERE if problem.task == "dtlz2" else searched(problem.task))]
    raise TypeError(f"{label} is of no known kind.")


if __name__ == "__main__":
    lines = (f'"{label}": {msgspec.json.encode(entries_of(label)).decode()}' for label in SUITE.members)
    TABLE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
