"""Evaluating a Python function in processes of its own, so that several calls run at once."""

import queue
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle

from lowbudget.core.errors import LowBudgetError, UsageError, describe
from lowbudget.core.measurement import Measure, Measurement
from lowbudget.core.space import Array
from lowbudget.system.processes import Child, describe_exit, usable_cores, worker_environment


class Portable:
    """A `Measure` that any executor can send to another process, though it holds a lambda or a closure."""

    def __init__(self, evaluate: Measure, module: str = "") -> None:
        """The user's `module` goes by value if it can, so that it has the globals that it has here."""
        self._evaluate, self._module = evaluate, module
        self._pickled = b""

    def __call__(self, x: Array, index: int) -> Measurement:
        return self._evaluate(x, index)

    def __reduce__(self) -> tuple[Any, ...]:
        return cloudpickle.loads, (self.pickled(),)

    def pickled(self) -> bytes:
        module = sys.modules.get(self._module)
        if not self._pickled and module and self._module not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(module)
            with suppress(Exception):
                self._pickled = cloudpickle.dumps(self._evaluate)
            cloudpickle.unregister_pickle_by_value(module)
        try:
            self._pickled = self._pickled or cloudpickle.dumps(self._evaluate)
        except Exception as error:  # a user's object can raise anything as it is pickled
            raise UsageError(
                f"The function cannot be sent to another process ({describe(error)}). To run it in threads, "
                "add executor=concurrent.futures.ThreadPoolExecutor(parallel)."
            ) from error
        return self._pickled


@contextmanager
def in_processes(evaluate: Portable, count: int) -> Iterator[tuple[Measure, Executor]]:
    """A crash costs one evaluation, and no process outlives the run."""
    pool = _Pool(evaluate.pickled(), count)
    with ThreadPoolExecutor(count) as threads:
        try:
            yield pool.evaluate, threads
        finally:
            pool.close()


class _Pool:
    def __init__(self, pickled: bytes, count: int) -> None:
        self._pickled, self._environment = pickled, worker_environment(max(1, usable_cores() // count))
        self._idle: queue.SimpleQueue[Child] = queue.SimpleQueue()
        self._children: list[Child] = []
        self._is_closed = False

    def evaluate(self, x: Array, index: int) -> Measurement:
        try:
            child = self._idle.get_nowait()
        except queue.Empty:
            child = self._start()
        began = time.perf_counter()
        try:
            child.connection.send((x, index))
            made = child.connection.recv()
        except (EOFError, OSError):
            return Measurement(
                seconds=time.perf_counter() - began, error=f"The function {self._death(child)}"
            )
        self._idle.put(child)
        return made

    def _start(self) -> Child:
        child = Child(serve, env=self._environment)
        self._children.append(child)
        try:
            if self._is_closed:
                child.kill()
            child.connection.send_bytes(self._pickled)
            fault = child.connection.recv()
        except (EOFError, OSError):
            fault = f"it {self._death(child)}"
        if fault:
            raise LowBudgetError(f"The function cannot be loaded in another process: {fault}")
        return child

    def _death(self, child: Child) -> str:
        with suppress(subprocess.TimeoutExpired):
            child.process.wait(1)
        if child.process.returncode in (-signal.SIGTERM, -signal.SIGKILL) and not self._is_closed:
            time.sleep(1)  # in a pre-emption our own signal is on its way, and this is no result to journal
        child.kill()
        return describe_exit(child.process.returncode)

    def close(self) -> None:
        self._is_closed = True
        for child in self._children:
            child.kill()


def serve(connection: Connection) -> None:
    """What each of the processes does."""
    try:
        evaluate = cloudpickle.loads(connection.recv_bytes())
    except Exception as error:  # importing a user's module can raise anything
        connection.send(describe(error))
        return
    connection.send("")
    while True:
        made = evaluate(*connection.recv())
        sys.stdout.flush()
        connection.send(made)
