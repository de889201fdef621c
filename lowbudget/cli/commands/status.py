"""Show how far each sweep in a store has come, why runs failed, and the best
points on your own problems, those that you evaluate by hand included.

  lowbudget status
  lowbudget status store=results/study

Keys
  store   the folder of results (default outputs)
"""

import math
import time
from collections import Counter
from dataclasses import dataclass
from itertools import compress

from lowbudget.benchmark.by_hand import campaigns as campaigns_by_hand
from lowbudget.benchmark.cluster import slurm
from lowbudget.benchmark.cluster.job import unanswered
from lowbudget.cli import by_hand, keys, recommendation, summary, terminal
from lowbudget.components.spec import describe_record, describe_run
from lowbudget.core.errors import LowBudgetError
from lowbudget.core.fronts import with_hypervolumes
from lowbudget.core.record import Record
from lowbudget.core.wording import MAX_NAMES, counted, spent_text
from lowbudget.store import activity, submissions
from lowbudget.store.campaigns import campaigns, unfinished
from lowbudget.store.index import Index
from lowbudget.store.runs import Contents, Store, describe_damage
from lowbudget.store.snapshots import Snapshot
from lowbudget.store.submissions import Submitted
from lowbudget.store.sweeps import Sweep, read_sweeps

_WORDS = {"timeout": "timed out"}


@dataclass(frozen=True)
class StatusKeys:
    store: str = "outputs"


def run(arguments: list[str]) -> int:
    store = Store.existing(keys.parse(StatusKeys, arguments).store)
    running = activity.running(store)
    queued = {run_id: task for task in _live(submissions.read(store)) for run_id in task.run_ids}
    index = Index.of(store)
    sweeps, damaged = read_sweeps(store)
    for path in index.damaged + damaged:
        terminal.warn(describe_damage(path))
    manual = campaigns_by_hand(store, {})
    swept = len(index.latest) - int((index.find([settings.run_id for _, settings in manual]) >= 0).sum())
    held = f"{counted(swept, 'run')} from {counted(len(sweeps), 'command')}"
    held += f", and {counted(len(manual), 'campaign')} by hand" * bool(manual)
    journals = unfinished(index)
    if paid := sum(kept.paid for kept in journals.values()):
        held += f", and {counted(paid, 'evaluation')} of unfinished runs"
    terminal.say(f"{store.root.absolute()} has {held}.")
    # A campaign whose budget was raised is shown once, under its latest command.
    earlier = {run_id for each in campaigns(store) for run_id in each.run_ids - {each.settings.run_id}}
    for sweep in sweeps:
        if len(sweep.run_ids) > 1 or sweep.run_ids[0] not in earlier:
            _show(sweep, index, running, queued, journals)
    for kept, settings in manual:
        history = kept.history(*settings.space_and_goal())
        terminal.say(f"\nBy hand, with {settings.optimizer} and seed {settings.seed}", "bold")
        by_hand.show_progress(settings, history)
        recommendation.of_history(history, "  ")
    if jobs := _live(unanswered(store)):
        terminal.say(f"\nSLURM has {counted(len(jobs), 'evaluation')} of a campaign, each as a job.")
        terminal.say(f"To cancel them, end its command and then run: {slurm.cancel_command(jobs)}")
    return 0


def _live(tasks: list[Submitted]) -> list[Submitted]:
    if not tasks or not slurm.is_available():
        return []
    try:
        return [task for task, _ in slurm.live(tasks)]
    except LowBudgetError as error:
        terminal.warn(f"What is in SLURM's queue is not shown, since {error}")
        return []


def _show(
    sweep: Sweep,
    index: Index,
    running: set[str],
    queued: dict[str, Submitted],
    journals: dict[str, Snapshot],
) -> None:
    # Of a benchmark's run that is done, there is nothing more to tell.
    rows = index.find(sweep.run_ids)
    is_plain = rows >= 0
    is_plain[is_plain] = index.have_status(rows[is_plain], "done") & ~index.columns["is_own"][rows[is_plain]]
    others = list(compress(sweep.run_ids, ~is_plain))
    contents = index.contents(others)

    def state(run_id: str) -> str:
        stored = contents.records.get(run_id)
        if run_id in running and not contents.is_done(run_id):
            return "running"
        if stored:
            return stored.status
        return "queued" if run_id in queued else "interrupted" if run_id in journals else "missing"

    states = {run_id: state(run_id) for run_id in others}
    counts = Counter(states.values()) + Counter(done=len(rows) - len(others))
    rare = [name for name in ("queued", "interrupted") if counts[name]]
    shown = ["done", "failed", "timeout", "running", *rare, "missing"]
    started = time.strftime("%Y-%m-%d %H:%M", time.localtime(sweep.started))
    terminal.say(f"\n{started}  {sweep.command}", "bold")
    tally = ", ".join(f"{counts[name]:,} {_WORDS.get(name, name)}" for name in shown)
    terminal.say(f"{counted(len(rows), 'run')}: {tally}")
    if tasks := [queued[run_id] for run_id in filter(queued.__contains__, sweep.run_ids)]:
        terminal.say(f"To cancel its tasks: {slurm.cancel_command(tasks)}")
    _show_bests(contents)
    begun = list(filter(journals.__contains__, sweep.run_ids))
    for run_id in begun[:MAX_NAMES]:
        _show_progress(journals[run_id], "is" if run_id in running else "was interrupted")
    if len(begun) > MAX_NAMES:
        terminal.say(f"And {counted(len(begun) - MAX_NAMES, 'more unfinished run')}.")
    if any(run_id not in running and run_id not in queued for run_id in begun):
        terminal.say(
            "To go on from there, repeat the command"
            + (" without force." if "force=" in sweep.command else ".")
        )
    failed = [run for run in contents.records.values() if states[run.run_id] in ("failed", "timeout")]
    summary.show_failures(failed, contents, most=None)


def _show_bests(contents: Contents) -> None:
    """The best run on each of the user's own problems."""
    problems: dict[tuple[str, str, int], list[Record]] = {}
    for run in with_hypervolumes(run for run in contents.records.values() if run.status == "done"):
        problems.setdefault((run.problem, run.variant, run.dim), []).append(run)
    for runs in list(problems.values())[:MAX_NAMES]:
        best = min(runs, key=lambda run: math.inf if run.loss is None else run.loss)
        among = f", the best of {len(runs):,} runs" if len(runs) > 1 else ""
        terminal.say(f"{describe_record(best)}{among}:")
        recommendation.of_run(contents.result(best.run_id), "  ")
    if len(problems) > MAX_NAMES:
        terminal.say(
            f"`lowbudget export` has the points of {counted(len(problems) - MAX_NAMES, 'more problem')}."
        )


def _show_progress(kept: Snapshot, verb: str) -> None:
    run = kept.settings
    if run is None:
        terminal.say(f"A run {verb} at {counted(kept.paid, 'evaluation')}.")
        return
    history, budget = kept.history(*run.space_and_goal()), run.budget
    name = describe_run(run.optimizer, run.problem, history.space.dim, budget, run.seed)
    terminal.say(f"{name} {verb} at {spent_text(kept.spent, budget)}. Its id is {run.run_id}.")
    recommendation.of_history(history, "  ")
