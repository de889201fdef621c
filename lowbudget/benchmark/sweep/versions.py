"""Which stored version, if any, the user's code is today, and so which journal a campaign goes on from."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from lowbudget.benchmark.evaluation import checker_for, dependencies_of
from lowbudget.benchmark.settings import Observer, RunSettings
from lowbudget.campaign.past import Past
from lowbudget.campaign.resume import ON_THE_COMMAND_LINE, Decision, FunctionAtHand, decide
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.components.environment import filled
from lowbudget.components.spec import Configured, RunSpec, digest
from lowbudget.store import activity, migration, versions
from lowbudget.store.journal_lines import SettingsLine
from lowbudget.store.runs import Store
from lowbudget.store.snapshots import Snapshot
from lowbudget.usercode import loading
from lowbudget.usercode.hints import Hints
from lowbudget.usercode.reach import Reach


@dataclass
class Versions:
    """Gives code the `source` under which the store knows it, so a harmless edit makes no new version."""

    store: Store
    settings: RunSettings
    journals: Sequence[Snapshot]
    observer: Observer
    decisions: dict[str, Decision] = field(default_factory=dict)
    """By a problem's name."""
    _news: list[tuple[str, str, Hints]] = field(default_factory=list)

    @loading.scope()
    def settle(self, specs: list[RunSpec]) -> list[RunSpec]:
        settled: dict[object, Any] = {}
        for spec in _one_each(specs, "optimizer"):
            subject = f"optimizer {next(iter(spec.optimizer.code), '')}"
            settled[spec.optimizer] = replace(spec.optimizer, source=self._by_code(spec.optimizer, subject))
        alike: dict[str, list[RunSpec]] = {}
        for spec in _one_each(specs, "problem"):
            problem, optimizer = spec.problem, settled.get(spec.optimizer, spec.optimizer)
            function = digest([problem.component.label, problem.digests, problem.environment])
            alike.setdefault(function, []).append(replace(spec, optimizer=optimizer))
        for group in alike.values():
            source = self._problem(group)
            settled |= {spec.problem: replace(spec.problem, source=source) for spec in group}
        if not settled:
            return specs
        parts = ((spec, spec.optimizer, spec.problem) for spec in specs)
        return [replace(spec, optimizer=settled.get(a, a), problem=settled.get(b, b)) for spec, a, b in parts]

    def save(self) -> None:
        for news in self._news:
            versions.save(self.store, *news)

    def _by_code(self, configured: Configured[Any], subject: str) -> str:
        known, now = versions.read(self.store, subject), Hints(configured.digests)
        if source := next((source for source, hints in known.items() if hints == now), None):
            return source
        old = {name: migration.code_digest(path) for name, path in configured.code.items()}
        earlier = (
            source for source, code in versions.format2_code(self.store, subject).items() if code == old
        )
        source = next(earlier, None) or _unused(configured.source, now, list(known))
        self._news.append((subject, source, now))
        return source

    def _problem(self, group: list[RunSpec]) -> str:
        """One function, perhaps under several bounds. It is checked under those that its journals fit."""
        label = group[0].problem.component.label
        if not group[0].problem.component.expensive:
            return self._by_code(group[0].problem, label)
        names = {spec.problem.name for spec in group}
        stored = [each for each in self.journals if each.told and _is_of(each, label, names)]
        spec = max(
            group, key=lambda spec: any(each.told[0].fits(spec.problem.component.space) for each in stored)
        )
        known, pasts = versions.read(self.store, label), self._pasts(spec, stored)
        if pasts and self.settings.dry_run and not self.settings.reuse:
            self.observer.say("The run will check the function first, which may change this plan.")
        decision = self._decide(spec, pasts)
        source, _, of_label = (decision.version or "").partition(" ")
        hints = decision.hints or Hints()
        if of_label != label:
            source = _unused(spec.problem.source, hints, [*known, *(_source(each) or "" for each in stored)])
        if hints != known.get(source):
            self._news.append((label, source, hints))
        self.decisions |= {spec.problem.name: decision for spec in group}
        return source

    def _decide(self, spec: RunSpec, pasts: list[Past]) -> Decision:
        # A program that another command is running may have its scratch files in the working folder.
        settings = replace(self.settings, apart=self.settings.apart or bool(activity.running(self.store)))
        function = dependencies_of(spec.problem, settings)
        with ExitStack() as stack:
            checker = cache(
                lambda seed: stack.enter_context(checker_for(spec, settings, self.observer, seed))
            )
            at_hand = FunctionAtHand(
                function,
                None if settings.dry_run else lambda seed, trial: checker(seed).evaluate(trial),
                self.observer.say,
                repeats_its_noise=bool(
                    settings.launcher and function.function and Reach(function.function).generators
                ),
            )
            campaign = CampaignSpec.of_run(spec)
            return decide(pasts, campaign, at_hand, ON_THE_COMMAND_LINE, settings.reuse, settings.force)

    def _pasts(self, spec: RunSpec, stored: list[Snapshot]) -> list[Past]:
        """A campaign's own journals first, then the others of its function, then versions that have none."""
        problem, label = spec.problem, spec.problem.component.label
        ours = [] if self.settings.force or not spec.is_campaign else self._of_campaign(spec)
        others = sorted((each for each in stored if each not in ours), key=lambda each: -each.time)
        labels = {label, *(_label(each, label) for each in ours)}
        known = {each: versions.read(self.store, each) for each in labels}
        pasts, in_jobs = [], activity.running(self.store) if self.settings.launcher else set()
        for each in (*ours, *others):
            source, of_label = _source(each) or problem.source, _label(each, label)
            hints, is_ours = known[of_label].get(source), each in ours
            is_followed = is_ours and each.path.name in in_jobs
            pasts.append(Past(each, f"{source} {of_label}", hints, is_ours, is_followed))
        for source, hints in known[label].items():
            if hints or source == problem.source:
                pasts.append(Past(Snapshot(Path()), f"{source} {label}", hints, is_ours=False))
        return pasts

    def _of_campaign(self, spec: RunSpec) -> list[Snapshot]:
        """Those of its problem, optimizer and seed: the latest campaign's first, then the runs of sweeps."""
        now, space = SettingsLine.of_run(spec), spec.problem.component.space

        def is_related(each: Snapshot) -> bool:
            if (old := each.settings) is None:
                return each.path.stem == spec.own_id or each.path.stem.startswith(campaign_key(spec))
            fits = each.told[0].fits(space) and not (old.asked or each.is_reordered(now))
            names = (now.problem, filled(now.problem))  # Format 2 had the environment's texts in a name.
            is_namesake = old.problem in names and (old.optimizer, old.seed) == (now.optimizer, now.seed)
            return is_namesake and (old.is_campaign or fits)

        def preference(each: Snapshot) -> tuple[float, ...]:
            old = each.settings or now
            is_alike = (old.variant, old.budget, old.recipe) == (now.variant, now.budget, now.recipe)
            return old.is_campaign, each.time * old.is_campaign, is_alike, each.paid

        return sorted(
            (each for each in self.journals if each.told and is_related(each)), key=preference, reverse=True
        )


def campaign_key(spec: RunSpec) -> str:
    return f"campaign-{digest([spec.problem.name, spec.optimizer.base_name, spec.seed])}"


def _one_each(specs: Sequence[RunSpec], role: str) -> list[RunSpec]:
    """A run for each optimizer or problem that has code of the user's."""
    return list({getattr(spec, role): spec for spec in specs if getattr(spec, role).source}.values())


def _label(snapshot: Snapshot, default: str) -> str:
    """Format 1 did not always keep it."""
    return (snapshot.settings.function if snapshot.settings else "") or default


def _is_of(snapshot: Snapshot, label: str, names: set[str]) -> bool:
    old = snapshot.settings
    return old is not None and (old.function == label if old.function else old.problem in names)


def _source(snapshot: Snapshot) -> str | None:
    found = re.search(r"source (\w+)", snapshot.settings.version) if snapshot.settings else None
    return found[1] if found else None


def _unused(source: str, hints: Hints, taken: Sequence[str]) -> str:
    return digest([source, hints, len(taken)])[:8] if source in taken else source
