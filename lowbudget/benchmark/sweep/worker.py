"""A worker process, as it sees itself: it carries out the runs that it is sent, one at a time."""

import faulthandler
import mmap
import shutil
import sys
import time
from collections.abc import Callable
from functools import lru_cache, partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import IO, Any, NamedTuple

from threadpoolctl import threadpool_info

from lowbudget.benchmark.run import run
from lowbudget.benchmark.settings import Observer
from lowbudget.benchmark.sweep.mirror import Mirror
from lowbudget.campaign.engine import Engine
from lowbudget.components.spec import RunSpec
from lowbudget.core.errors import StoreError
from lowbudget.core.evaluations import MAX_NOTES
from lowbudget.core.measurement import Measure, Measurement
from lowbudget.core.record import Note
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial
from lowbudget.core.wording import evaluation_line
from lowbudget.usercode import loading

MEMORY, STACKS = "memory", "stacks"
IMPORT_SECONDS = 120.0
"""Allowed on top of `timeout`, before a run's clock starts."""
_EARLY_SECONDS = 0.05  # The stack is written before the sweep kills the worker.
_LONGEST_TIMER = 2e6  # seconds, on Windows


class Notice(NamedTuple):
    """Something that the user should be told at once."""

    text: str
    is_warning: bool


def serve(connection: Connection, folder: Path) -> None:
    """The folder has the shared mirror, and the file for a dying process's stack."""
    stacks, parts = (folder / STACKS).open("ab"), dict[str, Any]()
    faulthandler.enable(stacks)
    with (folder / MEMORY).open("r+b") as memory:
        buffer = memoryview(mmap.mmap(memory.fileno(), 0))
    shutil.rmtree(folder, ignore_errors=True)  # Both sides have them open, and a kill then leaves no litter.
    settings = connection.recv()
    while True:
        news, crash, began = connection.recv()
        clock = partial(_show_stack_at_timeout, stacks, settings.timeout, began)
        clock(time.monotonic() + IMPORT_SECONDS)
        spec = RunSpec(**(parts := parts | news))
        try:
            with loading.scope():
                result = run(spec, settings, _Reporter(spec, connection, Mirror(spec, buffer), crash, clock))
        except StoreError as error:
            result = error  # type: ignore[assignment]
        if settings.timeout:
            faulthandler.cancel_dump_traceback_later()
            stacks.truncate(0)
        sys.stdout.flush()
        connection.send(result)


def _show_stack_at_timeout(file: IO[bytes], timeout: float | None, earlier: float, began: float) -> None:
    """Even from inside native code. After a crash, the clock goes on from the `earlier` worker's start."""
    if timeout:
        left = (earlier or began) + timeout - time.monotonic() - _EARLY_SECONDS
        faulthandler.dump_traceback_later(min(max(left, 0.001), _LONGEST_TIMER), file=file)


class _Reporter(Observer):
    """Keeps the sweep informed, so that it has all that was evaluated if this process dies."""

    def __init__(
        self,
        spec: RunSpec,
        connection: Connection,
        mirror: Mirror,
        crash: Measurement | None,
        clock: Callable[[float], None],
    ) -> None:
        self._clock = clock
        self._spec, self._send, self._mirror, self._crash = spec, connection.send, mirror, crash
        self._is_journalled = spec.problem.component.expensive
        self._restarts = self._failures = 0

    def started(self, engine: Engine, optimum: float | None) -> None:
        self._history, self._search = engine.history, engine.search
        self._mirror.begin(optimum, threads=_largest_pool(len(sys.modules)))
        self._clock(self._mirror.state.began)

    def around(self, evaluate: Measure) -> Measure:
        def marked(x: Array, index: int) -> Measurement:
            """After a crash, the first point is the one that caused it."""
            made, self._crash = self._crash, None
            self._mirror.state.is_evaluating = True
            try:
                return made or evaluate(x, index)
            finally:  # A trial that is stopped early leaves by an exception.
                self._mirror.state.is_evaluating = False

        return marked

    def told(self, trial: Trial) -> None:
        if not self._is_journalled:
            self._mirror.append(trial, trial.seconds, trial is self._history.best)
            if trial.error and (failures := self._failures + 1) <= MAX_NOTES:
                self._failures = failures
                self._send(Note("failure", trial.index, trial.error))
        elif self._spec.is_campaign:
            goal, used = self._history.goal, self._history.used
            line = evaluation_line(
                trial, self._spec.stated_budget, goal.constraints, used if goal.steps else None
            )
            self._send(Notice(line, is_warning=False))
        while self._restarts < len(self._search.restarts):
            self._send(self._search.restarts[self._restarts])
            self._restarts += 1

    def say(self, text: str) -> None:
        self._send(Notice(text, is_warning=False))

    def warn(self, text: str) -> None:
        self._send(Notice(text, is_warning=True))


@lru_cache(maxsize=1)
def _largest_pool(modules: int) -> int:
    """The threads of this process's largest pool. Looking costs milliseconds, so only imports prompt it."""
    return max((pool["num_threads"] for pool in threadpool_info()), default=1)
