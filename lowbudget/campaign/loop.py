"""The loop that spends a campaign's budget, wherever its evaluations are made."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError

from lowbudget.campaign.crashes import Crashes
from lowbudget.campaign.edits import Edits
from lowbudget.campaign.engine import Engine
from lowbudget.campaign.failures import Failures
from lowbudget.core.errors import LowBudgetError, OptimizerError
from lowbudget.core.limits import MAX_BUDGET, MAX_ERRORS
from lowbudget.core.measurement import Measurement
from lowbudget.core.record import Ending
from lowbudget.core.trial import Report, Trial, with_result
from lowbudget.evaluators.base import Evaluator, Recorder
from lowbudget.store.journal_lines import Complete

_NO_REPORTS = (
    "steps is set, but the first evaluation never reported its progress. At each step, a function calls "
    "lowbudget.progress(value) in the thread that it was called in, and a program prints a number alone, or "
    "the output that problem.objective names. Do that, or leave steps out. This evaluation is kept."
)
_CANCELLED = (
    "The executor cancelled an evaluation, as it does when it is shut down or loses its cluster. "
    "With a journal, the same call on a new executor goes on."
)


class Loop(Recorder):
    """`observe` is shown each trial once that is told, and can raise `StopIteration` to end the run."""

    def __init__(
        self,
        engine: Engine,
        evaluator: Evaluator,
        max_errors: int | None = MAX_ERRORS,
        observe: Callable[[Trial], None] | None = None,
        edits: Edits | None = None,
    ) -> None:
        self._engine, self._evaluator, self._observe, self._edits = engine, evaluator, observe, edits
        settings = engine.spec.settings
        is_campaign = engine.spec.embedded or bool(settings and settings.is_campaign)
        self._failures = Failures(engine, max_errors, puts_off=is_campaign)
        self._crashes = Crashes(engine, evaluator.is_exposed)
        self._due: deque[Trial] = deque()
        """Trials that an earlier call has left without a value."""
        self._running = 0
        self._is_alone = False
        """Whether the trial that is running must end before another starts."""
        self._ending: Ending | None = None
        self._error: BaseException | None = None
        """It is raised once the evaluations in flight, which are paid for, have been told."""

    def run(self) -> Ending:
        with self._crashes.noting():
            try:
                self._take_up_pending()
                self._spend()
            except BaseException:
                for trial, outcome in self._evaluator.cancel():
                    if isinstance(outcome, Measurement) and not self._is_apart(trial):
                        self._engine.history.put(with_result(trial, outcome))
                raise
            finally:
                self._engine.close()
                if self._edits:
                    self._edits.monitor.learn_its_own_changes()
            if self._error:
                raise self._error
        ending = self._ending or self._failures.at_the_end() or Ending("done")
        self._failures.settle()
        if ending == Ending("done") and (journal := self._engine.journal):
            self._engine.write([] if journal.snapshot.complete else [Complete()])
        return ending

    def _spend(self) -> None:
        evaluator, edits = self._evaluator, self._edits
        while True:
            while evaluator.room and (trial := self._next()):
                self._running += 1
                evaluator.submit(trial, self)
            if self._running:
                for trial, outcome in evaluator.events():
                    self._running, self._is_alone = self._running - 1, self._is_alone and self._running > 1
                    if not isinstance(outcome, Measurement):
                        self._fail(outcome)
                    elif not self._is_apart(trial):
                        self._tell(trial, outcome)
            elif edits and edits.apart and not self._error:
                if ending := edits.judge(evaluator):
                    self._ending = ending
                    return
                for trial, made in edits.release():
                    self._tell(trial, made)
            else:
                return

    def reported(self, trial: Trial, step: int, report: Report) -> bool:
        return self._engine.report(trial, step, report)

    def finished(self, trial: Trial, made: Measurement) -> None:
        """The value goes to the disk now. The history is told when the loop gets to it."""
        if self._engine.journal:
            line = self._engine.line_of(with_result(trial, made))
            line.apart = bool(self._edits and self._edits.sets_apart(trial, made))
            self._engine.write([line])

    def _is_apart(self, trial: Trial) -> bool:
        return self._edits is not None and trial.id in self._edits.apart

    def _take_up_pending(self) -> None:
        """An earlier call may have left trials in flight that today's budget or constraints forbid."""
        engine, history = self._engine, self._engine.history
        engine.refund([trial.id for trial in history.pending.values() if not history.allows(trial)])
        for trial, made in self._crashes.culprits():
            self.finished(trial, made)
            self._tell(trial, made)
        room = (engine.spec.budget.evaluations or MAX_BUDGET) - history.spent + len(history.pending)
        self._due.extend(list(history.pending.values())[: max(0, room)])

    def _next(self) -> Trial | None:
        if self._ending or self._error or self._is_alone or (self._edits and self._edits.apart):
            return None
        engine = self._engine
        with engine.turn:
            if self._due and not engine.spec.budget.is_over(engine.clock):
                attempts = self._crashes.attempts_at(self._due[0])
                if attempts > 1 and self._running:
                    return None
                trial, self._is_alone = self._due.popleft(), attempts > 1
                trial.reports = None
                engine.begin(trial, attempts)
                return trial
            try:
                new = (self._failures.trials and self._outage_check()) or engine.propose() or self._retry()
            except OptimizerError as error:
                self._ending, new = Ending("failed", str(error), error.traceback), None
            if new:
                engine.begin(new, self._crashes.first_attempt)
            return new

    def _outage_check(self) -> Trial | None:
        worked = self._failures.point_to_check()
        self._is_alone = worked is not None
        return worked and self._engine.repeat(worked, "check")

    def _retry(self) -> Trial | None:
        """A point that was put off, once no other is left."""
        if not self._engine.remaining or not (put_off := self._failures.put_off()):
            return None
        self._engine.refund([put_off[0].id])
        return self._engine.repeat(put_off[0], "proposal")

    def _tell(self, trial: Trial, made: Measurement) -> None:
        engine, failures = self._engine, self._failures
        with engine.turn:
            engine.history.put(told := with_result(trial, made))
            engine.trim()
            if told.error or failures.trials or not failures.has_worked:
                is_first = not (failures.has_worked or told.error)
                ending = failures.judge(told)
                self._ending = self._ending or ending
                if is_first:
                    self._after_the_first(made)
        if self._observe:
            try:
                self._observe(told)
            except StopIteration:
                self._ending = self._ending or Ending("done", "The callback stopped the run.")
            except Exception as error:
                self._error, self._observe = error, None

    def _after_the_first(self, made: Measurement) -> None:
        """The function works. A start that failed while it did not is due again."""
        engine = self._engine
        if starts := engine.spec.space.starts:
            engine.refund([each.id for each in self._failures.put_off() if tuple(each.x.tolist()) in starts])
        if self._edits:
            self._edits.monitor.learn_its_own_changes()
        if engine.spec.goal.steps and not made.steps:
            self._ending = self._ending or Ending("failed", _NO_REPORTS, is_wrong_call=True)

    def _fail(self, error: BaseException) -> None:
        if not isinstance(error, Exception):
            raise error
        if isinstance(error, CancelledError):
            error = LowBudgetError(_CANCELLED)
        is_death = self._evaluator.is_exposed and not isinstance(error, LowBudgetError)
        self._error = self._crashes.broken(error) if is_death else self._error or error
