"""Libraries on whole numbers and constraints, each called as its own manual advises.

These are the cases in which an adapter departs from that call, so that no test can compare their points.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from lowbudget.components.contracts import Problem
from lowbudget.core.history import History, Trial
from lowbudget.core.measurement import measure
from lowbudget.core.objective import Stop
from lowbudget.core.space import Space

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


CALLS: dict[tuple[str, str], Direct] = {
    ("cmafmin2", "mixint"): pycma,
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
