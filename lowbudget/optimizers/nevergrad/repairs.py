"""What nevergrad needs for a run that does not crash, can be repeated, and leaves no thread behind."""

import math
import threading
from contextlib import nullcontext
from types import SimpleNamespace
from typing import Any

import numpy as np

from lowbudget.core.seeds import library_seed
from lowbudget.optimizers.surroundings import Replaced
from lowbudget.system.streams import without_stderr

Repairs = list[tuple[object, str, object]]
"""What to replace while a run lasts: the owner, the attribute and its new value."""


def repaired(algorithm: str, with_cma: bool, rng: np.random.Generator) -> Replaced:
    """The repairs that a run of the algorithm needs."""
    from nevergrad.optimization.recaster import _MessagingThread
    from scipy.optimize import _cobyla_py

    start = _MessagingThread.start

    def start_as_daemon(thread: threading.Thread) -> None:
        """A campaign that is waiting for a value must not keep Python from ending."""
        thread.daemon = True
        start(thread)

    repairs = [
        (_MessagingThread, "start", start_as_daemon),
        # Before 1.16, SciPy locks COBYLA for a whole run, so a second campaign would wait for ever.
        (_cobyla_py, "_module_lock", nullcontext()),
        *_model_repairs(),
        *(_cma_repairs() if with_cma else []),
    ]
    return Replaced(repairs + (_nlopt_repairs(rng) if "NLOPT" in algorithm else []))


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


class Threads:
    """The threads in which nevergrad runs solvers that have a loop of their own, such as Cobyla.

    Left alone, they draw from the global generator while the problem runs, and block the exit.
    Asking one that has given its last answer, but has not yet ended, would wait for ever.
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
            with without_stderr():  # before SciPy 1.16, COBYLA complains of the exception that ends it
                thread.stop()
                thread.join()
