"""The loop of every library that works by ask and tell. It keeps the library in step with the history."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from lowbudget.components.contracts import Optimizer
from lowbudget.core.history import History
from lowbudget.core.objective import Objective, Outcome, View
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial
from lowbudget.optimizers.starts import start_is_due
from lowbudget.optimizers.surroundings import Replaced


class Session:
    """One run of a library. A ticket is whatever that needs to know a point again."""

    reads_stand_ins = True
    """If false, it treats a failed trial in its own way, and ignores the loss that stands in for it."""

    def ask(self) -> tuple[Any, Array]:
        """A ticket, and its point."""
        raise NotImplementedError

    def add(self, point: Array) -> Any:
        """The ticket for a point that it did not ask for. Only called if it takes earlier data."""
        raise NotImplementedError

    def tell(self, ticket: Any, outcome: Outcome, trial: Trial) -> None:
        """Unless it handles constraints, the outcome has none, and its loss has the penalty."""
        raise NotImplementedError

    def drop(self, ticket: Any) -> None:
        """No value will come. Most libraries do not mind waiting."""

    def should_stop(self, ticket: Any, trial: Trial, step: int) -> bool:
        """Only called if it declares that it stops trials."""
        raise NotImplementedError

    def can_wait(self) -> bool:
        """Whether it can be asked while points are pending. If not, a new session is opened for that."""
        return True

    def close(self) -> None:
        """Free what it holds."""


@dataclass(frozen=True)
class AskTell(Optimizer):
    """An optimizer that only says how to open a `Session`."""

    @property
    def models_values(self) -> bool:
        """If true, the huge stand-ins before the first valid value would flatten its model.

        So at that value it gets a new session, which is told the whole history on the right scale.
        """
        return False

    def session(self, objective: Objective, rng: np.random.Generator) -> Session:
        raise NotImplementedError

    def surroundings(self, rng: np.random.Generator) -> Replaced:
        """What is different while the library runs."""
        return Replaced([])

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        # What led to an exception may lead to it again, so a restart forgets the trials before it.
        forgotten = objective.history.last_id if objective.restarts else 0
        with self.surroundings(rng) as surroundings:
            submit = surroundings.around(objective.submit)
            while objective.remaining:
                with closing(self.session(objective, rng)) as session:
                    driver = _Driver(self, objective, session, forgotten)
                    objective.stop_by(surroundings.within(driver.should_stop))
                    driver.run(submit)

    def should_stop(self, view: View, trial: Trial, step: int) -> bool:
        return isinstance(view, Objective) and view.verdict(trial, step)


def inherited(objective: Objective) -> int:
    """How many trials a new session is about to be given. They take the place of initial points."""
    trials = () if objective.restarts else objective.history
    return sum(map(_can_be_added, trials))


def reported_losses(history: History, trial: Trial, after: int = 0) -> dict[int, float]:
    """By step. Of a stopped trial from a table, only the last is known."""
    if not trial.reports and trial.state == "stopped" and trial.measurement:
        return {trial.measurement.steps: history.sign * trial.value}
    reports = [(step, each) for step, each in (trial.reports or {}).items() if step > after]
    return {step: history.sign * history.goal.reported(each)[0] for step, each in reports}


def _can_be_added(trial: Trial) -> bool:
    """Libraries refuse points outside their bounds, which a campaign has once its bounds shrink."""
    return trial.outside_values is None and trial.state != "dropped"


class _Driver:
    def __init__(self, optimizer: AskTell, objective: Objective, session: Session, forgotten: int) -> None:
        self._optimizer, self._objective, self._session = optimizer, objective, session
        self._last_seen, self._abilities = forgotten, optimizer.abilities
        self._waiting: list[tuple[int, Any, Array]] = []
        """The id, the ticket and the point of each trial that the library has no value for."""
        self._was_blind = False
        self._latest: Any = None
        """The ticket that it asked for last, whose trial it does not know yet."""

    def run(self, submit: Callable[[Array], Trial]) -> None:
        """Until the budget is spent, or the session is of no more use."""
        objective, session = self._objective, self._session
        if start_is_due(objective):
            submit(objective.x0)
        while objective.remaining:
            if self._was_blind and self._has_a_scale(objective.history):
                return
            self._catch_up(objective.history)
            if objective.history.pending and not session.can_wait():
                return
            self._latest, point = session.ask()
            trial = submit(point)
            self._waiting.append((trial.id, self._latest, point))

    def should_stop(self, trial: Trial, step: int) -> bool:
        """It is called while `run` waits in `submit`."""
        self._tell_results(self._objective.history)
        ticket = next((ticket for own, ticket, _ in self._waiting if own == trial.id), self._latest)
        return ticket is not None and self._session.should_stop(ticket, trial, step)

    def _catch_up(self, history: History) -> None:
        if self._abilities.earlier_data:
            self._add_strangers(history)
        self._tell_results(history)

    def _tell_results(self, history: History) -> None:
        waiting, self._waiting = self._waiting, []
        for trial_id, ticket, point in waiting:
            trial = history[trial_id]
            if trial.state == "pending":
                self._waiting.append((trial_id, ticket, point))
            elif trial.state == "dropped":
                self._session.drop(ticket)
            else:
                if self._optimizer.models_values and self._is_told_its_loss(trial):
                    self._was_blind |= not self._has_a_scale(history)
                self._session.tell(ticket, self._outcome(trial, point), trial)

    def _is_told_its_loss(self, trial: Trial) -> bool:
        if trial.state == "stopped" and self._abilities.stopping:
            return False
        return trial.state == "done" or self._session.reads_stand_ins

    def _add_strangers(self, history: History) -> None:
        own = {trial_id for trial_id, _, _ in self._waiting}
        for trial_id in range(self._last_seen + 1, history.last_id + 1):
            trial = history[trial_id] if trial_id in history and trial_id not in own else None
            if trial and _can_be_added(trial):
                point = self._objective.points([trial])[0]
                self._waiting.append((trial_id, self._session.add(point), point))
        self._last_seen = history.last_id

    def _outcome(self, trial: Trial, asked: Array) -> Outcome:
        if self._abilities.constraints:
            return self._objective.outcome(trial, asked)
        return Outcome(self._objective.loss(trial), np.empty(0))

    def _has_a_scale(self, history: History) -> bool:
        return (history.leader if self._abilities.constraints else history.best) is not None
