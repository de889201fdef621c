"""The final set, on which nothing was tuned, and how its results are summed up.

Scout's constants were chosen on BBOB instances below 10,000, and on seeds 100 to 109 elsewhere.
"""

from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

import numpy as np

import lowbudget
from benchmarks.measuring import timed_run
from lowbudget.components.contracts import Problem
from lowbudget.components.spec import Configured, shipped_optimizer, shipped_problem
from lowbudget.core.space import Array
from lowbudget.core.targets import TARGETS, share_reached
from lowbudget.problems.gym.suite import TASKS

FIRST_SEED = 20_000
"""Seed s runs on BBOB instance s + 1."""
FUNCTIONS = np.arange(1, 25)
GENERAL = (FUNCTIONS >= 6) & (FUNCTIONS != 20)
"""Without the sums of one-variable terms, and without f20, which a lucky step size can win."""
_MAX_DIM_AT_FACTOR_1 = 50

Change = Callable[[Any, Array], float]
"""From a value and its point to the value that the optimizer gets."""


class Estimate(NamedTuple):
    value: float
    error: float

    def __str__(self) -> str:
        return f"{self.value:+.3f} ± {self.error:.3f}"


def seeds(count: int) -> range:
    return range(FIRST_SEED, FIRST_SEED + count)


def shares(optimizer: str, dim: int, budget: str, instances: int) -> Array:
    """The share of targets reached: a row for each BBOB function, and a column for each instance."""
    chosen = shipped_optimizer(optimizer)
    problems = [shipped_problem(f"bbob/f{function}", dim=dim) for function in FUNCTIONS]
    runs = [timed_run(chosen, problem, budget, seed)[0] for problem in problems for seed in seeds(instances)]
    return np.reshape([share_reached([record.regret]) for record in runs], (len(problems), instances))


def shown_shares(optimizer: str, dim: int, instances: int, change: Change) -> Array:
    """The same at 10·D with changed values, of the targets that 6 digits can show."""

    def share(function: int, seed: int) -> float:
        opened = shipped_problem(f"bbob/f{function}", dim=dim).component.open(seed)
        found = lowbudget.minimize(
            lambda x: change(opened.evaluate(x, 0), x),
            [(-5, 5)] * dim,
            budget="10d",
            optimizer=optimizer,
            seed=seed,
        )
        shown = TARGETS[10 ** (np.floor(np.log10(abs(opened.optimum) or 1)) - 5) <= TARGETS]
        return np.mean(opened.evaluate(found.x, 0) - opened.optimum <= shown)

    return np.array([[share(function, seed) for seed in seeds(instances)] for function in FUNCTIONS])


def lead(ours: Array, theirs: Array) -> Estimate:
    """The mean paired difference. The functions are fixed, so only the instances add to its error."""
    differences = ours - theirs
    return Estimate(differences.mean(), np.sqrt(differences.var(axis=1, ddof=1).mean() / differences.size))


def average(estimates: list[Estimate]) -> Estimate:
    values, errors = np.array(estimates).T
    return Estimate(values.mean(), np.linalg.norm(errors) / len(errors))


def mean_of(samples: list[float] | Array) -> Estimate:
    return Estimate(np.mean(samples), np.std(samples, ddof=1) / np.sqrt(len(samples)))


def gym_problems() -> list[Configured[Problem]]:
    """The paper's nine problems at factor 1 and eleven at factor 3."""
    return [
        shipped_problem(f"gym/{name}", neural_factor=factor)
        for factor, (name, task) in product((1, 3), TASKS.items())
        if factor == 3 or task.shape.dim(1) < _MAX_DIM_AT_FACTOR_1
    ]


def losses(optimizer: str, problem: Configured[Problem], budget: int, runs: int) -> list[float]:
    return [timed_run(shipped_optimizer(optimizer), problem, budget, seed)[0].loss for seed in seeds(runs)]


def win(ours: list[float], theirs: list[float]) -> float:
    """As in the paper: the lower mean over the seeds that both ran wins the case, and a tie is half."""
    return float(1 + np.sign(np.mean(theirs) - np.mean(ours[: len(theirs)]))) / 2
