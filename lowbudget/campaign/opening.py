"""Opening a campaign on a journal that the user has named."""

import warnings
from functools import partial
from pathlib import Path

from lowbudget.campaign.engine import Engine
from lowbudget.campaign.past import Past
from lowbudget.campaign.resume import IN_PYTHON, FunctionAtHand, Words, decide, forgetting_failures
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.core.errors import UsageError
from lowbudget.core.wording import counted
from lowbudget.store import snapshots
from lowbudget.store.files import require_allowed_name
from lowbudget.store.journal import Journal
from lowbudget.store.journal_lines import HintsLine
from lowbudget.store.snapshots import Snapshot
from lowbudget.usercode.hints import Hints

warn = partial(warnings.warn, stacklevel=4)


def named_journal(path: str | Path | None, reuse: bool = False) -> Journal | None:
    if path is None:
        if reuse:
            raise UsageError("reuse keeps the evaluations of a journal. Name a journal, or leave reuse out.")
        return None
    require_allowed_name(Path(path))
    if (file := Path(path).expanduser().resolve()).is_dir():
        raise UsageError(f"The journal {file} is a folder. Name a file.")
    return Journal(file, warn)


def opened(
    spec: CampaignSpec,
    journal: Journal | None,
    function: FunctionAtHand | None = None,
    reuse: bool = False,
    words: Words = IN_PYTHON,
) -> tuple[Engine, Hints | None]:
    """With the hints that hold for the `function`. Without one, nothing is written."""
    if journal is None:
        return Engine(spec), None
    journal.news()
    current = journal.snapshot
    if function is None:
        _protect_pending(current, spec)
    # Whoever has deleted the journal wants to start anew.
    family = [
        current,
        *snapshots.read_all(snapshots.set_aside(journal.path) if journal.path.exists() else ()),
    ]
    pasts = [Past(each, str(each.path), each.hints) for each in family if each.told and _is_of(each, spec)]
    decision = decide(pasts, spec, function, words, reuse)
    lines = decision.lines
    if decision.past and decision.past.snapshot is not current:
        journal.go_on_from(decision.past.snapshot.path)
        if function:  # The journal is to show what was run last, even if that has nothing to add.
            journal.append([])
    elif not decision.past and (current.told or not _is_of(current, spec)):
        kept_as, old = journal.start_anew([spec.name, spec.seed]), current.settings
        reason = f"they are those of {old.optimizer} with seed {old.seed}" if old else ""
        reason = decision.reason if _is_of(current, spec) else reason
        is_other = reason.startswith("the function")
        advice = "" if is_other else f" To take them over then, add {words.data.format(kept_as)}."
        if current.told:
            warn(
                f"Not reused: {counted(current.paid, 'paid evaluation')}, since {reason}. Once this campaign "
                f"begins, they are kept as {kept_as}.{advice}"
            )
    elif not decision.past and function and current.hints and decision.hints:
        is_other = reuse or any(function.dependencies.changes(current.hints, decision.hints))
        lines = forgetting_failures(current) if is_other else []
    if decision.hints:
        lines += [HintsLine(decision.hints)] * (decision.hints != journal.snapshot.hints)
        journal.append_under(spec.settings, lines)
    return Engine(spec, journal), journal.snapshot.hints


def _is_of(snapshot: Snapshot, spec: CampaignSpec) -> bool:
    old = snapshot.settings
    return old is None or (old.optimizer, old.seed) == (spec.name, spec.seed)


def _protect_pending(snapshot: Snapshot, spec: CampaignSpec) -> None:
    """Someone is making those experiments, and will tell their values by id."""
    pending, old = snapshot.pending, snapshot.settings
    if pending and old and not (_is_of(snapshot, spec) and all(each.fits(spec.space) for each in pending)):
        raise UsageError(
            f"{snapshot.path} is waiting for values of {counted(len(pending), 'trial')} with other "
            f"variables, another optimizer or another seed ({old.optimizer}, seed {old.seed}). Open it "
            "with Campaign.open(journal) to tell or drop them, or name another journal."
        )
