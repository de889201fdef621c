"""Stored evaluations, and how they stand to today's call."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

from lowbudget.campaign.check import repeatable
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.core.history import History
from lowbudget.core.trial import Trial
from lowbudget.core.wording import counted
from lowbudget.store.journal_lines import SettingsLine
from lowbudget.store.snapshots import Snapshot
from lowbudget.tables.earlier_data import other_variables
from lowbudget.usercode.digests import MISSING
from lowbudget.usercode.hints import Changes, Dependencies, Hints


@dataclass(eq=False)
class Past:
    """A journal, and the version of the function that its values are of."""

    snapshot: Snapshot
    version: str
    hints: Hints | None
    is_ours: bool = True
    """If false, it is another run's, and only helps to tell which version the function is."""
    is_followed: bool = False
    """Whether a job is adding to it, which has checked the function, and which this call only follows."""


@dataclass(eq=False)
class Standing:
    """How a `Past` stands to today's call and function."""

    past: Past
    spec: CampaignSpec
    function: Dependencies | None
    now: Hints

    @cached_property
    def history(self) -> History:
        return self.past.snapshot.history(self.spec.space, self.spec.goal)

    @property
    def hints(self) -> Hints:
        return self.past.hints or Hints()

    @cached_property
    def changes(self) -> Changes:
        """Hints that are not known do not differ."""
        if self.past.hints is None or self.function is None:
            return Changes([], [])
        return self.function.changes(self.past.hints, self.now)

    @property
    def differing(self) -> list[str]:
        return [*self.changes.code, *self.changes.state]

    @cached_property
    def fits(self) -> bool:
        snapshot, now = self.past.snapshot, cast(SettingsLine, self.spec.settings)
        return not other_variables(snapshot.told, self.spec.space) and not snapshot.is_reordered(now)

    @cached_property
    def repeatable(self) -> list[Trial]:
        return repeatable(self.history, self.hints.since) if self.fits else []

    @property
    def has_values(self) -> bool:
        return any(trial.state == "done" for trial in self.history)

    @property
    def has_other_recipe(self) -> bool:
        old, now = self.past.snapshot.settings, cast(SettingsLine, self.spec.settings)
        # That of a function was made in another way in format 2, and then had another length.
        return old is not None and len(old.recipe) == len(now.recipe) and old.recipe != now.recipe

    @property
    def is_finished(self) -> bool:
        """Whether this call has nothing left to spend, or no more than one that ran to its end."""
        snapshot, budget, old = self.past.snapshot, self.spec.budget, self.past.snapshot.settings
        if (not budget.left(self.history) or budget.is_over(snapshot.clock)) and not snapshot.pending:
            return True
        limits = [(budget.evaluations, old.budget), (budget.seconds, old.time_limit)] if old else []
        is_raised = any(before and (now is None or now > before) for now, before in limits)
        return snapshot.complete and old is not None and not is_raised

    @property
    def seed(self) -> int:
        return self.past.snapshot.settings.seed if self.past.snapshot.settings else self.spec.seed

    @property
    def has_new_files(self) -> bool:
        """Whether a file is there now that the function has looked for in vain."""
        return any(self.hints.files.get(name) == MISSING for name in self.changes.state)

    @property
    def paid(self) -> str:
        return counted(self.past.snapshot.paid, "paid evaluation")
