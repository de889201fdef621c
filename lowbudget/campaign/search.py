"""The next point of a history, from any optimizer. What that cannot do itself is made up for here."""

import copy
import time
import traceback
from collections.abc import Sequence
from typing import Any

import numpy as np

from lowbudget.campaign.adapter import MAX_IDLE_ATTEMPTS, LoopAdapter
from lowbudget.campaign.isolation import Isolation
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.core.errors import OptimizerError, describe
from lowbudget.core.history import History
from lowbudget.core.objective import View
from lowbudget.core.record import Note
from lowbudget.core.seeds import Stream, generator
from lowbudget.core.space import Array
from lowbudget.core.trial import Origin, Trial

FROM_THE_BEST = "the optimizer went on from the best point"
"""The cause of a restart after its loop could not follow the history."""

_MAX_KNOWN = 20
"""After so many known points in a row, an unseen one is drawn."""


def _settle(history: History, trials: list[Trial], pending: Sequence[int]) -> list[Trial]:
    """Put in copies of trials as they once were, and return those that were still `pending` then."""
    for trial in trials:
        is_pending = trial.id in pending
        history.put(Trial(trial.id, trial.x, trial.space, trial.origin) if is_pending else copy.copy(trial))
    return [trial for trial in trials if trial.id in pending]


class Search:
    """The optimizer's own loop goes on for as long as the history is the one that it made.

    After a kill, or in another process, that is found out by replaying the history into a new loop.
    If the loop asks for other points, the optimizer proposes from the history if it can, and
    otherwise starts again: with all trials if it can take them, or else from the best point. No trial
    is ever given up for that.

    The memo of a loop's trial lists the trials that were pending when it was asked for.
    """

    def __init__(self, spec: CampaignSpec, history: History) -> None:
        self._spec, self._history = spec, history
        self._region = spec.optimizer.region(spec.space, spec.goal)
        self._isolation = Isolation(spec.optimizer, spec.seed, spec.embedded)
        self._loop: LoopAdapter | None = None
        self._origin: Origin = "loop"
        self._expected: tuple[int, ...] = ()
        self.restarts: list[Note] = []
        self.has_ended = False
        """Whether the optimizer had no unseen point left when it was last asked."""
        self.seconds = 0.0
        """The time that the optimizer has spent thinking."""

    def next_trial(self, budget: int) -> Trial | None:
        """A trial for the caller to add to the history, or `None` if no unseen point is left."""
        history, began = self._history, time.perf_counter()
        if history.space.x0 is not None and (start := self._due_start()) is not None:
            return Trial(history.last_id + 1, start, history.space, "proposal")
        expected, self._expected = self._expected, ()
        try:
            if expected != (history.last_id, history.rewrites, budget) or self._is_loop_blocked():
                self._catch_up(budget)
            with self._isolation:
                trial = self._unknown_trial(history, budget, history.last_id + 1)
        finally:
            self.seconds += time.perf_counter() - began
        self._expected, self.has_ended = (history.last_id + 1, history.rewrites, budget), trial is None
        return trial

    def should_stop(self, trial: Trial, step: int, budget: int) -> bool:
        """A rule that raises costs no evaluation: the trial goes on."""
        optimizer, history = self._spec.optimizer, self._history
        if not optimizer.abilities.stopping:
            return False
        try:
            with np.errstate(all="ignore"):
                if not optimizer.submits:
                    return bool(optimizer.should_stop(self._view(history, budget), trial, step))
                if self._expected[:2] != (history.last_id, history.rewrites):
                    self._catch_up(budget)
                    self._expected = (history.last_id, history.rewrites, budget)
                with self._isolation:
                    return bool(self._loop and optimizer.should_stop(self._loop.objective, trial, step))
        except Exception as error:
            if all(note.text != describe(error) for note in self.restarts):
                self.restarts.append(Note.restart(history.spent, describe(error), traceback.format_exc()))
            return False

    def close(self) -> None:
        loop, self._loop, self._expected = self._loop, None, ()
        if loop and loop.can_go_on:
            with self._isolation:
                loop.close()

    def _view(self, history: History, budget: int) -> View:
        return View(history, self._region, budget, self._spec.parallel)

    def _due_start(self) -> Array | None:
        """A loop that begins from nothing is made to evaluate the user's only start by its objective."""
        history, starts = self._history, self._history.space.starts
        if history.goal.benchmark or (len(starts) == 1 and not history and self._spec.optimizer.has_loop):
            return None
        return next((x for x in map(np.array, starts) if not history.at(x)), None)

    def _is_loop_blocked(self) -> bool:
        return self._loop is not None and (not self._loop.can_go_on or self._is_too_much_for_a_loop())

    def _is_too_much_for_a_loop(self) -> bool:
        """A plain loop cannot wait for values, and its model cannot get over the first feasible trial.

        The losses before that were violations, on a scale that would blind it to the objective.
        """
        history, optimizer = self._history, self._spec.optimizer
        if history.pending:
            return not optimizer.submits
        if history.nearest_miss is None or optimizer.takes_any_trial or optimizer.abilities.constraints:
            return False
        return len(history.improvements) == 1 and history.improvements[0].id == history.last_id

    def _catch_up(self, budget: int) -> None:
        history, optimizer = self._history, self._spec.optimizer
        self.close()
        if not optimizer.has_loop:
            return
        if not self._is_too_much_for_a_loop() and self._replay(budget):
            return
        self.close()
        if not optimizer.proposes:
            self._start_loop(history, budget, "restart")

    def _start_loop(self, history: History, budget: int, origin: Origin) -> None:
        def on_restart(cause: str, details: str) -> None:
            self.restarts.append(Note.restart(loop.objective.history.spent, cause, details))

        spec, from_the_best = self._spec, origin == "restart" and not self._spec.optimizer.takes_any_trial
        self._isolation, self._origin = Isolation(spec.optimizer, spec.seed, spec.embedded), origin
        view, start = self._view(history, budget), history.leader if from_the_best else None
        self._loop = loop = LoopAdapter(spec.optimizer, view, spec.seed, start, on_restart)
        if from_the_best:
            on_restart(FROM_THE_BEST, "")

    def _replay(self, budget: int) -> bool:
        """Whether a new loop makes the trials since the last restart again. It can then go on."""
        trials = list(self._history)
        first = max((at for at, trial in enumerate(trials) if trial.origin == "restart"), default=0)
        has_strangers = any(trial.origin in ("proposal", "data") for trial in trials[first:])
        if has_strangers and not self._spec.optimizer.takes_any_trial:
            return False
        so_far, unsettled = History(self._history.space, self._history.goal), trials[:first]
        noted, self.restarts = self.restarts, []
        for trial in trials[first:]:
            if trial.origin in ("loop", "restart"):
                unsettled = _settle(so_far, unsettled, trial.memo or ())
                if self._loop is None:
                    self._start_loop(so_far, budget, trial.origin)
                with self._isolation:
                    again = self._unknown_trial(so_far, budget, trial.id) if so_far.spent < budget else None
                if again is None or not np.array_equal(again.x, trial.x):
                    self.restarts = noted
                    return False
            unsettled.append(trial)
        if self._loop is None:
            self._start_loop(self._history, budget, "loop")
        else:
            self._loop.objective.history = self._history
        return True

    def _unknown_trial(self, history: History, budget: int, trial_id: int) -> Trial | None:
        loop, pending = self._loop, list(history.pending) or None
        answers_known = not (history.goal.benchmark or history.goal.noisy)
        for attempt in range(_MAX_KNOWN):
            x, memo = (loop.next_point(), pending) if loop else self._proposal(budget, attempt)
            known = history.at(x) if answers_known else None
            if known and known.state == "stopped" and self._spec.optimizer.promotes:
                known = None
            if loop:
                loop.awaited = known.id if known else trial_id
            if known is None:
                break
        else:
            rng = generator(self._spec.seed, Stream.UNSEEN, len(history))
            candidates = self._region.candidates(rng) if self._spec.optimizer.explores else ()
            if (unseen := next((each for each in candidates if not history.at(each)), None)) is None:
                return None
            x = unseen
        origin, self._origin = self._origin, "loop"
        return Trial(trial_id, x, history.space, origin if loop else "proposal", memo)

    def _proposal(self, budget: int, attempt: int) -> tuple[Array, Any]:
        """Each has random numbers of its own, so that it depends on nothing but the history."""
        history, cause, details = self._history, "", ""
        for failures in range(MAX_IDLE_ATTEMPTS):
            rng = generator(self._spec.seed, Stream.PROPOSAL, len(history), attempt, failures)
            try:
                with np.errstate(all="ignore"):
                    point, memo = self._spec.optimizer.propose(self._view(history, budget), rng)
                return self._region.locate(
                    np.asarray_chkfinite(point, float).reshape(self._region.encoding.dim)
                ), memo
            except Exception as error:
                cause, details = describe(error), traceback.format_exc()
                self.restarts.append(Note.restart(history.spent, cause, details))
        raise OptimizerError(
            f"The optimizer proposed nothing in {MAX_IDLE_ATTEMPTS} attempts in a row: {cause}", details
        )
