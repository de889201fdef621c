"""The contract between the loop and whatever evaluates."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Self

from lowbudget.core.measurement import Measure, Measurement
from lowbudget.core.steps import in_steps
from lowbudget.core.trial import Report, Trial

Event = tuple[Trial, Measurement | BaseException]
"""A trial has ended. An exception is not the function's, but a fault of the evaluator."""


class Recorder:
    """Hears of an evaluation at once, in whichever thread that is. This one keeps nothing."""

    def reported(self, trial: Trial, step: int, report: Report) -> bool:
        """Whether it is to go on."""
        return True

    def finished(self, trial: Trial, made: Measurement) -> None: ...


class Evaluator:
    """Leaving it as a context ends all that it has started."""

    room = 1
    """How many more trials it takes now."""
    is_exposed = False
    """Whether a crash of the function is the end of the evaluator, or of this process."""

    def submit(self, trial: Trial, recorder: Recorder) -> None:
        raise NotImplementedError

    def events(self) -> Iterable[Event]:
        """Wait until a trial has ended. Gives all that have, of which their recorders have heard."""
        raise NotImplementedError

    def cancel(self) -> Iterable[Event]:
        """Give up what is running, as far as that can be done. Gives the events that are left."""
        return ()

    def evaluate(self, trial: Trial, recorder: Recorder | None = None) -> Measurement:
        """One trial, while no other is running. Without a `recorder`, it runs to its last step."""
        self.submit(trial, recorder or Recorder())
        ((_, outcome),) = self.events()
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.cancel()


class InThisThread(Evaluator):
    """With `room` for several, it evaluates them as a round, in order."""

    def __init__(self, measure: Measure, steps: int | None, room: int = 1, is_exposed: bool = False) -> None:
        self._measure, self._steps, self.room, self.is_exposed = measure, steps, room, is_exposed
        self._round: list[tuple[Trial, Recorder]] = []

    def submit(self, trial: Trial, recorder: Recorder) -> None:
        self._round.append((trial, recorder))
        self.room -= 1

    def events(self) -> Iterator[Event]:
        due, self._round = self._round, []
        self.room += len(due)
        for trial, recorder in due:
            if self._steps:
                reported = partial(recorder.reported, trial)
                made = in_steps(self._measure, self._steps, reported, trial.x, trial.index)
            else:
                made = self._measure(trial.x, trial.index)
            recorder.finished(trial, made)
            yield trial, made
