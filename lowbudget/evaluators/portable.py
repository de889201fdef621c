"""Sending a user's function to another process."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from typing import Any

import cloudpickle

from lowbudget.core.errors import UsageError, describe
from lowbudget.core.measurement import Measure, Measurement
from lowbudget.core.space import Array
from lowbudget.usercode.generators import Generators
from lowbudget.usercode.reach import Reach


class Portable:
    """A `Measure` that any executor can send, though it holds a lambda or a closure.

    The user's modules that `function` reaches go by value if they can, so that they are as they are here.
    In the other process, `generators` are seeded for each evaluation, or every copy would draw one noise.
    """

    def __init__(
        self, measure: Measure, function: object = None, generators: Generators | None = None
    ) -> None:
        self._measure, self._function, self._generators = measure, function, generators

    def __call__(self, x: Array, index: int) -> Measurement:
        return self._measure(x, index)

    def __reduce__(self) -> tuple[Any, ...]:
        return cloudpickle.loads, (self.pickled,)

    @cached_property
    def pickled(self) -> bytes:
        sent = partial(_reseeded, self._measure, self._generators) if self._generators else self._measure
        reached = Reach(self._function).modules if self._function else set()
        for names in (reached, reached & {getattr(self._function, "__module__", "")}):
            with suppress(Exception), _by_value(names):
                return cloudpickle.dumps(sent)
        try:
            return cloudpickle.dumps(sent)
        except Exception as error:  # a user's object can raise anything as it is pickled
            raise UsageError(
                f"The function cannot be sent to another process ({describe(error)}). To run it in threads, "
                "add executor=concurrent.futures.ThreadPoolExecutor(parallel)."
            ) from error


@contextmanager
def _by_value(names: set[str]) -> Iterator[None]:
    wanted = names & sys.modules.keys() - cloudpickle.list_registry_pickle_by_value()
    with ExitStack() as stack:
        for module in (sys.modules[name] for name in wanted):
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        yield


def _reseeded(measure: Measure, generators: Generators, x: Array, index: int) -> Measurement:
    generators.reseed(index)
    return measure(x, index)
