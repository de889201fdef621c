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

Version = tuple[str, ...]
"""What names an optimizer or a problem, and last, what tells its versions apart."""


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

    @property
    def versions(self) -> list[Version]:
        return [*self.optimizers, *self.problems]

    @classmethod
    def of(cls, specs: Sequence[RunSpec], command: str) -> Self:
        run_ids = [spec.run_id for spec in specs]
        problems = {spec.problem for spec in specs}
        return cls(
            sweep_id=_id_of(run_ids),
            command=command,
            started=time.time(),
            optimizers=sorted({(each.name, each.pooled_id) for each in {spec.optimizer for spec in specs}}),
            problems=sorted({(each.name, each.variant, each.version) for each in problems}),
            run_ids=run_ids,
        )


def _id_of(run_ids: Iterable[str]) -> str:
    return digest(sorted(run_ids))[:12]


def register(sweep: Sweep, store: Store, contents: Contents) -> None:
    """Save a sweep, unless the store has it and its versions are the newest ones already."""
    sweeps, _ = read_sweeps(store)
    newest = _newest(_times(contents.records.values(), sweeps))
    if not newest.issuperset(sweep.versions) or all(other.sweep_id != sweep.sweep_id for other in sweeps):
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
        if sweep and sweep.sweep_id == _id_of(sweep.run_ids):
            sweeps.append(sweep)
        else:
            damaged.append(path)
    return sorted(sweeps, key=lambda sweep: sweep.started), damaged


def current(records: Iterable[Record], sweeps: Iterable[Sweep]) -> list[Record]:
    """The runs of the newest version under each name.

    Newest means last asked for. So undoing an edit and repeating the command runs nothing, but
    brings the earlier version's runs back, and a straggler of an old sweep hides nothing.
    """
    records = list(records)
    stored = {version for record in records for version in _versions(record)}
    newest = _newest(
        {version: time for version, time in _times(records, sweeps).items() if version in stored}
    )
    return [record for record in records if newest.issuperset(_versions(record))]


def displaced(sweep: Sweep, store: Store, contents: Contents) -> dict[str, list[Record]]:
    """By name, the current runs whose optimizer or problem the sweep has in another version."""
    asked = {version[:-1]: version for version in sweep.versions}

    def changed(record: Record) -> list[str]:
        return [version[0] for version in _versions(record) if asked.get(version[:-1], version) != version]

    found: dict[str, list[Record]] = {}
    if any(map(changed, contents.records.values())):
        for record in current(contents.records.values(), read_sweeps(store)[0]):
            for name in changed(record)[:1]:
                found.setdefault(name, []).append(record)
    return found


def _times(records: Iterable[Record], sweeps: Iterable[Sweep]) -> dict[Version, float]:
    """When each version was last asked for or, if no sweep names it, last run."""
    ran = {
        version: run.finished
        for run in sorted(records, key=lambda run: run.finished)
        for version in _versions(run)
    }
    return ran | {
        version: sweep.started
        for sweep in sorted(sweeps, key=lambda sweep: sweep.started)
        for version in sweep.versions
    }


def _newest(times: dict[Version, float]) -> set[Version]:
    return set({version[:-1]: version for version in sorted(times, key=times.__getitem__)}.values())


def _versions(record: Record) -> tuple[Version, Version]:
    return (record.optimizer, record.optimizer_id), (record.problem, record.variant, record.problem_version)
