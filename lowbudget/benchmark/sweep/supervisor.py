"""A worker process, as its sweep sees it. Whatever happens to the process costs one run at most."""

import mmap
import shutil
import signal
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field, fields
from pathlib import Path

from lowbudget.benchmark.result import Measures, result_of
from lowbudget.benchmark.settings import RunSettings
from lowbudget.benchmark.sweep.listener import Listener
from lowbudget.benchmark.sweep.mirror import Mirror, State
from lowbudget.benchmark.sweep.worker import IMPORT_SECONDS, MEMORY, STACKS, Notice, serve
from lowbudget.components.spec import Configured, RunSpec
from lowbudget.core.errors import StoreError
from lowbudget.core.measurement import Measurement
from lowbudget.core.record import Ending, Note, StoredRun
from lowbudget.store import snapshots
from lowbudget.store.files import writing
from lowbudget.system.processes import Child, with_news, worker_environment

_NOT_BEGUN = bytes(State())


@dataclass
class Flight:
    """A run in flight."""

    spec: RunSpec
    crash: Measurement | None = None
    """How its function ended the worker before this one."""
    sent: float = field(default_factory=time.monotonic)
    began: float = 0.0
    """When its clock started, if that was in a worker before this one."""
    notes: list[Note] = field(default_factory=list)


class Worker:
    def __init__(self, mirror_bytes: int, settings: RunSettings, listener: Listener) -> None:
        self._settings, self._listener = settings, listener
        self.flight: Flight | None = None
        self.alive = True
        self._last: dict[str, object] = {}
        with writing(Path(tempfile.gettempdir())):
            self._folder = Path(tempfile.mkdtemp(prefix="lowbudget-"))
            with (self._folder / MEMORY).open("w+b") as memory:
                memory.truncate(mirror_bytes)
                self._buffer = memoryview(mmap.mmap(memory.fileno(), 0))
            self._stacks = (self._folder / STACKS).open("w+b", buffering=0)
        self._child = Child(serve, self._folder, env=worker_environment())
        self.connection = self._child.connection
        self._tell(settings)

    def send(self, flight: Flight) -> None:
        self.flight, flight.sent = flight, time.monotonic()
        self._buffer[: len(_NOT_BEGUN)] = _NOT_BEGUN
        self._tell((self._news_in(flight.spec), flight.crash, flight.began))

    def _tell(self, message: object) -> None:
        with suppress(ConnectionError, InterruptedError):  # `receive` finds it dead, or the sweep stops
            self.connection.send(message)

    @property
    def _state(self) -> State:
        return State.from_buffer_copy(self._buffer)

    def _news_in(self, spec: RunSpec) -> dict[str, object]:
        """What differs from this worker's last run. A user's code is always sent, to be loaded afresh."""
        parts = {each.name: getattr(spec, each.name) for each in fields(spec) if each.init}
        last, self._last = self._last, parts
        return {
            key: part
            for key, part in parts.items()
            if part is not last.get(key, ...) or (isinstance(part, Configured) and part.source)
        }

    def receive(self) -> StoredRun | Flight | None:
        """Read one message, which must be waiting. Returns the result, or a run for a new worker."""
        flight = self._flight()
        try:
            message = self.connection.recv()
        except (EOFError, ConnectionError):
            return self._crashed()
        except InterruptedError:  # by Ctrl-C on Windows
            return None
        match message:
            case StoredRun():
                return self._land(message)
            case Note():
                flight.notes.append(message)
            case Notice(is_warning=True):
                self._listener.warn(f"{flight.spec}: {message.text}")
            case Notice():
                self._listener.say(message.text)
            case StoreError():
                raise message
        return None

    def inspect(self) -> StoredRun | Flight | None:
        """End the run if its time is up, or if the process has died without a word."""
        flight, timeout = self._flight(), self._settings.timeout
        if not self._child.process.is_alive():
            return None if with_news([self.connection], 0) else self._crashed()
        began = flight.began or self._state.began or flight.sent + IMPORT_SECONDS
        if timeout is None or time.monotonic() - began < timeout:
            return None
        if not self._stack():
            time.sleep(0.2)  # for the worker to write where it is
        return self._land_killed(
            Ending("timeout", f"The run took longer than timeout={timeout:g} seconds", self._stack())
        )

    def _flight(self) -> Flight:
        if self.flight is None:
            raise RuntimeError("the worker has no run")
        return self.flight

    def _stack(self) -> str:
        self._stacks.seek(0)
        return self._stacks.read().decode(errors="replace").partition("\nExtension modules:")[0]

    def _crashed(self) -> StoredRun | Flight:
        flight, how, stack = self._flight(), self._child.end_of_it(), self._stack()
        if self._child.process.exitcode == -signal.SIGTERM:
            time.sleep(0.5)  # if the whole job is being ended, let our own signal arrive first
        if not (flight.spec.journal and self._state.is_evaluating):
            return self._land_killed(Ending("failed", f"The worker process {how}", stack))
        flight.began = flight.began or self._state.began
        self.kill()
        self.flight, flight.crash = None, Measurement(error=f"The function {how}", traceback=stack)
        return flight

    def _land_killed(self, ending: Ending) -> StoredRun:
        self._child.kill()
        result = self._land(self._salvaged(self._flight(), ending))
        self.kill()
        return result

    def _salvaged(self, flight: Flight, ending: Ending) -> StoredRun:
        spec, mirror = flight.spec, Mirror(flight.spec, self._buffer)
        measures = Measures(
            mirror.optimum, restarts=[note for note in flight.notes if note.kind == "restart"]
        )
        history = mirror.history(
            {note.evaluation: note.text for note in flight.notes if note.kind == "failure"}
        )
        if spec.journal and spec.journal.exists():
            kept = snapshots.read(spec.journal)
            history, measures.inherited = (
                kept.history(history.space, history.goal),
                len(kept.inherited(spec.own_id)),
            )
        elif mirror.state.began and not spec.journal:  # A long evaluation could not be told from thinking.
            evaluating = sum(trial.measurement.seconds for trial in history if trial.measurement)
            measures.optimizer_seconds = max(0.0, time.monotonic() - mirror.state.began - evaluating)
        return result_of(spec, history, ending, measures)

    def _land(self, result: StoredRun) -> StoredRun:
        self.flight, result.record.threads = None, self._state.threads or None
        return result

    def kill(self) -> None:
        self.alive = False
        self._child.kill()
        self.connection.close()
        self._stacks.close()
        self._buffer = memoryview(b"")  # Windows removes no file that is mapped.
        shutil.rmtree(self._folder, ignore_errors=True)
