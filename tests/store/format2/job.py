import random
import sys

import lowbudget
from lowbudget import Choice, Float


def f(rate, kind):
    print(rate, file=open("calls", "a"))
    return {"loss": (rate - 0.3) ** 2 + (kind == "b") + noisy * random.gauss(0, 0.01), "size": rate}


budget, seed, noisy = int(sys.argv[1]), int(sys.argv[2]), len(sys.argv) > 3
result = lowbudget.minimize(
    f,
    variables={"rate": Float(0.01, 1, log=True), "kind": Choice("a", "b")},
    objective="loss",
    constraints=["size <= 0.9"],
    noisy=noisy,
    budget=budget,
    seed=seed,
    journal="noisy.jsonl" if noisy else "job.jsonl",
)
print(result.nfev)
