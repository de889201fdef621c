"""No adapter slows its library: `python -m benchmarks.adapter_overhead [NAME ...]`.

Times a whole run of ours against the library's own call, which must find the same best value.
Both take 100 evaluations of BBOB's f8 in 10-D. The figure is the median difference of pairs that
are run back to back, so it includes the run's counting, isolation and record.
"""

import gc
import math
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import ioh
import numpy as np

from benchmarks.measuring import verdict
from lowbudget.benchmark.run import run
from lowbudget.campaign.isolation import prepare
from lowbudget.components.contracts import Optimizer
from lowbudget.components.spec import Configured, RunSpec, shipped_optimizer, shipped_problem
from lowbudget.core.objective import Objective
from lowbudget.core.seeds import Stream, generator, library_seed
from lowbudget.optimizers.asktell import AskTell, Session
from lowbudget.optimizers.parameters import variable_names
from lowbudget.optimizers.surroundings import Silence

FUNCTION, DIM, BUDGET = 8, 10, 100
SECONDS_EACH, LEAST_PAIRS = 4.0, 100
LIMIT = 30e-6

Function = Callable[[Any], float]
Direct = Callable[[Function, np.random.Generator], object]


class Spent(BaseException):
    """Cuts off a library that would overshoot."""


def nlopt_call(algorithm: str, f: Function, rng: np.random.Generator) -> None:
    import nlopt

    solver = nlopt.opt(getattr(nlopt, algorithm), DIM)
    solver.set_min_objective(lambda x, _: f(x))
    solver.set_initial_step(2.0)
    if algorithm == "LN_BOBYQA":
        solver.set_lower_bounds(-5.0)
        solver.set_upper_bounds(5.0)
    solver.optimize(np.zeros(DIM))


def scipy_call(method: str, options: dict[str, float], f: Function, rng: np.random.Generator) -> None:
    from scipy.optimize import minimize

    minimize(f, np.zeros(DIM), method=method, bounds=[(-5, 5)] * DIM, options=options)


def pycma_call(function: str, f: Function, rng: np.random.Generator) -> None:
    import cma

    options = {"seed": math.nan, "randn": lambda *shape: rng.standard_normal(shape), "verbose": -9}
    getattr(cma, function)(f, np.zeros(DIM), 2.0, options | {"bounds": [-5, 5]})


def nevergrad_call(algorithm: str, f: Function, rng: np.random.Generator) -> None:
    import nevergrad as ng

    array = ng.p.Array(shape=(DIM,), lower=-5.0, upper=5.0)
    array.random_state = np.random.RandomState(library_seed(rng))
    optimizer = ng.optimizers.registry[algorithm](array, budget=BUDGET)
    while True:  # Its own `minimize` is slower than this.
        candidate = optimizer.ask()
        optimizer.tell(candidate, f(candidate.value))


def optuna_call(f: Function, rng: np.random.Generator) -> None:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=library_seed(rng), n_startup_trials=BUDGET)
    study, names = optuna.create_study(sampler=sampler), variable_names(DIM)
    while True:
        trial = study.ask()
        study.tell(trial, f([trial.suggest_float(name, -5, 5) for name in names]))


def hyperopt_call(f: Function, rng: np.random.Generator) -> None:
    from hyperopt import fmin, hp, tpe

    space = [hp.uniform(name, -5.0, 5.0) for name in variable_names(DIM)]
    fmin(f, space, partial(tpe.suggest, n_startup_jobs=BUDGET), BUDGET, rstate=rng, verbose=False)


def bare_loop(f: Function, rng: np.random.Generator) -> None:
    for point in rng.uniform(-5, 5, (BUDGET, DIM)):
        f(point)


class Drawn(Session):
    def __init__(self, rng: np.random.Generator) -> None:
        self._points = iter(rng.uniform(-5, 5, (BUDGET, DIM)))

    def ask(self) -> tuple[None, Any]:
        return None, next(self._points)

    def tell(self, *_told: object) -> None:
        """It learns nothing."""


@dataclass(frozen=True)
class Bridged(AskTell):
    """What the adapters of Ax, SMAC and Optuna's GP add, around a library that takes no time.

    Those think for 60 ms to 1 s a step, in which no timing could find 30 µs.
    """

    def surroundings(self, rng: np.random.Generator) -> Silence:
        return Silence("library")

    def session(self, objective: Objective, rng: np.random.Generator) -> Session:
        return Drawn(rng)


CALLS: dict[str, Direct] = {
    "bobyqa": partial(nlopt_call, "LN_BOBYQA"),
    "newuoa": partial(nlopt_call, "LN_NEWUOA"),
    "slsqp": partial(scipy_call, "SLSQP", {"ftol": 1e-11}),
    "cobyqa": partial(scipy_call, "COBYQA", {"initial_tr_radius": 2.0}),
    "cmafmin2": partial(pycma_call, "fmin2"),
    "lqcma": partial(pycma_call, "fmin_lq_surr2"),
    "oneplusone": partial(nevergrad_call, "OnePlusOne"),
    "cma": partial(nevergrad_call, "OldCMA"),
    "cobyla": partial(nevergrad_call, "Cobyla"),
    "optuna": optuna_call,
    "hyperopt": hyperopt_call,
    "bridge": bare_loop,
}


def chosen(name: str) -> Configured[Optimizer]:
    if name == "bridge":
        return replace(shipped_optimizer("random"), component=Bridged())
    # The Parzen estimators are timed without their models, whose cost would only add noise.
    return shipped_optimizer(name, **({"n_init": BUDGET} if name in ("optuna", "hyperopt") else {}))


def best_of(direct: Direct) -> float:
    problem, values = ioh.get_problem(FUNCTION, 1, DIM), []

    def f(x: Any) -> float:
        values.append(problem(x.tolist() if isinstance(x, np.ndarray) else x))
        if len(values) == BUDGET:
            raise Spent
        return values[-1]

    with suppress(Spent):
        direct(f, generator(0, Stream.OPTIMIZER, 0))
    return min(values)


def timed(call: Callable[[], object]) -> float:
    gc.collect()  # Else each call would pay for the garbage of the one before.
    began = time.process_time()
    call()
    return (time.process_time() - began) / BUDGET


def compare(name: str) -> bool:
    spec = RunSpec(chosen(name), shipped_problem(f"bbob/f{FUNCTION}", dim=DIM), BUDGET, 0)
    prepare(spec.optimizer.component)
    ours, theirs = lambda: run(spec).record.best, partial(best_of, CALLS[name])
    if ours() != theirs():
        raise RuntimeError(f"{name} and its library do different work: {ours()} against {theirs()}")
    gc.freeze()
    pairs: list[tuple[float, float]] = []
    end = time.process_time() + SECONDS_EACH
    while len(pairs) < LEAST_PAIRS or time.process_time() < end:
        pairs += [(timed(ours), timed(theirs)), (timed(theirs), timed(ours))[::-1]]
    differences = [one - other for one, other in pairs]
    low, extra, high = statistics.quantiles(differences)
    error = 0.93 * (high - low) / math.sqrt(len(pairs))  # The standard error of a median.
    own = statistics.median(other for _, other in pairs)
    figure = f"{extra * 1e6:.0f} ± {error * 1e6:.0f} µs an evaluation, on top of {own * 1e6:.0f}"
    return verdict(name, figure, "under 30 µs", extra < LIMIT)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    results = [compare(name) for name in sys.argv[1:] or CALLS]
    sys.exit(0 if all(results) else 1)
