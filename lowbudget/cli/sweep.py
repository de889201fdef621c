"""The main command: plan a sweep, run what the store lacks, and sum up."""

import shlex
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import partial
from threading import current_thread, main_thread
from typing import NamedTuple

from hydra.core.utils import env_override
from omegaconf import OmegaConf

from lowbudget.benchmark.evaluation import has_jobs
from lowbudget.benchmark.settings import Observer, RunSettings
from lowbudget.benchmark.sweep.local import run_locally
from lowbudget.benchmark.sweep.plan import Plan
from lowbudget.benchmark.sweep.rescoring import rescored
from lowbudget.benchmark.sweep.reuse import Reuse
from lowbudget.benchmark.sweep.signals import noting
from lowbudget.cli import epilogue, notices, summary, terminal, tracked
from lowbudget.cli.arguments import Call, parse_call
from lowbudget.cli.callbacks import Callbacks, environment_of
from lowbudget.cli.composer import explained, plain
from lowbudget.cli.environment import carried_for, labels_of, launcher_options
from lowbudget.cli.grid import first_run, specs_of
from lowbudget.cli.progress import Display
from lowbudget.cli.request import Request, request_of
from lowbudget.cli.root import AXES, folders_of
from lowbudget.cli.settings import for_runs, settings_of
from lowbudget.cli.tracker import Tracker
from lowbudget.components.spec import RunSpec
from lowbudget.core.errors import StoreError, UsageError
from lowbudget.core.record import Record
from lowbudget.store.index import Index
from lowbudget.store.runs import Contents, Store, describe_damage
from lowbudget.store.salt import salt_of
from lowbudget.store.sweeps import Sweep, register
from lowbudget.tracking.options import WandbOptions


class SweepResult(NamedTuple):
    status: int
    """The exit status."""
    records: list[Record]
    """The sweep's runs that have a result."""


class _OnTheTerminal(Observer):
    def say(self, text: str) -> None:
        terminal.say(text)

    def warn(self, text: str) -> None:
        terminal.warn(text)


def run(arguments: list[str]) -> int:
    return carry_out(parse_call(arguments), shlex.join(["lowbudget", *arguments])).status


def carry_out(call: Call, command: str) -> SweepResult:
    """`command` is the call as the user made it, for `status` to show."""
    if call.info:
        raise UsageError("--info is for the command line.")
    request = request_of(call)
    if call.show:
        _show_config(call, request)
        return SweepResult(0, [])
    # Planning imports the user's code, which should see the variables that its runs will.
    with env_override(environment_of(request.root)), ExitStack() as stack:
        return _sweep(call, request, command, stack)


def _sweep(call: Call, request: Request, command: str, stack: ExitStack) -> SweepResult:
    root = request.root
    with explained():
        config = {str(key): plain(root[key], resolve=True) for key in root if key not in (*AXES, "hydra")}
    store, settings = settings_of(config, launcher_options(root))
    specs = specs_of(
        request, settings.parallel, partial(salt_of, store, not settings.dry_run), settings.time_limit
    )
    stack.enter_context(env_override(carried_for(root, specs, request.added)))
    folders = [folder.removeprefix("file://") for folder in folders_of(call)]
    settings = for_runs(settings, specs, [str(store.root), *folders])
    callbacks = Callbacks.of(root, specs, store.root / "callbacks")
    tracking = tracked.checked(
        stack.enter_context(Tracker(WandbOptions.of(config["wandb"] | labels_of(root))))
    )
    if not settings.dry_run:
        if settings.launcher:
            settings.launcher.check()
        store.require_writable()
    reuse = Reuse.of(specs, settings, _OnTheTerminal())
    specs, index = reuse.specs, Index.of(store)
    sweep = Sweep.of(specs, command)
    contents = index.contents(sweep.run_ids)
    for path in contents.damaged:
        terminal.warn(describe_damage(path))
    plan = Plan.of(specs, contents, index, settings.force, reuse.journals.unfinished)
    restated = list(rescored(specs, contents))
    for line in notices.on_the_plan(plan, specs, settings):
        terminal.say(line)
    for line in (
        *notices.on_idle_workers(specs[0], settings),
        *notices.on_rescored(restated),
        *notices.on_added_keys(specs[0], plan),
        *notices.on_shared_options(request),
        *notices.on_paid_work(specs, plan.missing, reuse.journals),
        *notices.on_hidden_runs(sweep, index),
    ):
        terminal.say(line, "yellow")
    if settings.dry_run:
        terminal.say("This was a dry run, so nothing was run or stored.")
        return SweepResult(
            0, [contents.records[run_id] for run_id in sweep.run_ids if run_id in contents.records]
        )
    reuse.save(plan.missing)
    if restated:
        store.add(restated)
        contents = Index.of(store).contents(sweep.run_ids)
    register(sweep, index)
    callbacks.begin()
    with tracked.following(sweep, plan.missing, store, contents, tracking):
        ended, stop = _execute(plan, specs, store, settings, callbacks)
    if stop:
        epilogue.show_stop(plan, len(ended.records), settings.force)
        return SweepResult(128 + stop, [])
    # What this command has made is shown, even where the store keeps an earlier result that went better.
    shown = Contents(contents.records | ended.records, contents.places | ended.places)
    left = {spec.run_id for spec in plan.missing} - ended.records.keys()
    records = [shown.records[spec.run_id] for spec in specs if spec.run_id not in left]
    if records and specs[0].is_campaign:
        summary.show_campaign(shown.result(records[0].run_id), had_budget=reuse.has_budget_left(plan.missing))
    elif records:
        summary.show_results(records)
    for line in notices.on_beaten_optimum(specs, shown):
        terminal.warn(line)
    summary.show_crashes(records, shown)
    summary.show_failures(records, shown)
    experiment = root.hydra.runtime.choices.get("experiment") or ""
    status = epilogue.sum_up(records, len(left), store, specs[0].is_campaign, experiment)
    for run_id, record in ended.records.items():
        contents.note(record, ended.places[run_id], supersede=True)
    callbacks.end(specs, records)
    tracked.log(sweep, store, contents, tracking)
    return SweepResult(status, records)


def _show_config(call: Call, request: Request) -> None:
    """As Hydra's `--cfg`. For a sweep, it is the config of the first run."""
    config = OmegaConf.create(plain(request.root) | first_run(request))
    keys = [str(key) for key in config if call.show == "all" or (key == "hydra") == (call.show == "hydra")]
    with explained():
        package = None if call.package == "_global_" else call.package
        shown = OmegaConf.select(config, package) if package else OmegaConf.masked_copy(config, keys)
        if shown is None:
            raise UsageError(f"The config has no package '{call.package}'.")
        print(
            OmegaConf.to_yaml(shown, resolve=call.resolve).rstrip() if OmegaConf.is_config(shown) else shown
        )


def _execute(
    plan: Plan, specs: list[RunSpec], store: Store, settings: RunSettings, callbacks: Callbacks
) -> tuple[Contents, int | None]:
    """Returns the runs that ended, and the signal that stopped the sweep if one did."""
    if not plan.missing:
        return Contents(), None
    workers = settings.workers_for(specs)
    # Only the main thread can take signals.
    signals: AbstractContextManager[list[int]] = (
        noting() if current_thread() is main_thread() else nullcontext([])
    )
    try:
        with signals as stop, Display(len(plan.missing), plan.missing[0].is_campaign) as display:
            if has_jobs(plan.missing[0], settings):
                from lowbudget.benchmark.cluster.campaign import run_with_jobs

                with callbacks(display) as listener:
                    run_with_jobs(plan.missing[0], store, settings, listener, stop)
            elif settings.launcher:
                from lowbudget.benchmark.cluster.sweep import ClusterSweep

                ClusterSweep(settings.launcher, store, settings, display, stop, callbacks).run(plan, workers)
            else:
                with callbacks(display) as listener:
                    run_locally(plan.missing, store, workers, settings, listener, stop)
    except StoreError as error:
        raise StoreError(
            f"{error} What was stored is whole. Make room, and repeat the command to go on."
        ) from error
    return display.ended, next(iter(stop), None)
