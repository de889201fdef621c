"""Scout against Optuna's default sampler on problems with several objectives, by hypervolume.

python -m benchmarks.scout.fronts [--seeds N] [--first-seed N]

A pair of runs is compared as a sweep would: at a point just beyond the worst of both fronts. Scout's
settings were chosen on the tasks of `practice`, and are measured on the others.
"""

import argparse
import math
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

import moocore
import numpy as np
import optuna
from scipy.stats import binomtest
from threadpoolctl import threadpool_limits

import lowbudget
from benchmarks.measuring import verdict
from lowbudget.core.space import Array


class Task(NamedTuple):
    name: str
    dim: int
    function: Callable[[Array], list[float]]
    """The objectives at a point of the unit cube."""
    budget: int = 40


def _dtlz2(count: int, rng: np.random.Generator) -> Task:
    """Deb et al. (2005), with its best points moved off the centre."""
    best = rng.uniform(0.15, 0.85, 4)

    def function(x: Array) -> list[float]:
        angles, radius = x[: count - 1] * math.pi / 2, 1 + ((x[count - 1 :] - best) ** 2).sum()
        return list(radius * np.append(1, np.cos(angles).cumprod()) * np.append(np.sin(angles), 1))

    return Task(f"DTLZ2, {count} objectives", count + 3, function)


def _zdt(number: int, rng: np.random.Generator) -> Task:
    """Zitzler et al. (2000), with its best points moved off the bounds."""
    best = rng.uniform(0.1, 0.9, 4)

    def function(x: Array) -> list[float]:
        height = 1 + 9 * np.abs(x[1:] - best).mean()
        ripple = (number == 3) * x[0] * math.sin(10 * math.pi * x[0])
        return [x[0], height - math.sqrt(x[0] * height) - ripple]

    return Task(f"ZDT{number}", 5, function)


def _bowls(count: int, dim: int, rng: np.random.Generator) -> Task:
    centres = rng.uniform(0.1, 0.9, (count, dim))
    turns = rng.normal(size=(count, dim, dim)) * np.logspace(0, 1, dim)[:, None]

    def function(x: Array) -> list[float]:
        return [((turn @ (x - centre)) ** 2).sum() for turn, centre in zip(turns, centres, strict=True)]

    return Task(f"{count} turned bowls", dim, function)


def _branin_currin(x: Array) -> list[float]:
    a, b = 15 * x[0] - 5, 15 * x[1]
    branin = (b - 0.1292 * a**2 + 1.5915 * a - 6) ** 2 + 9.602 * math.cos(a) + 10
    ratio = np.polyval([2300, 1900, 2092, 60], x[0]) / np.polyval([100, 500, 4, 20], x[0])
    return [branin, (1 - math.exp(-0.5 / max(x[1], 1e-9))) * float(ratio)]


def _truss(x: Array) -> list[float]:
    """The volume and the displacement of a truss of four bars (Cheng and Li, 1999)."""
    root = math.sqrt(2)
    areas = (low := np.array([1, root, root, 1])) + x * (3 - low)
    return [areas @ [2, root, root, 1], (2 * np.array([1, root, -root, 1]) / areas).sum()]


def _kursawe(x: Array) -> list[float]:
    x = 10 * x - 5
    return [-10 * np.exp(-0.2 * np.hypot(x[:-1], x[1:])).sum(), (np.abs(x) ** 0.8 + 5 * np.sin(x**3)).sum()]


def _bbob(number: int, rng: np.random.Generator) -> Task:
    import cocoex

    options = f"dimensions: 5 function_indices: {number} instance_indices: {rng.integers(1, 16)}"
    problem = cocoex.Suite("bbob-biobj", "", options).get_problem(0)
    return Task(f"bbob-biobj f{number}", 5, lambda x: list(problem(10 * x - 5)))


def practice(rng: np.random.Generator) -> Iterator[Task]:
    yield Task("Branin and Currin", 2, _branin_currin, 25)
    yield from (_zdt(1, rng), _dtlz2(3, rng), _bowls(2, 6, rng), _bowls(4, 4, rng), _bbob(6, rng))


def tasks(rng: np.random.Generator) -> Iterator[Task]:
    yield from (Task("four-bar truss", 4, _truss, 25), Task("Kursawe", 3, _kursawe))
    yield from (_zdt(3, rng), _dtlz2(2, rng), _dtlz2(5, rng), _bowls(3, 8, rng))
    yield from (_bbob(number, rng) for number in (4, 17, 33, 50))


def by_scout(task: Task, seed: int) -> Array:
    names = [f"f{at}" for at in range(len(task.function(np.full(task.dim, 0.5))))]
    result = lowbudget.minimize(
        lambda x: dict(zip(names, task.function(x), strict=True)),
        [(0, 1)] * task.dim,
        objective=dict.fromkeys(names, "min"),
        budget=task.budget,
        seed=seed,
    )
    if not result.success:
        raise RuntimeError(result.message)
    return result.front[[f"y.{name}" for name in names]].to_numpy()


def by_optuna(task: Task, seed: int, count: int) -> Array:
    study = optuna.create_study(directions=["minimize"] * count)
    study.sampler = type(study.sampler)(seed=seed)  # type: ignore[call-arg]
    study.optimize(
        lambda trial: task.function(
            np.array([trial.suggest_float(f"x{at}", 0, 1) for at in range(task.dim)])
        ),
        task.budget,
    )
    return np.array([trial.values for trial in study.best_trials])


def share(ours: Array, theirs: Array) -> float:
    """Our part of the sum of the two hypervolumes."""
    both = np.vstack([ours, theirs])
    reference = both.max(axis=0) + 0.1 * np.ptp(both, axis=0)
    own, other = (moocore.hypervolume(each, ref=reference) for each in (ours, theirs))
    return own / (own + other)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=1000)
    given, wins = parser.parse_args(), dict[str, list[bool]]()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with threadpool_limits(1):
        for seed in range(given.first_seed, given.first_seed + given.seeds):
            for task in tasks(np.random.default_rng(seed)):
                ours = by_scout(task, seed)
                is_won = share(ours, by_optuna(task, seed, ours.shape[1])) > 0.5
                wins.setdefault(f"{task.name}, {task.budget} evaluations", []).append(is_won)
    for name, each in wins.items():
        print(f"  {name}: {sum(each)} wins in {len(each)}")
    won = np.array(list(wins.values()))
    low, high = binomtest(int(won.sum()), won.size).proportion_ci()
    shown = f"{won.mean():.2f} (95% interval on these tasks {low:.2f} to {high:.2f})"
    return int(not verdict("Winning rate with several objectives", shown, "above 0.5", low > 0.5))


if __name__ == "__main__":
    sys.exit(main())
