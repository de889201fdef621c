"""Keeping an optimizer's process-wide state apart from the caller's and the problem's."""

import random
import sys
import threading
import warnings
from functools import lru_cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from lowbudget.components.contracts import Optimizer
from lowbudget.core.seeds import Stream, generator, library_seed

_TURN = threading.RLock()
"""Optimizers in several threads take turns, since there is only one set of global state to swap."""


class Isolation:
    """While it is entered, the optimizer's own global generators and warning filters are in force.

    They are seeded and silent, so its points are the same in any process. The problem runs outside:
    a function that calls `np.random.seed(0)` must not reseed the optimizer. If it is `embedded` in the user's
    process, the optimizer is also held to one thread, as it is in a worker.
    """

    def __init__(self, optimizer: Optimizer, seed: int, embedded: bool, python_random: bool = False) -> None:
        self._swaps, self._embedded = not optimizer.self_contained, embedded
        python_random |= optimizer.uses_python_random
        self._pools = _thread_pools(len(sys.modules)) if embedded else []
        self._threads: list[int] = []
        if self._swaps:
            private = library_seed(generator(seed, Stream.GLOBAL))
            self._numpy: Any = np.random.MT19937(private)
            self._python = random.Random(private).getstate() if python_random else None
            self._filters: Any = [("ignore", None, Warning, None, 0)]
            self._callers: Any = None

    def __enter__(self) -> None:
        _TURN.acquire()
        if self._pools:
            self._threads = [pool.num_threads for pool in self._pools]
            self._set_threads(limited=True)
        if self._swaps:
            self._callers = self._embedded and np.random.get_state(legacy=False)
            self._swap()

    def __exit__(self, *_error: object) -> None:
        try:
            if self._swaps:
                self._swap()
                # NumPy holds a spare Gaussian number globally, and drops it when generators are swapped.
                if self._callers and self._callers["has_gauss"]:
                    np.random.set_state(self._callers)
            if self._pools:
                self._set_threads(limited=False)
        finally:
            _TURN.release()

    def _set_threads(self, limited: bool) -> None:
        for pool, threads in zip(self._pools, self._threads, strict=True):
            if threads > 1:
                pool.set_num_threads(1 if limited else threads)

    def _swap(self) -> None:
        numpy = np.random.get_bit_generator()  # type: ignore[attr-defined]
        np.random.set_bit_generator(self._numpy)  # type: ignore[attr-defined]
        self._numpy = numpy
        self._filters, warnings.filters = warnings.filters, self._filters
        if self._python is not None:
            python = random.getstate()
            random.setstate(self._python)
            self._python = python


@lru_cache(maxsize=1)
def _thread_pools(modules: int) -> list[Any]:
    """Looking costs milliseconds, and only an import can add one."""
    return ThreadpoolController().lib_controllers


def prepare(optimizer: Optimizer, embedded: bool = False) -> None:
    """Import all that the optimizer needs, so that no clock counts it."""
    # Some libraries warn, or draw random numbers, as they are imported.
    with Isolation(optimizer, 0, embedded, python_random=True):
        for library in optimizer.libraries:
            library.load()
        optimizer.prepare()
