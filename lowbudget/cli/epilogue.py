"""The last lines of a sweep or a campaign: how it ended, and what to do next."""

from collections import Counter

from lowbudget.benchmark.sweep.plan import Plan
from lowbudget.cli import keys, terminal
from lowbudget.core.record import Record
from lowbudget.core.wording import counted
from lowbudget.store.runs import Store


def show_stop(plan: Plan, ended: int, forced: bool) -> None:
    """After a signal."""
    if plan.missing[0].is_campaign:
        stored = "every finished evaluation"
    else:
        stored = f"{plan.total - len(plan.missing) + ended:,} of {counted(plan.total, 'run')}"
    terminal.say(f"\nStopped, with {stored} stored. Repeat the command to go on.")
    if forced:
        terminal.say("Leave force=true out then, or it starts from nothing again.")


def sum_up(records: list[Record], missing: int, store: Store, is_campaign: bool, experiment: str) -> int:
    """Returns the exit status."""
    counts = Counter(record.status for record in records)
    parts = {
        "done": counts["done"],
        "failed": counts["failed"],
        "timed out": counts["timeout"],
        "missing": missing,
    }
    tally = ", ".join(f"{count:,} {word}" for word, count in parts.items() if count)
    where = f"The results are in the folder {store.root}."
    terminal.say(f"\n{where}" if is_campaign and not missing else f"\n{tally}. {where}")
    if any(
        run.status == "failed" and run.evaluations and run.best is None and not run.front for run in records
    ):
        terminal.say("Fix the error above, and then repeat the command.")
        return 1
    if counts["done"] < len(records) + missing:
        terminal.say(f"Repeat the command to {'go on' if is_campaign else 'run what is not done'}.")
        return 1
    if is_campaign:
        terminal.say(f"For a page that shows them, run: {keys.command('report', store)}")
    elif experiment.startswith("reference_"):
        report = keys.command("report reference=true", store)
        terminal.say(f"To compare with the runs that come with lowbudget, run: {report}")
    elif len(records) > 1:
        terminal.say(f"For figures and statistical tests, run: {keys.command('report', store)}")
    return 0
