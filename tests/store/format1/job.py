import os

import lowbudget


def cost(x):
    with open("calls", "a") as calls:
        print(*x, file=calls)
    if "STOP" in os.environ and x[1] < 2.05:
        raise KeyboardInterrupt
    return (x[0] - 0.3) ** 2 + x[1]


print(lowbudget.minimize(cost, [(0, 1), (2, 3)], budget=20, optimizer="random", journal="job.jsonl").nfev)
