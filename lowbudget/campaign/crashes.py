"""Finding the point that kills the process in which it is evaluated."""

from collections.abc import Iterator
from contextlib import contextmanager

from lowbudget.campaign.engine import Engine
from lowbudget.core.errors import LowBudgetError, describe
from lowbudget.core.measurement import Measurement
from lowbudget.core.trial import Trial
from lowbudget.store.journal_lines import Pause
from lowbudget.system import host

_DEATHS = 2


class Crashes:
    """The journal counts a trial's attempts. After one death it runs alone, and after two it has failed.

    An end by Ctrl-C, by a scheduler's signal or by an error of ours takes the attempt back.
    """

    def __init__(self, engine: Engine, is_exposed: bool) -> None:
        self._engine, self._journal = engine, engine.journal if is_exposed else None
        self.first_attempt = 1 if self._journal else 0
        self._has_died = False

    @contextmanager
    def noting(self) -> Iterator[None]:
        if self._journal is None:
            yield
            return
        mark = self._journal.beside("signal")
        if mark.exists() and mark.stat().st_size:
            self._pause()
        with host.marking_signals(mark):
            try:
                yield
            finally:
                if not self._has_died:
                    self._pause()

    def attempts_at(self, trial: Trial) -> int:
        """With the one that is about to begin."""
        return self._journal.snapshot.trials[trial.id].attempts + 1 if self._journal else 0

    def culprits(self) -> list[tuple[Trial, Measurement]]:
        error = f"The process died {_DEATHS} times while this point was being evaluated"
        pending = self._engine.history.pending.values()
        return [(trial, Measurement(error=error)) for trial in pending if self.attempts_at(trial) > _DEATHS]

    def broken(self, error: Exception) -> LowBudgetError:
        self._has_died = True
        advice = (
            "Repeat the call with a new one to go on"
            if self._journal
            else "Name a journal to go on next time"
        )
        return LowBudgetError(
            f"The executor lost an evaluation ({describe(error)}). {advice}, or leave executor out: in "
            "lowbudget's own processes, a crash costs one evaluation."
        )

    def _pause(self) -> None:
        if self._journal and any(line.attempts for line in self._journal.snapshot.pending):
            self._engine.write([Pause()])
