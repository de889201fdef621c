"""What each sweep asked for, and which version of each name is therefore the current one."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import msgspec

from lowbudget.components.spec import RunSpec, digest
from lowbudget.core.record import Record
from lowbudget.store.files import FORMAT, require_known_format, write_whole
from lowbudget.store.index import Index, Version, versions_of
from lowbudget.store.runs import Store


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
    """They are saved in sorted order, which makes checking them against `sweep_id` quick."""

    @property
    def versions(self) -> list[Version]:
        return [*self.optimizers, *self.problems]

    @classmethod
    def of(cls, specs: Sequence[RunSpec], command: str) -> Self:
        run_ids = sorted(spec.run_id for spec in specs)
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


def register(sweep: Sweep, index: Index) -> None:
    """Save a sweep, unless the store has it and its versions are the newest ones already."""
    path = index.store.root / "sweeps" / f"{sweep.sweep_id}.json"
    if path.exists():
        sweeps, _ = read_sweeps(index.store)
        newest = _newest(_last_run(index) | _last_asked(sweeps))
        if newest.issuperset(sweep.versions) and any(other.sweep_id == sweep.sweep_id for other in sweeps):
            return
    write_whole(path, msgspec.json.encode(sweep))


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
    """Those of the records that are of the newest version under each name."""
    records = list(records)
    by_time = sorted(records, key=lambda run: run.finished)
    newest = _current({version: run.finished for run in by_time for version in versions_of(run)}, sweeps)
    return [record for record in records if newest.issuperset(versions_of(record))]


def current_versions(index: Index) -> set[Version]:
    """The newest of the stored versions under each name."""
    last_run = _last_run(index)
    has_choice = len({version[:-1] for version in last_run}) < len(last_run)
    return _current(last_run, read_sweeps(index.store)[0] if has_choice else [])


def displaced(sweep: Sweep, index: Index) -> Counter[str]:
    """By name, the number of current runs whose optimizer or problem the sweep has in another version."""
    asked = {version[:-1]: version for version in sweep.versions}
    changed = {version for version in index.versions if asked.get(version[:-1], version) != version}
    found: Counter[str] = Counter()
    if changed:
        newest = current_versions(index)
        for optimizer, problem, runs, _ in index.pairs:
            if newest.issuperset([optimizer, problem]) and changed.intersection([optimizer, problem]):
                found[optimizer[0] if optimizer in changed else problem[0]] += runs
    return found


def _current(last_run: dict[Version, float], sweeps: Iterable[Sweep]) -> set[Version]:
    """Newest means last asked for or, if no sweep names a version, last run.

    So undoing an edit and repeating the command runs nothing, but brings the earlier version's runs
    back, and a straggler of an old sweep hides nothing.
    """
    asked = _last_asked(sweeps)
    return _newest({version: asked.get(version, time) for version, time in last_run.items()})


def _last_run(index: Index) -> dict[Version, float]:
    by_time = sorted(index.pairs, key=lambda pair: pair.finished)
    return {version: pair.finished for pair in by_time for version in (pair.optimizer, pair.problem)}


def _last_asked(sweeps: Iterable[Sweep]) -> dict[Version, float]:
    by_time = sorted(sweeps, key=lambda sweep: sweep.started)
    return {version: sweep.started for sweep in by_time for version in sweep.versions}


def _newest(times: dict[Version, float]) -> set[Version]:
    by_time = sorted(times, key=lambda version: (times[version], version))
    return set({version[:-1]: version for version in by_time}.values())
