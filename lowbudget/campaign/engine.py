"""A campaign's history, the search that adds to it, and the journal that keeps it."""

import threading
import time
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property

from lowbudget.campaign.isolation import prepare
from lowbudget.campaign.recommending import confirmations_left, to_confirm
from lowbudget.campaign.result import Result, result_of
from lowbudget.campaign.search import Search
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.core.history import History
from lowbudget.core.measurement import Measurement
from lowbudget.core.record import Ending, Note
from lowbudget.core.steps import is_kept, note_report
from lowbudget.core.trial import Origin, Report, Trial, with_result
from lowbudget.store import residuals
from lowbudget.store.journal import Journal
from lowbudget.store.journal_lines import Line, Refund, ReportLine, TrialLine
from lowbudget.tables import earlier_data

_FIRST_HORIZON = 100
"""Without a budget, the optimizer plans for so many evaluations, and then for twice as many each time."""


class Engine:
    """Every way of running a campaign drives one. Nothing is written until it is changed."""

    def __init__(self, spec: CampaignSpec, journal: Journal | None = None) -> None:
        self.spec, self.journal, self.turn = spec, journal, threading.RLock()
        stored = journal.snapshot if journal else None
        self.history = stored.history(spec.space, spec.goal) if stored else History(spec.space, spec.goal)
        self._earlier_seconds = stored.clock if stored else 0.0
        self.start_clock()
        self._has_search = False

    @cached_property
    def search(self) -> Search:
        """It imports the optimizer's libraries, which telling and looking do without."""
        prepare(self.spec.optimizer, self.spec.embedded)
        search, self._has_search = Search(self.spec, self.history), True
        if self.spec.embedded:  # A library's loop may hold threads and files.
            weakref.finalize(self, search.close)
        return search

    def start_clock(self) -> None:
        """The time that has passed since it was opened, as in imports, is then left out."""
        self._began = time.monotonic() - self._earlier_seconds

    @property
    def clock(self) -> float:
        """The seconds that the campaign has run, without the pauses between calls."""
        return time.monotonic() - self._began

    @property
    def remaining(self) -> int:
        return 0 if self.spec.budget.is_over(self.clock) else self.spec.budget.left(self.history)

    @property
    def restarts(self) -> list[Note]:
        return self.search.restarts if self._has_search else []

    def propose(self) -> Trial | None:
        """A trial for the caller to `begin`, or `None` if the budget or the space is used up."""
        history, budget = self.history, self.spec.budget.evaluations
        if not self.remaining:
            return None
        if budget is None:
            budget = horizon(history.spent)
        elif history.goal.noisy and (kept := confirmations_left(history, budget)):
            if self.remaining > kept:
                budget -= kept
            elif chosen := to_confirm(history, self.spec.optimizer):
                return self.repeat(chosen, "confirmation")
        return self.search.next_trial(budget)

    def repeat(self, trial: Trial, origin: Origin) -> Trial:
        return Trial(self.history.last_id + 1, trial.x, trial.space, origin)

    def begin(self, trial: Trial, attempts: int = 0) -> None:
        if self.journal:
            line = TrialLine.of(trial, self.clock)
            line.attempts, line.index = attempts, -1
            self.write([line])
        self.history.put(trial)

    def report(self, trial: Trial, step: int, report: Report) -> bool:
        """Take a step of a pending trial, and say whether that is to go on. Starts and repeats always do."""
        goal, space = self.spec.goal, self.spec.space
        goal.require_reported(report)
        with self.turn:
            self.write([ReportLine.of(trial, step, report)])
            note_report(trial, step, report)
            if not goal.min_steps <= step < (goal.steps or 0) or not is_kept(step):
                return True
            if trial.origin in ("check", "confirmation") or tuple(trial.x.tolist()) in space.starts:
                return True
            budget = self.spec.budget.evaluations or horizon(self.history.spent)
            return not self.search.should_stop(trial, step, budget)

    def record(self, trial: Trial, made: Measurement) -> Trial:
        self.put([told := with_result(trial, made)])
        return told

    def put(self, trials: list[Trial]) -> None:
        """Add or replace trials. To the disk first, so that a write that fails changes nothing."""
        if self.journal and trials:
            self.write(map(self.line_of, trials))
        for trial in trials:
            self.history.put(trial)
        self.trim()

    def trim(self) -> None:
        if self.spec.goal.residuals:
            residuals.trim(self.history, self.journal.path if self.journal else None)

    def line_of(self, trial: Trial) -> TrialLine:
        """What is too long for the line is put beside the journal."""
        if self.journal:
            residuals.save(self.journal.path, trial.fit)
        return TrialLine.of(trial, self.clock, time.time())

    def take_over(self, rows: earlier_data.Rows) -> list[str]:
        """Add the rows that are new, and return what the user should know of them."""
        trials, remarks = earlier_data.new_trials(rows, self.history)
        self.put(trials)
        return remarks

    def refund(self, ids: list[int]) -> None:
        if ids:
            self.write([Refund(ids)])
            self.history.remove(ids)

    def write(self, lines: Iterable[Line] = ()) -> None:
        if self.journal:
            self.journal.append_under(self.spec.settings, lines)

    @contextmanager
    def up_to_date(self, to_write: bool = True) -> Iterator[None]:
        """Having read what other processes have written to the journal."""
        journal, history = self.journal, self.history
        with self.turn, journal.held() if journal and to_write else nullcontext():
            for line in journal.news() if journal else ():
                if isinstance(line, Refund):
                    history.remove(line.ids)
                elif isinstance(line, ReportLine) and line.id in history.pending:
                    note_report(history[line.id], line.step, line.numbers)
                elif isinstance(line, TrialLine) and line.fits(history.space):
                    trial = line.trial(history.space)
                    trial.reports = history[line.id].reports if line.is_told and line.id in history else None
                    history.put(trial)
            yield

    def why_none_is_left(self) -> str:
        history = self.history
        waiting = f" {len(history.pending):,} of its trials have no value yet." if history.pending else ""
        if not self.spec.budget.left(history):
            return f"The budget is spent.{waiting}"
        if not self.remaining:
            return f"The time limit is reached.{waiting}"
        if not (self._has_search and self.search.has_ended):
            return f"The campaign has had {len(history.told):,} evaluations, and can go on.{waiting}"
        if self.spec.optimizer.explores:
            return f"Every point of the space has been tried, after {history.spent:,} evaluations.{waiting}"
        return "The optimizer has no other point to try."

    def result(self, ending: Ending | None = None) -> Result:
        message = ending.message if ending and ending.message else self.why_none_is_left()
        went_well = not ending or ending.status == "done"
        if self.journal and self.spec.goal.residuals:
            residuals.restore(self.journal.path, self.history)
        return result_of(self.spec, self.history, self.restarts, message, went_well)

    def close(self) -> None:
        """End the optimizer's loop. Asking again takes it up from the history."""
        if self._has_search:
            self.search.close()


def horizon(spent: int) -> int:
    return _FIRST_HORIZON << (spent // _FIRST_HORIZON).bit_length()
