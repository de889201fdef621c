"""What the benchmarks share: runs timed on one thread, and lines of results."""

import time
from pathlib import Path

from threadpoolctl import threadpool_limits

from lowbudget.benchmark.run import run
from lowbudget.campaign.isolation import prepare
from lowbudget.components.contracts import Optimizer, Problem
from lowbudget.components.spec import Configured, RunSpec
from lowbudget.core.limits import evaluations
from lowbudget.core.record import Record

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
"""Other people's results, which are not part of the project. A benchmark says so if they are absent."""


def timed_run(
    optimizer: Configured[Optimizer],
    problem: Configured[Problem],
    budget: int | str,
    seed: int,
    parallel: int = 1,
) -> tuple[Record, float]:
    """A run's record and its CPU seconds, on one thread and without imports."""
    spec = RunSpec(optimizer, problem, evaluations(budget, problem.component.space.dim), seed, parallel)
    prepare(optimizer.component)
    with threadpool_limits(1):
        began = time.process_time()
        record = run(spec).record
        seconds = time.process_time() - began
    if record.status != "done":
        raise RuntimeError(f"{spec} failed: {record.error}")
    return record, seconds


def verdict(subject: str, figure: str, target: str, met: bool) -> bool:
    print(f"{subject}: {figure} (target: {target}) {'met' if met else 'MISSED'}", flush=True)
    return met
