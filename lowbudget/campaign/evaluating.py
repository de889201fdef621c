"""The loop that spends a campaign's budget: ask, evaluate, tell."""

import math
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass
from itertools import islice, takewhile

import numpy as np

from lowbudget.campaign.campaign import Campaign
from lowbudget.core.errors import OptimizerError
from lowbudget.core.history import Trial
from lowbudget.core.limits import MAX_BUDGET, MAX_ERRORS
from lowbudget.core.measurement import Measure, Measurement
from lowbudget.core.record import Ending
from lowbudget.core.wording import counted, listed, point_text
from lowbudget.watching.watcher import Watcher

_LAST_FAILURES = 3
"""After so many failures in a row, the last unit of the budget asks whether the function still works."""


@dataclass
class Evaluator:
    """Evaluates in this thread or, with an `executor`, keeps `parallel` evaluations in flight."""

    campaign: Campaign
    evaluate: Measure
    executor: Executor | None = None
    max_errors: int | None = MAX_ERRORS
    watcher: Watcher | None = None
    observe: Callable[[Trial], None] | None = None
    """Is shown each trial once that is told. It can raise `StopIteration` to end the run."""
    launch: Callable[[list[Trial]], list[Trial]] | None = None
    """Runs a whole round, and gives the trials whose values `evaluate` now has. The others stay pending."""

    def __post_init__(self) -> None:
        history = self.campaign.history
        paid = [trial for trial in history.told if trial.origin != "data"]
        self._has_worked = any(map(_can_be_checked, paid))
        # An outage may have begun before this run did, as when a crash has restarted it.
        trailing = takewhile(
            lambda each: each.error and each.measurement and not history.fault_in(each.measurement),
            paid[::-1],
        )
        self._failures = list(trailing)[::-1]
        """Those since the last valid value."""
        self._errors = sum(bool(trial.measurement and trial.measurement.error) for trial in self._failures)
        self._edited: list[str] = []
        """The files that have changed during the run, and that a program may read."""
        self._suspects: list[int] = []
        """The trials that were under way when that was seen, and so may be of another function."""
        self._is_checking = False
        self._ending: Ending | None = None
        self._callback_error: Exception | None = None
        """It is raised once the evaluations in flight, which are paid for, have been told."""
        self.refunds: list[int] = []
        """The trials that failed for no fault of their points. Hand them to `Campaign.conclude`."""

    def run(self) -> Ending:
        history = self.campaign.history
        self.campaign.refund(
            [trial.id for trial in history.pending.values() if trial.outside_values is not None]
        )
        self._unfinished = deque(self._pending_within_the_budget())
        try:
            if self.executor:
                self._keep_in_flight(self.executor)
            elif self.launch:
                self._launch_rounds(self.launch)
            else:
                self._go_in_rounds()
        finally:
            self.campaign.close()
            if self.watcher:
                self.watcher.look_for_its_own_changes()
        if self._callback_error:
            raise self._callback_error
        if self._ending is None and self._failures and not self._has_worked:
            self._give_up_without_value()
        return self._ending or Ending("done")

    def _pending_within_the_budget(self) -> list[Trial]:
        """An earlier run may have been stopped with more in flight than today's budget allows."""
        history, pending = self.campaign.history, list(self.campaign.history.pending.values())
        return pending[: max(0, (self.campaign.spec.budget or MAX_BUDGET) - history.spent + len(pending))]

    def _go_in_rounds(self) -> None:
        """A round of several points is asked for whole, and told in order, so that it can be repeated."""
        size = self.campaign.spec.parallel
        while trial := self._next():
            if size == 1:
                self._tell(trial, self.evaluate(trial.x, trial.index))
                continue
            for each in [trial, *filter(None, (self._next() for _ in range(size - 1)))]:
                self._tell(each, self.evaluate(each.x, each.index))

    def _launch_rounds(self, launch: Callable[[list[Trial]], list[Trial]]) -> None:
        """Trials that a round has left pending may yet report, so they are launched again only at the end."""
        size, pending = self.campaign.spec.parallel, self.campaign.history.pending
        while not self._ending and (
            trials := list(islice(iter(self._next, None), size)) or list(pending.values())[:size]
        ):
            for each in launch([trial for trial in trials if trial.id in pending]):
                self._tell(each, self.evaluate(each.x, each.index))

    def _keep_in_flight(self, executor: Executor) -> None:
        flight: dict[Future[Measurement], Trial] = {}
        try:
            while True:
                while len(flight) < self.campaign.spec.parallel and (trial := self._next()):
                    flight[executor.submit(self.evaluate, trial.x, trial.index)] = trial
                    self._collect(flight)
                if not flight:
                    return
                wait(flight, return_when=FIRST_COMPLETED)
                self._collect(flight)
        except BaseException:
            for future, trial in flight.items():  # What has come back is paid for.
                if not future.cancel() and future.done() and not future.exception():
                    self._keep(trial, future.result())
            raise

    def _collect(self, flight: dict[Future[Measurement], Trial]) -> None:
        for future in [future for future in flight if future.done()]:
            self._tell(flight.pop(future), future.result())

    def _next(self) -> Trial | None:
        if self._ending or self._is_checking:
            return None
        if self._unfinished:
            return self._unfinished.popleft()
        if (self._failures or self._edited) and (leader := self._leader_to_check()):
            self._is_checking = True
            return self.campaign.repeat(leader, "check")
        if self._edited:
            self._end_for_the_edit("so the values may be another function's")
            return None
        try:
            return self.campaign.propose()
        except OptimizerError as error:
            self._ending = Ending("failed", str(error), error.traceback)
            return None

    def _leader_to_check(self) -> Trial | None:
        """A point that worked before tells an outage from a region in which evaluations fail."""
        campaign, failures = self.campaign, len(self._failures)
        goal, history = campaign.spec.goal, campaign.history
        if goal.benchmark or not campaign.remaining or (self._edited and goal.noisy):
            return None
        is_last_chance = campaign.remaining == 1 and failures >= _LAST_FAILURES
        is_due = self.max_errors is not None and (failures >= self.max_errors or is_last_chance)
        if not (is_due or self._edited):
            return None
        trials = filter(None, (*history.improvements[::-1], history.nearest_miss, *history))
        return next(
            (each for each in trials if _can_be_checked(each) and each.id not in self._suspects), None
        )

    def _keep(self, trial: Trial, made: Measurement) -> Trial:
        if self.watcher and (edited := self.watcher.after(made)):
            if not self.watcher.strict:
                self.watcher.accept(edited)
            elif not self._edited:
                self._edited, self._suspects = edited, list(self.campaign.history.pending)
        return self.campaign.record(trial, made)

    def _tell(self, trial: Trial, made: Measurement) -> None:
        told = self._keep(trial, made)
        if trial.origin == "check":
            self._judge_check(told)
        elif told.error:
            self._judge_failure(told, made)
        elif self._failures or not self._has_worked:
            self._failures, self._has_worked = [], True
        if self.observe:
            try:
                self.observe(told)
            except StopIteration:
                self._ending = self._ending or Ending("done", "The callback stopped the run.")
            except Exception as error:
                self._callback_error, self._ending, self.observe = error, Ending("failed"), None

    def _judge_failure(self, told: Trial, made: Measurement) -> None:
        if not self._has_worked and (fault := self.campaign.history.fault_in(made)):
            self._ending = Ending("failed", f"{fault} The run stopped, and this evaluation is kept.")
            return
        self._failures.append(told)
        self._errors += bool(made.error)  # NaN is how a function that works says "not here"
        if self.refunds:
            self.refunds.append(told.id)
        elif not self._has_worked and self._errors >= (self.max_errors or math.inf):
            self._give_up_without_value()

    def _judge_check(self, told: Trial) -> None:
        self._is_checking, first = False, self.campaign.history.at(told.x)
        if told.error:
            failures = counted(len(self._failures) + 1, "evaluation")
            self._give_up(
                f"The function has stopped working: {failures} in a row failed, the last at a point that "
                "worked before. They are not counted, so go on once it works again. The last error:",
                [*self._failures, told],
                told,
            )
            self.refunds += self._suspects
        elif self._edited and first and not is_same_result(first, told):
            self.refunds.append(told.id)
            self._end_for_the_edit(f"and {what_changed(first, told)}")
        elif self.watcher:
            self.watcher.accept(self._edited)
        self._failures, self._edited, self._suspects = [], [], []

    def _end_for_the_edit(self, consequence: str) -> None:
        self.refunds += self._suspects
        self._ending = Ending(
            "failed",
            f"{listed(self._edited)} changed during the run, {consequence}. "
            "What was under way is not counted. Undo the change and repeat the command. If the values are "
            "the same, add reuse=true instead. To start anew, add force=true.",
        )

    def _give_up_without_value(self) -> None:
        words = f"No valid value in {counted(len(self._failures), 'evaluation')}. The first error:"
        self._give_up(words, self._failures, self._failures[0])

    def _give_up(self, words: str, failures: list[Trial], shown: Trial) -> None:
        self.refunds += [trial.id for trial in failures]
        self._ending = Ending(
            "failed", f"{words} {shown.error}", shown.measurement.traceback if shown.measurement else ""
        )


def _can_be_checked(trial: Trial) -> bool:
    """Whether the function has worked at its point, which may still be evaluated."""
    return trial.state == "done" and trial.origin != "data" and trial.outside_values is None


def is_same_result(old: Trial, new: Trial) -> bool:
    """In the objective and in each constraint, but for the order in which a program's threads add up."""
    is_same_value = math.isclose(old.value, new.value, rel_tol=1e-12)
    return is_same_value and np.allclose(old.excesses, new.excesses, rtol=1e-9, atol=1e-12, equal_nan=True)


def what_changed(old: Trial, new: Trial) -> str:
    before, after = (point_text(each.outputs.values(), list(each.outputs)) for each in (old, new))
    before, after = (before, after) if old.outputs else (repr(old.value), repr(new.value))
    return f"a point that gave {before} now gives {after}"
