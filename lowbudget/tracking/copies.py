"""Which W&B runs a set of sweeps amounts to. Planning them is cheap, and imports nothing heavy."""

import gc
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from lowbudget.core.record import Record
from lowbudget.core.spec import digest
from lowbudget.core.wording import counted
from lowbudget.store.runs import Contents
from lowbudget.tracking.messages import Content, Labels
from lowbudget.tracking.privacy import Names
from lowbudget.tracking.runs import content_of

if TYPE_CHECKING:
    from lowbudget.tracking.comparison import Comparison

DEFAULT_PROJECT = "lowbudget"


@dataclass(frozen=True, eq=False)
class Copy:
    """A W&B run to be. Of the copies with one `key`, the latest supersedes the others."""

    key: str
    records: Sequence[Record]
    labels: Labels
    contents: Contents

    @cached_property
    def stamp(self) -> str:
        """Changes whenever the content does."""
        return digest(sorted((run.run_id, run.finished) for run in self.records))[:8]

    @property
    def wandb_id(self) -> str:
        """Changes whenever the history does, which W&B cannot rewrite."""
        raise NotImplementedError

    def content(self) -> Content:
        raise NotImplementedError


class RunCopy(Copy):
    @property
    def wandb_id(self) -> str:
        run = self.records[0]
        return f"{self.key}-{digest([run.status, run.evaluations, run.improved_at, run.improved_to])[:8]}"

    def content(self) -> Content:
        return content_of(self.contents.result(self.key), Names(self.records, self.contents))


class ComparisonCopy(Copy):
    @property
    def wandb_id(self) -> str:
        return f"{self.key}-{self.stamp}"

    @cached_property
    def comparison(self) -> "Comparison":
        gc.disable()  # it would walk the heap again and again while pandas and SciPy are imported
        try:
            from lowbudget.tracking.comparison import Comparison
        finally:
            gc.freeze()
            gc.enable()

        name = f"comparison of {counted(len(self.records), 'run')} ({self.key})"
        return Comparison(name, self.records, Names(self.records, self.contents))

    def content(self) -> Content:
        return self.comparison.content


def copies_of(
    key: str, run_ids: Iterable[str], contents: Contents, labels: Labels, max_runs: int
) -> list[Copy]:
    """A sweep's comparison, and then its runs unless they are too many. One run is compared with nothing."""
    run_ids = list(run_ids)
    records = [contents.records[run_id] for run_id in run_ids if run_id in contents.records]
    singles: list[Copy] = []
    if len(run_ids) <= max_runs:
        singles = [RunCopy(run.run_id, [run], labels, contents) for run in records]
    if not records or len(singles) == len(run_ids) == 1:
        return singles
    return [ComparisonCopy(key, records, labels, contents), *singles]


def sweep_key(sweep_id: str) -> str:
    return f"sweep-{sweep_id}"
