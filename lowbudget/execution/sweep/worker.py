"""A worker process, as it sees itself: it carries out the runs that it is sent, one at a time."""

import faulthandler
import mmap
import os
import signal
import sys
import time
from multiprocessing.connection import Connection
from typing import NamedTuple

from threadpoolctl import threadpool_info

from lowbudget.core import usercode
from lowbudget.core.errors import StoreError
from lowbudget.core.spec import RunSpec
from lowbudget.execution.result import Outcome
from lowbudget.execution.run import RunSettings, carry_out, trace_for

STACK_SIGNAL = signal.SIGUSR1
"""Makes a worker write where it is, even from inside native code, and die."""


class Started(NamedTuple):
    """Imports are over, and the run's clock is going."""

    time: float
    threads: int
    replayed: int
    """The evaluations that the run's journal holds."""


class Notice(NamedTuple):
    """Something that the user should be told at once."""

    text: str


def serve(channel: int, memory: int, stacks: int) -> None:
    """The arguments are file descriptors: of the messages, the shared trace, and a dying process's stack."""
    faulthandler.enable(stacks)
    faulthandler.register(STACK_SIGNAL, stacks, chain=True)
    connection = Connection(channel)
    buffer = memoryview(mmap.mmap(memory, 0))
    for descriptor in (channel, memory, stacks):
        os.set_inheritable(descriptor, False)
    threads = _Threads()
    try:
        while True:
            spec, settings = connection.recv()
            connection.send(_carry_out(spec, settings, connection, buffer, threads))
    except (EOFError, ConnectionError):
        return


class _Threads:
    """The largest thread pool in this process. Looking costs milliseconds, so only imports prompt it."""

    def __init__(self) -> None:
        self._modules, self._count = 0, 1

    def count(self) -> int:
        if self._modules != len(sys.modules):
            self._count = max((pool["num_threads"] for pool in threadpool_info()), default=1)
            self._modules = len(sys.modules)
        return self._count


def _carry_out(
    spec: RunSpec, settings: RunSettings, connection: Connection, buffer: memoryview, threads: _Threads
) -> Outcome | StoreError:
    def on_start(replayed: int) -> None:
        connection.send(Started(threads=threads.count(), replayed=replayed, time=time.monotonic()))

    trace = trace_for(spec, buffer, connection.send)
    try:
        with usercode.scope():
            return carry_out(spec, trace, settings, on_start, warn=lambda text: connection.send(Notice(text)))
    except StoreError as error:
        return error
    finally:
        sys.stdout.flush()
