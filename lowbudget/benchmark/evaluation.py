"""Where a run's evaluations are made: in its own process, in threads, in other processes, or as jobs."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from lowbudget.benchmark.cluster.job import Mailboxes
from lowbudget.benchmark.settings import Observer, RunSettings
from lowbudget.campaign.campaign import Campaign
from lowbudget.campaign.evaluating import Evaluator
from lowbudget.campaign.processes import Portable, in_processes
from lowbudget.components.contracts import Instance, Problem
from lowbudget.components.spec import Configured, RunSpec
from lowbudget.core.history import Trial
from lowbudget.core.measurement import Measure, Measurement, measure
from lowbudget.core.space import Array
from lowbudget.problems import folders
from lowbudget.store import versions
from lowbudget.watching.files import noting_files, with_its_files
from lowbudget.watching.nearby import nearby_files
from lowbudget.watching.reach import values_of
from lowbudget.watching.watcher import Watcher


@dataclass
class Opened:
    """A problem's `Measure`. It can be sent to another process, and opens the problem there."""

    problem: Problem
    seed: int
    folder: Path
    apart: bool
    _instance: Instance | None = None

    def open(self) -> Instance:
        if self._instance is None:
            self._instance = self.problem.open_apart(self.seed, self.folder, self.apart)
        return self._instance

    def __call__(self, x: Array, index: int) -> Measurement:
        evaluate = partial(measure, self.open().evaluate)
        return with_its_files(evaluate, x, index) if self.problem.runs_in_python else evaluate(x, index)

    def __reduce__(self) -> tuple[object, ...]:
        return Opened, (self.problem, self.seed, self.folder, self.apart)


@dataclass
class _LoadedAnew:
    """A process that loads the user's code again, as after a crash, must find the version of the run."""

    problem: Configured[Problem]
    opened: Opened

    def __call__(self, x: Array, index: int) -> Measurement:
        return self.opened(x, index)

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self.opened.open()
        self.problem.require_unchanged()


def opened_for(spec: RunSpec, settings: RunSettings, name: str) -> Opened:
    """`name` is that of the folder for its evaluations' files."""
    store = settings.store
    folder = store.root.absolute() / "evaluations" / name if store else folders.temporary()
    return Opened(spec.problem.component, spec.seed, folder, settings.apart or spec.parallel > 1)


def has_jobs(spec: RunSpec, settings: RunSettings) -> bool:
    """Whether each evaluation is a job. Otherwise a launcher makes a job of the whole run."""
    return bool(settings.launcher and settings.store and spec.is_campaign and spec.parallel > 1)


def check_point(
    spec: RunSpec, settings: RunSettings, trial: Trial, changed: list[str], say: Callable[[str], None]
) -> Measurement:
    """Evaluate a trial again, outside any run, since these files have changed. A launcher makes it a job."""
    opened = opened_for(spec, settings, "check")
    if not (settings.launcher and settings.store):
        return opened(trial.x, trial.index)
    from lowbudget.benchmark.cluster.jobs import Jobs

    mailbox = Mailboxes(spec, settings.store).of_check(trial, changed)
    with Jobs(settings.launcher, lambda *_: mailbox, say, say) as jobs:
        return jobs.submit(_in_a_job, spec.problem, opened, trial.x, trial.index).result()


def _in_a_job(problem: Configured[Problem], opened: Opened, x: Array, index: int) -> Measurement:
    """The user's files may have changed while the job waited, and no command may be there to see it."""
    problem.require_unchanged()
    if opened.problem.runs_in_python:
        with in_processes(Portable(_LoadedAnew(problem, opened)), 1) as (evaluate, _):
            made = evaluate(x, index)
    else:
        made = opened(x, index)
    if opened.problem.live_sources:
        problem.require_unchanged()
    return made


@contextmanager
def evaluator_for(
    spec: RunSpec, settings: RunSettings, observer: Observer, campaign: Campaign, opened: Opened
) -> Iterator[Evaluator]:
    problem, evaluator = opened.problem, partial(Evaluator, campaign, max_errors=settings.max_errors)
    if not problem.expensive:
        evaluate = partial(measure, opened.open().evaluate)
        spec.problem.require_unchanged()
        yield evaluator(
            evaluate, observe=observer.told if spec.with_points else _forgetting(campaign, observer)
        )
        return
    with noting_files() as importing:
        opened.open()
    spec.problem.require_unchanged()
    watcher = _watcher(spec, settings)
    if problem.runs_in_python:
        watcher.note_files(importing)
    with _side_by_side(spec, settings, observer, campaign, opened) as (evaluating, executor):
        yield evaluator(evaluating, executor, watcher=watcher, observe=observer.told)


@contextmanager
def _side_by_side(
    spec: RunSpec, settings: RunSettings, observer: Observer, campaign: Campaign, opened: Opened
) -> Iterator[tuple[Measure, Executor | None]]:
    count, history = spec.parallel, campaign.history
    if settings.store:
        mailboxes = Mailboxes(spec, settings.store)
        if settings.launcher and has_jobs(spec, settings):
            from lowbudget.benchmark.cluster.jobs import Jobs

            mailbox = partial(mailboxes.of_pending, history)
            with Jobs(settings.launcher, mailbox, observer.say, observer.warn) as jobs:
                yield partial(_in_a_job, spec.problem, opened), jobs
            return
        for trial in list(history.pending.values()):  # What an earlier command's jobs have made is paid for.
            if made := mailboxes.of(trial).result():
                campaign.record(trial, made)
    if count == 1:
        yield observer.around(opened) if opened.problem.runs_in_python else opened, None
    elif opened.problem.runs_in_python:
        with in_processes(Portable(_LoadedAnew(spec.problem, opened)), count) as pool:
            yield pool
    else:
        with ThreadPoolExecutor(count) as threads:
            yield opened, threads


def _watcher(spec: RunSpec, settings: RunSettings) -> Watcher:
    configured, store = spec.problem, settings.store
    problem, function = configured.component, configured.component.python_function
    # An earlier run of this sweep may have added to what the plan knew.
    stored = versions.read(store, problem.label).get(configured.source) if store else None
    return Watcher(
        stored or configured.fingerprint,
        save=lambda news: versions.save(store, problem.label, configured.source, news) if store else None,
        values=partial(values_of, function) if function else dict,
        nearby=partial(nearby_files, configured, settings.no_inputs),
        require_unchanged=configured.require_unchanged if problem.live_sources else lambda: None,
        strict=not settings.reuse,
        reuse="add reuse=true",
        home=Path.cwd(),
    )


def _forgetting(campaign: Campaign, observer: Observer) -> Callable[[Trial], None]:
    """A long run in many dimensions keeps only its best point, unless its optimizer needs them all."""
    history, nowhere = campaign.history, np.empty(0)

    def told(trial: Trial) -> None:
        observer.told(trial)
        for each in (
            (trial, *history.improvements[-2:-1]) if trial.origin == "loop" and not history.pending else ()
        ):
            if each is not history.best:
                each.x = nowhere

    return told
