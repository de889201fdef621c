"""`lowbudget.Campaign`: ask for points, and tell their values."""

import threading
import time
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, overload

import msgspec

from lowbudget.campaign.continuing import open_journal
from lowbudget.campaign.isolation import prepare
from lowbudget.campaign.recommending import confirmations_left, to_confirm
from lowbudget.campaign.result import Result, result_of
from lowbudget.campaign.search import Search
from lowbudget.campaign.spec import DEFAULT_OPTIMIZER, CampaignSpec
from lowbudget.components.spec import require_batches
from lowbudget.core import limits
from lowbudget.core.errors import UsageError
from lowbudget.core.goal import Goal
from lowbudget.core.history import History, Origin, Trial
from lowbudget.core.measurement import Measurement, understood
from lowbudget.core.record import Ending, Note
from lowbudget.core.space import Space
from lowbudget.core.variables import is_number
from lowbudget.store.journal import Journal
from lowbudget.store.journal_lines import Complete, Refund, TrialLine
from lowbudget.tables import earlier_data

_FIRST_HORIZON = 100
"""Without a budget, the optimizer plans for so many evaluations, and then for twice as many each time."""


class Campaign:
    """An optimization in which you evaluate the points, whenever and wherever you like.

    The keywords are those of `minimize`, and `budget=None` sets no end. With a `journal`, the same call
    in any process goes on from all that was told, and several processes may use it at once. A value is
    on the disk when `tell` returns, and a wrong call changes nothing.

    Example:
        >>> campaign = lowbudget.Campaign(variables={"minutes": (5, 60)}, budget=40, journal="oven.jsonl")
        >>> first, second, third = campaign.ask(3)
        >>> campaign.tell(first.id, 61.2)
        >>> campaign.drop(second.id)
        >>> campaign.add([{"minutes": 20, "value": 48.5}])
        >>> campaign.pending == [third], campaign.remaining
        (True, 38)
        >>> campaign.result().params
        {'minutes': 20.0}
    """

    def __init__(
        self,
        bounds: Any = None,
        *,
        variables: Mapping[str, Any] | None = None,
        dim: int | None = None,
        x0: Any = None,
        budget: int | str | None = "10d",
        optimizer: str | Callable[..., object] = DEFAULT_OPTIMIZER,
        options: Mapping[str, Any] | None = None,
        seed: int = 0,
        objective: str | None = None,
        maximize: bool = False,
        constraints: Sequence[str] = (),
        noisy: bool = False,
        data: Any = None,
        journal: str | Path | None = None,
        reuse: bool = False,
    ) -> None:
        space = Space.from_user(bounds, dim, x0, variables)
        goal = Goal.from_user(space, objective, maximize, constraints, noisy)
        spec = CampaignSpec.from_user(space, goal, optimizer, options, budget, seed)
        rows = earlier_data.read(data, space, goal)
        with open_journal(journal, spec, reuse=reuse) as opened:
            self._begin(spec, opened)
            earlier_data.warn_of(self.take_over(rows))

    @classmethod
    def of(cls, spec: CampaignSpec, journal: Journal | None = None) -> Self:
        """For lowbudget's own loops, which hold the journal for as long as they run."""
        campaign = cls.__new__(cls)
        campaign._begin(spec, journal)
        return campaign

    def _begin(self, spec: CampaignSpec, journal: Journal | None) -> None:
        prepare(spec.optimizer, spec.embedded)
        self.spec, self._journal, self._turn = spec, journal, threading.RLock()
        self.history = (
            journal.kept.history(spec.space, spec.goal) if journal else History(spec.space, spec.goal)
        )
        self._search = Search(spec, self.history)
        if spec.embedded:  # A library's loop may hold threads and files.
            weakref.finalize(self, self._search.close)
        if journal and spec.settings:
            kept = journal.kept.settings
            if kept is None or msgspec.structs.replace(kept, time=0.0) != spec.settings:
                journal.append([msgspec.structs.replace(spec.settings, time=time.time())])

    @overload
    def ask(self) -> Trial: ...
    @overload
    def ask(self, n: int) -> list[Trial]: ...
    def ask(self, n: int | None = None) -> Trial | list[Trial]:
        """A new trial, with its `id` and `params`. `ask(n)` gives a list of n, or of as many as are left."""
        count = 1 if n is None else limits.whole_number("n", n, 0, limits.MAX_PARALLEL)
        with self._up_to_date():
            wanted = min(count, self.remaining)
            if wanted and wanted + len(self.history.pending) > 1:
                require_batches(self.spec.optimizer, self.spec.name, list(self.history.pending))
            trials = [_handed_out(trial) for _ in range(count) if (trial := self.propose())]
        if n is None and not trials:
            raise UsageError(f"No new point can be handed out. {self.why_none_is_left()}")
        return trials[0] if n is None else trials

    def tell(self, id: int | Trial, value: object, *, correct: bool = False) -> None:
        """Give a trial its value: a number, a dict of outputs, or `None` if the evaluation failed.

        A trial that has a value keeps it, unless you `correct` it.
        """
        with self._up_to_date():
            trial, made = self.checked(id, value, correct)
            self.record(trial, made)

    def drop(self, id: int | Trial) -> None:
        """Give a pending trial up, and get its budget back."""
        with self._up_to_date():
            if (trial := self._find(id)).state != "pending":
                raise UsageError(f"Trial {trial.id} is {trial.state}. Only a pending trial can be dropped.")
            self.put([msgspec.structs.replace(trial, state="dropped")])

    def add(self, table: Any) -> None:
        """Take in evaluations that were made elsewhere, from a file or a DataFrame. They cost no budget."""
        rows = earlier_data.read(table, self.spec.space, self.spec.goal)
        with self._up_to_date():
            earlier_data.warn_of(self.take_over(rows))

    @property
    def pending(self) -> list[Trial]:
        """The trials that were handed out, and have no value yet."""
        with self._up_to_date():
            return list(map(_handed_out, self.history.pending.values()))

    def result(self, ending: Ending | None = None) -> Result:
        """The recommendation so far, and every evaluation."""
        with self._up_to_date():
            message = ending.message if ending and ending.message else self.why_none_is_left()
            went_well = not ending or ending.status == "done"
            return result_of(self.spec, self.history, self.restarts, message, went_well)

    # The rest is for lowbudget's own loops.

    @property
    def remaining(self) -> int:
        """The part of the budget that has not been handed out."""
        return max(0, (self.spec.budget or limits.MAX_BUDGET) - self.history.spent)

    @property
    def restarts(self) -> list[Note]:
        return self._search.restarts

    @property
    def thinking_seconds(self) -> float:
        return self._search.seconds

    def why_none_is_left(self) -> str:
        history = self.history
        waiting = f" {len(history.pending):,} of its trials have no value yet." if history.pending else ""
        if not self.remaining:
            return f"The budget is spent.{waiting}"
        if not self._search.has_ended:
            return f"The campaign has had {len(history.told):,} evaluations, and can go on.{waiting}"
        if self.spec.optimizer.explores:
            return f"Every point of the space has been tried, after {history.spent:,} evaluations.{waiting}"
        return "The optimizer has no other point to try."

    def propose(self) -> Trial | None:
        budget, spent = self.spec.budget, self.history.spent
        if spent >= (budget or limits.MAX_BUDGET):
            return None
        if budget is None:
            budget = _FIRST_HORIZON << (spent // _FIRST_HORIZON).bit_length()
        elif self.spec.goal.noisy and (kept := confirmations_left(self.history, budget)):
            if self.remaining > kept:
                budget -= kept
            elif chosen := to_confirm(self.history, self.spec.optimizer):
                return self.repeat(chosen, "confirmation")
        trial = self._search.next_trial(budget)
        if trial:
            self.put([trial], sync=False)  # A loop that is killed asks for the same point again.
        return trial

    def repeat(self, trial: Trial, origin: Origin) -> Trial:
        again = Trial(self.history.last_id + 1, trial.x, trial.space, origin)
        self.put([again], sync=False)
        return again

    def checked(self, id: int | Trial, value: object, correct: bool) -> tuple[Trial, Measurement]:
        """What a `tell` would record, or why it is wrong."""
        trial = self._find(id)
        if trial.state != "pending" and not correct:
            had = {"done": f"already has the value {trial.value!r}", "failed": "has already failed"}
            raise UsageError(
                f"Trial {trial.id} {had.get(trial.state, 'was dropped')}. To replace that, add correct=True."
            )
        made = Measurement(error="it was told as failed") if value is None else understood(value)
        if fault := value is not None and (made.error or self.history.fault_in(made)):
            raise UsageError(f"Cannot tell trial {trial.id}: {fault.rstrip('.')}.")
        return trial, made

    def record(self, trial: Trial, made: Measurement) -> Trial:
        told = Trial(
            trial.id, trial.x, trial.space, trial.origin, trial.memo, "done", made, trial.outside_values
        )
        self.put([told])
        return told

    def take_over(self, rows: earlier_data.Rows) -> list[str]:
        """Add the rows that are new, and return what the user should know of them."""
        trials, remarks = earlier_data.new_trials(rows, self.history)
        self.put(trials)
        return remarks

    def refund(self, ids: list[int]) -> None:
        if ids and self._journal:
            self._journal.append([Refund(ids)])
        self.history.remove(ids)

    def conclude(self, ending: Ending, refunds: list[int]) -> None:
        """Give back the budget that an outage took, or mark a run that has reached its end."""
        self.refund(refunds)
        if self._journal and ending == Ending("done") and not self._journal.kept.complete:
            self._journal.append([Complete()])

    def close(self) -> None:
        """End the optimizer's loop. Asking again takes it up from the history."""
        self._search.close()

    def put(self, trials: list[Trial], sync: bool = True) -> None:
        """Add or replace trials. To the disk first, so that a write that fails changes nothing."""
        if self._journal and trials:
            self._journal.append(map(TrialLine.of, trials), sync)
        for trial in trials:
            self.history.put(trial)

    def _find(self, id: int | Trial) -> Trial:
        number = id.id if isinstance(id, Trial) else id
        if not is_number(number) or number not in self.history:
            pending = ", ".join(map(str, list(self.history.pending)[:20])) or "none"
            raise UsageError(f"There is no trial with the id {number!r}. Pending: {pending}.")
        trial = self.history[int(number)]
        if isinstance(id, Trial) and id.values != trial.values:
            raise UsageError(f"Trial {number} of this campaign is another point than the one that was given.")
        return trial

    @contextmanager
    def _up_to_date(self) -> Iterator[None]:
        """Hold the journal, having read what other processes have written to it."""
        with self._turn:
            if self._journal is None:
                yield
                return
            with self._journal.held() as news:
                for line in news:
                    if isinstance(line, TrialLine) and line.fits(self.spec.space):
                        self.history.put(line.trial(self.spec.space))
                    elif isinstance(line, Refund):
                        self.history.remove(line.ids)
                yield


def _handed_out(trial: Trial) -> Trial:
    """A copy, since a function may overwrite the vector that it is given."""
    return msgspec.structs.replace(trial, x=trial.x.copy())
