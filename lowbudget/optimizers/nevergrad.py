"""Any optimizer of nevergrad's registry, by ask and tell."""

import math
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np

from lowbudget.core.component import Optimizer
from lowbudget.core.errors import UsageError, unknown
from lowbudget.core.library import Library
from lowbudget.core.objective import Objective
from lowbudget.core.seeds import library_seed
from lowbudget.optimizers.bridge import for_a_surrogate, until_spent
from lowbudget.optimizers.pycma import PYCMA
from lowbudget.optimizers.starts import start_is_due

Repairs = list[tuple[object, str, object]]
"""What to replace while a run lasts: the owner, the attribute and its new value."""

_NEVERGRAD = Library("nevergrad", ("nevergrad", "unittest.mock"))
_SCIPY = Library("scipy")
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
        repairs = _model_repairs() + (_cma_repairs() if with_cma else [])
        repairs += _nlopt_repairs(rng) if "NLOPT" in self.algorithm else []
        with _repaired(repairs), closing(_Threads()) as threads:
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
        with warnings.catch_warnings(action="ignore"), redirect_stdout(None), closing(_Threads()) as threads:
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


@contextmanager
def _repaired(repairs: Repairs) -> Iterator[None]:
    from unittest.mock import patch

    with ExitStack() as stack:
        for owner, name, replacement in repairs:
            stack.enter_context(patch.object(owner, name, replacement, create=True))
        yield


def _model_repairs() -> Repairs:
    from bayes_opt.target_space import TargetSpace
    from nevergrad.optimization import metamodel

    register = TargetSpace.register

    def register_once(space: Any, point: Any, *args: Any, **keys: Any) -> None:
        if space._as_array(point) not in space:
            register(space, point, *args, **keys)

    no_timer = SimpleNamespace(timer=lambda _seconds: lambda _optimizer: None)
    return [
        # BO raises an error when it proposes a point for the second time, as it does in a corner.
        (TargetSpace, "register", register_once),
        # The metamodel calls float() on a vector, which NumPy 2.4 refuses, and cuts its search after 20 s.
        (metamodel, "float", np.ndarray.item),
        (metamodel, "callbacks", SimpleNamespace(EarlyStopping=no_timer)),
    ]


def _cma_repairs() -> Repairs:
    """CmaFmin2 gives no seed, so pycma would reseed NumPy's global generator from the clock."""
    import cma

    fmin = cma.fmin

    def fmin_without_clock(*args: Any, **keys: Any) -> Any:
        if "options" in keys:
            keys["options"] = {"seed": math.nan, **keys["options"]}
        return fmin(*args, **keys)

    return [(cma, "fmin", fmin_without_clock)]


def _nlopt_repairs(rng: np.random.Generator) -> Repairs:
    """NLopt has a generator for each thread, and seeds that of nevergrad's from the clock."""
    import nlopt

    opt = nlopt.opt

    def seeded_opt(*args: Any) -> Any:
        nlopt.srand(library_seed(rng))
        return opt(*args)

    return [(nlopt, "opt", seeded_opt)]


class _Threads:
    """The threads in which nevergrad runs solvers that have a loop of their own, such as Cobyla.

    Left alone, they draw from the global generator while the problem runs, and block the exit.
    """

    def __init__(self) -> None:
        from nevergrad.optimization.recaster import _MessagingThread

        self._kind = _MessagingThread
        self._ours: list[Any] = []

    def ask(self, optimizer: Any) -> Any:
        """The optimizer's next candidate, with no thread at work. Asking is what starts one."""
        self._wait()
        before = threading.enumerate()
        try:
            return optimizer.ask()
        finally:
            if (after := threading.enumerate()) != before:
                new = [thread for thread in after if thread not in before and isinstance(thread, self._kind)]
                self._ours = [thread for thread in self._ours if thread.is_alive()] + new

    def _wait(self) -> None:
        """Return once each thread has answered all that it was told."""
        for thread in self._ours:
            asks, tells = thread.messages_ask, thread.messages_tell
            with asks.not_empty:
                while asks.unfinished_tasks <= tells.unfinished_tasks and thread.is_alive():
                    asks.not_empty.wait(0.01)

    def close(self) -> None:
        for thread in self._ours:
            thread.stop()
            thread.join()
