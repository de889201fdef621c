"""Carrying out one `RunSpec`, and turning its trace into a result."""

import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lowbudget.core.component import Assessment, Problem
from lowbudget.core.errors import LowBudgetError, StoreError, describe
from lowbudget.core.frame import mapping_of
from lowbudget.core.measurement import Measure, Measurement, measure
from lowbudget.core.objective import MAX_ERRORS
from lowbudget.core.record import Details, Record, RunResult, Status
from lowbudget.core.space import Array
from lowbudget.core.spec import Choice, RunSpec
from lowbudget.core.trace import Note, Trace
from lowbudget.execution.search import prepare, search
from lowbudget.store.journal import Journal, journal_path


class RunSettings(NamedTuple):
    """How runs are carried out. Nothing here changes the result of a run that succeeds."""

    timeout: float | None = None
    max_errors: int | None = MAX_ERRORS
    journals: Path | None = None
    force: str = ""
    """Under `force=true`, a name for this command. Journals that others began are then not replayed."""


class Outcome(NamedTuple):
    """How a run ended: what its trace does not tell."""

    status: Status
    optimizer_seconds: float | None = None
    error: str = ""
    traceback: str = ""
    assessment: Assessment | None = None


def run(spec: RunSpec) -> RunResult:
    """Carry out a run in this process, with no time limit, journal or store."""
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
        with ExitStack() as stack:
            return _carry_out(spec, trace, settings, on_start, warn, stack)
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
    stack: ExitStack,
) -> Outcome:
    optimizer, problem = spec.optimizer.component, spec.problem.component
    prepare(optimizer)
    instance = problem.open(spec.seed)
    stack.callback(instance.close)
    spec.optimizer.require_unchanged()
    spec.problem.require_unchanged()
    trace.optimum = instance.optimum
    evaluate: Measure = partial(measure, instance.evaluate)
    if problem.live_sources:
        evaluate = _watching(spec.problem, evaluate)
    journal = None
    if problem.expensive and settings.journals:
        journal = Journal(
            journal_path(settings.journals, spec.run_id), spec.problem.version, warn, settings.force
        )
        stack.callback(journal.close)
        evaluate = journal.around(evaluate)
    on_start(journal.held if journal else 0)
    ending = search(
        optimizer,
        problem.space,
        evaluate,
        trace,
        spec.seed,
        latest_tie_wins=problem.latest_tie_wins,
        max_errors=settings.max_errors,
    )
    if journal:
        journal.conclude(succeeded=not ending.error)
    best = trace.best() if instance.assess else None
    assessment = instance.assess(best[1], best[0]) if instance.assess and best else None
    return Outcome("failed" if ending.error else "done", *ending, assessment)


def _watching(problem: Choice[Problem], evaluate: Measure) -> Measure:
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


def result_of(spec: RunSpec, trace: Trace, outcome: Outcome, threads: int | None = None) -> RunResult:
    """The result of a run, whether it ended by itself or was killed. It shares no memory with `trace`."""
    problem, optimum = spec.problem.component, trace.optimum
    values = trace.values.copy()
    valid = np.isfinite(values)
    losses = np.where(valid, trace.sign * values, np.inf)
    if optimum is not None:
        losses = np.maximum(losses - optimum, 0.0)
    improved = np.flatnonzero(losses < np.minimum.accumulate(np.concatenate(([np.inf], losses[:-1]))))
    least = float(losses[improved[-1]]) if len(improved) else None
    best, x = trace.best() or (None, None)
    loss, test_loss = outcome.assessment or (None if problem.noisy else least, None)
    record = Record(
        run_id=spec.run_id,
        optimizer=spec.optimizer.name,
        version=spec.optimizer.version,
        problem=spec.problem.name,
        dim=spec.dim,
        instance=spec.instance,
        budget=spec.budget,
        seed=spec.seed,
        status=outcome.status,
        error=outcome.error or None,
        evaluations=len(values),
        failed_evaluations=len(values) - int(valid.sum()),
        restarts=trace.restarts,
        best=best,
        x=None if x is None else x.tolist(),
        regret=None if optimum is None else least,
        loss=loss,
        test_loss=test_loss,
        optimizer_seconds=outcome.optimizer_seconds,
        objective_seconds=trace.objective_seconds,
        variant=spec.problem.variant,
        maximize=problem.maximizes,
        variables=list(problem.space.names) or None,
        improved_at=(improved + 1).tolist(),
        improved_to=losses[improved].tolist(),
        mapping=mapping_of(problem.space, spec.optimizer.component.box_only),
        threads=threads,
        optimizer_id=spec.optimizer.edition,
        problem_version=spec.problem.version,
        finished=time.time(),
        **problem.columns,
    )
    config = {"optimizer": spec.optimizer.config, "problem": spec.problem.config}
    details = Details(
        config={**config, "budget": spec.budget, "seed": spec.seed},
        libraries=spec.libraries,
        notes=list(trace.notes),
        traceback=outcome.traceback,
    )
    return RunResult(record, details, values, None if trace.points is None else trace.points.copy())
