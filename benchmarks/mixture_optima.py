"""Whether the search that opens an instance of `mixture/` finds what one with ten times the starts does.

    python -m benchmarks.mixture_optima [INSTANCES]

A miss is given as a share of the regret of a random blend.
"""

import sys

import numpy as np

from benchmarks.measuring import verdict
from lowbudget.problems.mixture.problem import Blend
from lowbudget.problems.mixture.recipes import RECIPES

MOST = 1e-6


def miss(blend: Blend, seed: int) -> float:
    longer = blend.searched(
        blend.instance_number(seed), 10 * blend.recipe.starts, np.random.default_rng(seed)
    )
    return ((blend.exact(seed).optimum or 0) - longer) / (blend.typical_regret(seed) or 1)


def main() -> int:
    seeds, met = range(int(sys.argv[1]) if sys.argv[1:] else 10), True
    for task in RECIPES:
        misses = np.array([miss(Blend(task=task), seed) for seed in seeds])
        figure = f"{(misses > MOST).sum()} of {len(seeds)} missed, at worst by {misses.max():.1g}"
        met &= verdict(task, figure, f"no miss above {MOST:g}", bool(misses.max() <= MOST))
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
