"""The evaluations of a campaign. Only the history knows the best so far, and what is feasible."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from lowbudget.core.errors import UsageError
from lowbudget.core.goal import SECONDS, Goal
from lowbudget.core.measurement import Measurement, as_number, understood
from lowbudget.core.pareto import undominated
from lowbudget.core.space import Array, Space
from lowbudget.core.trial import TOLD, Trial


class History:
    """Trials in the order in which they were asked for. A loss is a value of which less is better."""

    def __init__(self, space: Space, goal: Goal) -> None:
        self.space, self.goal = space, goal
        self.sign = goal.targets[0].sign
        self._needs_seconds = goal.needs_seconds(space.keys)
        self.pending: dict[int, Trial] = {}
        self.last_id = 0
        self.spent = 0
        """The whole evaluations that count against the budget, pending ones included, and rounded up."""
        self._steps, self._paid = 0, 0
        self.rewrites = 0
        """How often a trial has changed in another way than by being told once."""
        self._trials: dict[int, Trial] = {}
        self._by_point: dict[bytes, int] | None = None
        self._length = 0
        self._forget_ranks()

    def _forget_ranks(self) -> None:
        self.improvements: list[Trial] = []
        """Each feasible trial that was the best when its turn came."""
        self.nearest_miss: Trial | None = None
        self.worst = -math.inf
        """The largest loss of a feasible trial."""
        self.least = math.inf
        self._last_ranked = 0

    def __iter__(self) -> Iterator[Trial]:
        return iter(self._trials.values())

    def __len__(self) -> int:
        return len(self._trials)

    def __contains__(self, trial_id: object) -> bool:
        return trial_id in self._trials

    def __getitem__(self, trial_id: int) -> Trial:
        return self._trials[trial_id]

    @property
    def told(self) -> list[Trial]:
        return [trial for trial in self._trials.values() if trial.state in TOLD]

    @property
    def used(self) -> float:
        """What the trials with a result have cost, in whole evaluations."""
        return (self._steps / self.goal.steps if self.goal.steps else self.spent) - len(self.pending)

    @property
    def best(self) -> Trial | None:
        return self.improvements[-1] if self.improvements else None

    @property
    def leader(self) -> Trial | None:
        """The best trial, or one of the front. While none is feasible, it is the one that comes nearest."""
        return self.best or next(iter(self.front), self.nearest_miss)

    @property
    def front(self) -> list[Trial]:
        """The feasible trials that no other beats in every target."""
        if self.least == math.inf:
            return []
        trials = [trial for trial in self._trials.values() if trial.feasible]
        return [trials[index] for index in undominated(self.losses(trials))]

    def losses(self, trials: list[Trial]) -> Array:
        """A row for each trial that is done, and a column for each target."""
        signs = [target.sign for target in self.goal.targets]
        return np.reshape([(each.value, *each.further_values) for each in trials], (-1, len(signs))) * signs

    def at(self, x: Array) -> Trial | None:
        """The first trial at a point."""
        if self._by_point is None:  # a benchmark never asks
            self._by_point = {_key(trial.x): trial.id for trial in reversed(self._trials.values())}
        return self._trials.get(self._by_point.get(_key(x), 0))

    def allows(self, trial: Trial) -> bool:
        """Whether its point may be evaluated. It may be from a call with other bounds or constraints."""
        rules = self.goal.on_variables
        return trial.outside_values is None and not any(each.violation(trial.params) for each in rules)

    def put(self, trial: Trial) -> None:
        """Add a trial, or replace the one with its id."""
        trial_id, trials = trial.id, self._trials
        earlier, trials[trial_id] = trials.get(trial_id), trial
        if earlier is None:
            if trial.index < 0:
                trial.index = self._paid
            self._charge(trial, 1)
            self.last_id = max(self.last_id, trial_id)
            if self._by_point is not None:
                self._by_point.setdefault(_key(trial.x), trial_id)
        else:
            trial.index = earlier.index
            if self.goal.steps or trial.state == "dropped" or earlier.state == "dropped":
                self._charge(earlier, -1)
                self._charge(trial, 1)
        if trial.state == "pending":
            self.pending[trial_id] = trial
            if earlier is not None and earlier.state != "pending":
                self._rewritten()
            return
        was_pending = self.pending.pop(trial_id, None)
        if trial.measurement is not None and trial.state != "dropped":
            self._judge(trial, trial.measurement)
        if self.goal.residuals and self._has_new_length():
            for each in self.told:
                self._judge(each, each.measurement or Measurement())
            self._rewritten()
        elif earlier is not None and not (
            was_pending and (earlier.x is trial.x or _key(earlier.x) == _key(trial.x))
        ):
            self._rewritten()
        elif trial_id > self._last_ranked or self._is_no_record(trial):
            self._rank(trial)
        else:
            self._rank_all()

    def remove(self, ids: list[int]) -> None:
        """Forget trials, as if they had never been asked for. Their ids are not used again."""
        for trial in filter(None, (self._trials.pop(trial_id, None) for trial_id in ids)):
            self._charge(trial, -1)
            self.pending.pop(trial.id, None)
        if ids:
            self.last_id = max(self.last_id, *ids)
            self._rewritten()

    def _charge(self, trial: Trial, times: int) -> None:
        """One that has ended early pays for its steps."""
        if trial.origin != "data" and trial.state != "dropped":
            self.spent = self._paid = self._paid + times
            if whole := self.goal.steps:
                made = trial.measurement
                self._steps += times * (steps_paid(whole, made.steps, made.error) if made else whole)
                self.spent = -(-self._steps // whole)

    def fault_in(self, made: Measurement) -> str:
        """What the goal names and the outputs lack, if the evaluation itself went well."""
        try:
            if not (made.error or made.is_stopped) and (
                made.outputs is not None or math.isfinite(made.value)
            ):
                self.goal.value_of(self.timed(made).outputs, self.space.keys)
        except UsageError as error:
            return str(error)
        return ""

    def timed(self, made: Measurement) -> Measurement:
        """With `seconds` among its outputs, if the goal needs that. What was told by hand took no time."""
        if not (self._needs_seconds and made.seconds) or made.error or made.is_stopped:
            return made
        if (outputs := made.outputs) is None:
            if not math.isfinite(made.value) or self.goal.needed_outputs(self.space.keys) != [SECONDS]:
                return made
            outputs = {"value": made.value}
        return (
            made
            if SECONDS in outputs
            else msgspec.structs.replace(made, outputs=outputs | {SECONDS: made.seconds})
        )

    def shows_noise(self, made: Measurement) -> bool:
        """Whether an objective is its measured time. Only a result tells that no output has that name."""
        return self.timed(made) is not made and SECONDS in dict(self.goal.targets)

    def length_fault(self, trial: Trial) -> str:
        """The first trial with residuals says how many there are."""
        if not (self.goal.residuals and trial.fit) or self._length in (0, trial.fit.count):
            return ""
        return f"There are {trial.fit.count:,} residuals, but the first evaluation has {self._length:,}."

    def _has_new_length(self) -> bool:
        """As when the first trial is told late, or is corrected."""
        before = self._length
        self._length = next((each.fit.count for each in self if each.fit and each.state in TOLD), 0)
        return before not in (0, self._length)

    def _judge(self, trial: Trial, made: Measurement) -> None:
        if self.goal.residuals and isinstance(trial.outputs.get(self.goal.objective or ""), list):
            made = trial.measurement = understood(made.outputs, made.seconds, self.goal)  # named only now
        if self._needs_seconds:
            if not self.goal.noisy and self.shows_noise(made):
                self.goal, self.rewrites = replace(self.goal, noisy=True), self.rewrites + 1
            made = self.timed(made)
            trial.is_timed = made is not trial.measurement
        goal, value, error = self.goal, made.value, made.error
        if goal.residuals and (fault := self.length_fault(trial)):
            value, error = math.nan, fault
        if made.is_stopped:
            value, *further = goal.reported(made.value if made.outputs is None else made.outputs)
            trial.further_values = tuple(further)
        elif made.outputs is not None or goal.objective or goal.on_outputs:
            if error := error or self.fault_in(made):
                value = math.nan
            elif made.outputs is not None and goal.further_targets:
                value, trial.further_values, error = _objectives(goal, made.outputs)
            elif made.outputs is not None:
                value = _number(goal.value_of(made.outputs, self.space.keys))
        if not error and not math.isfinite(value):
            error = f"the value is {value}"
        if made.is_stopped and not error:
            trial.state, trial.value = "stopped", value
            return
        if not error and (goal.on_outputs or goal.on_variables):
            known = trial.outputs | trial.params
            trial.excesses = tuple(each.excess(known) for each in goal.on_outputs + goal.on_variables)
            trial.violation = sum(constraint.violation(known) for constraint in goal.constraints)
        trial.state, trial.value, trial.error = "failed" if error else "done", value, error

    def _rank(self, trial: Trial) -> None:
        self._last_ranked = max(self._last_ranked, trial.id)
        if trial.state != "done" or trial.outside_values is not None:
            return
        if trial.violation:
            if self.nearest_miss is None or trial.violation < self.nearest_miss.violation:
                self.nearest_miss = trial
            return
        loss = self.sign * trial.value
        if loss < self.least or (loss == self.least and self.goal.latest_tie_wins):
            self.least = loss
            if not self.goal.further_targets:
                self.improvements.append(trial)
        if loss > self.worst:
            self.worst = loss

    def _is_no_record(self, trial: Trial) -> bool:
        """Whether a trial that is told out of turn is worse than one before it, and so moves no other."""
        before = next((each for each in reversed(self.improvements) if each.id < trial.id), None)
        return (
            before is not None
            and not trial.violation
            and not self.sign * trial.value <= self.sign * before.value
        )

    def _rank_all(self) -> None:
        self._forget_ranks()
        for trial in self.told:
            self._rank(trial)

    def _rewritten(self) -> None:
        self.rewrites += 1
        self._by_point = None
        self._rank_all()


def steps_paid(whole: int, reported: int, error: str) -> int:
    """One that has never reported is taken to be whole, unless it has failed."""
    return min(whole, reported or (1 if error else whole))


def _objectives(goal: Goal, outputs: dict[str, Any]) -> tuple[float, tuple[float, ...], str]:
    """The first of several, the others, and the error if one of them has no value."""
    found = {name: outputs[name] for name in goal.directions or ()}
    for name, output in found.items():
        if not (isinstance(output, int | float) and math.isfinite(_number(output))):
            return math.nan, (), f"the objective {name} is {output!r:.80}"
    first, *further = map(float, found.values())
    return first, tuple(further), ""


def _number(output: object) -> float:
    return math.nan if (number := as_number(output)) is None else number


def _key(x: Array) -> bytes:
    return (x + 0.0).tobytes()  # -0.0 is the same point as 0.0
