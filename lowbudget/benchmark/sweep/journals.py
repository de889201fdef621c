"""Which journal each run on a user's problem goes on from, and what it inherits there."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from lowbudget.benchmark.settings import RunSettings
from lowbudget.campaign.continuing import Words, reason_to_start_anew
from lowbudget.components.spec import RunSpec, digest
from lowbudget.core.wording import counted
from lowbudget.store import journal
from lowbudget.store.journal import Kept
from lowbudget.store.journal_lines import SettingsLine, TrialLine
from lowbudget.tables import earlier_data

_WORDS = Words("add reuse=true", "add force=true", "problem.data={}")


@dataclass
class Journals:
    """A sweep's run resumes only itself. A campaign goes on from all of its problem, optimizer and seed."""

    folder: Path
    kept: Sequence[Kept]
    settings: RunSettings
    changes: dict[str, list[str]]
    """By a problem's name, what is new in its function."""
    sources: dict[str, Kept] = field(default_factory=dict)
    """By run id, what it goes on from."""
    unfinished: set[str] = field(default_factory=set)
    """The ids of the runs that were begun and not ended, even if the store has an earlier result of them."""
    remarks: list[str] = field(default_factory=list)
    explained: list[Kept] = field(default_factory=list)
    """The journals of which a remark says why they are not used."""

    def __post_init__(self) -> None:
        self._taken = {kept.path for kept in self.kept if kept.told}
        self._by_run: dict[str, list[Kept]] = {}
        for kept in sorted(self.kept, key=lambda kept: kept.time, reverse=True):
            if kept.told:
                own_id = kept.settings.own_id if kept.settings else kept.path.stem
                self._by_run.setdefault(own_id, []).append(kept)

    def place(self, spec: RunSpec, is_campaign: bool) -> RunSpec:
        """The run with its journal, and with the id that its inheritance gives it."""
        spec = replace(spec, is_campaign=is_campaign)
        own = [kept for kept in self._by_run.get(spec.own_id, ()) if not _has_other_runs(kept, spec)]
        source = None
        if not self.settings.force:
            source = self._of_campaign(spec, own) if is_campaign else next(iter(own), None)
        is_ours = source and (
            any(source is each for each in own) or (source.settings and source.settings.is_campaign)
        )
        stem = campaign_key(spec) if is_campaign else spec.own_id
        path = source.path if source and is_ours else self._unused(stem)
        spec = replace(spec, journal=path, inheritance=self._inheritance(spec, source or Kept(path)))
        if source:
            self.sources[spec.run_id] = source
            if not source.complete and any(source is each for each in self._by_run.get(spec.own_id, ())):
                self.unfinished.add(spec.run_id)
        return spec

    def copy_sources(self, specs: Sequence[RunSpec]) -> None:
        """A campaign that goes on from a sweep's run leaves that as it is."""
        for spec in specs:
            if spec.journal and (source := self.sources.get(spec.run_id)) and source.path != spec.journal:
                journal.copy(source.path, spec.journal)

    def _unused(self, stem: str) -> Path:
        paths = (
            self.folder / (f"{stem}-{number}.jsonl" if number > 1 else f"{stem}.jsonl") for number in count(1)
        )
        return next(path for path in paths if path not in self._taken)

    def _of_campaign(self, spec: RunSpec, own: list[Kept]) -> Kept | None:
        now, space = SettingsLine.of_run(spec), spec.problem.component.space

        def preference(kept: Kept) -> tuple[float, ...]:
            is_campaign = bool(kept.settings and kept.settings.is_campaign)
            is_own = any(kept is each for each in own)
            return (is_campaign, kept.time if is_campaign else 0, is_own, kept.paid)

        related = [kept for kept in self.kept if kept.told and _is_related(kept, spec)]
        related.sort(key=preference, reverse=True)
        fitting = [kept for kept in related if kept.told[0].fits(space) and not kept.is_reordered(now)]
        same = [kept for kept in fitting if (kept.settings or now).is_of_function(now.function, now.version)]
        if self.settings.reuse and fitting:
            newest = same[0] if same else max(fitting, key=lambda kept: kept.time)
            # An edit may have made a finished campaign run anew, before it was known to be harmless.
            same = [*filter(newest.repeats, fitting), newest, *same]
        latest = next(
            iter(same or fitting or [kept for kept in related if (kept.settings or now).is_campaign]), None
        )
        if latest is None:
            return None
        changed = [] if same else self.changes.get(spec.problem.name) or ["its code, target or command"]
        if not (reason := reason_to_start_anew(latest, now, changed, _WORDS)):
            return latest
        undone = next((kept for kept in same if (kept.settings or now).recipe == now.recipe), None)
        if undone is None:
            self.explained.append(latest)
            self.remarks.append(f"Not reused: {counted(latest.paid, 'paid evaluation')}, since {reason}.")
        return undone

    def _inheritance(self, spec: RunSpec, kept: Kept) -> str:
        problem, lines = spec.problem.component, kept.inherited(spec.own_id)
        if problem.earlier_data:
            rows = earlier_data.read(problem.earlier_data, problem.space, problem.goal)
            trials, remarks = earlier_data.new_trials(rows, kept.history(problem.space, problem.goal))
            taken = f"problem.data adds {counted(len(trials), 'evaluation')}, which cost no budget."
            self.remarks += [remark for remark in (taken, *remarks) if remark not in self.remarks]
            lines += map(TrialLine.of, trials)
        return digest([(line.x, line.value, line.outputs) for line in lines]) if lines else ""


def campaign_key(spec: RunSpec) -> str:
    return f"campaign-{digest([spec.problem.name, spec.optimizer.base_name, spec.seed])}"


def data_key(kept: Kept) -> str:
    """What takes a journal's evaluations over."""
    path = kept.path.relative_to(Path.cwd()) if kept.path.is_relative_to(Path.cwd()) else kept.path
    return shlex.quote(_WORDS.data.format(path))


def _is_related(kept: Kept, spec: RunSpec) -> bool:
    if (old := kept.settings) is None:
        return kept.path.stem == spec.own_id or kept.path.stem.startswith(campaign_key(spec))
    return (old.problem, old.optimizer, old.seed) == (spec.problem.name, spec.optimizer.base_name, spec.seed)


def _has_other_runs(kept: Kept, spec: RunSpec) -> bool:
    takes_data = bool(spec.problem.component.earlier_data)
    return any(line.origin != "data" or not takes_data for line in kept.inherited(spec.own_id))
