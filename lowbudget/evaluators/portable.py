"""Sending a user's function to another process."""

import sys
from contextlib import suppress
from functools import cached_property
from typing import Any

import cloudpickle

from lowbudget.core.errors import UsageError, describe
from lowbudget.core.measurement import Measure, Measurement
from lowbudget.core.space import Array
from lowbudget.usercode.generators import Generators


class Portable:
    """A `Measure` that any executor can send, though it holds a lambda or a closure.

    The user's `module` goes by value if it can, so that it has the globals that it has here. In the other
    process, `generators` are seeded for each evaluation, since every copy would draw the same noise.
    """

    def __init__(self, measure: Measure, module: str = "", generators: Generators | None = None) -> None:
        self._measure, self._module, self._generators = measure, module, generators

    def __call__(self, x: Array, index: int) -> Measurement:
        return self._measure(x, index)

    def __reduce__(self) -> tuple[Any, ...]:
        return cloudpickle.loads, (self.pickled,)

    @cached_property
    def pickled(self) -> bytes:
        sent = _Reseeding(self._measure, self._generators) if self._generators else self._measure
        module = sys.modules.get(self._module)
        if module and self._module not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(module)
            try:
                with suppress(Exception):
                    return cloudpickle.dumps(sent)
            finally:
                cloudpickle.unregister_pickle_by_value(module)
        try:
            return cloudpickle.dumps(sent)
        except Exception as error:  # a user's object can raise anything as it is pickled
            raise UsageError(
                f"The function cannot be sent to another process ({describe(error)}). To run it in threads, "
                "add executor=concurrent.futures.ThreadPoolExecutor(parallel)."
            ) from error


class _Reseeding:
    def __init__(self, measure: Measure, generators: Generators) -> None:
        self._measure, self._generators = measure, generators

    def __call__(self, x: Array, index: int) -> Measurement:
        self._generators.reseed(index)
        return self._measure(x, index)
