"""Libraries on whole numbers, constraints and noise, each called as its own manual advises.

These are the cases in which an adapter departs from that call, so that no test can compare their points.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

import numpy as np

from lowbudget.components.contracts import Problem
from lowbudget.core.history import History
from lowbudget.core.measurement import measure
from lowbudget.core.objective import Objective, Stop
from lowbudget.core.seeds import library_seed
from lowbudget.core.space import Space
from lowbudget.core.trial import Trial

Function = Callable[[Any], Trial]
Direct = Callable[[Function, Space, int, int], object]
"""Takes the function, its space, the budget and a seed."""


def hyperopt(f: Function, space: Space, budget: int, seed: int) -> None:
    """We give the ends of a whole number their full share."""
    from hyperopt import fmin, hp, tpe

    ranges = [
        (hp.uniformint if each.count < math.inf else hp.uniform)(key, each.low, each.high)
        for key, each in zip(space.keys, space.variables, strict=True)
    ]
    fmin(lambda x: f(x).value, ranges, tpe.suggest, budget, rstate=np.random.default_rng(seed), verbose=False)


def pycma(f: Function, space: Space, budget: int, seed: int) -> None:
    """We keep the usual population, which it enlarges for whole numbers."""
    import cma

    options = {
        "integer_variables": [at for at, each in enumerate(space.variables) if each.count < math.inf],
        "bounds": [space.lower, space.upper],
        "CMA_stds": space.upper - space.lower,
        "seed": seed + 1,
        "verbose": -9,
    }
    cma.fmin2(lambda x: f(x).value, (space.lower + space.upper) / 2, 0.2, options, restarts=9)


def nevergrad(algorithm: str, f: Function, space: Space, budget: int, seed: int) -> None:
    """We widen whole numbers by half a step, and use our penalty for constraints in place of its own."""
    import nevergrad as ng

    scalars = [ng.p.Scalar(lower=each.low, upper=each.high) for each in space.variables]
    for scalar, variable in zip(scalars, space.variables, strict=True):
        if variable.count < math.inf:
            scalar.set_integer_casting()
    parameter = ng.p.Tuple(*scalars)
    parameter.random_state = np.random.RandomState(seed)
    optimizer = ng.optimizers.registry[algorithm](parameter, budget=budget)
    while True:
        trial = f((candidate := optimizer.ask()).value)
        optimizer.tell(candidate, trial.value, list(trial.excesses) or None)


def lagrangian(fmin: str, f: Function, space: Space, budget: int, seed: int) -> None:
    """We use our penalty in place of pycma's augmented Lagrangian."""
    import cma

    at = lru_cache(1)(f)  # It asks for the loss and for the constraints in separate calls.
    fitness = cma.ConstrainedFitnessAL(
        lambda x: at(tuple(x)).value, lambda x: list(at(tuple(x)).excesses), logging=0, archives=False
    )
    options = {"bounds": [space.lower, space.upper], "seed": seed + 1, "verbose": -9}
    getattr(cma, fmin)(fitness, np.zeros(space.dim), 2, options, restarts=9, callback=fitness.update)


def pycma_under_noise(objective: Objective, rng: np.random.Generator) -> None:
    """We leave out its noise handler, which repeats points."""
    import cma

    options = {"bounds": [-5, 5], "seed": library_seed(rng), "verbose": -9}
    cma.fmin2(objective, objective.x0, 2, options, noise_handler=cma.NoiseHandler(objective.dim))


def wizard_under_noise(objective: Objective, rng: np.random.Generator, algorithm: str) -> None:
    """We do not tell it of the noise, for which it would choose a method that is slow to start."""
    import nevergrad as ng

    parameter = ng.p.Array(shape=(objective.dim,), lower=-5, upper=5)
    parameter.random_state = np.random.RandomState(library_seed(rng))
    parameter.function.deterministic = False
    optimizer = ng.optimizers.registry[algorithm](parameter, budget=objective.remaining)
    while objective.remaining:
        optimizer.tell(candidate := optimizer.ask(), objective(candidate.value))


def bads_under_noise(objective: Objective, rng: np.random.Generator) -> None:
    """We shorten its design, and keep no evaluations back for its last point."""
    from pybads import BADS

    options = {"display": "off", "show_tips": False, "uncertainty_handling": True}
    options |= {"max_fun_evals": objective.remaining, "random_seed": library_seed(rng)}
    box = objective.lower, objective.upper
    BADS(objective, objective.x0, *box, *(0.8 * end for end in box), options=options).optimize()


UNDER_NOISE: dict[str, dict[str, str]] = {
    "bads": {"target": f"{__name__}:bads_under_noise"},
    "cmafmin2": {"target": f"{__name__}:pycma_under_noise"},
    "ngopt": {"target": f"{__name__}:wizard_under_noise", "algorithm": "NGOpt"},
    "ngopt16": {"target": f"{__name__}:wizard_under_noise", "algorithm": "NGOpt16"},
}
"""Options of the optimizer `custom`, so that lowbudget recommends the point on both sides."""

CALLS: dict[tuple[str, str], Direct] = {
    ("cmafmin2", "mixint"): pycma,
    ("cmafmin2", "constrained"): partial(lagrangian, "fmin2"),
    ("lqcma", "constrained"): partial(lagrangian, "fmin_lq_surr2"),
    ("hyperopt", "mixint"): hyperopt,
    ("ngopt", "mixint"): partial(nevergrad, "NGOpt"),
    ("ngopt", "constrained"): partial(nevergrad, "NGOpt"),
    ("oneplusone", "mixint"): partial(nevergrad, "OnePlusOne"),
    ("oneplusone", "constrained"): partial(nevergrad, "OnePlusOne"),
}
"""By the optimizer and the suite."""


def best_of(direct: Direct, problem: Problem, budget: int, seed: int) -> float:
    """The best feasible value, which is infinite if there is none."""
    space, instance = problem.space, problem.open(seed)
    history = History(space, problem.goal)

    def f(values: Any) -> Trial:
        x = np.array(values, float)
        made = measure(instance.evaluate, x, history.spent)
        history.put(trial := Trial(history.last_id + 1, x, space, state="done", measurement=made))
        if history.spent == budget:
            raise Stop
        return trial

    with suppress(Stop):
        direct(f, space, budget, seed)
    return history.least
