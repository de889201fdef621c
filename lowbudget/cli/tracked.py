"""W&B for the command line: checked before a sweep, and logged from the store during it and after it."""

import shlex
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from lowbudget.cli import terminal
from lowbudget.components.spec import RunSpec
from lowbudget.core.errors import LowBudgetError, describe
from lowbudget.core.wording import counted
from lowbudget.store.index import Index
from lowbudget.store.runs import Contents, Store
from lowbudget.store.sweeps import Sweep, read_sweeps
from lowbudget.tracking import offline
from lowbudget.tracking.copies import DEFAULT_PROJECT, Copy, copies_of, sweep_key
from lowbudget.tracking.ledger import remember_labels
from lowbudget.tracking.options import Options


def checked(config: Mapping[str, Any]) -> Options:
    options = Options.of(config)
    if options.mode == "online":
        from lowbudget.tracking.online import require_key

        require_key(options)
    return options


def following(
    sweep: Sweep, missing: Sequence[RunSpec], store: Store, contents: Contents, options: Options
) -> AbstractContextManager[None]:
    """Surrounds the making of the `missing` runs. Only a server is worth telling of them as they come."""
    if options.mode != "online" or options.refresh is None or not missing:
        return nullcontext()
    from lowbudget.cli.following import Assignment
    from lowbudget.cli.live import followed

    campaign = missing[0] if missing[0].is_campaign else None
    if campaign and campaign.budget > options.max_runs:
        terminal.say(f"Above wandb.max_runs={options.max_runs}, W&B gets no run for each evaluation.")
    earlier = (contents.records[spec.run_id] for spec in missing if spec.run_id in contents.records)
    outdated = {run.run_id: run.finished for run in earlier}
    return followed(Assignment(sweep, Store(store.root.absolute()), options, outdated, campaign))


def log(sweep: Sweep, store: Store, contents: Contents, options: Options) -> None:
    """Whatever goes wrong here costs one warning."""
    if options.mode == "off":
        return
    try:
        remember_labels(store, sweep.sweep_id, options.labels)
        copies = copies_of(
            sweep_key(sweep.sweep_id), sweep.run_ids, contents, options.labels, options.max_runs
        )
        if options.mode == "offline":
            _log_offline(copies, store, options)
        elif copies:
            _log_online(sweep, copies, store, contents, options)
    except BrokenPipeError:
        raise
    except Exception as error:  # the results are stored, and their copy is not worth a traceback
        mend = "Repeating the command logs the rest."
        if options.mode == "online":
            mend = f"Repeat the command to send the rest, or send the whole store: {_sync(store, options)}"
        terminal.warn(f"W&B's copy is incomplete: {cause(error)}. The store is complete. {mend}")


def cause(error: Exception) -> str:
    return (str(error) if isinstance(error, LowBudgetError) else describe(error)).rstrip(".")


def note_size(sweep: Sweep, options: Options) -> None:
    if len(sweep.run_ids) > options.max_runs:
        terminal.say(
            f"W&B gets only the comparison of a sweep of {counted(len(sweep.run_ids), 'run')}, "
            f"which is more than wandb.max_runs={options.max_runs}."
        )


def _log_offline(copies: list[Copy], store: Store, options: Options) -> None:
    if options.project:
        terminal.say(f"WANDB_MODE keeps W&B offline. To send the store, run: {_sync(store, options)}")
    offline.log(copies, store, options)


def _log_online(sweep: Sweep, copies: list[Copy], store: Store, contents: Contents, options: Options) -> None:
    from lowbudget.tracking import online

    note_size(sweep, options)
    sweeps, _ = read_sweeps(store)
    with online.upload(store, options, terminal.say, hurried=True) as upload:
        upload.send(copies, copies if len(sweep.run_ids) == 1 else ())
        shared = Index.of(store).contents(upload.shared_ids(sweeps) - contents.records.keys())
        contents = Contents(shared.records | contents.records, shared.places | contents.places)
        address = upload.report(upload.shared_records(sweeps, contents), sweeps, contents)
        terminal.say(f"W&B Report: {address}", "bold")
        upload.delete_superseded()


def _sync(store: Store, options: Options) -> str:
    keys = {
        "wandb.project": options.project or DEFAULT_PROJECT,
        "wandb.entity": options.entity,
        "store": None if str(store.root) == "outputs" else store.root,
    }
    return shlex.join(["lowbudget", "sync", *(f"{key}={value}" for key, value in keys.items() if value)])
