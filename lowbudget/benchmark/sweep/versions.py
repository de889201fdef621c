"""Which stored version, if any, the user's code is today."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from lowbudget.benchmark.evaluation import check_point
from lowbudget.benchmark.settings import RunSettings
from lowbudget.campaign.evaluating import is_same_result, what_changed
from lowbudget.components.contracts import Problem
from lowbudget.components.spec import Configured, RunSpec, digest
from lowbudget.core.errors import LowBudgetError, UsageError
from lowbudget.core.history import History, Trial
from lowbudget.core.wording import listed
from lowbudget.store import activity, versions
from lowbudget.store.journal import Kept
from lowbudget.store.runs import Store
from lowbudget.usercode import loading
from lowbudget.usercode.fingerprint import Fingerprint, changed_nearby, nearby_digest
from lowbudget.watching.nearby import nearby_files, newcomers
from lowbudget.watching.reach import values_of


@dataclass
class Versions:
    """Gives code the `source` under which the store knows it, so that a new comment makes no new version."""

    store: Store
    settings: RunSettings
    journals: Sequence[Kept]
    say: Callable[[str], None]
    dry_run: bool
    changes: dict[str, list[str]] = field(default_factory=dict)
    """By a problem's name, what is new in its function since the last version."""
    _news: list[tuple[str, str, Fingerprint]] = field(default_factory=list)
    _settled: dict[object, tuple[str, Fingerprint]] = field(default_factory=dict)

    @loading.scope()
    def settle(self, specs: Sequence[RunSpec]) -> list[RunSpec]:
        own = {each: spec for spec in specs for each in (spec.optimizer, spec.problem) if each.source}
        new: dict[object, Any] = {each: self._settle(each, spec) for each, spec in own.items()}
        if not new:
            return list(specs)
        return [
            replace(
                spec,
                optimizer=new.get(spec.optimizer, spec.optimizer),
                problem=new.get(spec.problem, spec.problem),
            )
            for spec in specs
        ]

    def save(self) -> None:
        for news in self._news:
            versions.save(self.store, *news)

    def _settle(self, configured: Configured[Any], spec: RunSpec) -> Configured[Any]:
        component = configured.component
        is_problem = isinstance(component, Problem)
        subject = component.label if is_problem else f"optimizer {' '.join(list(configured.code)[:1])}"
        key = (subject, digest(configured.fingerprint))
        if key not in self._settled:
            function = component.python_function if is_problem else None
            now = Fingerprint(configured.fingerprint.code, values_of(function) if function else {})
            known = versions.read(self.store, subject)
            if is_problem:
                source, news = self._find(known, now, spec)
            else:
                source, news = next((each for each in known if not known[each].changes(now)), None), None
            if source is None:
                is_taken = configured.source in known
                source = digest([configured.source, now, len(known)])[:8] if is_taken else configured.source
                news = Fingerprint().renewed(now)
            fingerprint = known.get(source, Fingerprint())
            if news:
                self._news.append((subject, source, news))
                fingerprint = fingerprint.updated(news)
            self._settled[key] = source, msgspec.structs.replace(fingerprint, code=now.code)
        source, fingerprint = self._settled[key]
        return replace(configured, source=source, fingerprint=fingerprint)

    def _find(
        self, known: dict[str, Fingerprint], now: Fingerprint, spec: RunSpec
    ) -> tuple[str | None, Fingerprint | None]:
        """The version that the function is, and the news that brings its fingerprint up to date."""
        if not known:
            return None, None
        similar = [source for source, each in known.items() if not each.changes(now)]
        for source in similar:
            if not changed_nearby(known[source].nearby) and not self._new_files(spec, source, known):
                return source, None
        source, name = next(iter(similar or known)), spec.problem.name
        edited = known[source].changes(now) or changed_nearby(known[source].nearby)
        new = {each: nearby_digest(Path(each)) for each in self._new_files(spec, source, known)}
        changed = edited or list(new)
        what = f"{listed(edited)} changed" if edited else f"{listed(changed)} appeared in the working folder"
        if self.settings.reuse:
            self.say(f"reuse=true keeps the evaluations of {name}, though {what}.")
        else:
            is_same = self._gives_the_same(spec, source, changed, what, bool(edited)) if similar else False
            if is_same is None:
                return source, None
            if not is_same:
                self.changes[name] = changed
                return None, None
        news = known[source].renewed(now)
        news.nearby |= new
        after = self._new_files(spec, source, known)  # The check may have written some.
        news.own = [each for each in after if new.get(each) != nearby_digest(Path(each))]
        return source, news

    def _new_files(self, spec: RunSpec, source: str, known: dict[str, Fingerprint]) -> list[str]:
        """While another command runs the program, they may well be its output."""
        if not known[source].nearby:
            return []
        if not activity.running(self.store).isdisjoint(
            each.path.name for each in self._journals_of(spec, source)
        ):
            return []
        written = [name for each in known.values() for name in each.own]
        return newcomers(nearby_files(spec.problem, self.settings.no_inputs), known[source].nearby, written)

    def _journals_of(self, spec: RunSpec, source: str) -> list[Kept]:
        label, version = spec.problem.component.label, replace(spec.problem, source=source).version
        found = [
            each for each in self.journals if each.settings and each.settings.is_of_function(label, version)
        ]
        return sorted(found, key=lambda kept: -kept.time)

    def _best(self, spec: RunSpec, source: str) -> Trial | None:
        problem, name = spec.problem.component, spec.problem.name
        for kept in self._journals_of(spec, source):
            best = kept.history(problem.space, problem.goal).leader
            if best and best.origin != "data" and kept.settings and kept.settings.problem == name:
                return best
        return None

    def _gives_the_same(
        self, spec: RunSpec, source: str, changed: list[str], what: str, is_edit: bool
    ) -> bool | None:
        """Evaluate the best point once more. `None` if that is not known."""
        problem, subject = spec.problem.component, f"{what}, and the program may read that"
        if (best := self._best(spec, source)) is None:
            return False if is_edit or any(each.paid for each in self._journals_of(spec, source)) else None
        if problem.goal.noisy:
            if is_edit or self.settings.force:
                return False
            raise UsageError(
                f"{subject}. Since the problem is noisy, a repeat cannot tell. If its values are the same, "
                "add reuse=true. To start anew, add force=true."
            )
        if self.dry_run:
            self.say(f"{subject}. The run will check its best point. This plan takes it to be the same.")
            return None
        self.say(f"{subject}. Checking the result at the best point once.")
        made = check_point(spec, self.settings, best, changed, self.say)
        again = Trial(1, best.x, problem.space, state="done", measurement=made)
        History(problem.space, problem.goal).put(again)  # which works out its value
        if again.error:
            if self.settings.force:
                return None
            raise LowBudgetError(
                f"The check failed: {again.error.splitlines()[0]}. Repeat the command once it works. "
                "If the change is what makes that point fail, add force=true."
            )
        is_same = is_same_result(best, again)
        self.say("It is the same." if is_same else f"It differs: {what_changed(best, again)}.")
        return is_same
