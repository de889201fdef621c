"""A few numbers for each stored run, so that no command has to read the whole store.

The index is made from the `.runs` files, and holds for a file only while its size and times stay
the same. Any other file is read again, so the answers are always those of `Store.read`.
"""

import os
import re
import zlib
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, get_args

import msgspec
import numpy as np
from numpy.typing import NDArray

from lowbudget.components.spec import digest
from lowbudget.components.suites import shipped_suites
from lowbudget.core.record import Record, Status
from lowbudget.store import cache, frames
from lowbudget.store.files import FORMAT, reading
from lowbudget.store.runs import Contents, Place, Store

Rows = NDArray[np.intp]
Version = tuple[str, ...]
"""What names an optimizer or a problem, and last, what tells its versions apart."""
STATUSES: tuple[Status, ...] = get_args(Status)

_COLUMNS = {
    "key": "<u8",  # the run's id
    "start": "<u8",
    "size": "<u4",
    "record_size": "<u4",
    "checksum": "<u4",  # of the record
    "optimizer": "<u4",  # a position in `versions`
    "problem": "<u4",
    "dim": "<u2",
    "budget": "<u4",
    "status": "u1",  # a position in `STATUSES`
    "is_own": "?",
    "finished": "<f8",
    "optimizer_seconds": "<f4",
    "objective_seconds": "<f4",
}
_LAYOUT = repr((FORMAT, _COLUMNS, STATUSES))
_WORTH_SAVING = 2**21  # bytes, which take about 10 ms to read
_OPENING = 2**14  # bytes that take as long to read as a file does to open


class _Stamp(NamedTuple):
    """Changes with any write to a file."""

    name: str
    size: int
    modified: int
    changed: int


class _File(NamedTuple):
    stamp: _Stamp
    rows: int
    is_damaged: bool


class _Saved(msgspec.Struct):
    files: list[_File] = []
    versions: list[Version] = []
    columns: dict[str, memoryview] = {}


class VersionPair(NamedTuple):
    """The runs of one version of an optimizer on one version of a problem."""

    optimizer: Version
    problem: Version
    runs: int
    finished: float
    """When the last of them did."""


class OutdatedError(Exception):
    """A file is not as the index has it, although its size and times are."""


class Index:
    """A row for each record of a store, as found at one moment, in the order of the files."""

    def __init__(self, store: Store, stamps: Sequence[_Stamp], saved: _Saved) -> None:
        self.store, self.files = store, list[_File]()
        codes = {version: code for code, version in enumerate(saved.versions)}
        old = {name: np.frombuffer(saved.columns.get(name, b""), kind) for name, kind in _COLUMNS.items()}
        ends = np.cumsum([file.rows for file in saved.files]).tolist()
        known = {file.stamp: (file, end) for file, end in zip(saved.files, ends, strict=True)}
        parts, effort = [{name: column[:0] for name, column in old.items()}], 0
        for stamp in stamps:
            if stamp in known:
                file, end = known[stamp]
                parts.append({name: column[end - file.rows : end] for name, column in old.items()})
            else:
                columns, is_damaged = _scan(store.runs / stamp.name, codes)
                file, effort = _File(stamp, len(columns["key"]), is_damaged), effort + stamp.size + _OPENING
                parts.append(columns)
            self.files.append(file)
        self.versions = list(codes)
        self.columns: dict[str, NDArray[Any]] = (
            old
            if self.files == saved.files
            else {name: np.concatenate([part[name] for part in parts]) for name in _COLUMNS}
        )
        if effort >= _WORTH_SAVING:
            views = {name: column.data for name, column in self.columns.items()}
            body = msgspec.msgpack.encode(_Saved(self.files, self.versions, views))
            cache.write(_path(store), _LAYOUT, body)

    @staticmethod
    def of(store: Store) -> "Index":
        """Up to date. What had to be read is saved for the next call, if that is worth it and possible."""
        return _opened(store, Path.cwd(), tuple(map(_stamp, store.files())))

    def afresh(self) -> "Index":
        """From the `.runs` files alone."""
        _opened.cache_clear()
        return Index(self.store, list(map(_stamp, self.store.files())), _Saved())

    @property
    def damaged(self) -> list[Path]:
        return [self.store.runs / file.stamp.name for file in self.files if file.is_damaged]

    @cached_property
    def latest(self) -> Rows:
        """For each run, by its id, the row that counts. The rule is that of `Contents.note`."""
        keys = self.columns["key"]
        rows = np.argsort(keys)
        is_repeated = np.diff(keys[rows]) == 0
        if not is_repeated.any():
            return rows
        at = np.flatnonzero(np.append(is_repeated, False) | np.append(False, is_repeated))
        repeats = rows[at]
        order = (repeats, self.columns["finished"][repeats], self.have_status(repeats, "done"), keys[repeats])
        rows[at] = repeats[np.lexsort(order)]
        return rows[np.append(~is_repeated, True)]

    @cached_property
    def _sorted_keys(self) -> NDArray[np.uint64]:
        return self.columns["key"][self.latest]

    def find(self, run_ids: Sequence[str]) -> Rows:
        """The row that counts for each run, or -1."""
        if not len(self.latest):
            return np.full(len(run_ids), -1)
        keys = _keys(run_ids)
        at = np.searchsorted(self._sorted_keys, keys).clip(max=len(self.latest) - 1)
        return np.where(self._sorted_keys[at] == keys, self.latest[at], -1)

    def have_status(self, rows: Rows, status: Status) -> NDArray[np.bool_]:
        return self.columns["status"][rows] == STATUSES.index(status)

    def are_of(self, rows: Rows, role: str, versions: Container[Version]) -> NDArray[np.bool_]:
        """Whether each row's `role`, "optimizer" or "problem", is one of these."""
        return np.array([version in versions for version in self.versions], bool)[self.columns[role][rows]]

    def are_within(self, rows: Rows, versions: Container[Version]) -> NDArray[np.bool_]:
        """Whether both the optimizer and the problem are."""
        return self.are_of(rows, "optimizer", versions) & self.are_of(rows, "problem", versions)

    @cached_property
    def pairs(self) -> list[VersionPair]:
        rows, count = self.latest, len(self.versions)
        codes = self.columns["optimizer"][rows].astype(np.int64) * count + self.columns["problem"][rows]
        codes, groups, sizes = np.unique(codes, return_inverse=True, return_counts=True)
        finished = np.full(len(codes), -np.inf)
        np.maximum.at(finished, groups, self.columns["finished"][rows])
        return [
            VersionPair(self.versions[code // count], self.versions[code % count], size, time)
            for code, size, time in zip(codes.tolist(), sizes.tolist(), finished.tolist(), strict=True)
        ]

    def contents(self, run_ids: Iterable[str]) -> Contents:
        """Those of these runs that the store has. All their bytes are checked."""
        rows = self.find(run_ids := list(run_ids))
        contents = Contents(damaged=self.damaged)
        try:
            for text, place in self._texts(np.sort(rows[rows >= 0]), check_frames=True):
                contents.note(frames.RECORD.decode(text), place)
        except OutdatedError:
            return self.afresh().contents(run_ids)
        return contents

    def records(self, rows: Rows) -> Iterator[Record]:
        """Those of rising `rows`, read without their evaluations. Raises `OutdatedError`."""
        return (frames.RECORD.decode(text) for text, _ in self._texts(rows, check_frames=False))

    def _texts(self, rows: Rows, check_frames: bool) -> Iterator[tuple[bytes, Place]]:
        files = np.searchsorted(np.cumsum([file.rows for file in self.files]), rows, "right").tolist()
        columns = (self.columns[name][rows].tolist() for name in ("start", "size", "record_size", "checksum"))
        for number, group in groupby(zip(files, *columns, strict=True), key=lambda row: row[0]):
            path = self.store.runs / self.files[number].stamp.name
            with reading(path) as file:
                for _, start, size, record_size, checksum in group:
                    file.seek(start if check_frames else start + frames.RECORD_OFFSET)
                    text = frames.record_in(file.read(size)) if check_frames else file.read(record_size)
                    if text is None or zlib.crc32(text) != checksum:
                        raise OutdatedError
                    yield text, Place(path, start, size)


def versions_of(run: Record) -> tuple[Version, Version]:
    return (run.optimizer, run.optimizer_id), (run.problem, run.variant, run.problem_version)


def _path(store: Store) -> Path:
    return store.root / "index" / "runs"


def _stamp(path: Path) -> _Stamp:
    with reading(path) as file:  # NFS answers from its cache for a file that is not opened
        stat = os.fstat(file.fileno())
    return _Stamp(path.name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)


@lru_cache(maxsize=1)
def _opened(store: Store, working_folder: Path, stamps: tuple[_Stamp, ...]) -> Index:
    """Kept for the next call, as in a loop over `trace`."""
    body = cache.read(_path(store), _LAYOUT)
    return Index(store, stamps, msgspec.msgpack.decode(body, type=_Saved) if body else _Saved())


def _scan(path: Path, codes: dict[Version, int]) -> tuple[dict[str, NDArray[Any]], bool]:
    """A file's columns, and whether it is damaged. New versions are added to `codes`."""
    run_ids, rows, is_damaged = [], [], False
    for text, start, size in frames.scan(path):
        if text is None:
            is_damaged = True
            continue
        run = frames.RECORD.decode(text)
        optimizer, problem = versions_of(run)
        run_ids.append(run.run_id)
        rows.append(
            (
                *(0, start, size, len(text), zlib.crc32(text)),
                *(codes.setdefault(optimizer, len(codes)), codes.setdefault(problem, len(codes))),
                *(run.dim, run.budget, STATUSES.index(run.status), _is_own(run)),
                *(run.finished, run.optimizer_seconds, run.objective_seconds),
            )
        )
    table = np.array(rows, list(_COLUMNS.items()))
    table["key"] = _keys(run_ids)
    return {name: table[name] for name in _COLUMNS}, is_damaged


def _is_own(run: Record) -> bool:
    """Whether it is on a user's own problem. An old record has no suite, but only a benchmark's has these."""
    return run.suite not in shipped_suites() if run.suite else (run.regret, run.protocol) == (None, None)


def _keys(run_ids: Sequence[str]) -> NDArray[np.uint64]:
    """An id is a 64-bit number in hexadecimal. Any other text stands for its hash."""
    with suppress(ValueError):
        data = bytes.fromhex("".join(run_ids))
        if len(data) == 8 * len(run_ids) and set(map(len, run_ids)) <= {16}:
            return np.frombuffer(data, ">u8").astype(np.uint64)
    return _keys([each if re.fullmatch("[0-9a-fA-F]{16}", each) else digest(each) for each in run_ids])
