"""A published solver's trials as runs of a store."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lowbudget.components.spec import checked_name, digest, shipped_problem
from lowbudget.core import limits
from lowbudget.core.errors import UsageError
from lowbudget.core.record import Details, Record, StoredRun
from lowbudget.core.suite import BBOB
from lowbudget.store.coco_files import Archive, read_archive
from lowbudget.store.index import Index, versions_of
from lowbudget.store.runs import Store


class Imported(NamedTuple):
    archive: Archive
    records: list[Record]
    new: int
    """How many of them the store lacked."""


def import_coco(store: Store, path: Path, name: str, budgets: Sequence[str]) -> Imported:
    """Add the trials at `path`, cut at each budget."""
    name, archive = checked_name(name), read_archive(path)
    records = list(
        {run.run_id: run for budget in budgets for run in _records(archive, name, budget)}.values()
    )
    index = Index.of(store)
    if {pair.optimizer for pair in index.pairs if pair.optimizer[0] == name} - {versions_of(records[0])[0]}:
        raise UsageError(f"The store has other runs named '{name}'. Choose another with name=.")
    stored = index.contents(run.run_id for run in records).records
    new = [run for run in records if run.run_id not in stored]
    store.require_writable()
    details = Details(config={"imported_from": path.name})
    store.add(StoredRun(record, details, np.empty(0), None) for record in new)
    return Imported(archive, records, len(new))


def _records(archive: Archive, name: str, budget: str) -> Iterator[Record]:
    trials = archive.trials
    identity, now = digest(trials), time.time()
    problems = {
        number: shipped_problem(BBOB.members[number - 1]) for number in {trial.function for trial in trials}
    }
    repeats: Counter[tuple[int, int, int]] = Counter()
    for trial in trials:
        case = trial.case
        # The seed with which our own runs meet this instance, so that they are paired.
        seed = (trial.instance - 1) % limits.MAX_INSTANCE + limits.MAX_INSTANCE * repeats[case]
        repeats[case] += 1
        evaluations = limits.evaluations(budget, trial.dim)
        kept = [row for row in trial.improvements if row.evaluation <= evaluations]
        regret = kept[-1].regret if kept else None
        yield Record(
            run_id=digest([name, identity, case, evaluations, seed]),
            optimizer=name,
            version=f"imported {identity[:8]}",
            problem=problems[trial.function].name,
            suite=BBOB.name,
            dim=trial.dim,
            instance=trial.instance,
            budget=evaluations,
            seed=seed,
            status="done" if trial.improvements else "failed",
            error=None if trial.improvements else "The trial has no valid value.",
            evaluations=min(trial.evaluations, evaluations),
            best=None if regret is None else archive.optima[case] + regret,
            regret=regret,
            loss=regret,
            improved_at=[row.evaluation for row in kept],
            improved_to=[row.regret for row in kept],
            source="imported",
            optimizer_id=identity,
            problem_version=problems[trial.function].version,
            finished=now,
        )
