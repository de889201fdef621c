"""Which W&B runs a set of sweeps amounts to. Planning them is cheap, and imports nothing heavy."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from lowbudget.components.spec import digest
from lowbudget.core.record import Record, StoredRun
from lowbudget.core.wording import counted
from lowbudget.store.privacy import Names
from lowbudget.store.runs import Contents
from lowbudget.tracking.evaluations import evaluation_of
from lowbudget.tracking.messages import Content, Labels
from lowbudget.tracking.runs import content_of, is_listed, settings_of, with_added_keys

if TYPE_CHECKING:
    from lowbudget.tracking.comparison import Comparison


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


@dataclass(frozen=True, eq=False)
class ReadyCopy(Copy):
    """One whose content is at hand: an evaluation, or a campaign that is still running."""

    ready: Content
    history_id: str
    """Changes whenever what W&B has of it cannot be added to."""

    @cached_property
    def stamp(self) -> str:
        return digest(self.ready)[:8]

    @property
    def wandb_id(self) -> str:
        return f"{self.key}-{self.history_id}"

    def content(self) -> Content:
        return self.ready


class ComparisonCopy(Copy):
    @property
    def wandb_id(self) -> str:
        return f"{self.key}-{self.stamp}"

    @cached_property
    def comparison(self) -> "Comparison":
        from lowbudget.tracking.comparison import Comparison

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
    records.sort(key=lambda run: run.finished)
    singles: list[Copy] = []
    if len(run_ids) <= max_runs:
        singles = [RunCopy(run.run_id, [run], labels, contents) for run in records]
    if not records or len(singles) == len(run_ids) == 1:
        return singles
    return [ComparisonCopy(key, records, labels, contents), *singles]


def campaign_key(run: Record) -> str:
    """Starts the keys of a campaign's evaluations. It stays when the budget is raised."""
    return f"campaign-{digest([run.problem, run.variables or run.dim, run.optimizer, run.seed])[:10]}-"


def evaluation_copies(run: Record, contents: Contents, labels: Labels, max_runs: int) -> list[Copy]:
    """A W&B run for each evaluation of a campaign, all in one group, unless they are too many."""
    result = contents.result(run.run_id)
    if not is_listed(result) or max(run.budget, run.evaluations) > max_runs:
        return []
    settings = settings_of(run, Names([run], contents))
    shared = {key: settings[key] for key in ("optimizer", "problem", "seed")}
    labels = Labels(labels.group or "{optimizer} on {problem}, seed {seed}".format(**shared), labels.tags)
    copies: list[Copy] = []
    for index in range(run.evaluations):
        each = evaluation_of(result, index)
        content = each.content(with_added_keys(shared, run))
        key = f"{campaign_key(run)}{index + 1}"
        copies.append(ReadyCopy(key, [run], labels, contents, content, digest(each)[:8]))
    return copies


def live_copies_of(result: StoredRun, started: float, labels: Labels, max_runs: int) -> list[Copy]:
    """A running campaign's curve, which its stored run will replace, and its evaluations."""
    run, contents = result.record, _Unstored(result)
    if not run.evaluations:
        return []
    content = content_of(result, Names([run], contents))
    content = content._replace(summary=content.summary | {"status": "running"}, media={})
    curve = ReadyCopy(f"{campaign_key(run)}live", [run], labels, contents, content, digest(started)[:8])
    return [curve, *evaluation_copies(run, contents, labels, max_runs)]


class _Unstored(Contents):
    def __init__(self, result: StoredRun) -> None:
        super().__init__()
        self._result = result

    def result(self, run_id: str) -> StoredRun:
        return self._result


def sweep_key(sweep_id: str) -> str:
    return f"sweep-{sweep_id}"
