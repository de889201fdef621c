"""Whether the estimate of a noisy function's best design is unbiased, and its error honest."""

import sys

import numpy as np

import lowbudget
from benchmarks.measuring import verdict

_RUNS = 40
_CENTRE = np.array([0.7, 0.2, 0.55, 0.35])


def _peak(x: np.ndarray) -> float:
    return float(-80 * np.exp(-3 * np.sum((x - _CENTRE[: len(x)]) ** 2)))


def _valley(x: np.ndarray) -> float:
    u = 4 * x - 2
    return float(np.sum(10 * (u[1:] - u[:-1] ** 2) ** 2 + (1 - u[:-1]) ** 2))


def _ripples(x: np.ndarray) -> float:
    return float(np.sum(np.sin(9 * x) + 3 * (x - 0.4) ** 2))


# Each function with its dimension, and the standard deviation of its noise at a value.
_TASKS = {
    "peak": (_peak, 3, lambda value: 2.0),
    "valley": (_valley, 2, lambda value: 0.05 + 0.2 * value),
    "ripples": (_ripples, 4, lambda value: 0.4),
}


def main() -> int:
    met = []
    print("Task, budget: share within two errors; bias of the estimate and of the best reading, in noise")
    for budget in (20, 60):
        covered = []
        for name, (truth, dim, deviation) in _TASKS.items():
            rows = []
            for seed in range(_RUNS):
                rng = np.random.default_rng(seed + 1000)

                def noisy(x: np.ndarray) -> float:
                    return float(rng.normal(truth(x), deviation(truth(x))))  # noqa: B023

                result = lowbudget.minimize(noisy, [(0, 1)] * dim, budget=budget, noisy=True, seed=seed)
                value, luckiest = truth(np.array(result.x)), truth(result.xs[result.ys.argmin()])
                miss, luck = result.fun - value, (result.ys.min() - luckiest) / deviation(luckiest)
                rows.append([abs(miss) <= 2 * (result.error or 0), miss / deviation(value), luck])
            share, bias, luck = np.mean(rows, axis=0)
            print(f"{name}, {budget}: {share:.0%}; {bias:+.2f} against {luck:+.2f}")
            covered.append(share)
        share = float(np.mean(covered))
        met.append(verdict(f"Within two errors at budget {budget}", f"{share:.0%}", "90%", share >= 0.9))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
