"""Which journal each run on a user's problem goes on from, and what it inherits there."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from lowbudget.benchmark.settings import RunSettings
from lowbudget.benchmark.sweep.versions import campaign_key
from lowbudget.campaign.resume import ON_THE_COMMAND_LINE, Decision
from lowbudget.components.spec import RunSpec, digest
from lowbudget.core.wording import counted
from lowbudget.store import journal
from lowbudget.store.journal import Journal
from lowbudget.store.journal_lines import TrialLine
from lowbudget.store.snapshots import Snapshot
from lowbudget.tables import earlier_data


@dataclass
class Journals:
    """A sweep's run resumes only itself. A campaign goes on from all of its problem, optimizer and seed."""

    folder: Path
    kept: Sequence[Snapshot]
    settings: RunSettings
    decisions: dict[str, Decision]
    """By a problem's name."""
    sources: dict[str, Snapshot] = field(default_factory=dict)
    """By run id, what it goes on from."""
    unfinished: set[str] = field(default_factory=set)
    """The ids of the runs that were begun and not ended, even if the store has an earlier result of them."""
    remarks: list[str] = field(default_factory=list)
    explained: list[Snapshot] = field(default_factory=list)
    """The journals of which a remark says why they are not used."""

    def __post_init__(self) -> None:
        self._taken = {kept.path for kept in self.kept if kept.told}
        self._by_run: dict[str, list[Snapshot]] = {}
        for kept in sorted(self.kept, key=lambda kept: kept.time, reverse=True):
            if kept.told:
                own_id = kept.settings.own_id if kept.settings else kept.path.stem
                self._by_run.setdefault(own_id, []).append(kept)

    def place(self, spec: RunSpec) -> RunSpec:
        """The run with its journal, and with the id that its inheritance gives it."""
        is_campaign = spec.is_campaign
        own = [kept for kept in self._by_run.get(spec.own_id, ()) if not _has_other_runs(kept, spec)]
        source = None
        if not self.settings.force:
            source = self._of_campaign(spec) if is_campaign else next(iter(own), None)
        is_ours = source and (
            any(source is each for each in own) or (source.settings and source.settings.is_campaign)
        )
        stem = campaign_key(spec) if is_campaign else spec.own_id
        path = source.path if source and is_ours else self._unused(stem)
        spec = replace(spec, journal=path, inheritance=self._inheritance(spec, source or Snapshot(path)))
        if source:
            self.sources[spec.run_id] = source
            if not source.complete and any(source is each for each in self._by_run.get(spec.own_id, ())):
                self.unfinished.add(spec.run_id)
            if is_campaign and self.decisions[spec.problem.name].lines:
                self.unfinished.add(spec.run_id)
        return spec

    def prepare(self, specs: Sequence[RunSpec]) -> None:
        """A campaign that goes on from a sweep's run leaves that as it is."""
        for spec in specs:
            if spec.journal and (source := self.sources.get(spec.run_id)):
                if source.path != spec.journal:
                    journal.copy(source.path, spec.journal)
                if spec.is_campaign and (lines := self.decisions[spec.problem.name].lines):
                    with (opened := Journal(spec.journal, lambda _: None, locked=False)).held():
                        opened.news()
                        opened.append(lines)

    def _unused(self, stem: str) -> Path:
        paths = (
            self.folder / (f"{stem}-{number}.jsonl" if number > 1 else f"{stem}.jsonl") for number in count(1)
        )
        return next(path for path in paths if path not in self._taken)

    def _of_campaign(self, spec: RunSpec) -> Snapshot | None:
        decision = self.decisions[spec.problem.name]
        if decision.latest and not decision.past:
            self.explained.append(decision.latest)
            paid = counted(decision.latest.paid, "paid evaluation")
            self.remarks.append(f"Not reused: {paid}, since {decision.reason}.")
        return decision.past.snapshot if decision.past else None

    def _inheritance(self, spec: RunSpec, kept: Snapshot) -> str:
        problem, lines = spec.problem.component, kept.inherited(spec.own_id)
        if problem.earlier_data:
            rows = earlier_data.read(problem.earlier_data, problem.space, problem.goal)
            trials, remarks = earlier_data.new_trials(rows, kept.history(problem.space, problem.goal))
            taken = f"problem.data adds {counted(len(trials), 'evaluation')}, which cost no budget."
            self.remarks += [remark for remark in (taken, *remarks) if remark not in self.remarks]
            lines += map(TrialLine.of, trials)
        return digest([(line.x, line.value, line.outputs) for line in lines]) if lines else ""


def data_key(kept: Snapshot) -> str:
    """What takes a journal's evaluations over."""
    path = kept.path.relative_to(Path.cwd()) if kept.path.is_relative_to(Path.cwd()) else kept.path
    return shlex.quote(ON_THE_COMMAND_LINE.data.format(path))


def _has_other_runs(kept: Snapshot, spec: RunSpec) -> bool:
    takes_data = bool(spec.problem.component.earlier_data)
    return any(line.origin != "data" or not takes_data for line in kept.inherited(spec.own_id))
