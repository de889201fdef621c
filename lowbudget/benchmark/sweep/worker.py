"""A worker process, as it sees itself: it carries out the runs that it is sent, one at a time."""

import faulthandler
import mmap
import signal
import sys
import time
from functools import lru_cache
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from threadpoolctl import threadpool_info

from lowbudget.benchmark.run import run
from lowbudget.benchmark.settings import Observer
from lowbudget.benchmark.sweep.mirror import Mirror
from lowbudget.campaign.campaign import Campaign
from lowbudget.components.spec import RunSpec
from lowbudget.core.errors import StoreError
from lowbudget.core.evaluations import MAX_NOTES
from lowbudget.core.history import Trial
from lowbudget.core.measurement import Measure, Measurement
from lowbudget.core.record import Note
from lowbudget.core.space import Array
from lowbudget.core.wording import evaluation_line
from lowbudget.usercode import loading

STACK_SIGNAL = signal.SIGUSR1
"""Makes a worker write where it is, even from inside native code, and die."""


class Started(NamedTuple):
    """Imports are over, and the run's clock is going."""

    time: float
    threads: int


class Notice(NamedTuple):
    """Something that the user should be told at once."""

    text: str
    is_warning: bool


def serve(connection: Connection, memory: int, stacks: int) -> None:
    """The descriptors are of the shared mirror, and of the file for a dying process's stack."""
    faulthandler.enable(stacks)
    faulthandler.register(STACK_SIGNAL, stacks, chain=True)
    buffer, parts = memoryview(mmap.mmap(memory, 0)), dict[str, Any]()
    while True:
        news, settings, crash = connection.recv()
        spec = RunSpec(**(parts := parts | news))
        try:
            with loading.scope():
                result = run(spec, settings, _Reporter(spec, connection, Mirror(spec, buffer), crash))
        except StoreError as error:
            result = error  # type: ignore[assignment]
        sys.stdout.flush()
        connection.send(result)


class _Reporter(Observer):
    """Keeps the sweep informed, so that it has all that was evaluated if this process dies."""

    def __init__(
        self, spec: RunSpec, connection: Connection, mirror: Mirror, crash: Measurement | None
    ) -> None:
        self._spec, self._send, self._mirror, self._crash = spec, connection.send, mirror, crash
        self._is_journalled = spec.problem.component.expensive
        self._restarts = self._failures = 0

    def started(self, campaign: Campaign, optimum: float | None) -> None:
        self._campaign, self._mirror.optimum = campaign, optimum
        self._send(Started(threads=_largest_pool(len(sys.modules)), time=time.monotonic()))

    def around(self, evaluate: Measure) -> Measure:
        def marked(x: Array, index: int) -> Measurement:
            """After a crash, the first point is the one that caused it."""
            made, self._crash = self._crash, None
            self._mirror.is_evaluating = True
            made = made or evaluate(x, index)
            self._mirror.is_evaluating = False
            return made

        return marked

    def told(self, trial: Trial) -> None:
        if not self._is_journalled:
            seconds = trial.measurement.seconds if trial.measurement else 0.0
            self._mirror.append(trial, seconds, trial is self._campaign.history.best)
            if trial.error and (failures := self._failures + 1) <= MAX_NOTES:
                self._failures = failures
                self._send(Note("failure", trial.index, trial.error))
        elif self._spec.is_campaign:
            line = evaluation_line(trial, self._spec.budget, self._campaign.history.goal.constraints)
            self._send(Notice(line, is_warning=False))
        while self._restarts < len(self._campaign.restarts):
            self._send(self._campaign.restarts[self._restarts])
            self._restarts += 1

    def say(self, text: str) -> None:
        self._send(Notice(text, is_warning=False))

    def warn(self, text: str) -> None:
        self._send(Notice(text, is_warning=True))


@lru_cache(maxsize=1)
def _largest_pool(modules: int) -> int:
    """The threads of this process's largest pool. Looking costs milliseconds, so only imports prompt it."""
    return max((pool["num_threads"] for pool in threadpool_info()), default=1)
