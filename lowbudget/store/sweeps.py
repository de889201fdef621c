"""What each sweep asked for, and which version of each name is therefore the current one."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import msgspec

from lowbudget.core.record import Record
from lowbudget.core.spec import RunSpec, digest
from lowbudget.store.files import FORMAT, require_known_format, write_whole
from lowbudget.store.runs import Contents, Store


class _Versioned(msgspec.Struct):
    format: int


class Sweep(msgspec.Struct, kw_only=True):
    """A set of runs that one command asked for. The same set always has the same id."""

    format: int = FORMAT
    sweep_id: str
    command: str
    started: float
    optimizers: list[tuple[str, str]]
    """The name and the `optimizer_id` of each."""
    problems: list[tuple[str, str, str]]
    """The name, the variant and the `problem_version` of each."""
    run_ids: list[str]

    @classmethod
    def of(cls, specs: Sequence[RunSpec], command: str) -> Self:
        run_ids = [spec.run_id for spec in specs]
        problems = {spec.problem for spec in specs}
        return cls(
            sweep_id=digest(sorted(run_ids))[:12],
            command=command,
            started=time.time(),
            optimizers=sorted({(each.name, each.edition) for each in {spec.optimizer for spec in specs}}),
            problems=sorted({(each.name, each.variant, each.version) for each in problems}),
            run_ids=run_ids,
        )


def register(sweep: Sweep, store: Store, contents: Contents) -> None:
    """Save a sweep, unless the store has it and its versions are the current ones already."""
    sweeps, _ = read_sweeps(store)
    stored = [run_id for run_id in sweep.run_ids if run_id in contents.records]
    is_current = {record.run_id for record in current(contents.records.values(), sweeps)}.issuperset(stored)
    if not is_current or all(other.sweep_id != sweep.sweep_id for other in sweeps):
        write_whole(store.root / "sweeps" / f"{sweep.sweep_id}.json", msgspec.json.encode(sweep))


def read_sweeps(store: Store) -> tuple[list[Sweep], list[Path]]:
    """The store's sweeps, oldest first, and the files of those that are damaged."""
    sweeps, damaged = [], []
    for path in (store.root / "sweeps").glob("[!.]*.json"):
        try:
            data = path.read_bytes()
            require_known_format(path, msgspec.json.decode(data, type=_Versioned).format)
            sweep = msgspec.json.decode(data, type=Sweep)
        except (msgspec.DecodeError, UnicodeDecodeError):
            sweep = None
        if sweep and sweep.sweep_id == digest(sorted(sweep.run_ids))[:12]:
            sweeps.append(sweep)
        else:
            damaged.append(path)
    return sorted(sweeps, key=lambda sweep: sweep.started), damaged


def current(records: Iterable[Record], sweeps: Iterable[Sweep]) -> list[Record]:
    """The runs of the newest version under each name.

    Newest means last run or last asked for: undoing an edit and repeating the command runs
    nothing, but brings the earlier version's runs back.
    """
    records = list(records)
    used: dict[tuple[str, ...], float] = {}
    for record in records:
        for version in _versions(record):
            used[version] = max(used.get(version, 0.0), record.finished)
    for sweep in sweeps:
        for asked in (*sweep.optimizers, *sweep.problems):
            if asked in used:
                used[asked] = max(used[asked], sweep.started)
    newest = {version[:-1]: version for version in sorted(used, key=used.__getitem__)}
    if len(newest) == len(used):
        return records
    return [record for record in records if set(_versions(record)).issubset(newest.values())]


def _versions(record: Record) -> tuple[tuple[str, ...], ...]:
    return (record.optimizer, record.optimizer_id), (record.problem, record.variant, record.problem_version)
