"""Carrying out one `RunSpec`."""

import traceback
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lowbudget.core.component import Problem
from lowbudget.core.errors import LowBudgetError, StoreError, describe
from lowbudget.core.measurement import Measure, Measurement, measure
from lowbudget.core.objective import MAX_ERRORS
from lowbudget.core.record import RunResult
from lowbudget.core.space import Array
from lowbudget.core.spec import Configured, RunSpec
from lowbudget.core.trace import Note, Trace
from lowbudget.execution.result import Outcome, result_of
from lowbudget.execution.search import prepare, search
from lowbudget.store.journal import Journal, Subject, journal_path


class RunSettings(NamedTuple):
    """How runs are carried out. Nothing here changes the result of a run that succeeds."""

    timeout: float | None = None
    max_errors: int | None = MAX_ERRORS
    journals: Path | None = None
    force: str = ""
    """Under `force=true`, a name for this command. Journals that others began are then not replayed."""


def run(spec: RunSpec) -> RunResult:
    """A sweep's run without its worker, time limit, journal and store, for tests and benchmarks."""
    trace = trace_for(spec)
    return result_of(spec, trace, carry_out(spec, trace, RunSettings()))


def trace_for(
    spec: RunSpec, buffer: memoryview | None = None, on_note: Callable[[Note], None] | None = None
) -> Trace:
    maximize = spec.problem.component.maximizes
    return Trace(
        spec.dim, spec.budget, with_points=spec.with_points, maximize=maximize, buffer=buffer, on_note=on_note
    )


def carry_out(
    spec: RunSpec,
    trace: Trace,
    settings: RunSettings,
    on_start: Callable[[int], None] = lambda replayed: None,
    warn: Callable[[str], None] = warnings.warn,
) -> Outcome:
    """Fill `trace`. Any error is an outcome, except that nothing more can be stored."""
    try:
        return _carry_out(spec, trace, settings, on_start, warn)
    except StoreError:
        raise
    except (Exception, SystemExit) as error:
        message = str(error) if isinstance(error, LowBudgetError) else describe(error)
        return Outcome("failed", error=message, traceback=traceback.format_exc())


def _carry_out(
    spec: RunSpec,
    trace: Trace,
    settings: RunSettings,
    on_start: Callable[[int], None],
    warn: Callable[[str], None],
) -> Outcome:
    optimizer, problem = spec.optimizer.component, spec.problem.component
    prepare(optimizer)
    instance = problem.open(spec.seed)
    spec.optimizer.require_unchanged()
    spec.problem.require_unchanged()
    trace.optimum = instance.optimum
    evaluate: Measure = partial(measure, instance.evaluate)
    if problem.live_sources:
        evaluate = _watching(spec.problem, evaluate)
    journal = None
    if problem.expensive and settings.journals:
        path = journal_path(settings.journals, spec.run_id)
        journal = Journal(path, spec.problem.version, warn, settings.force, Subject.of(spec))
    on_start(journal.held if journal else 0)
    ending = search(
        optimizer,
        problem.space,
        evaluate,
        trace,
        spec.seed,
        deterministic=problem.deterministic,
        noisy=problem.noisy,
        latest_tie_wins=problem.latest_tie_wins,
        max_errors=settings.max_errors,
        journal=journal,
    )
    best = trace.best() if instance.assess else None
    assessment = instance.assess(best[1], best[0]) if instance.assess and best else None
    return Outcome("failed" if ending.error else "done", *ending, assessment)


def _watching(problem: Configured[Problem], evaluate: Measure) -> Measure:
    """End the run if its program changes, before a value of the new one is recorded as the old one's."""
    seen: list[object] = []

    def look() -> None:
        stamps: list[object] = [path.exists() and path.stat().st_ctime_ns for path in problem.sources]
        if stamps != seen:
            problem.require_unchanged()
            seen[:] = stamps

    def watched(x: Array, index: int) -> Measurement:
        look()
        made = evaluate(x, index)
        look()
        return made

    return watched
