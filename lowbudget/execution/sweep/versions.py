"""Which stored version, if any, the user's code is today."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from lowbudget.campaign.evaluating import is_same_value
from lowbudget.core import usercode
from lowbudget.core.component import Problem
from lowbudget.core.errors import LowBudgetError
from lowbudget.core.fingerprint import Fingerprint, changed_nearby
from lowbudget.core.history import History, Trial
from lowbudget.core.spec import Configured, RunSpec, digest
from lowbudget.core.wording import listed
from lowbudget.execution.evaluation import check_point
from lowbudget.execution.settings import RunSettings
from lowbudget.store import versions
from lowbudget.store.journal import Kept
from lowbudget.store.runs import Store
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

    @usercode.scope()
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
            source, renew = self._find(known, now, spec) if is_problem else (_holding(known, now), False)
            if source is None:
                is_taken = configured.source in known
                source = digest([configured.source, now, len(known)])[:8] if is_taken else configured.source
            fingerprint = known.get(source, Fingerprint())
            if (renew or source not in known) and (news := fingerprint.renewed(now)):
                self._news.append((subject, source, news))
                fingerprint = fingerprint.updated(news)
            self._settled[key] = source, msgspec.structs.replace(fingerprint, code=now.code)
        source, fingerprint = self._settled[key]
        return replace(configured, source=source, fingerprint=fingerprint)

    def _find(
        self, known: dict[str, Fingerprint], now: Fingerprint, spec: RunSpec
    ) -> tuple[str | None, bool]:
        """The version that the function is, and whether its fingerprint is to be brought up to date."""
        if (source := _holding(known, now)) or not known:
            return source, False
        similar = next((source for source, each in known.items() if not each.changes(now)), None)
        source = similar or next(iter(known))
        changed = known[source].changes(now) or changed_nearby(known[source].nearby)
        if self.settings.reuse:
            self.say(
                f"reuse=true keeps the evaluations of {spec.problem.name}, though {listed(changed)} changed."
            )
            return source, True
        is_same = (
            self._gives_the_same(spec, source, changed)
            if similar and not spec.problem.component.goal.noisy
            else False
        )
        if is_same is False:
            self.changes[spec.problem.name] = changed
            return None, False
        return source, is_same is True

    def _gives_the_same(self, spec: RunSpec, source: str, changed: list[str]) -> bool | None:
        """Evaluate the best point once more. `None` if that is not known."""
        problem, version = spec.problem.component, replace(spec.problem, source=source).version
        journals = [
            kept
            for kept in self.journals
            if kept.settings and kept.settings.is_of_function(problem.label, version)
        ]
        for kept in sorted(journals, key=lambda kept: -kept.time):
            best = kept.history(problem.space, problem.goal).leader
            if (
                best
                and best.origin != "data"
                and kept.settings
                and kept.settings.problem == spec.problem.name
            ):
                break
        else:
            return False
        subject = f"{listed(changed)} changed, and the program may read that"
        if self.dry_run:
            self.say(
                f"{subject}. The run will first check its best point, and this plan takes it to be the same."
            )
            return None
        self.say(f"{subject}. Checking the best point once.")
        made = check_point(spec, self.settings, best, changed, self.say)
        History(problem.space, problem.goal).put(
            again := Trial(1, best.x, problem.space, state="done", made=made)
        )
        if again.error and not self.settings.force:
            raise LowBudgetError(
                f"The check failed: {again.error.splitlines()[0]}. Repeat the command once it works. "
                "If the change is what makes that point fail, add force=true."
            )
        is_same = (
            None
            if again.error
            else is_same_value(best.value, again.value) and best.violation == again.violation
        )
        self.say(f"It gave {again.value!r}, and had given {best.value!r}.")
        return is_same


def _holding(known: dict[str, Fingerprint], now: Fingerprint) -> str | None:
    return next(
        (
            source
            for source, each in known.items()
            if not each.changes(now) and not changed_nearby(each.nearby)
        ),
        None,
    )
