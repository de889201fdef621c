"""Evaluating on a `concurrent.futures.Executor`."""

import queue
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from lowbudget.core.errors import LowBudgetError, UsageError, describe
from lowbudget.core.measurement import Measure, Measurement
from lowbudget.core.steps import in_steps
from lowbudget.core.trial import Trial
from lowbudget.evaluators.base import Evaluator, Event, Recorder


class Concurrent(Evaluator):
    """Keeps several trials in flight. Each is recorded as it ends, whatever the loop is busy with."""

    def __init__(self, room: int) -> None:
        self.room = room
        self._futures: set[Future[Measurement]] = set()
        self._ended: queue.SimpleQueue[tuple[Future[Measurement], Event]] = queue.SimpleQueue()

    def start(self, trial: Trial, recorder: Recorder) -> Future[Measurement]:
        raise NotImplementedError

    def submit(self, trial: Trial, recorder: Recorder) -> None:
        try:
            future = self.start(trial, recorder)
        except Exception as error:  # as from an executor that has broken, which is not this trial's fault
            refusal = LowBudgetError(f"The evaluation could not be started: {describe(error)}")
            (future := Future()).set_exception(error if isinstance(error, LowBudgetError) else refusal)
        self._futures.add(future)
        self.room -= 1
        future.add_done_callback(partial(self._arrive, trial, recorder))

    def _arrive(self, trial: Trial, recorder: Recorder, future: Future[Measurement]) -> None:
        try:
            recorder.finished(trial, made := future.result())
        except BaseException as error:  # It is raised in the thread that waits.
            self._ended.put((future, (trial, error)))
        else:
            self._ended.put((future, (trial, made)))

    def events(self) -> Iterator[Event]:
        yield self._take()
        while not self._ended.empty():
            yield self._take()

    def _take(self) -> Event:
        future, event = self._next_ended()
        self._futures.remove(future)
        self.room += 1
        return event

    def _next_ended(self) -> tuple[Future[Measurement], Event]:
        while True:
            with suppress(queue.Empty):
                return self._ended.get(timeout=0.1)  # On Windows, Ctrl-C is heard only between two waits.

    def cancel(self) -> list[Event]:
        arriving = sum(future.cancel() or future.done() for future in list(self._futures))
        return [self._take() for _ in range(arriving)]


class OnExecutor(Concurrent):
    """The executor stays its owner's, who shuts it down."""

    def __init__(
        self, executor: Executor, measure: Measure, steps: int | None, room: int, is_exposed: bool = False
    ) -> None:
        if steps and not isinstance(executor, ThreadPoolExecutor):
            raise UsageError(
                f"A {type(executor).__name__} cannot carry the calls of lowbudget.progress. Leave executor "
                "out, so that parallel uses lowbudget's own processes, or give a ThreadPoolExecutor."
            )
        super().__init__(room)
        self._executor, self._measure, self._steps, self.is_exposed = executor, measure, steps, is_exposed

    def start(self, trial: Trial, recorder: Recorder) -> Future[Measurement]:
        measure = self._measure
        if self._steps:
            measure = partial(in_steps, measure, self._steps, partial(recorder.reported, trial))
        return self._executor.submit(measure, trial.x, trial.index)
