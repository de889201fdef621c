"""`lowbudget.Campaign`: ask for points, and tell their values."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, overload

import msgspec

from lowbudget.campaign.engine import Engine
from lowbudget.campaign.opening import named_journal, opened
from lowbudget.campaign.result import Result
from lowbudget.campaign.spec import DEFAULT_OPTIMIZER, UNSET, CampaignSpec
from lowbudget.components.spec import require_batches
from lowbudget.core import limits
from lowbudget.core.errors import UsageError
from lowbudget.core.goal import Goal
from lowbudget.core.measurement import Measurement, understood
from lowbudget.core.space import Space
from lowbudget.core.steps import last_step, report_of, stopped_at, too_many
from lowbudget.core.trial import Trial
from lowbudget.core.variables import is_number
from lowbudget.tables import earlier_data


class Campaign:
    """An optimization in which you evaluate the points, whenever and wherever you like.

    With a `journal`, the same call in any process goes on from all that was told, and several processes
    may use it at once. A value is on the disk when `tell` returns, and a wrong call changes nothing.

    Args:
        bounds: A (lower, upper) pair for each variable, as a list or as a dict by name.
        variables: In place of `bounds`: a `Float`, an `Int`, a `Choice` or a pair for each name.
        dim: The number of variables of an unbounded problem.
        x0: The start, or several. They are handed out first.
        budget: The evaluations in all, as a number or as in `"10d"`. `None` sets no end.
        time_limit: Hand out nothing after this time, which counts only while a campaign is open.
        optimizer: A name from `lowbudget list`, or a function `search(objective, rng, **options)`.
        options: The optimizer's options.
        seed: The same seed gives the same points.
        objective: The output to optimize, or a dict that gives each of several `"min"` or `"max"`.
        maximize: Look for the largest value instead.
        constraints: Texts such as `"power <= 5"`, on the outputs and the variables.
        noisy: Whether a point gives another value each time.
        residuals: Whether a value is a vector, whose sum of squares is to be least.
        steps: How often a whole evaluation reports its `progress`.
        min_steps: The first step at which a trial can be stopped.
        data: Evaluations that were made elsewhere, as a file or a DataFrame.
        journal: A file that keeps each evaluation.
        reuse: Keep a finished journal's evaluations although the optimizer's options have changed.

    Example:
        >>> campaign = lowbudget.Campaign(variables={"minutes": (5, 60)}, budget=40, journal="oven.jsonl")
        >>> first, second, third = campaign.ask(3)
        >>> campaign.tell(first.id, 61.2)
        >>> campaign.drop(second.id)
        >>> campaign.add([{"minutes": 20, "value": 48.5}])
        >>> campaign.pending == [third], campaign.remaining
        (True, 38)
        >>> lowbudget.Campaign.open("oven.jsonl").result().params
        {'minutes': 20.0}
    """

    def __init__(
        self,
        bounds: Any = None,
        *,
        variables: Mapping[str, Any] | None = None,
        dim: int | None = None,
        x0: Any = None,
        budget: int | str | None = UNSET,
        time_limit: float | str | None = None,
        optimizer: str | Callable[..., object] = DEFAULT_OPTIMIZER,
        options: Mapping[str, Any] | None = None,
        seed: int = 0,
        objective: str | Mapping[str, str] | None = None,
        maximize: bool = False,
        constraints: Sequence[str] = (),
        noisy: bool = False,
        residuals: bool = False,
        steps: int | None = None,
        min_steps: int | None = None,
        data: Any = None,
        journal: str | Path | None = None,
        reuse: bool = False,
    ) -> None:
        space = Space.from_user(bounds, dim, x0, variables)
        goal = Goal.from_user(space, objective, maximize, constraints, noisy, steps, min_steps, residuals)
        spec = CampaignSpec.from_user(space, goal, optimizer, options, budget, seed, 1, time_limit)
        rows = earlier_data.read(data, space, goal)
        self._engine, _ = opened(spec, named_journal(journal, reuse), reuse=reuse)
        is_new = self._engine.journal and not self._engine.journal.path.exists()
        if is_new or rows.source:
            with self._engine.up_to_date():
                earlier_data.warn_of(self._engine.take_over(rows))
                if is_new:
                    self._engine.write()

    @classmethod
    def open(cls, journal: str | Path) -> Self:
        """The campaign of a journal, with the settings that it last went on under. Looking changes nothing.

        Args:
            journal: The file, which may be read-only if you only want the `result`.
        """
        found = named_journal(journal)
        if not (found and found.path.exists()):
            raise UsageError(f"There is no journal {journal}.")
        found.news()
        if (settings := found.snapshot.settings) is None:
            raise UsageError(f"{journal} does not say what its variables are. Repeat the call that made it.")
        campaign = cls.__new__(cls)
        campaign._engine = Engine(CampaignSpec.of_settings(settings), found)
        return campaign

    @overload
    def ask(self) -> Trial: ...
    @overload
    def ask(self, n: int) -> list[Trial]: ...
    def ask(self, n: int | None = None) -> Trial | list[Trial]:
        """A new trial, with its `id` and `params`. `ask(n)` gives a list of n, or of as many as are left."""
        count = 1 if n is None else limits.whole_number("n", n, 0, limits.MAX_PARALLEL)
        with self._engine.up_to_date():
            trials = list(map(Trial.copy, hand_out(self._engine, count)))
        if n is None and not trials:
            raise UsageError(f"No new point can be handed out. {self._engine.why_none_is_left()}")
        return trials[0] if n is None else trials

    def tell(self, id: int | Trial, value: object, *, correct: bool = False) -> None:
        """Give a trial its value: a number, residuals, a dict of outputs, or `None` if it failed.

        A trial that has a value keeps it, unless you `correct` it.
        """
        with self._engine.up_to_date():
            trial = self._find(id)
            if trial.state != "pending" and not correct:
                had = {"done": f"already has the value {trial.value!r}", "failed": "has already failed"}
                state = had.get(trial.state, f"was {trial.state}")
                raise UsageError(f"Trial {trial.id} {state}. To replace that, add correct=True.")
            history = self._engine.history
            failed = Measurement(error="it was told as failed")
            made = failed if value is None else understood(value, goal=history.goal)
            if fault := made.error if made.is_misfit else history.fault_in(made):
                raise UsageError(f"Cannot tell trial {trial.id}: {fault.rstrip('.')}.")
            made.steps = last_step(trial)
            self._engine.record(trial, made)

    def progress(self, id: int | Trial, value: object) -> bool:
        """Report the next step of a trial, and learn whether to go on. After `False`, it needs no `tell`.

        Without `steps`, it does nothing, and always says `True`.
        """
        engine, steps = self._engine, self._engine.spec.goal.steps
        with engine.up_to_date(to_write=bool(steps)):
            trial = self._pending(id, "report its progress")
            return not steps or take_step(engine, trial, value)

    def drop(self, id: int | Trial) -> None:
        """Give a pending trial up, and get its budget back."""
        with self._engine.up_to_date():
            self._engine.put([msgspec.structs.replace(self._pending(id, "be dropped"), state="dropped")])

    def add(self, table: Any) -> None:
        """Take in evaluations that were made elsewhere, from a file or a DataFrame. They cost no budget."""
        rows = earlier_data.read(table, self._engine.spec.space, self._engine.spec.goal)
        with self._engine.up_to_date():
            earlier_data.warn_of(self._engine.take_over(rows))

    @property
    def pending(self) -> list[Trial]:
        """The trials that were handed out, and have no value yet."""
        with self._engine.up_to_date(to_write=False):
            return list(map(Trial.copy, self._engine.history.pending.values()))

    @property
    def remaining(self) -> int:
        """The part of the budget that has not been handed out."""
        with self._engine.up_to_date(to_write=False):
            return self._engine.remaining

    def result(self) -> Result:
        """The recommendation so far, and every evaluation."""
        with self._engine.up_to_date(to_write=False):
            return self._engine.result()

    def _repr_html_(self) -> str:
        return self.result()._repr_html_()

    def _pending(self, id: int | Trial, verb: str) -> Trial:
        if (trial := self._find(id)).state != "pending":
            raise UsageError(f"Trial {trial.id} is {trial.state}. Only a pending trial can {verb}.")
        return trial

    def _find(self, id: int | Trial) -> Trial:
        history, number = self._engine.history, id.id if isinstance(id, Trial) else id
        if not is_number(number) or number not in history:
            pending = ", ".join(map(str, list(history.pending)[:20])) or "none"
            raise UsageError(f"There is no trial with the id {number!r}. Pending: {pending}.")
        trial = history[int(number)]
        if isinstance(id, Trial) and id.values != trial.values:
            raise UsageError(f"Trial {number} of this campaign is another point than the one that was given.")
        return trial


def hand_out(engine: Engine, count: int) -> list[Trial]:
    """So many new trials, or as many as are left."""
    spec, pending, trials = engine.spec, engine.history.pending, list[Trial]()
    if (wanted := min(count, engine.remaining)) and engine.search and wanted + len(pending) > 1:
        require_batches(spec.optimizer, spec.name, list(pending))
    while len(trials) < count and (trial := engine.propose()):
        engine.begin(trial)
        trials.append(trial)
    return trials


def take_step(engine: Engine, trial: Trial, value: object) -> bool:
    """The next report of a pending trial. Returns whether it goes on, and otherwise records it as stopped."""
    if (step := last_step(trial) + 1) > (steps := engine.spec.goal.steps or 0):
        raise too_many(steps)
    if not (goes_on := engine.report(trial, step, report := report_of(value))):
        engine.record(trial, stopped_at(step, report))
    return goes_on
