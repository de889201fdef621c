"""`lowbudget.progress`: a function reports how it is doing, and may be stopped early."""

import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass

from lowbudget.core.errors import UsageError
from lowbudget.core.measurement import Measure, Measurement, understood
from lowbudget.core.space import Array
from lowbudget.core.trial import Report, Trial
from lowbudget.core.variables import is_number

Reported = Callable[[int, Report], bool]
"""Takes a step and its report, and says whether to go on."""


class Stopped(BaseException):
    """Raised by `progress` if a trial is not worth finishing. It passes through `except Exception`.

    Example:
        >>> def train(rate):
        ...     try:
        ...         for epoch in range(1, 10):
        ...             lowbudget.progress(loss := rate + 1 / epoch)
        ...     except lowbudget.Stopped:
        ...         ...  # tidy up
        ...         raise
        ...     return loss
    """


def progress(value: object) -> None:
    """Report one step of an evaluation. Outside a campaign that has `steps`, it does nothing.

    Args:
        value: What your function would return if it ended here.

    Raises:
        Stopped: The trial is not worth finishing. The last step never raises it.

    Example:
        >>> def train(rate):
        ...     for epoch in range(1, 10):
        ...         lowbudget.progress(loss := (rate - 0.3) ** 2 + 1 / epoch)
        ...     return loss
        >>> result = lowbudget.minimize(train, variables={"rate": (0, 1)}, steps=9, budget=12)
        >>> round(result.params["rate"], 1)
        0.3
    """
    if running := _RUNNING.get():
        running.step(value)


def progress_made(value: object) -> None:
    """A step of an evaluation that has ended since. It is paid for, so it is not stopped."""
    if running := _RUNNING.get():
        running.step(value, can_stop=False)


def is_kept(step: int) -> bool:
    """Every early step, and then 32 to each doubling, so that a long series stays small."""
    return step % (1 << max(0, step.bit_length() - 6)) == 0


def last_step(trial: Trial) -> int:
    return next(reversed(trial.reports), 0) if trial.reports else 0


def note_report(trial: Trial, step: int, report: Report) -> None:
    """A job that is submitted again begins at its first step."""
    trial.reports = trial.reports if trial.reports and step > 1 else {}
    if not is_kept(last := last_step(trial)):
        del trial.reports[last]
    trial.reports[step] = report


def report_of(value: object) -> Report:
    made = understood(value)
    if made.is_misfit:
        raise UsageError(f"Cannot take the report of a step: {made.error}.")
    if made.outputs is None:
        return made.value
    return {name: float(each) for name, each in made.outputs.items() if is_number(each)}


def stopped_at(step: int, report: Report, seconds: float = 0.0) -> Measurement:
    made = understood(report, seconds)
    made.steps, made.is_stopped = step, True
    return made


def too_many(steps: int) -> UsageError:
    return UsageError(
        f"An evaluation reported its progress more than steps={steps} times. Each report is one step, so "
        "with several folds, count them all, or report their mean once for each epoch."
    )


@dataclass
class _Running:
    steps: int
    reported: Reported
    count: int = 0
    last: Report | None = None
    """The report at which it was stopped."""
    fault: BaseException | None = None
    """What went wrong in reporting. The function may have caught it."""

    def step(self, value: object, can_stop: bool = True) -> None:
        if self.last is None and self.fault is None:
            try:
                self.count += 1
                if self.count > self.steps:
                    raise too_many(self.steps)
                if is_kept(self.count) and not self.reported(self.count, report := report_of(value)):
                    self.last = report if can_stop else None
            except Exception as error:
                self.fault = error
        if self.last is not None or self.fault:
            raise Stopped


_RUNNING: ContextVar[_Running | None] = ContextVar("running", default=None)


def in_steps(measure: Measure, steps: int, reported: Reported, x: Array, index: int) -> Measurement:
    """An evaluation whose calls of `progress` go to `reported`."""
    running, began = _Running(steps, reported), time.perf_counter()
    token = _RUNNING.set(running)
    try:
        made = measure(x, index)
    except Stopped:
        made = Measurement(seconds=time.perf_counter() - began, error="the function raised Stopped itself")
    finally:
        _RUNNING.reset(token)
    if isinstance(running.fault, UsageError):
        return Measurement(seconds=made.seconds, error=str(running.fault), is_misfit=True, steps=steps)
    if running.fault:
        raise running.fault
    if running.last is not None:
        return stopped_at(running.count, running.last, made.seconds)
    made.steps = running.count
    return made
