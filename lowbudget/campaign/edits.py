"""What is done if the function may have been edited in the middle of a run."""

import threading
from collections.abc import Callable

from lowbudget.campaign.check import POINTS_IN_DOUBT, Check, CheckFailed, Ruling, repeatable
from lowbudget.campaign.engine import Engine
from lowbudget.campaign.resume import Words
from lowbudget.core.measurement import Measurement
from lowbudget.core.record import Ending
from lowbudget.core.trial import Trial, with_result
from lowbudget.core.wording import listed
from lowbudget.evaluators.base import Evaluator
from lowbudget.usercode.hints import Changes
from lowbudget.usercode.monitor import Monitor


class Edits:
    """Values that arrive after a change are on the disk, but are kept apart until a check agrees."""

    def __init__(
        self, engine: Engine, monitor: Monitor, reuse: bool, words: Words, say: Callable[[str], None]
    ) -> None:
        self.monitor, self._engine, self._reuse, self._words, self._say = monitor, engine, reuse, words, say
        self.apart: dict[int, tuple[Trial, Measurement]] = {}
        self._changes, self._turn = Changes([], []), threading.Lock()

    def sets_apart(self, trial: Trial, made: Measurement) -> bool:
        changes = self.monitor.changes_during(made.files or {})
        with self._turn:
            if any(changes) and self._reuse:
                self.monitor.accept(changes)
            elif any(changes) or self.apart:
                merged = (
                    list(dict.fromkeys(old + new)) for old, new in zip(self._changes, changes, strict=True)
                )
                self.apart[trial.id], self._changes = (trial, made), Changes(*merged)
            return trial.id in self.apart

    def judge(self, evaluator: Evaluator) -> Ending | None:
        """`None` if the changes are harmless. Nothing else may be running."""
        (code, state), history, hints = self._changes, self._engine.history, self.monitor.hints
        trials = repeatable(history, hints.since)
        if code or (trials and (history.goal.noisy or hints.spread)):
            finding = Ruling("unsure")
        elif trials:
            finding = self._checked(evaluator, trials, state)
        else:  # There is no value that they could be mixed with.
            finding = Ruling("same")
        if finding.verdict == "same":
            self.monitor.accept(self._changes, as_own=not trials)
            return None
        text = f"{listed([*code, *state])} changed during the run. {finding.text}".strip()
        return Ending(
            "failed",
            f"{text} What was under way is kept apart. Undo the change and go on. {self._words.choice}",
        )

    def _checked(self, evaluator: Evaluator, trials: list[Trial], names: list[str]) -> Ruling:
        """Whether a program reads a file is not known, so one point must do for that."""
        is_read = not self.monitor.hints.files.keys().isdisjoint(names)
        self._say(f"{listed(names)} changed during the run.")
        history, count = self._engine.history, POINTS_IN_DOUBT if is_read else 1
        try:
            return Check(evaluator.evaluate, self._say).of(history, trials, {}, names, count)
        except CheckFailed as error:
            return Ruling("unsure", str(error))

    def release(self) -> list[tuple[Trial, Measurement]]:
        released, self.apart, self._changes = list(self.apart.values()), {}, Changes([], [])
        self._engine.write(self._engine.line_of(with_result(*each)) for each in released)
        return released
