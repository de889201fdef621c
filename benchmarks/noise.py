"""Whether a noisy campaign's estimate is close, its error honest, and its design within the limits.

`python -m benchmarks.noise RUNS BUDGETS...` makes so many runs of each task at each budget.
"""

import math
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

import lowbudget
from benchmarks.measuring import verdict

_RUNS = 40
_BUDGETS = (3, 5, 8, 10, 13, 16, 20, 30, 60, 100)
_CENTRE = np.array([0.7, 0.2, 0.55])
_LIMIT, _POWER_NOISE = 5.0, 0.3


class _Task(NamedTuple):
    truth: Callable[[np.ndarray], float]
    dim: int
    noise: Callable[[float], float]
    """The standard deviation at a value."""
    power: Callable[[np.ndarray], float] | None = None


def _valley(x: np.ndarray) -> float:
    u = 4 * x - 2
    return float(np.sum(10 * (u[1:] - u[:-1] ** 2) ** 2 + (1 - u[:-1]) ** 2))


_FREE = {
    "constant": _Task(lambda x: 50.0, 2, lambda value: 10.0),
    "peak": _Task(lambda x: -80 * np.exp(-3 * np.sum((x - _CENTRE) ** 2)), 3, lambda value: 2.0),
    "valley": _Task(_valley, 2, lambda value: 0.05 + 0.2 * value),
    "ripples": _Task(lambda x: np.sum(np.sin(9 * x) + 3 * (x - 0.4) ** 2), 4, lambda value: 0.4),
    "cusp": _Task(lambda x: np.sum(np.abs(x - 0.31) ** 0.5), 6, lambda value: 0.1),
}
_AT_A_LIMIT = {
    "corner": _Task(lambda x: -x[0] - x[1] / 2, 2, lambda value: 0.05, lambda x: 3 + 2 * x.sum()),
    "ball": _Task(lambda x: np.sum((x - 0.8) ** 2), 3, lambda value: 0.03, lambda x: 3 + 2.5 * x @ x),
}
_NEVER = _Task(lambda x: np.sum((x - 0.6) ** 2), 2, lambda value: 0.03, lambda x: 5.3 + x[0] ** 2 / 2)


class _Run(NamedTuple):
    """NaN for what it does not have. Misses and margins are in standard deviations of one reading."""

    recommends: bool
    covered: float = math.nan
    miss: float = math.nan
    power_covered: float = math.nan
    keeps: float = math.nan
    feasibility: float = math.nan
    margin: float = math.nan


def _run(task: _Task, budget: int, seed: int) -> _Run:
    rng = np.random.default_rng([seed, budget, task.dim])

    def noisy(x: np.ndarray) -> dict[str, float]:
        power = {"power": rng.normal(task.power(x), _POWER_NOISE)} if task.power else {}
        return {"value": rng.normal(value := task.truth(x), task.noise(value))} | power

    limits, box = [f"power <= {_LIMIT}"] if task.power else [], [(0, 1)] * task.dim
    found = lowbudget.minimize(
        noisy, box, objective="value", constraints=limits, budget=budget, noisy=True, seed=seed
    )
    if found.x is None:
        return _Run(False)
    run, miss = _Run(True), found.fun - (value := task.truth(found.x))
    if found.error is not None:
        run = run._replace(covered=abs(miss) <= 2 * found.error, miss=miss / task.noise(value))
    if task.power:
        power = task.power(found.x)
        run = run._replace(keeps=power <= _LIMIT, margin=(_LIMIT - power) / _POWER_NOISE)
        if found.feasibility is not None:
            is_covered = abs(found.outputs["power"] - power) <= 2 * found.output_errors["power"]
            run = run._replace(power_covered=is_covered, feasibility=found.feasibility)
    return run


def _mean(numbers: Sequence[float]) -> tuple[float, float]:
    """Of those that are there, and its standard error."""
    known = np.array([each for each in numbers if not math.isnan(each)], float)
    return (known.mean(), known.std(ddof=1) / len(known) ** 0.5) if len(known) > 1 else (math.nan, math.nan)


def _text(numbers: Sequence[float], form: str = ".0%") -> str:
    mean, error = _mean(numbers)
    return "none" if math.isnan(mean) else f"{mean:{form}} ± {error:{form}}"


def _at_budget(budget: int, runs: int) -> list[bool]:
    """The targets that apply. Coverage is that of the runs that give an error bar."""
    tasks = _FREE | _AT_A_LIMIT
    made = {name: [_run(task, budget, seed) for seed in range(runs)] for name, task in tasks.items()}
    print(f"\nBudget {budget}")
    for name, own in made.items():
        columns = _Run(*zip(*own, strict=True))._asdict()
        line = (
            f"  {name}: within two errors {_text(columns['covered'])}, bias {_text(columns['miss'], '.2f')}"
        )
        line += f", squared miss {_text(np.square(columns['miss']).tolist(), '.2f')}"
        if name in _AT_A_LIMIT:
            line += f"\n    recommends {_text(columns['recommends'])}, keeps {_text(columns['keeps'])}"
            line += f", claims {_text(columns['feasibility'])}, margin {_text(columns['margin'], '.2f')}"
        print(line)
    everyone = [run for own in made.values() for run in own]
    refused = [not _run(_NEVER, budget, seed).recommends for seed in range(runs)]
    shares = {
        "Values within two errors": [run.covered for run in everyone],
        "Limited outputs within two errors": [run.power_covered for run in everyone],
        "Recommendations that keep their limit": [run.keeps for run in everyone],
        "No recommendation where no design keeps it": refused,
    }
    known = {subject: own for subject, own in shares.items() if not math.isnan(_mean(own)[0])}
    met = [verdict(subject, _text(own), "90%", _mean(own)[0] >= 0.9) for subject, own in known.items()]
    if not math.isnan(_mean(squares := [run.miss**2 for run in everyone])[0]):
        met.append(
            verdict(
                "Squared miss, over that of one reading", _text(squares, ".2f"), "1", _mean(squares)[0] < 1
            )
        )
    return met


def main() -> int:
    runs, *budgets = map(int, sys.argv[1:] or [str(_RUNS)])
    print(
        "Each figure has its standard error. Bias, miss and margin are in standard deviations of the noise."
    )
    with threadpool_limits(1):
        met = [each for budget in budgets or _BUDGETS for each in _at_budget(budget, runs)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
