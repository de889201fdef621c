"""Scout against Optuna's default sampler on problems with conditions, and on mixtures.

python -m benchmarks.scout.structured [--seeds N] [--first-seed N]

Optuna is called as its users would: with an `if` around each variable that has a condition. It cannot state a
sum, so each share is -log(u), divided by the sum of all. Uniform numbers u then give uniform mixtures.
"""

import argparse
import math
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import optuna
from threadpoolctl import threadpool_limits

import lowbudget
from benchmarks.measuring import verdict
from benchmarks.scout.suites import Estimate
from examples import choose_model
from lowbudget import Choice, Float, Int
from lowbudget.core.variables import Variable


class Task(NamedTuple):
    name: str
    variables: dict[str, Variable]
    function: Callable[..., float]
    budget: int
    is_mixture: bool = False


def _tree(name: str, sizes: tuple[int, ...], ripple: float, budget: int, rng: np.random.Generator) -> Task:
    """Branches of so many variables, and one that they share. Each is a bowl with a floor of its own."""
    variables: dict[str, Variable] = {"branch": Choice(*range(len(sizes))), "shared": Float(0, 1)}
    for branch, size in enumerate(sizes):
        variables |= {f"x{branch}_{at}": Float(0, 1, when={"branch": branch}) for at in range(size)}
    best = dict(zip(variables, rng.uniform(0.05, 0.95, len(variables)), strict=True))
    weights = dict(zip(variables, 10 ** rng.uniform(-0.5, 0.7, len(variables)), strict=True))
    floors = rng.uniform(0, 0.5, len(sizes)) + 0.3 * (np.array(sizes) == 0)

    def function(branch: int, **own: float) -> float:
        gaps = {key: value - best[key] for key, value in own.items()}
        bowl = sum(weights[key] * gap**2 + ripple * (1 - math.cos(20 * gap)) for key, gap in gaps.items())
        return float(floors[branch] + bowl)

    return Task(name, variables, function, budget)


def _options(rng: np.random.Generator) -> Task:
    """Five options, each with a level. One gains only near its best level, and some never do."""
    variables: dict[str, Variable] = {}
    for at in range(5):
        variables |= {
            f"use{at}": Choice(False, True),
            f"level{at}": Int(1, 64, log=True, when={f"use{at}": True}),
        }
    gains, best = rng.uniform(-0.3, 1, 5), rng.uniform(0, 6, 5)

    def function(**own: int) -> float:
        used = [at for at in range(5) if own[f"use{at}"]]
        return float(sum((math.log2(own[f"level{at}"]) - best[at]) ** 2 / 8 - gains[at] for at in used))

    return Task("five options with levels", variables, function, 40)


def _blend(name: str, count: int, step: float | None, budget: int, rng: np.random.Generator) -> Task:
    """Scheffé's special cubic model with random factors, as is fitted to experiments on mixtures."""
    single, pairs = rng.normal(0, 1, count), np.triu(rng.normal(-2, 4, (count, count)), 1)
    triples = [(rng.choice(count, 3, replace=False), rng.normal(0, 20)) for _ in range(count)]

    def function(**shares: float) -> float:
        x = np.array(list(shares.values()))
        return float(single @ x + x @ pairs @ x + sum(factor * x[at].prod() for at, factor in triples))

    return Task(name, {f"s{at}": Float(0, 1, step=step) for at in range(count)}, function, budget, True)


def _recipe(count: int, budget: int, rng: np.random.Generator) -> Task:
    """The best recipe has some of every part, so that finding the corners does not help."""
    best, weights = rng.dirichlet(np.full(count, 3)), 10 ** rng.uniform(-0.5, 0.5, count)

    def function(**shares: float) -> float:
        return float(weights @ (np.sqrt(list(shares.values())) - np.sqrt(best)) ** 2)

    variables: dict[str, Variable] = {f"s{at}": Float(0, 1) for at in range(count)}
    return Task(f"{count} shares, all needed", variables, function, budget, True)


def _model_error(**params: Any) -> float:
    return choose_model.assess(**params)["error"]


def tasks(seed: int) -> Iterator[Task]:
    rng = np.random.default_rng(seed)
    yield _tree("three smooth branches", (3, 3, 3), 0, 40, rng)
    yield _tree("four rippled branches", (0, 1, 2, 4), 0.05, 30, rng)
    yield _options(rng)
    yield Task("four scikit-learn models", choose_model.VARIABLES, _model_error, 30)
    yield _blend("3 shares", 3, None, 15, rng)
    yield _blend("5 shares in steps", 5, 0.05, 20, rng)
    yield _blend("12 shares", 12, None, 40, rng)
    yield _recipe(6, 30, rng)


def by_scout(task: Task, seed: int) -> float:
    sums = [f"{' + '.join(task.variables)} == 1"] * task.is_mixture
    keys: dict[str, Any] = {"variables": task.variables, "constraints": sums, "budget": task.budget}
    return lowbudget.minimize(task.function, seed=seed, **keys).fun


def _shares(task: Task, trial: optuna.Trial) -> dict[str, Any]:
    shares = -np.log([trial.suggest_float(name, 1e-12, 1 - 1e-12) for name in task.variables])
    shares /= shares.sum()
    if step := getattr(task.variables["s0"], "step", None):  # by the largest remainder
        steps, rests = np.divmod(shares, step)
        steps[np.argsort(-rests)[: round(1 / step - steps.sum())]] += 1
        shares = steps * step
    return dict(zip(task.variables, shares.tolist(), strict=True))


def _suggested(task: Task, trial: optuna.Trial) -> dict[str, Any]:
    params: dict[str, Any] = {}
    for name, each in task.variables.items():
        if not all(parent in params and params[parent] in values for parent, values in each.when):
            continue
        if isinstance(each, Choice):
            last = len(each.values) - 1
            at = (
                trial.suggest_int(name, 0, last)
                if each.ordered
                else trial.suggest_categorical(name, range(last + 1))
            )
            params[name] = each.values[at]
        elif isinstance(each, Int):
            params[name] = trial.suggest_int(name, int(each.low), int(each.high), log=each.log)
        else:
            params[name] = trial.suggest_float(name, each.low, each.high, log=each.log)
    return params


def by_optuna(task: Task, seed: int) -> float:
    study, suggest = (
        optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed)),
        _shares if task.is_mixture else _suggested,
    )
    study.optimize(lambda trial: task.function(**suggest(task, trial)), task.budget)
    return study.best_value


def _rate(wins: list[float]) -> Estimate:
    return Estimate(float(np.mean(wins)), float(np.std(wins, ddof=1) / math.sqrt(len(wins))))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--first-seed", type=int, default=1000)
    given = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    wins: dict[bool, dict[str, list[float]]] = {False: {}, True: {}}
    with threadpool_limits(1):
        for seed in range(given.first_seed, given.first_seed + given.seeds):
            for task in tasks(seed):
                ours, theirs = by_scout(task, seed), by_optuna(task, seed)
                win = 0.5 if math.isclose(ours, theirs, abs_tol=1e-12) else float(ours < theirs)
                wins[task.is_mixture].setdefault(f"{task.name}, {task.budget} evaluations", []).append(win)
    met = True
    for kind, own in zip(("conditions", "mixtures"), wins.values(), strict=True):
        for name, each in own.items():
            print(f"  {name}: {sum(each):g} wins in {len(each)}")
        rate = _rate(np.mean(list(own.values()), axis=0).tolist())
        met &= verdict(
            f"Winning rate with {kind}",
            f"{rate.value:.2f} ± {rate.error:.2f}",
            "above 0.5",
            rate.value - 2 * rate.error > 0.5,
        )
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
