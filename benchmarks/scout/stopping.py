"""Scout's early stopping against Optuna's default, which is TPE with the median pruner, for the same steps.

python -m benchmarks.scout.stopping [--seeds N] [--first-seed N]

Neither starts a trial unless it could finish. Scout without stopping shows what the stopping itself gains.
The rule was tuned on `tuning_tasks`, and is measured on `tasks`.
"""

import argparse
import math
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import optuna
from sklearn import datasets
from threadpoolctl import threadpool_limits

import lowbudget
from benchmarks.measuring import verdict
from lowbudget.core.space import Array

STEPS = 27
_MADE = {
    "friedman": partial(datasets.make_friedman1, 500, noise=0.5, random_state=0),
    "clusters": partial(datasets.make_classification, 500, n_informative=6, n_classes=4, random_state=0),
}


class Task(NamedTuple):
    name: str
    dim: int
    losses: Callable[[Array], Iterator[float]]
    """The learning curve at a point of the unit cube."""
    budget: int


@cache
def _data(name: str) -> tuple[Array, Array]:
    load = _MADE.get(name) or partial(getattr(datasets, f"load_{name}"), return_X_y=True)
    features, target = load()
    features = (features - features.mean(axis=0)) / (features.std(axis=0) + 1e-9)
    is_regression = name in ("diabetes", "friedman")
    wanted = ((target - target.mean()) / target.std())[:, None] if is_regression else np.eye(10)[target]
    rows = np.random.default_rng(0).permutation(len(target))[:500]
    return features[rows].astype("f4"), wanted[rows][:, wanted.any(axis=0)].astype("f4")


def _network(name: str, seed: int, u: Array) -> Iterator[float]:
    """One hidden layer, trained by momentum on the squared error. Its validation loss after each epoch."""
    (features, wanted), rng = _data(name), np.random.default_rng(seed)
    rate, decay, scale = 10 ** (np.array([-3.5, -6, -2]) + u[:3] * [3.5, 5, 2.3])
    momentum, width, batch = 1 - 10 ** (-1.5 * u[3]), round(4 * 16 ** u[4]), round(32 * 4 ** u[5])
    train, test = np.array_split(rng.permutation(len(features)), 2)
    sizes = (features.shape[1], width), (width, wanted.shape[1])
    first, second = weights = [scale * rng.standard_normal(size) / math.sqrt(size[0]) for size in sizes]
    speeds = [np.zeros(size) for size in sizes]
    for _ in range(STEPS):
        for rows in np.array_split(rng.permutation(train), math.ceil(len(train) / batch)):
            hidden = np.tanh(features[rows] @ first)
            error = (hidden @ second - wanted[rows]) / len(rows)
            slopes = features[rows].T @ (error @ second.T * (1 - hidden**2)), hidden.T @ error
            for weight, speed, slope in zip(weights, speeds, slopes, strict=True):
                speed *= momentum
                speed -= rate * (slope + decay * weight).clip(-10, 10)
                weight += speed
        yield float(((np.tanh(features[test] @ first) @ second - wanted[test]) ** 2).sum(axis=1).mean())


def _formula(name: str, dim: int, crossing: float, noise: float, budget: int, seed: int) -> Task:
    """A rippled bowl that each curve sinks to. With `crossing`, the best points are the slowest to."""
    rng = np.random.default_rng([seed, dim])
    best, weights = rng.uniform(0.05, 0.95, dim), 10 ** rng.uniform(-1, 0.5, dim)

    def losses(u: Array) -> Iterator[float]:
        floor = float(weights @ ((u - best) ** 2 + 0.01 * (1 - np.cos(15 * (u - best)))))
        pace = 2 * 3 ** (crossing * math.exp(-3 * floor) + 0.3 * u[0])
        wobble = np.random.default_rng(list(u.view("u4"))).normal(0, noise, STEPS)
        for step in range(1, STEPS + 1):
            yield floor + (2 + wobble[step - 1] * 10) * math.exp(-step / pace) * (1 - step / STEPS)

    return Task(name, dim, losses, budget)


def tuning_tasks(seed: int) -> Iterator[Task]:
    yield Task("a network on digits", 6, partial(_network, "digits", seed), 15)
    yield Task("a network on breast cancer", 6, partial(_network, "breast_cancer", seed), 12)
    yield Task("a network on diabetes", 6, partial(_network, "diabetes", seed), 20)
    yield Task("a network on wine", 6, partial(_network, "wine", seed), 15)
    yield _formula("curves that cross a little", 5, 0.5, 0.01, 15, seed)


def tasks(seed: int) -> Iterator[Task]:
    yield Task("a network on iris", 6, partial(_network, "iris", seed), 12)
    yield Task("a network on Friedman's function", 6, partial(_network, "friedman", seed), 20)
    yield Task("a network on clusters", 6, partial(_network, "clusters", seed), 15)
    yield _formula("curves that keep their order", 8, 0, 0.005, 15, seed)
    yield _formula("curves that cross", 4, 1.5, 0.005, 15, seed)


def by_scout(task: Task, seed: int, steps: int | None = STEPS) -> float:
    def train(u: Array) -> float:
        for loss in task.losses(u):
            lowbudget.progress(loss)
        return loss

    return lowbudget.minimize(train, [(0, 1)] * task.dim, steps=steps, budget=task.budget, seed=seed).fun


def by_optuna(task: Task, seed: int) -> float:
    study, left = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed)), task.budget * STEPS

    def train(trial: optuna.Trial) -> float:
        nonlocal left
        u = np.array([trial.suggest_float(f"x{at}", 0, 1) for at in range(task.dim)])
        for step, loss in enumerate(task.losses(u), 1):
            left -= 1
            trial.report(loss, step)
            if step < STEPS and trial.should_prune():
                raise optuna.TrialPruned
        return loss

    while left >= STEPS:
        study.optimize(train, 1)
    return study.best_value


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=2000)
    given = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    found: dict[str, list[list[float]]] = {}
    with threadpool_limits(1):
        for seed in range(given.first_seed, given.first_seed + given.seeds):
            for task in tasks(seed):
                losses = [by_scout(task, seed), by_optuna(task, seed), by_scout(task, seed, None)]
                found.setdefault(f"{task.name}, budget {task.budget}", []).append(losses)
    table, met = np.array(list(found.values())), True
    for column, rival in ((1, "Optuna's default"), (2, "scout without stopping")):
        wins = (1 + np.sign(table[..., column] - table[..., 0])) / 2
        for name, own in zip(found, wins, strict=True):
            print(f"  {name}: {own.sum():g} wins in {len(own)}")
        rate, error = wins.mean(), wins.mean(axis=0).std(ddof=1) / math.sqrt(given.seeds)
        shown = f"{rate:.2f} ± {error:.2f}"
        if column == 1:
            met = verdict(f"Winning rate against {rival}", shown, "above 0.5", rate - 2 * error > 0.5)
        else:
            print(f"Winning rate against {rival}: {shown}")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
