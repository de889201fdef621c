"""Runs with chosen results."""

import numpy as np

from lowbudget.components.spec import digest
from lowbudget.core.record import Details, Record, StoredRun
from lowbudget.store.runs import Store
from lowbudget.store.tables import runs_table


def record(optimizer, curve, problem="bbob/f1", seed=0, dim=2, budget=20, **columns):
    """`curve` maps evaluations to best values. A number is found at the last one; None is no value."""
    curve = {} if curve is None else curve if isinstance(curve, dict) else {budget: float(curve)}
    loss, bbob = min(curve.values(), default=None), problem.startswith("bbob/")
    usual = {
        "run_id": digest([optimizer, problem, seed, dim, budget, columns]),
        "version": "1",
        "instance": seed + 1 if bbob else None,
        "status": "done" if curve else "failed",
        "evaluations": budget,
        "best": loss,
        "loss": loss,
        "regret": loss if bbob else None,
        "improved_at": list(curve),
        "improved_to": list(curve.values()),
        "optimizer_seconds": 1.0,
        "objective_seconds": 0.5,
        "optimizer_id": optimizer,
        "problem_version": "1",
        "finished": 1.0,
    }
    return Record(optimizer=optimizer, problem=problem, seed=seed, dim=dim, budget=budget, **usual | columns)


def table(*records):
    return runs_table(records)


def series(optimizer, losses, problem="bbob/f1", **columns):
    """One run for each loss, with seeds from 0."""
    return [record(optimizer, loss, problem, seed, **columns) for seed, loss in enumerate(losses)]


def noisy(optimizer, decades, problems, seeds=10, **columns):
    """Runs whose losses fall to about 10 to the power of `decades`."""
    rng = np.random.default_rng(list(f"{optimizer}{columns}".encode()))
    last = columns.get("budget", 20)
    return [
        record(optimizer, {1: 300 * loss, last // 2: 10 * loss, last: loss}, problem, seed, **columns)
        for problem in problems
        for seed, loss in enumerate((10 ** rng.normal(decades, 0.5, seeds)).tolist())
    ]


def functions(count):
    return [f"bbob/f{number}" for number in range(1, count + 1)]


def save(folder, records):
    folder.mkdir(exist_ok=True)
    Store(folder).add(StoredRun(each, Details(), np.empty(0), None) for each in records)
    return folder
