"""How good is `advise` in a dimension that its data lacks?

Each dimension of BBOB, and each size of network on Gym, is taken out of the shipped runs in turn. The
choice made from the rest is then set against the best optimizer on what was taken out. That is done
again without scout, which was tuned on these problems and would make the choice easy.
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd

import lowbudget
from benchmarks.measuring import verdict
from lowbudget.analysis.advice import Kind, advice
from lowbudget.analysis.comparing import Contest

TARGET = 0.01


def shortfalls(runs: pd.DataFrame, kind: Kind, size: str) -> Iterator[float]:
    for (left_out, budget), cell in runs.groupby([size, "budget"]):
        dim = round(np.exp(np.log(cell["dim"]).mean()))
        choice = advice(runs[runs[size] != left_out], kind, dim, int(str(budget)), None).table["optimizer"][0]
        scores = Contest(cell).scores["score"]
        # A choice that has no runs there cannot be judged, and counts as a miss.
        shortfall = scores.max() - scores.get(choice, 0)
        print(f"  {dim}-D, budget {budget}: chose {choice}, best {scores.idxmax()}, short by {shortfall:.4f}")
        yield shortfall


def main() -> bool:
    runs = lowbudget.reference().query("optimizer != 'centre'")
    designs: dict[str, tuple[pd.DataFrame, Kind, str]] = {
        "BBOB": (runs[runs["regret"].notna()], "bounded", "dim"),
        "Gym": (
            runs.query("protocol == 'paired' and scale == 1 and budget <= 400"),
            "policy",
            "neural_factor",
        ),
    }
    met = []
    for name, (own, kind, size) in designs.items():
        for subject, field in ((name, own), (f"{name} without scout", own[own["optimizer"] != "scout"])):
            found = np.array(list(shortfalls(field, kind, size)))
            figure = f"short by {found.mean():.4f} on average and {found.max():.4f} at worst"
            figure += f", within the target in {(found <= TARGET).sum()} of {len(found)}"
            met.append(verdict(subject, figure, f"at most {TARGET}", found.max() <= TARGET))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
