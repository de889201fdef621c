"""What `ask`, `tell` and `status` say of a campaign that is evaluated by hand."""

from lowbudget.benchmark.by_hand import keys_for
from lowbudget.campaign.front import front_of
from lowbudget.campaign.recommending import recommend
from lowbudget.campaign.remarks import remark_on
from lowbudget.cli import keys, summary, terminal
from lowbudget.cli.fronts import show_front
from lowbudget.core.history import History
from lowbudget.core.record import Design
from lowbudget.core.wording import MAX_NAMES, counted, listed
from lowbudget.store.journal_lines import SettingsLine
from lowbudget.store.runs import Store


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


def show_best(history: History, indent: str = "", when: str = " so far") -> None:
    if best := recommend(history):
        names = list(best.trial.params)
        summary.show_best(
            best.value,
            list(best.trial.params.values()),
            names,
            best.outputs,
            when,
            indent,
            best.error,
            best.output_errors,
        )
    front = front_of(history)
    show_front(list(map(Design.of, front)), history.goal.directions or (), when, indent)
    if remark := remark_on(history, best, front):
        terminal.say(indent + remark)
