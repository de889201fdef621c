"""Show how far each sweep in a store has come, and why runs failed.

  lowbudget status
  lowbudget status store=results/study

Keys
  store   the folder of results (default outputs)
"""

import time
from collections import Counter
from dataclasses import dataclass

from lowbudget.cli import keys, summary, terminal
from lowbudget.core.errors import LowBudgetError
from lowbudget.core.wording import counted
from lowbudget.execution import slurm
from lowbudget.store import activity, submissions
from lowbudget.store.runs import Contents, Store, describe_damage
from lowbudget.store.sweeps import Sweep, read_sweeps

_WORDS = {"timeout": "timed out"}


@dataclass(frozen=True)
class Keys:
    store: str = "outputs"


def run(arguments: list[str]) -> int:
    store = Store.existing(keys.parse(Keys, arguments).store)
    running, queued = activity.running(store), _queued(store)
    contents = store.read()
    sweeps, damaged = read_sweeps(store)
    for path in contents.damaged + damaged:
        terminal.warn(describe_damage(path))
    held = f"{counted(len(contents.records), 'run')} from {counted(len(sweeps), 'sweep')}"
    terminal.say(f"{store.root.absolute()} has {held}.")
    for sweep in sweeps:
        _show(sweep, contents, running, queued)
    return 0


def _queued(store: Store) -> dict[str, str]:
    """The runs of SLURM's live tasks, each with its job's id."""
    tasks = submissions.read(store)
    if not tasks or not slurm.is_available():
        return {}
    try:
        return {run_id: task.job_id for task, _ in slurm.live(tasks) for run_id in task.run_ids}
    except LowBudgetError as error:
        terminal.warn(f"Queued runs are counted as missing, since {error}")
        return {}


def _show(sweep: Sweep, contents: Contents, running: set[str], queued: dict[str, str]) -> None:
    def state(run_id: str) -> str:
        stored = contents.records.get(run_id)
        if run_id in running and not contents.is_done(run_id):
            return "running"
        return stored.status if stored else "queued" if run_id in queued else "missing"

    states = {run_id: state(run_id) for run_id in sweep.run_ids}
    counts = Counter(states.values())
    shown = ["done", "failed", "timeout", "running", *(["queued"] if counts["queued"] else []), "missing"]
    started = time.strftime("%Y-%m-%d %H:%M", time.localtime(sweep.started))
    terminal.say(f"\n{started}  {sweep.command}", "bold")
    tally = ", ".join(f"{counts[name]:,} {_WORDS.get(name, name)}" for name in shown)
    terminal.say(f"{counted(len(states), 'run')}: {tally}")
    if jobs := sorted({queued[run_id] for run_id in states if run_id in queued}):
        terminal.say(f"To cancel its tasks: scancel {' '.join(jobs)}")
    failed = [contents.records[run_id] for run_id, name in states.items() if name in ("failed", "timeout")]
    summary.show_failures(failed, contents, most=None)
