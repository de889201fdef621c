"""Whether a campaign goes on from a journal, given what has changed since it was written."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from lowbudget.campaign.spec import CampaignSpec
from lowbudget.core.errors import UsageError
from lowbudget.core.wording import counted, listed
from lowbudget.store.journal import Journal, Kept
from lowbudget.store.journal_format1 import FUNCTION_KEY, function_digest
from lowbudget.store.journal_lines import FunctionLine, SettingsLine
from lowbudget.tables.earlier_data import other_variables
from lowbudget.usercode.fingerprint import Fingerprint
from lowbudget.watching.reach import fingerprint_of
from lowbudget.watching.watcher import Watcher


class Words(NamedTuple):
    """How the user says each thing, which differs between Python and the command line."""

    reuse: str
    start_anew: str
    data: str


IN_PYTHON = Words("add reuse=True", "name another journal", 'data="{}"')


def reason_to_start_anew(kept: Kept, now: SettingsLine, changed: Sequence[str], words: Words) -> str:
    """Empty if the campaign goes on. `changed` names what is new in the function.

    Raises where going on would mix two problems, and starting anew would waste an unfinished run.
    """
    old, paid = kept.settings, counted(kept.paid, "paid evaluation")
    if not kept.told:
        return ""
    if old and (old.optimizer, old.seed) != (now.optimizer, now.seed):
        return f"they are those of {old.optimizer} with seed {old.seed}"
    space, goal = now.space_and_goal()
    if had := other_variables(kept.told, space):
        raise UsageError(
            f"The campaign's {paid} have other variables: {had}. To start anew, {words.start_anew}. To take "
            f"them over then, add {words.data.format('FILE')} with a column for each variable."
        )
    if kept.is_reordered(now):
        raise UsageError(
            f"The function takes its variables by position, and the campaign's {paid} had them in the order "
            f"{', '.join(map(str, kept.told[0].x))}. Put them back in that order. "
            f"To start anew, {words.start_anew}."
        )
    budget = now.budget or float("inf")
    is_finished = kept.paid >= budget or (kept.complete and budget <= ((old and old.budget) or 0))
    if changed and not is_finished and any(each.state == "done" for each in kept.history(space, goal)):
        raise UsageError(
            f"The function has changed since the campaign's {paid}. What differs: {listed(changed)}. "
            f"If its values are the same, {words.reuse} to go on. To start anew, {words.start_anew}."
        )
    if changed:
        return f"the function has changed ({listed(changed)}). If its values are the same, {words.reuse}"
    is_waiting = any(line.state == "pending" for line in kept.trials.values())
    if is_finished and not is_waiting and old and old.recipe not in ("", now.recipe):
        return "they finished this budget with other options or code of the optimizer"
    return ""


@contextmanager
def open_journal(
    path: str | Path | None,
    spec: CampaignSpec,
    function: Callable[..., Any] | None = None,
    reuse: bool = False,
    words: Words = IN_PYTHON,
) -> Iterator[Journal | None]:
    """Hold a journal that the user has named, in a state from which the campaign can go on."""
    if path is None or spec.settings is None:
        if reuse:
            raise UsageError("reuse keeps the evaluations of a journal. Name a journal, or leave reuse out.")
        yield None
        return
    if (file := Path(path).expanduser().absolute()).is_dir():
        raise UsageError(f"The journal {file} is a folder. Name a file.")
    warn = partial(warnings.warn, stacklevel=2)
    journal = Journal(file, warn)
    waiting = f"Waiting for another process, which is using {file}."
    with journal.held(on_wait=lambda: warn(waiting) if function else None):
        if reuse and (older := journal.last_set_aside()) and _was_begun_again(journal.kept, older):
            journal.start_anew(older.path)
        kept, now = journal.kept, fingerprint_of(function) if function else None
        if function is None:
            _protect_pending(kept, spec, spec.settings)
        changed = _changes(kept, function, now, words) if function and now is not None and not reuse else []
        if reason := reason_to_start_anew(kept, spec.settings, changed, words):
            lost = f"Not reused: {counted(kept.paid, 'paid evaluation')}, since {reason}."
            old = journal.start_anew()
            take_over = "" if changed else f" To take them over, add {words.data.format(old)}."
            warn(f"{lost} They are kept as {old}.{take_over}")
        if now is not None and (news := journal.kept.fingerprint.renewed(now)):
            journal.append([FunctionLine(news)])
        yield journal


def watcher_for(
    journal: Journal, reuse: bool, words: Words = IN_PYTHON, values: Callable[[], dict[str, str]] = dict
) -> Watcher:
    """It keeps what it learns of the function in the journal."""
    return Watcher(
        journal.kept.fingerprint,
        save=lambda news: journal.append([FunctionLine(news)]),
        values=values,
        strict=not reuse,
        reuse=words.reuse,
    )


def _was_begun_again(kept: Kept, older: Kept) -> bool:
    """An edit made a finished campaign run anew, before the user could say that it was harmless."""
    new, old = kept.settings, older.settings
    is_same = new and old and (new.optimizer, new.recipe, new.seed) == (old.optimizer, old.recipe, old.seed)
    return bool(is_same) and kept.repeats(older)


def _protect_pending(kept: Kept, spec: CampaignSpec, now: SettingsLine) -> None:
    """Someone is making those experiments, and will tell their values by id."""
    pending, old = [line for line in kept.trials.values() if line.state == "pending"], kept.settings or now
    if pending and (
        (old.optimizer, old.seed) != (now.optimizer, now.seed) or not pending[0].fits(spec.space)
    ):
        raise UsageError(
            f"{kept.path} is waiting for values of {counted(len(pending), 'trial')} with other variables, "
            f"another optimizer or another seed ({old.optimizer}, seed {old.seed}). Tell or drop them under "
            "those settings, or name another journal."
        )


def _changes(kept: Kept, function: Callable[..., Any], now: Fingerprint, words: Words) -> list[str]:
    known = kept.fingerprint
    if FUNCTION_KEY in known.code:
        return [] if known.code[FUNCTION_KEY] == function_digest(function) else ["the function or its file"]
    if not known.values and kept.is_damaged and kept.told:
        raise UsageError(
            f"The start of {kept.path} is damaged, so the journal no longer says which function "
            f"its {counted(kept.paid, 'evaluation')} are of. If it is this one, {words.reuse}."
        )
    return known.changes(now) if known.values else []
