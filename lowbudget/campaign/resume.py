"""Which stored evaluations, if any, a campaign goes on from. docs/campaigns.md has the rules."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

import msgspec

from lowbudget.campaign.check import POINTS_IN_DOUBT, Check, CheckFailed, Ruling
from lowbudget.campaign.past import Past, Standing
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.core.errors import UsageError
from lowbudget.core.measurement import Measurement
from lowbudget.core.trial import Trial
from lowbudget.core.wording import listed
from lowbudget.store.journal_lines import Line, Refund, TrialLine
from lowbudget.store.snapshots import Snapshot
from lowbudget.system.folders import changed_at, working_files
from lowbudget.tables.earlier_data import other_variables
from lowbudget.usercode.hints import Dependencies, Hints
from lowbudget.usercode.monitor import Monitor

_SLOW_SECONDS = 60.0
_MAX_EARLIER = 2
"""After an edit was undone, the function may be a version before the latest. So many are checked."""
_MAX_FILES = 20_000


class Words(NamedTuple):
    """How the user says each thing, which differs between Python and the command line."""

    reuse: str
    start_anew: str
    data: str

    @property
    def choice(self) -> str:
        return f"If its values are the same, {self.reuse} to go on. To start anew, {self.start_anew}."


IN_PYTHON = Words("add reuse=True", "name another journal", 'data="{}"')
ON_THE_COMMAND_LINE = Words("add reuse=true", "add force=true", "problem.data={}")


@dataclass(frozen=True)
class FunctionAtHand:
    dependencies: Dependencies
    evaluate: Callable[[int, Trial], Measurement] | None
    """Takes the seed of a trial's run too. With `None` nothing is evaluated, and checks count as agreeing."""
    say: Callable[[str], None]
    repeats_its_noise: bool = False
    """Whether two repeats would draw the same random numbers, so that their agreeing shows nothing."""


@dataclass
class Decision:
    past: Past | None = None
    """What the campaign goes on from."""
    version: str | None = None
    """The stored version that the function is."""
    hints: Hints | None = None
    """Those that hold from now on."""
    latest: Snapshot | None = None
    reason: str = ""
    """Why it does not go on from its `latest` journal."""
    changes: list[str] = field(default_factory=list)
    """The hints that differ, if it is a new version."""
    lines: list[Line] = field(default_factory=list)
    """What to add to the journal before anything is evaluated."""


def decide(
    pasts: Sequence[Past],
    spec: CampaignSpec,
    function: FunctionAtHand | None,
    words: Words,
    reuse: bool = False,
    force: bool = False,
) -> Decision:
    """`pasts` has the campaign's own first, and of those the latest.

    Raises where going on could mix two problems, and starting anew could pay twice for one.
    """
    now = function.dependencies.hints() if function else Hints()
    standings = [Standing(past, spec, function.dependencies if function else None, now) for past in pasts]
    own = [each for each in standings if each.past.is_ours]
    ours = _usable(own, words, reuse)
    decision = Decision(latest=own[0].past.snapshot if own else None)
    if own and own[0] not in ours:
        decision.reason = "they finished this budget with other options or code of the optimizer"
    if function is None:
        decision.past = ours[0].past if ours else None
        return decision
    if reuse:
        same = min(ours or standings, key=lambda each: bool(each.differing), default=None)
        finding = Ruling("same", spread=same.hints.spread if same else {})
        if same and same.differing:
            function.say(f"The evaluations are kept as you asked, though {listed(same.differing)} changed.")
    else:
        if ours and all(each.changes.code for each in ours):
            _stop_if_unfinished(ours[0], "", words)
        # What it changes itself is not known yet, and the check shows it.
        is_unknown = any(each.past.hints is None for each in standings)
        monitor = Monitor(function.dependencies, now, lambda _: None) if is_unknown else None
        same, finding = _version_of(function, [*ours, *standings], ours, words, force)
        now.own = monitor.own_since() if monitor else []
    decision.hints = function.dependencies.renewed(same.past.hints if same else None, now)
    if same:
        decision.version, decision.hints.spread = same.past.version, dict(finding.spread)
    if going_on := next((each for each in ours if each.past.version == decision.version), None):
        decision.past = going_on.past
        decision.lines = _due_again(going_on, reuse)
        if reuse:
            decision.hints.unchecked = last = going_on.past.snapshot.last_id
            decision.hints.since = last if going_on.differing else decision.hints.since
    elif standings:
        latest = next(iter(ours), standings[0])
        decision.changes = [] if same and not ours else latest.differing
        if ours:
            _stop_if_unfinished(latest, finding.text, words)
            decision.reason = f"the function has changed.{_what_differs(latest, finding.text)}".rstrip(".")
    return decision


def _usable(own: list[Standing], words: Words, reuse: bool) -> list[Standing]:
    """Those that today's settings can go on from."""
    fitting = [each for each in own if each.fits]
    if own and not fitting:
        latest, anew = own[0], f"To start anew, {words.start_anew}."
        if had := other_variables(latest.past.snapshot.told, latest.history.space):
            raise UsageError(
                f"The campaign's {latest.paid} have other variables: {had}. {anew} To take them over then, "
                f"add {words.data.format('FILE')} with a column for each variable."
            )
        raise UsageError(
            f"The function takes its variables by position, and the campaign's {latest.paid} had them in the "
            f"order {', '.join(latest.past.snapshot.order)}. Put them back in that order. {anew}"
        )
    if fitting and fitting[0].has_other_recipe and fitting[0].is_finished and not reuse:
        return [each for each in fitting if not each.has_other_recipe]
    return fitting


def _version_of(
    function: FunctionAtHand, standings: list[Standing], ours: list[Standing], words: Words, force: bool
) -> tuple[Standing | None, Ruling]:
    """One whose values the function is shown to give, or else what was found of the likeliest."""
    versions: dict[str, Standing] = {}
    for each in standings:
        if each.past.version not in versions or not versions[each.past.version].repeatable:
            versions[each.past.version] = each if each.repeatable else versions.get(each.past.version, each)
    likely = sorted(versions.values(), key=lambda each: (bool(each.changes.code), len(each.changes.state)))
    earlier = [each for each in likely[1:] if each.repeatable and not each.changes.code][:_MAX_EARLIER]
    evaluate, findings = function.evaluate, []
    checks = cache(lambda seed: Check(partial(evaluate, seed), function.say) if evaluate else None)
    for each in likely[:1] + earlier:
        try:
            findings.append(_finding(each, each in ours, function, checks(each.seed)))
        except CheckFailed as error:
            if not force:
                advice = f"Nothing was changed. Go on once it works. To start anew, {words.start_anew}."
                raise CheckFailed(f"{error}\n{advice}") from None
            findings.append(Ruling("other" if each.differing else "same"))
        if findings[-1].verdict == "same":
            return each, findings[-1]
        if findings[0].verdict == "unsure" and not force:
            what = _what_differs(each, findings[0].text)
            raise UsageError(f"The function may have changed since its {each.paid}.{what} {words.choice}")
    return None, next(iter(findings), Ruling("other"))


def _finding(stored: Standing, is_ours: bool, function: FunctionAtHand, check: Check | None) -> Ruling:
    (code, state), history, trials = stored.changes, stored.history, stored.repeatable
    spread, is_known = stored.hints.spread, stored.past.hints is not None
    if (code and not is_ours) or (stored.differing and not trials and not (is_ours and stored.has_values)):
        return Ruling("other")
    if stored.differing and (history.goal.noisy or spread or not trials):
        return Ruling("unsure")
    if check is None or not trials or (is_known and not stored.differing and _can_skip(stored, function)):
        return Ruling("other") if code else Ruling("same", spread=spread)
    if history.goal.noisy and not is_known:
        function.say("An older lowbudget stored these noisy values, so an edit since then may go unnoticed.")
    is_in_doubt = not (code or history.goal.noisy) and (state or not is_known)
    finding = check.of(history, trials, spread, [] if code else state, POINTS_IN_DOUBT if is_in_doubt else 1)
    if code and finding.verdict == "same":
        return Ruling("unsure", "Its best point still gives the same.")
    has_two_origins = trials[0].id <= stored.hints.unchecked < max(trial.id for trial in trials)
    if (
        finding.verdict == "other"
        and not stored.differing
        and (has_two_origins or function.repeats_its_noise)
    ):
        return finding._replace(verdict="unsure")
    return finding


def _can_skip(stored: Standing, function: FunctionAtHand) -> bool:
    """A job that SLURM has requeued is the same job. And nothing may have happened to a slow function."""
    if stored.past.is_followed or int(os.environ.get("SLURM_RESTART_COUNT") or 0):
        return True
    if stored.repeatable[0].seconds > _SLOW_SECONDS and stored.is_finished:
        last = max(line.time for line in stored.past.snapshot.told)
        files = list(islice(working_files(function.dependencies.ours, hidden=True), _MAX_FILES))
        with suppress(OSError):
            return len(files) < _MAX_FILES and all(changed_at(file) <= last for file in files)
    return False


def _stop_if_unfinished(latest: Standing, found: str, words: Words) -> None:
    if latest.has_values and not latest.is_finished:
        what = _what_differs(latest, found)
        raise UsageError(f"The function has changed since the campaign's {latest.paid}.{what} {words.choice}")


def _what_differs(stored: Standing, found: str) -> str:
    return (
        f" What differs: {listed(stored.differing or [''])}." * bool(stored.differing) + f" {found}".rstrip()
    )


def _due_again(stored: Standing, reuse: bool) -> list[Line]:
    """With `reuse`, values that were kept apart count. And a change may have mended what made points fail."""
    snapshot = stored.past.snapshot
    apart = [each for each in snapshot.pending if reuse and each.apart]
    lines: list[Line] = [msgspec.structs.replace(each, apart=False) for each in apart]
    is_edited = (
        stored.changes.code or stored.past.hints is None or stored.hints.files.keys() & stored.differing
    )
    if stored.has_new_files or (reuse and is_edited):
        for trial in stored.history:
            if trial.state == "failed" and trial.origin != "data" and trial.outside_values is None:
                lines.append(TrialLine.of(Trial(trial.id, trial.x, trial.space, trial.origin, trial.memo)))
        lines += forgetting_failures(snapshot)
    return lines


def forgetting_failures(snapshot: Snapshot) -> list[Line]:
    """Those that were put off while nothing worked say nothing of another function."""
    ids = [each.id for each in snapshot.trials.values() if each.is_put_off]
    return [Refund(ids)] if ids else []
