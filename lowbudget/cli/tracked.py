"""W&B for the command line: checked before a sweep, and logged from the store during it and after it."""

import shlex
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from lowbudget.cli import keys, terminal
from lowbudget.cli.tracker import Tracker
from lowbudget.components.spec import RunSpec
from lowbudget.core.errors import LowBudgetError, UsageError, describe
from lowbudget.core.wording import counted
from lowbudget.store.runs import Contents, Store
from lowbudget.store.sweeps import Sweep
from lowbudget.tracking import offline
from lowbudget.tracking.copies import copies_of, sweep_key
from lowbudget.tracking.ledger import remember_labels
from lowbudget.tracking.options import DEFAULT_PROJECT, WandbOptions
from lowbudget.tracking.replies import TrackingError


def checked(tracker: Tracker) -> Tracker:
    """Refuses to go online without a key."""
    try:
        if tracker.options.mode == "online":
            tracker.call("require_key")
    except (TrackingError, OSError) as error:
        raise UsageError(f"W&B cannot go online: {error}.") from None
    return tracker


def following(
    sweep: Sweep, missing: Sequence[RunSpec], store: Store, contents: Contents, tracker: Tracker
) -> AbstractContextManager[None]:
    """Surrounds the making of the `missing` runs, beside which W&B's client starts, and logs them."""
    options, is_online = tracker.options, tracker.options.mode == "online"
    has_nothing_yet = not is_online and len(sweep.run_ids) > options.max_runs
    if options.mode == "off" or options.refresh is None or not missing or has_nothing_yet:
        return nullcontext()
    campaign = missing[0] if missing[0].is_campaign and is_online else None
    if campaign and (campaign.stated_budget or 0) > options.max_runs:
        terminal.say(f"Above wandb.max_runs={options.max_runs}, W&B gets no run for each evaluation.")
    earlier = (contents.records[spec.run_id] for spec in missing if spec.run_id in contents.records)
    outdated = {run.run_id: run.finished for run in earlier}
    return tracker.meanwhile("follow", sweep, Store(store.root.absolute()), outdated, campaign)


def log(sweep: Sweep, store: Store, contents: Contents, tracker: Tracker) -> None:
    """Whatever goes wrong here costs one warning."""
    if (options := tracker.options).mode == "off":
        return
    contents = from_anywhere(contents)
    try:
        remember_labels(store, sweep.sweep_id, options.labels)
        copies = copies_of(
            sweep_key(sweep.sweep_id), sweep.run_ids, contents, options.labels, options.max_runs
        )
        if options.mode == "offline":
            if options.project:
                terminal.say(f"WANDB_MODE keeps W&B offline. To send the store, run: {_sync(store, options)}")
            if copies := offline.missing(copies, store):
                offline.keep(zip(copies, tracker.call("record", copies), strict=True), store)
        elif copies:
            note_size(sweep, options)
            tracker.call("send_sweep", sweep, copies, Store(store.root.absolute()), contents)
    except BrokenPipeError:
        raise
    except Exception as error:  # the results are stored, and their copy is not worth a traceback
        mend = "Repeating the command logs the rest."
        if options.mode == "online":
            mend = f"Repeat the command to send the rest, or send the whole store: {_sync(store, options)}"
        terminal.warn(f"W&B's copy is incomplete: {cause(error)}. The store is complete. {mend}")


def from_anywhere(contents: Contents) -> Contents:
    """W&B's process works in another folder."""
    paths = {path: path.absolute() for path in {place.path for place in contents.places.values()}}
    places = {run_id: place._replace(path=paths[place.path]) for run_id, place in contents.places.items()}
    return Contents(contents.records, places)


def cause(error: Exception) -> str:
    return (str(error) if isinstance(error, LowBudgetError) else describe(error)).rstrip(".")


def note_size(sweep: Sweep, options: WandbOptions) -> None:
    if len(sweep.run_ids) > options.max_runs:
        terminal.say(
            f"W&B gets only the comparison of a sweep of {counted(len(sweep.run_ids), 'run')}, "
            f"which is more than wandb.max_runs={options.max_runs}."
        )


def _sync(store: Store, options: WandbOptions) -> str:
    where = {"wandb.project": options.project or DEFAULT_PROJECT, "wandb.entity": options.entity}
    return keys.command(
        shlex.join(["sync", *(f"{key}={name}" for key, name in where.items() if name)]), store
    )
