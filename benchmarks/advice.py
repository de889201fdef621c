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
from lowbudget.analysis.rankings import Contest
from lowbudget.core.space import Array

TARGET = 0.01
WITHOUT = ", without scout"


def shortfalls(runs: pd.DataFrame, kind: str, size: str) -> Iterator[float]:
    for (left_out, budget), cell in runs.groupby([size, "budget"]):
        dim = round(np.exp(np.log(cell["dim"]).mean()))
        rest = runs[(runs[size] != left_out) & runs["optimizer"].isin(cell["optimizer"])]
        choice = advice(rest, kind, dim, int(str(budget)), None).table["optimizer"][0]
        scores = Contest(cell).scores["score"]
        yield scores.max() - scores[choice]


def held_out(runs: pd.DataFrame) -> dict[str, Array]:
    """The shortfall of each question, on each suite with scout and without it."""
    runs = runs.query("optimizer != 'centre' and parallel == 1")
    designs = {
        "BBOB": (runs.query("suite == 'bbob'"), "bounded", "dim"),
        "Gym": (
            runs.query("protocol == 'paired' and scale == 1 and budget <= 400"),
            "policy",
            "neural_factor",
        ),
    }
    return {
        label: np.array(list(shortfalls(part, kind, size)))
        for name, (own, kind, size) in designs.items()
        for label, part in {name: own, name + WITHOUT: own[own["optimizer"] != "scout"]}.items()
    }


def main() -> bool:
    met = []
    for label, found in held_out(without_fresh_seeds(lowbudget.reference())).items():
        words = f"short by {found.mean():.4f} on average and {found.max():.4f} at worst"
        if label.endswith(WITHOUT):
            print(f"{label}: {words}")
        else:
            met.append(verdict(label, words, f"at most {TARGET}", found.max() <= TARGET))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
