"""How good is `advise` in a dimension that its data lacks?

Each dimension of BBOB, and each size of network on Gym, is taken out of the shipped runs in turn. The
choice is made from the rest, among the optimizers that ran on what was taken out, and is set against
the best there. Scout makes that easy, so a second figure shows how the method does without it.
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd

import lowbudget
from benchmarks.measuring import verdict
from lowbudget.analysis.advice import advice
from lowbudget.analysis.claims import without_fresh_seeds
from lowbudget.analysis.comparing import Contest
from lowbudget.core.space import Array

TARGET = 0.01


def shortfalls(runs: pd.DataFrame, kind: str, size: str) -> Iterator[float]:
    for (left_out, budget), cell in runs.groupby([size, "budget"]):
        dim = round(np.exp(np.log(cell["dim"]).mean()))
        rest = runs[(runs[size] != left_out) & runs["optimizer"].isin(cell["optimizer"])]
        choice = advice(rest, kind, dim, int(str(budget)), None).table["optimizer"][0]
        scores = Contest(cell).scores["score"]
        shortfall = scores.max() - scores[choice]
        print(f"  {dim}-D, budget {budget}: chose {choice}, best {scores.idxmax()}, short by {shortfall:.4f}")
        yield shortfall


def _in_words(found: Array) -> str:
    within = f"within {TARGET} in {(found <= TARGET).sum()} of {len(found)}"
    return f"short by {found.mean():.4f} on average and {found.max():.4f} at worst; {within}"


def main() -> bool:
    runs = without_fresh_seeds(lowbudget.reference()).query("optimizer != 'centre'")
    designs: dict[str, tuple[pd.DataFrame, str, str]] = {
        "BBOB": (runs.query("suite == 'bbob' and parallel == 1"), "bounded", "dim"),
        "Gym": (
            runs.query("protocol == 'paired' and scale == 1 and budget <= 400"),
            "policy",
            "neural_factor",
        ),
    }
    met = []
    for name, (own, kind, size) in designs.items():
        found = np.array(list(shortfalls(own, kind, size)))
        met.append(verdict(name, _in_words(found), f"at most {TARGET}", found.max() <= TARGET))
        found = np.array(list(shortfalls(own[own["optimizer"] != "scout"], kind, size)))
        print(f"{name} without scout: {_in_words(found)}")
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
