"""Whether a suite gives a gift to `centre`, and which of its problems tell no optimizer from another.

    python -m benchmarks.suites            from the shipped runs
    python -m benchmarks.suites outputs    from a store, which needs runs of `random` and `centre`

A figure is a winning rate on the cases that both optimizers have, from a budget of 40 up.
These problems are left out of the suites:

- `mixint` f9 and f19, and `noisy` f125 to f127: the centre of the box is close to optimal in every instance.
- `noisy` with severe uniform noise: `turbo` wins only 0.54 against `random` (200 cases, 5-D, budget 50).
- `mixint` f23, and `yabbob`'s `stepdoublelinearslope`: no optimizer clearly beat `random`.
- `yabbob`'s `multipeak`, `deceptivemultimodal` and `deceptivepath`: they are flat almost everywhere.
- HPOBench's tables: random search gets about as close as their repeats differ.
- Most of CUTEst: equalities, slow evaluations, or hardly a feasible point.
"""

import sys

import numpy as np
import pandas as pd

import lowbudget
from lowbudget.analysis.grouping import CASE

LEAST_BUDGET = 40
LEAST_CASES = 6
CLEAR = 0.75
"""A problem ranks if some optimizer wins or loses this often against `random`."""


def against(losses: pd.DataFrame, other: str) -> pd.Series:
    """The rate of each optimizer that has enough cases."""
    rest = losses.drop(columns=["random", "centre"] if other == "random" else other)
    wins = rest.lt(losses[other], axis=0) + rest.eq(losses[other], axis=0) / 2
    wins = wins.where(rest.notna())[losses[other].notna()]
    return wins.mean()[wins.count() >= LEAST_CASES]


def main() -> None:
    runs = lowbudget.load(sys.argv[1]) if sys.argv[1:] else lowbudget.reference()
    runs = runs[(runs["budget"] >= LEAST_BUDGET) & (runs["parallel"] == 1)]
    for suite, part in runs.assign(loss=runs["loss"].fillna(np.inf)).groupby("suite"):
        losses = part.set_index([*CASE, "optimizer"])["loss"].unstack()
        if not {"random", "centre"} <= set(losses):
            continue
        centre = 1 - against(losses, "centre").sort_values()
        print(
            f"{suite}: centre wins", ", ".join(f"{rate:.2f} against {name}" for name, rate in centre.items())
        )
        for problem, cases in losses.groupby("problem"):
            if (gift := 1 - against(cases, "centre").mean()) > 0.5:
                print(f"  {problem} favours centre: it wins {gift:.2f} on average")
            if (rates := against(cases, "random")).between(1 - CLEAR, CLEAR, "neither").all() and len(rates):
                print(f"  {problem} ranks nobody: {rates.min():.2f} to {rates.max():.2f} against random")


if __name__ == "__main__":
    main()
