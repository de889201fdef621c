"""Where a run's evaluations are made: in its own process, in threads, in other processes, or as jobs."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from lowbudget.benchmark.cluster.job import Mailboxes
from lowbudget.benchmark.settings import Observer, RunSettings
from lowbudget.components.concealment import concealed
from lowbudget.components.contracts import Instance, Problem
from lowbudget.components.spec import Configured, RunSpec
from lowbudget.core.measurement import Measurement, measure
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial
from lowbudget.evaluators.base import Evaluator, InThisThread, Recorder
from lowbudget.evaluators.executors import OnExecutor
from lowbudget.evaluators.portable import Portable
from lowbudget.evaluators.workers import Workers
from lowbudget.problems.function import Function
from lowbudget.problems.programs import folders
from lowbudget.usercode.digests import text_digest
from lowbudget.usercode.hints import Dependencies
from lowbudget.usercode.imports import with_imports
from lowbudget.usercode.reads import with_its_files

_NOWHERE = Path()


@dataclass
class Opened:
    """A problem's `Measure`. It can be sent to another process, and opens the problem there."""

    problem: Configured[Problem]
    seed: int
    folder: Path
    apart: bool
    _instance: Instance | None = None

    def open(self) -> Instance:
        """A process that loads the user's code again, as after a crash, must find the version of the run."""
        if self._instance is None:
            instance = self.problem.component.open_apart(self.seed, self.folder, self.apart)
            self.problem.require_unchanged()
            self._instance = instance
        return self._instance

    def __call__(self, x: Array, index: int) -> Measurement:
        evaluate = partial(measure, self.open().evaluate, goal=self.problem.component.goal)
        if not self.problem.component.runs_in_python:
            return evaluate(x, index)
        made = with_its_files(evaluate, x, index)
        made.files = {name: use for name, use in (made.files or {}).items() if concealed(name) == name}
        return made

    def __reduce__(self) -> tuple[object, ...]:
        return _reopened, (self.problem, self.seed, self.folder, self.apart)


def _reopened(problem: Configured[Problem], seed: int, folder: Path, apart: bool) -> Opened:
    (opened := Opened(problem, seed, folder, apart)).open()
    return opened


def opened_for(spec: RunSpec, settings: RunSettings, name: str) -> Opened:
    """`name` is that of the folder for its evaluations' files."""
    folder = _NOWHERE
    if spec.problem.component.expensive:
        folder = (
            settings.store.root.absolute() / "evaluations" / name if settings.store else folders.temporary()
        )
    return Opened(spec.problem, spec.seed, folder, settings.apart or spec.parallel > 1)


def dependencies_of(configured: Configured[Problem], settings: RunSettings) -> Dependencies:
    problem = configured.component
    function = problem.python_function
    return Dependencies(
        function,
        with_imports(problem.watched) if function else configured.code,
        {"the target or command": text_digest(problem.label)},
        configured.environment,
        ours=settings.no_inputs,
        is_program=not problem.runs_in_python,
    )


def _timeout_of(problem: Problem) -> float | None:
    """A function is ended with its process. A program's problem sees to that itself."""
    return problem.timeout if isinstance(problem, Function) else None


def has_jobs(spec: RunSpec, settings: RunSettings) -> bool:
    """Whether each evaluation is a job. Otherwise a launcher makes a job of the whole run."""
    return bool(settings.launcher and settings.store and spec.is_campaign and spec.parallel > 1)


@contextmanager
def evaluator_for(
    spec: RunSpec, settings: RunSettings, observer: Observer, opened: Opened
) -> Iterator[Evaluator]:
    problem, count = spec.problem.component, spec.parallel
    steps, timeout = problem.goal.steps, _timeout_of(problem)
    with ThreadPoolExecutor(count) if count > 1 and not problem.runs_in_python else nullcontext() as threads:
        if not problem.expensive:
            evaluator: Evaluator = InThisThread(
                partial(measure, opened.open().evaluate, goal=problem.goal), steps, count
            )
        elif has_jobs(spec, settings):
            evaluator = _as_jobs(spec, settings, observer, opened)
        elif count == 1 and not timeout:
            evaluator = InThisThread(observer.around(opened) if problem.runs_in_python else opened, steps)
        elif threads:
            evaluator = OnExecutor(threads, opened, steps, count)
        else:
            evaluator = Workers(Portable(opened), steps, count, timeout)
        with evaluator:
            yield evaluator


def checker_for(spec: RunSpec, settings: RunSettings, observer: Observer, seed: int) -> Evaluator:
    """For trials outside any run, evaluated as a run with this seed would: in a worker, or as jobs."""
    opened = opened_for(replace(spec, seed=seed), settings, "check")
    if settings.launcher and settings.store:
        return _as_jobs(spec, settings, observer, opened)
    problem = spec.problem.component
    timeout = min(filter(None, [settings.timeout, _timeout_of(problem)]), default=None)
    return Workers(Portable(opened), problem.goal.steps, 1, timeout, threads=1)


def _as_jobs(spec: RunSpec, settings: RunSettings, observer: Observer, opened: Opened) -> Evaluator:
    from lowbudget.benchmark.cluster.jobs import Jobs

    if not (settings.launcher and settings.store):
        raise RuntimeError("jobs need a launcher and a store")
    call = partial(_in_a_job, spec.problem, opened.seed, opened.folder, opened.apart)
    return Jobs(settings.launcher, Mailboxes(spec, settings.store), call, spec.parallel, observer)


def _in_a_job(
    problem: Configured[Problem],
    seed: int,
    folder: Path,
    apart: bool,
    x: Array,
    index: int,
    recorder: Recorder,
) -> Measurement:
    """The user's files may have changed while the job waited, and no command may be there to see it."""
    problem.require_unchanged()
    opened = Opened(problem, seed, folder, apart)
    steps, timeout = problem.component.goal.steps, _timeout_of(problem.component)
    in_python = problem.component.runs_in_python
    with (
        Workers(Portable(opened), steps, 1, timeout)
        if in_python
        else InThisThread(opened, steps) as evaluator
    ):
        made = evaluator.evaluate(Trial(0, x, problem.component.space, index=index), recorder)
    if problem.component.watched or not problem.component.runs_in_python:
        problem.require_unchanged()
    return made
