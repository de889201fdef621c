"""A worker process, as its sweep sees it. Whatever happens to the process costs one run at most."""

import mmap
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing import Pipe
from pathlib import Path

from lowbudget.core.errors import StoreError
from lowbudget.core.processes import ProcessGroup, describe_exit, worker_environment
from lowbudget.core.record import RunResult
from lowbudget.core.spec import RunSpec
from lowbudget.core.trace import Note, Trace
from lowbudget.execution.result import Outcome, result_of
from lowbudget.execution.run import RunSettings, trace_for
from lowbudget.execution.sweep.worker import STACK_SIGNAL, Notice, Started
from lowbudget.store.files import writing

# SLURM sends its warning of the time limit, SIGUSR2, to every process. It is for the sweep alone.
_BOOTSTRAP = """
import signal, sys
signal.signal(signal.SIGUSR2, signal.SIG_IGN)
descriptors, sys.path[:], sys.argv[1:] = sys.argv[1:4], sys.argv[4:], []
from lowbudget.execution.sweep.worker import serve
serve(*map(int, descriptors))
"""
_IMPORT_SECONDS = 120.0  # allowed on top of `timeout`, before a run's clock starts


@dataclass
class Flight:
    """A run in flight. Its trace is the worker's own, in shared memory."""

    spec: RunSpec
    trace: Trace
    sent: float = field(default_factory=time.monotonic)
    started: Started | None = None


class Worker:
    def __init__(self, trace_bytes: int, settings: RunSettings, warn: Callable[[str], None]) -> None:
        self._settings, self._warn = settings, warn
        self.flight: Flight | None = None
        self.alive = True
        self.connection, theirs = Pipe()
        with writing(Path(tempfile.gettempdir())), tempfile.TemporaryFile() as memory, theirs:
            memory.truncate(trace_bytes)
            self._buffer = memoryview(mmap.mmap(memory.fileno(), 0))
            self._stacks = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `kill`)
            descriptors = [theirs.fileno(), memory.fileno(), self._stacks.fileno()]
            command = [sys.executable, "-P", "-c", _BOOTSTRAP, *map(str, descriptors), *sys.path]
            self._group = ProcessGroup(command, pass_fds=descriptors, env=worker_environment())

    def send(self, spec: RunSpec) -> None:
        self.flight = Flight(spec, trace_for(spec, self._buffer))
        self.flight.trace.clear()
        with suppress(ConnectionError):  # `receive` finds the process dead
            self.connection.send((spec, self._settings))

    def receive(self) -> RunResult | None:
        """Read one message, which must be waiting. Returns the result if it ends the run."""
        flight = self._flight()
        try:
            message = self.connection.recv()
        except (EOFError, ConnectionError):
            return self._crashed()
        match message:
            case Outcome():
                return self._land(message)
            case Started():
                flight.started = message
            case Note():
                flight.trace.notes.append(message)
            case Notice():
                self._warn(f"{flight.spec}: {message.text}")
            case StoreError():
                raise message
        return None

    def inspect(self) -> RunResult | None:
        """End the run if its time is up, or if the process has died without a word."""
        flight, timeout = self._flight(), self._settings.timeout
        if self._group.process.poll() is not None:
            return None if self.connection.poll() else self._crashed()
        began = flight.started.time if flight.started else flight.sent + _IMPORT_SECONDS
        if timeout is None or time.monotonic() - began < timeout:
            return None
        stack = self._stack_now()
        return self._land_killed(
            Outcome("timeout", error=f"The run passed timeout={timeout:g} seconds", traceback=stack)
        )

    def _flight(self) -> Flight:
        if self.flight is None:
            raise RuntimeError("the worker has no run")
        return self.flight

    def _stack_now(self) -> str:
        self._group.process.send_signal(STACK_SIGNAL)
        with suppress(subprocess.TimeoutExpired):
            self._group.process.wait(0.2)
        return self._stack()

    def _stack(self) -> str:
        self._stacks.seek(0)
        return self._stacks.read().decode(errors="replace").partition("\nExtension modules:")[0]

    def _crashed(self) -> RunResult:
        with suppress(subprocess.TimeoutExpired):
            self._group.process.wait(1)
        code = self._group.process.returncode
        if code == -signal.SIGTERM:
            time.sleep(0.5)  # if the whole job is being ended, let our own signal arrive first
        error = f"The worker process {describe_exit(-signal.SIGKILL if code is None else code)}"
        return self._land_killed(Outcome("failed", error=error, traceback=self._stack()))

    def _land_killed(self, outcome: Outcome) -> RunResult:
        flight = self._flight()
        self.kill()
        # The evaluation in flight cannot be told from thinking, which matters only if it is a long one.
        if flight.started and not flight.spec.problem.component.expensive:
            elapsed = time.monotonic() - flight.started.time
            outcome = outcome._replace(optimizer_seconds=max(0.0, elapsed - flight.trace.objective_seconds))
        return self._land(outcome)

    def _land(self, outcome: Outcome) -> RunResult:
        flight, self.flight = self._flight(), None
        return result_of(
            flight.spec, flight.trace, outcome, flight.started.threads if flight.started else None
        )

    def kill(self) -> None:
        self.alive = False
        self._group.kill()
        self.connection.close()
        self._stacks.close()
