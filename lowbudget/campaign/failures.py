"""Telling a region in which evaluations fail from a function that does not work at all."""

import math
from itertools import takewhile

import msgspec

from lowbudget.campaign.engine import Engine
from lowbudget.core.record import Ending
from lowbudget.core.trial import Trial
from lowbudget.core.wording import counted
from lowbudget.store.journal_lines import Refund

_LAST_FAILURES = 3
"""After so many failures in a row, the last unit of the budget asks whether the function still works."""


class Failures:
    """Those since the last valid value. If the run is given up for them, they cost no budget."""

    def __init__(self, engine: Engine, max_errors: int | None, puts_off: bool) -> None:
        """With `puts_off`, the next call tries other points than those that failed while none had worked."""
        self._engine, self._history, self._puts_off = engine, engine.history, puts_off
        self._most = max_errors or math.inf
        paid = [trial for trial in self._history.told if trial.origin != "data"]
        self.has_worked = any(not trial.error and trial.outside_values is None for trial in paid)
        # An outage may have begun before this run did, as when a crash has restarted it.
        self.trials = list(takewhile(lambda each: each.error and not self._fault(each), paid[::-1]))[::-1]
        self._is_given_up = False

    def judge(self, told: Trial) -> Ending | None:
        if not told.error:
            self.trials, self.has_worked = self.trials if self._is_given_up else [], True
            return None
        made = told.measurement
        if not self.has_worked and (fault := self._fault(told)):
            text = f"{fault} It gave {_shown(told)}. The run stopped, and this evaluation is kept."
            return Ending("failed", text)
        self.trials.append(told)
        if told.origin == "check":
            words = (
                f"The function has stopped working: {counted(len(self.trials), 'evaluation')} in a row "
                "failed, the last at a point that worked before. They are not counted, so go on once it "
                "works again."
            )
            return self._give_up(f"{words} The last error:", told)
        if made and made.is_misfit and (made.steps or (not self.has_worked and self._most < math.inf)):
            ending = self._give_up("The run stopped at once.", told)
            return ending._replace(is_wrong_call=bool(made.steps))
        # NaN is how a function that works says "not here".
        if (
            not self.has_worked
            and sum(bool(each.measurement and each.measurement.error) for each in self.trials) >= self._most
        ):
            return self.at_the_end()
        return None

    def at_the_end(self) -> Ending | None:
        if self.has_worked or not self.trials:
            return None
        return self._give_up(
            f"No valid value in {counted(len(self.trials), 'evaluation')}. The first error:", self.trials[0]
        )

    def point_to_check(self) -> Trial | None:
        """One that worked before, if it is time to ask whether it still does."""
        count, left, history = len(self.trials), self._engine.remaining, self._history
        is_last_chance = left == 1 and count >= _LAST_FAILURES and self._most < math.inf
        if history.goal.benchmark or not left or not (count >= self._most or is_last_chance):
            return None
        trials = filter(None, (*history.improvements[::-1], history.nearest_miss, *history))
        done = (each for each in trials if each.state == "done" and each.origin != "data")
        return next(filter(history.allows, done), None)

    def put_off(self) -> list[Trial]:
        """Those of an earlier call, in which nothing worked."""
        dropped = (trial for trial in self._history if trial.state == "dropped" and trial.measurement)
        return list(filter(self._history.allows, dropped))

    def settle(self) -> None:
        """Only the journal is changed, so that the result still shows them."""
        if not (self._is_given_up and self.trials):
            return
        if self._puts_off and not self.has_worked:
            dropped = (msgspec.structs.replace(trial, state="dropped") for trial in self.trials)
            self._engine.write(map(self._engine.line_of, dropped))
        else:
            self._engine.write([Refund([trial.id for trial in self.trials])])

    def _give_up(self, words: str, shown: Trial) -> Ending:
        self._is_given_up = True
        return Ending(
            "failed", f"{words} {shown.error}", shown.measurement.traceback if shown.measurement else ""
        )

    def _fault(self, trial: Trial) -> str:
        fault = self._history.fault_in(trial.measurement) if trial.measurement else ""
        return fault or self._history.length_fault(trial)


def _shown(trial: Trial) -> str:
    made = trial.measurement
    return f"{trial.outputs or (made.value if made else None)!r:.200}"
