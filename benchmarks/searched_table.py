"""Find the best known settings of the models in `curves/` and `conditional/`, and write the table of them.

    python -m benchmarks.searched_table [EVALUATIONS [PROBLEM ...]]

A quarter of the evaluations are random. Each of the others changes one of the best points so far, by a step
of random size, and ever fewer points count as the best. A better value that the table has is kept, so another
call adds to the search. A stored run keeps its regret, so raise the problems' revision with a new table.
"""

import math
import sys
from typing import Any

import msgspec
import numpy as np
from threadpoolctl import threadpool_limits

from lowbudget.components.spec import shipped_problem
from lowbudget.components.suites import members_of
from lowbudget.core.encoding import Encoding
from lowbudget.core.space import Array
from lowbudget.problems.hpo.searched import TABLE, BestSettings, Searched, tabulated


def search(problem: Searched, evaluations: int, rng: np.random.Generator) -> tuple[float, dict[str, Any]]:
    encoding, settings = Encoding(problem.space, box_only=False), problem.settings(1)
    found: list[tuple[float, Array]] = []
    for made in range(evaluations):
        z = encoding.draw(rng, 1)[0]
        if made >= evaluations / 4:
            found.sort(key=lambda pair: pair[0])
            parent = found[rng.integers(math.ceil(100 ** (1 - made / evaluations)))][1]
            size = 10 ** rng.uniform(-1.3, 0.5)
            moved = parent + size * rng.standard_normal(len(z)) * (rng.random(len(z)) < 0.6)
            is_drawn = (rng.random(len(z)) < 0.05) | ~encoding.is_on(parent[None])[0]
            z = np.where(is_drawn, z, moved).clip(encoding.lower, encoding.upper)
        found.append((float(np.fmin(problem.loss(settings(encoding.to_problem(z))), np.inf)), z))
    value, z = min(found, key=lambda pair: pair[0])
    return value, settings(encoding.to_problem(z))


def main() -> None:
    evaluations, table = int(sys.argv[1]) if sys.argv[1:] else 1500, tabulated()
    for label in sys.argv[2:] or members_of("curves") + members_of("conditional"):
        if not isinstance(problem := shipped_problem(label).component, Searched):
            continue
        before = table.get(label, BestSettings(math.inf, {}, 0))
        problem.libraries[0].load()
        with threadpool_limits(1):
            value, settings = search(problem, evaluations, np.random.default_rng(before.evaluations))
        print(f"{label}: {value:.6g}, and {before.value:.6g} before", flush=True)
        if value >= before.value:
            value, settings = before.value, before.settings
        table[label] = BestSettings(value, settings, before.evaluations + evaluations)
        rows = [msgspec.json.encode({name: table[name]})[1:-1] for name in sorted(table)]
        TABLE.write_bytes(b"{\n" + b",\n".join(rows) + b"\n}\n")


if __name__ == "__main__":
    main()
