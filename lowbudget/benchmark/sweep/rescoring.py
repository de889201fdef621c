"""`problem.suite` and `problem.optimum` change no value, so stored runs just take them on."""

import time
from collections.abc import Iterator, Sequence

import numpy as np

from lowbudget.benchmark.scoring import Curve, fill_in_losses
from lowbudget.components.spec import RunSpec
from lowbudget.core.evaluations import in_units
from lowbudget.core.record import Record, StoredRun
from lowbudget.problems.user import UserProblem
from lowbudget.store.runs import Contents


def rescored(specs: Sequence[RunSpec], contents: Contents) -> Iterator[StoredRun]:
    """The finished runs that were stored with another suite or optimum, as they are to be stored now."""
    for spec in specs:
        problem = spec.problem.component
        if not (isinstance(problem, UserProblem) and contents.is_done(spec.run_id)):
            continue
        record = contents.records[spec.run_id]
        if _stated(contents, record) != (problem.suite, None if record.best is None else problem.optimum):
            run = contents.result(spec.run_id)
            run.record.suite, run.record.finished = problem.suite, time.time()
            run.details.config["problem"] = spec.problem.config
            fill_in_losses(run.record, _curve(run), problem.optimum)
            yield run


def _stated(contents: Contents, record: Record) -> tuple[object, object]:
    config = None if record.regret is None else contents.result(record.run_id).details.config["problem"]
    return record.suite or UserProblem.suite, config.get("optimum") if isinstance(config, dict) else None


def _curve(run: StoredRun) -> Curve:
    counts = np.isfinite(run.values) & run.details.columns.get("feasible", True)
    counts &= np.array(run.details.columns.get("state", "done")) == "done"
    losses = run.values[counts] * (-1 if run.record.maximize else 1)
    return Curve(in_units(np.flatnonzero(counts) + 1, run.details.columns), np.minimum.accumulate(losses))
