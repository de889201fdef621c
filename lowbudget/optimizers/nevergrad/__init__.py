"""Any optimizer of nevergrad's registry, by ask and tell."""

import warnings
from contextlib import closing, redirect_stdout
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from lowbudget.core.component import Optimizer
from lowbudget.core.errors import UsageError, unknown
from lowbudget.core.library import Library
from lowbudget.core.objective import Objective
from lowbudget.core.seeds import library_seed
from lowbudget.optimizers.bridge import for_a_surrogate, until_spent
from lowbudget.optimizers.nevergrad.repairs import Threads, repaired
from lowbudget.optimizers.pycma import PYCMA
from lowbudget.optimizers.starts import start_is_due

_NEVERGRAD = Library("nevergrad", ("nevergrad",))
_SCIPY = Library("scipy", ("scipy._lib.pyprima",))  # COBYLA imports it only at its first call
_SKLEARN = Library("scikit-learn", ("sklearn.linear_model",))
_ANY = (PYCMA, _SCIPY, _SKLEARN)

_BACKENDS: dict[str, tuple[Library, ...]] = {
    "BO": (Library("bayesian-optimization"), _SCIPY, _SKLEARN),
    "Cobyla": (_SCIPY,),
    "DE": (),
    "DiagonalCMA": (PYCMA,),
    "GeneticDE": (),
    "MetaModel": _ANY,
    "MetaRecentering": (),
    "MetaTuneRecentering": (),
    "MixDeterministicRL": (PYCMA,),
    "MultiCMA": (PYCMA,),
    "MultiScaleCMA": (PYCMA,),
    "NGOpt": _ANY,
    "NGOpt16": _ANY,
    "OldCMA": (PYCMA,),
    "OnePlusOne": (),
    "PSO": (),
    "QORandomSearch": (),
    "RotatedTwoPointsDE": (),
    "SDiagonalCMA": (PYCMA,),
    "SpecialRL": (PYCMA,),
}
"""The libraries behind the algorithms that we ship. Knowing the names saves planning a slow import."""

_PACKAGES = {"fcmaes": "fcmaes", "poap": "pySOT", "pybobyqa": "Py-BOBYQA"}
"""The distributions of modules that some other algorithms import."""

_BROKEN = {"AX": "ax", "AXP": "ax", "SMAC3": "smac2"}
"""Wrappers that crash or take no seed, and our own adapters of their libraries."""


@dataclass(frozen=True)
class Nevergrad(Optimizer):
    """One algorithm, on the bounded or unbounded array that the paper gave it."""

    algorithm: str

    def __post_init__(self) -> None:
        if self.algorithm in _BROKEN:
            raise UsageError(
                f"Nevergrad's {self.algorithm} cannot make a run that can be repeated. "
                f"Use optimizer={_BROKEN[self.algorithm]}, which calls the same library."
            )
        if self.algorithm not in _BACKENDS:
            _NEVERGRAD.require(f"The optimizer '{self.algorithm}'")
            from nevergrad.optimization import registry

            if self.algorithm not in registry:
                raise unknown("nevergrad algorithm", self.algorithm, registry)

    def check(self, dim: int, bounded: bool, budget: int) -> None:
        if self.algorithm not in _BACKENDS and (module := _missing_module(self.algorithm)):
            fix = f" Run: pip install {_PACKAGES[module]}" if module in _PACKAGES else ""
            raise UsageError(f"Nevergrad's {self.algorithm} needs {module}, which is not installed.{fix}")

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (_NEVERGRAD, *_BACKENDS.get(self.algorithm, _ANY))

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        from nevergrad.optimization import registry

        dim, with_cma = objective.dim, PYCMA in self.libraries
        # In one dimension MetaRecentering divides by log 1, and CMA switches every later run of the
        # process to another package. So they get a second variable that has no effect.
        size = max(dim, 2) if with_cma or self.algorithm == "MetaRecentering" else dim
        evaluate = for_a_surrogate(objective) if self.algorithm == "BO" else until_spent(objective)
        with repaired(self.algorithm, with_cma, rng) as repairs, closing(Threads()) as threads:
            evaluate = repairs.around(evaluate)
            optimizer = registry[self.algorithm](_array(objective, size, rng), budget=objective.remaining)
            candidate = threads.ask(optimizer)
            # CMA samples around the start, and a stranger in a generation would only upset it.
            if not with_cma and start_is_due(objective) and (candidate.value[:dim] != objective.x0).any():
                optimizer.tell(optimizer.parametrization.spawn_child(), evaluate(objective.x0))
            while True:  # `evaluate` ends it.
                optimizer.tell(candidate, evaluate(candidate.value[:dim]))
                # An optimizer that is itself a thread has started it by now, and asking waits for it.
                candidate = optimizer.ask() if optimizer.recast else threads.ask(optimizer)


@cache
def _missing_module(algorithm: str) -> str | None:
    """Nevergrad imports an algorithm's own package only when it is first asked for a point."""
    from nevergrad.optimization import registry
    from nevergrad.parametrization.parameter import Array

    state = np.random.get_state()
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(None), closing(Threads()) as threads:
            threads.ask(registry[algorithm](Array(shape=(2,), lower=-5.0, upper=5.0), budget=100))
    except Exception as error:  # any other fault is for the real run to show
        for cause in (error, error.__cause__, error.__context__):
            if isinstance(cause, ModuleNotFoundError):
                return cause.name
    finally:
        np.random.set_state(state)
    return None


def _array(objective: Objective, size: int, rng: np.random.Generator) -> Any:
    from nevergrad.parametrization.parameter import Array

    start = np.resize(objective.x0, size)
    if objective.bounded:
        lower, upper = objective.lower[0], objective.upper[0]
        # Nevergrad chooses this sigma by itself only when it also chooses the start.
        array = Array(init=start, lower=lower, upper=upper).set_mutation(sigma=(upper - lower) / 6)
    else:
        array = Array(init=start)
    array.random_state = np.random.RandomState(library_seed(rng))
    return array
