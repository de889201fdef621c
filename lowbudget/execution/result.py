"""From a run's trace, and how it ended, to its stored result."""

import time
from typing import NamedTuple

import numpy as np

from lowbudget.core.component import Assessment
from lowbudget.core.frame import mapping_of
from lowbudget.core.record import Details, Record, RunResult, Status
from lowbudget.core.spec import RunSpec
from lowbudget.core.trace import Trace


class Outcome(NamedTuple):
    """How a run ended: what its trace does not tell."""

    status: Status
    optimizer_seconds: float | None = None
    error: str = ""
    traceback: str = ""
    assessment: Assessment | None = None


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
