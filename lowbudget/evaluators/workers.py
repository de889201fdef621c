"""Evaluating a Python function in processes of our own. A crash or a hang costs one evaluation."""

import math
import queue
import sys
import threading
import time
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from multiprocessing.connection import Connection

import cloudpickle

from lowbudget.core.errors import LowBudgetError, describe
from lowbudget.core.measurement import Measurement
from lowbudget.core.steps import in_steps
from lowbudget.core.trial import Report, Trial
from lowbudget.core.wording import duration
from lowbudget.evaluators.base import Event, Recorder
from lowbudget.evaluators.executors import Concurrent
from lowbudget.evaluators.portable import Portable
from lowbudget.system.processes import Child, usable_cores, wait_if_pre_empted, worker_environment


class Workers(Concurrent):
    """A thread waits for each process, which is started when it is first needed."""

    def __init__(
        self, measure: Portable, steps: int | None, room: int, timeout: float | None = None, threads: int = 0
    ) -> None:
        super().__init__(room)
        self._pickled, self._steps, self._timeout = measure.pickled, steps, timeout
        self._environment = worker_environment(threads or max(1, usable_cores() // room))
        self._threads = ThreadPoolExecutor(room)
        self._idle: queue.SimpleQueue[Child] = queue.SimpleQueue()
        self._children: list[Child] = []
        self._is_cancelled, self._turn = False, threading.Lock()

    def start(self, trial: Trial, recorder: Recorder) -> Future[Measurement]:
        return self._threads.submit(self._evaluate, trial, recorder)

    def cancel(self) -> list[Event]:
        with self._turn:
            self._is_cancelled = True
            for child in self._children:
                child.kill()
        self._threads.shutdown()
        return super().cancel()

    def _evaluate(self, trial: Trial, recorder: Recorder) -> Measurement:
        try:
            child = self._idle.get_nowait()
        except queue.Empty:
            child = self._new_child()
        began, connection, step = time.perf_counter(), child.connection, 0
        deadline = began + (self._timeout or math.inf)
        try:
            connection.send((trial.x, trial.index))
            while _has_a_message(child, deadline):
                if isinstance(message := connection.recv(), Measurement):
                    self._idle.put(child)
                    return message
                connection.send(recorder.reported(trial, step := message[0], message[1]))
        except (EOFError, ConnectionError):
            pass
        seconds = time.perf_counter() - began
        if self._timeout and seconds >= self._timeout:
            self._bury(child, wait=False)
            error = f"The function took longer than its timeout of {duration(self._timeout)}"
        else:
            error = f"The function {self._bury(child)}"
        return Measurement(seconds=seconds, error=error, steps=step)

    def _new_child(self) -> Child:
        with self._turn:
            if self._is_cancelled:
                raise CancelledError
            self._children.append(child := Child(serve, self._steps, env=self._environment))
        try:
            child.connection.send_bytes(self._pickled)
            fault = child.connection.recv()
        except (EOFError, ConnectionError):
            fault = f"it {self._bury(child)}"
        if fault:
            raise LowBudgetError(f"The function cannot be loaded in another process: {fault}")
        return child

    def _bury(self, child: Child, wait: bool = True) -> str:
        """How it ended. Raises if that was our own doing."""
        with self._turn:
            how = child.end_of_it(1.0 * wait)
            self._children.remove(child)
        if wait and not self._is_cancelled:
            wait_if_pre_empted(child.process.exitcode)
        if self._is_cancelled:
            raise CancelledError
        return how


def _has_a_message(child: Child, deadline: float) -> bool:
    """Wait for one. A process that it has started may hold its connection open after its death."""
    while (left := deadline - time.perf_counter()) > 0 and child.process.is_alive():
        if child.connection.poll(min(1.0, left)):
            return True
    return left > 0 and child.connection.poll()


def serve(connection: Connection, steps: int | None) -> None:
    """What each of the processes does."""

    def reported(step: int, report: Report) -> bool:
        connection.send((step, report))
        return connection.recv()

    try:
        measure = cloudpickle.loads(connection.recv_bytes())
    except Exception as error:  # importing a user's module can raise anything
        connection.send(describe(error))
        return
    connection.send("")
    while True:
        x, index = connection.recv()
        made = in_steps(measure, steps, reported, x, index) if steps else measure(x, index)
        sys.stdout.flush()
        connection.send(made)
