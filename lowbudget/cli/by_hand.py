"""What `ask`, `tell` and `status` say of a campaign that is evaluated by hand."""

from lowbudget.benchmark.by_hand import KEYS, keys_for
from lowbudget.cli import keys, terminal
from lowbudget.core.history import History
from lowbudget.core.wording import MAX_NAMES, counted, listed
from lowbudget.store.journal_lines import SettingsLine
from lowbudget.store.runs import Store
from lowbudget.tables.worksheet import result_heads

SWITCHES = ("drop", "correct", "progress")
TELL_KEYS = ("file", "id", *SWITCHES, "store", *KEYS)


def command(words: str, settings: SettingsLine, store: Store) -> str:
    """A command as the user must type it to reach this campaign."""
    return keys.command(f"{words} {keys_for(settings, store)}".strip(), store)


def show_progress(settings: SettingsLine, history: History) -> None:
    earlier = sum(trial.origin == "data" for trial in history)
    told, pending = history.spent - len(history.pending), list(map(str, history.pending))
    parts = [f"{told:,} of {counted(settings.budget or 0, 'evaluation')} told"]
    if earlier:
        parts.append(f"{earlier:,} more from earlier data")
    if pending:
        ids = f" (id {listed(pending)})" if len(pending) <= MAX_NAMES else ""
        parts.append(f"{len(pending):,} pending{ids}")
    terminal.say(f"{settings.problem}: {', '.join(parts)}.")


def result_keys(history: History) -> str:
    """What `tell` needs of a trial, as it is typed."""
    return " ".join(f"{'y.' * (name in TELL_KEYS)}{name}=..." for name in result_heads(history))
