"""Keeping an optimizer's process-wide state apart from the caller's and the problem's."""

import contextvars
import random
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar

import numpy as np

from lowbudget.core.seeds import Stream, generator, library_seed

P = ParamSpec("P")
R = TypeVar("R")


class Isolation:
    """Two sets of global random state, warning filters and thread counts, one of them in force.

    The optimizer's set is seeded, silent and single-threaded, so its points are the same in any
    process. The problem runs in the other: a function that calls `np.random.seed(0)` must not
    reseed the optimizer.
    """

    def __init__(self, seed: int, python_random: bool, pools: Sequence[Any] = ()) -> None:
        private = library_seed(generator(seed, Stream.GLOBAL))
        self._numpy: Any = np.random.MT19937(private)
        self._python = random.Random(private).getstate() if python_random else None
        self._filters: Any = [("ignore", None, Warning, None, 0)]
        self._context = contextvars.copy_context()  # NumPy keeps its handling of float errors there
        self._pools = [pool for pool in pools if pool.num_threads > 1]
        self._threads = [1] * len(self._pools)

    def _swap(self) -> None:
        numpy = np.random.get_bit_generator()  # type: ignore[attr-defined]
        np.random.set_bit_generator(self._numpy)  # type: ignore[attr-defined]
        self._numpy = numpy
        self._filters, warnings.filters = warnings.filters, self._filters
        if self._python is not None:
            python = random.getstate()
            random.setstate(self._python)
            self._python = python
        for index, pool in enumerate(self._pools):
            threads = pool.num_threads
            pool.set_num_threads(self._threads[index])
            self._threads[index] = threads

    @contextmanager
    def inside(self) -> Iterator[None]:
        """Put the optimizer's state in force."""
        self._swap()
        try:
            with np.errstate(all="ignore"):
                yield
        finally:
            self._swap()

    def outside(self, function: Callable[P, R]) -> Callable[P, R]:
        """`function`, to be called from inside, running in the other state."""

        def call_outside(*args: P.args, **kwargs: P.kwargs) -> R:
            self._swap()
            try:
                return self._context.run(function, *args, **kwargs)
            finally:
                self._swap()

        return call_outside
