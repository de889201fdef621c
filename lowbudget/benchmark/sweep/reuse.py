"""What a sweep takes from the store, found before anything is evaluated."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self, cast

from lowbudget.benchmark.settings import Observer, RunSettings
from lowbudget.benchmark.sweep.journals import Journals
from lowbudget.benchmark.sweep.versions import Versions, campaign_key
from lowbudget.components.spec import RunSpec
from lowbudget.core.errors import UsageError
from lowbudget.problems.manual import USE_ASK, Manual
from lowbudget.store import activity, snapshots
from lowbudget.store.runs import Store


@dataclass(frozen=True)
class Reuse:
    specs: list[RunSpec]
    """The runs, with the versions and the journals that the store gives them."""
    versions: Versions
    journals: Journals

    @classmethod
    def of(cls, specs: Sequence[RunSpec], settings: RunSettings, observer: Observer) -> Self:
        """One run on a user's own problem is a campaign. Nothing is written until `save`."""
        if any(isinstance(spec.problem.component, Manual) for spec in specs):
            raise UsageError(USE_ASK)
        store = cast(Store, settings.store)
        is_costly = any(spec.problem.component.expensive for spec in specs)
        if settings.reuse and not is_costly:
            raise UsageError(
                "reuse=true keeps the evaluations of your own function or program, but this has none."
            )
        is_campaign = is_costly and len(specs) == 1
        if is_campaign and not settings.dry_run:
            _wait_for_others(specs[0], store, observer.say)
        kept = snapshots.in_folder(store.journals) if is_costly else []
        versions = Versions(store, settings, kept, observer)
        specs = versions.settle([replace(specs[0], is_campaign=True)] if is_campaign else list(specs))
        journals = Journals(store.journals, kept, settings, versions.decisions)
        placed = [journals.place(spec) if spec.problem.component.expensive else spec for spec in specs]
        return cls(placed, versions, journals)

    def save(self, missing: Sequence[RunSpec]) -> None:
        self.versions.save()
        self.journals.prepare(missing)

    def has_budget_left(self, missing: Sequence[RunSpec]) -> bool:
        sources = self.journals.sources
        return any(spec.run_id not in sources or sources[spec.run_id].spent < spec.budget for spec in missing)


def _wait_for_others(spec: RunSpec, store: Store, say: Callable[[str], None]) -> None:
    """What a campaign inherits is known only once no other settings are adding to it.

    The very same run is left to the sweep, which waits for it here, and follows its job on a cluster.
    """

    def is_running() -> bool:
        names = [name for name in activity.running(store) if name.startswith(campaign_key(spec))]
        others = [snapshots.read(path).settings for name in names if (path := store.journals / name).exists()]
        asked = (spec.stated_budget, spec.time_limit, spec.problem.variant)
        return any(
            other is None or (other.budget, other.time_limit, other.variant) != asked for other in others
        )

    if is_running():
        say(f"Waiting for another command on {spec.problem.name} with {spec.optimizer.base_name} to end.")
        while is_running():
            time.sleep(0.2)
