"""Send a store to Weights & Biases, and create or update its Report there.

  lowbudget sync wandb.project=my-study
  lowbudget sync wandb.project=my-study wandb.entity=my-team store=results/study

Only what the project lacks is sent, so repeat the command to go on after a failure.

Keys
  wandb.project   the project (default: WANDB_PROJECT)
  wandb.entity    the team or the user (default: the key's own)
  wandb.group     the group of the runs (default: the one that their sweep had)
  wandb.tags      their tags, with commas (default: the same)
  wandb.max_runs  a larger sweep sends only its comparison (default 200)
  wandb.timeout   seconds for which the server may make no progress (default 30)
  wandb.max_wait  seconds more, if its rate limit asks for a wait (default 300)
  store           the folder of results (default outputs)
  force           true: send all anew, as after deleting runs in W&B
"""

import dataclasses
import re
from dataclasses import dataclass

from lowbudget.cli import keys, terminal, tracked
from lowbudget.cli.tracker import Tracker
from lowbudget.components import catalog
from lowbudget.core.errors import LowBudgetError, UsageError
from lowbudget.store.runs import Contents, Store, describe_damage
from lowbudget.store.sweeps import Sweep, read_sweeps
from lowbudget.tracking.copies import Copy, RunCopy, copies_of, sweep_key
from lowbudget.tracking.ledger import remembered_labels
from lowbudget.tracking.messages import Labels
from lowbudget.tracking.options import WandbOptions
from lowbudget.tracking.replies import TrackingError


@dataclass(frozen=True)
class SyncKeys:
    wandb__project: str | None = None
    wandb__entity: str | None = None
    wandb__group: str | None = None
    wandb__tags: str = ""
    wandb__max_runs: int | None = None
    wandb__timeout: str | None = None
    wandb__max_wait: str | None = None
    store: str = "outputs"
    force: bool = False


def run(arguments: list[str]) -> int:
    call = keys.parse(SyncKeys, arguments)
    options, store = _options(call), Store.existing(call.store)
    with Tracker(dataclasses.replace(options, mode="online")) as tracker:
        _send(store, tracked.checked(tracker), call.force)
    return 0


def _send(store: Store, tracker: Tracker, force: bool) -> None:
    contents, (sweeps, damaged) = store.read(), read_sweeps(store)
    for path in contents.damaged + damaged:
        terminal.warn(describe_damage(path))
    if not contents.records:
        terminal.say(f"The store {store.root} has no runs to send.")
        return
    store.require_writable()
    contents = tracked.from_anywhere(contents)
    by_sweep = _copies(sweeps, store, contents, tracker.options)
    copies = [copy for each in by_sweep for copy in each]
    alone = [copy for each in by_sweep for copy in each if len(each) == 1 and isinstance(copy, RunCopy)]
    try:
        tracker.call("send_store", copies, alone, Store(store.root.absolute()), contents, force)
    except BrokenPipeError:
        raise
    except (TrackingError, OSError) as error:
        raise LowBudgetError(
            f"W&B's copy is incomplete: {tracked.cause(error)}. Repeat the command to send the rest."
        ) from error


def _options(call: SyncKeys) -> WandbOptions:
    given = {
        name.removeprefix("wandb__"): value
        for name, value in dataclasses.asdict(call).items()
        if name.startswith("wandb__") and value is not None
    }
    given["tags"] = re.findall("[^,]+", call.wandb__tags.removeprefix("[").removesuffix("]"))
    options = WandbOptions.of(catalog.read("wandb", "offline") | given)
    if not options.project:
        raise UsageError("wandb.project is missing. Add wandb.project=NAME to the call.")
    return options


def _copies(sweeps: list[Sweep], store: Store, contents: Contents, options: WandbOptions) -> list[list[Copy]]:
    remembered, copies = remembered_labels(store), []
    for sweep in sweeps:
        own = remembered.get(sweep.sweep_id, Labels())
        labels = Labels(options.labels.group or own.group, options.labels.tags or own.tags)
        copies.append(copies_of(sweep_key(sweep.sweep_id), sweep.run_ids, contents, labels, options.max_runs))
    if sweeps:
        tracked.note_size(max(sweeps, key=lambda sweep: len(sweep.run_ids)), options)
    return copies
