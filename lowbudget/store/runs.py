"""Reading and adding runs. Every writer has files of its own, so none needs a lock."""

import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from lowbudget.components.spec import describe_record
from lowbudget.core.errors import StoreError, UsageError
from lowbudget.core.record import Record, StoredRun
from lowbudget.store import frames
from lowbudget.store.files import AppendOnly, reading, require_allowed_name, unique_name, write_whole

_FILE_BYTES = 64 * 2**20  # a reader holds one file in memory at a time
_SYNC_SECONDS = 1.0


class Place(NamedTuple):
    """Where a run's frame lies."""

    path: Path
    start: int
    size: int

    @property
    def log(self) -> Path:
        """The text file with the tracebacks of this file's failed runs."""
        return self.path.with_suffix(".log")


@dataclass
class Contents:
    """The latest record of each run, as found at one moment."""

    records: dict[str, Record] = field(default_factory=dict)
    places: dict[str, Place] = field(default_factory=dict)
    damaged: list[Path] = field(default_factory=list)

    def note(self, record: Record, place: Place, supersede: bool = False) -> None:
        """The later of two records counts, but a repeat that failed never hides a run that is done."""
        earlier, is_done = self.records.get(record.run_id), record.status == "done"
        if earlier is None or (
            (supersede or earlier.finished <= record.finished)
            if is_done == (earlier.status == "done")
            else is_done
        ):
            self.records[record.run_id], self.places[record.run_id] = record, place

    def is_done(self, run_id: str) -> bool:
        return run_id in self.records and self.records[run_id].status == "done"

    def result(self, run_id: str) -> StoredRun:
        """A run with its details and its evaluations."""
        if run_id not in self.places:
            raise UsageError(
                f"The store has no run '{run_id}'. The ids are in the column run_id of lowbudget.load()."
            )
        place = self.places[run_id]
        with reading(place.path) as file:
            file.seek(place.start)
            result = frames.decode(file.read(place.size))
        if result is None:
            raise StoreError(describe_damage(place.path))
        return result


def describe_damage(path: Path) -> str:
    return (
        f"{path} is cut short or damaged. The runs in it that are intact are used. "
        "To make the others again, repeat their command."
    )


@dataclass(frozen=True)
class Store:
    """A folder of results."""

    root: Path

    @classmethod
    def at(cls, folder: str | Path) -> Self:
        root = Path(folder).expanduser()
        if root.is_file():
            raise UsageError(f"The store {root} is a file, not a folder.")
        return cls(root)

    @classmethod
    def existing(cls, folder: str | Path) -> Self:
        """A store to read. A mistyped folder must not pass for an empty one."""
        store = cls.at(folder)
        if not store.root.is_dir():
            raise UsageError(f"There is no store at {store.root.absolute()}. Name its folder with store=.")
        return store

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    @property
    def journals(self) -> Path:
        return self.root.absolute() / "journals"

    def require_writable(self) -> None:
        """Create the folder, or refuse the call."""
        require_allowed_name(self.root)
        try:
            self.runs.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.runs).close()
        except OSError as error:
            raise UsageError(f"Cannot write to the store {self.root}: {error.strerror}.") from error

    def files(self, prefix: str = "") -> list[Path]:
        return sorted(self.runs.glob(f"{prefix}[!.]*.runs"))

    def read(self, prefix: str = "") -> Contents:
        """All runs, or those of the writers with one prefix. For a few runs, `Index` is far quicker."""
        contents = Contents()
        for path in self.files(prefix):
            for text, start, size in frames.scan(path):
                if text:
                    contents.note(frames.RECORD.decode(text), Place(path, start, size))
                elif path not in contents.damaged:
                    contents.damaged.append(path)
        return contents

    def add(self, results: Iterable[StoredRun]) -> None:
        """Store all of the results, or none."""
        if body := b"".join(map(frames.encode, results)):
            write_whole(self.runs / f"{unique_name()}.runs", frames.FILE_HEADER + body)


class Follower:
    """Reads files that others are still writing, each byte once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._read_to: dict[Path, int] = {}

    def news(self, prefixes: tuple[str, ...]) -> Iterator[tuple[Record, Place]]:
        """The runs that writers with these prefixes have added since the last call."""
        for path in self._store.files():
            if path.name.startswith(prefixes):
                for text, start, size in frames.scan(path, self._read_to.get(path, 0)):
                    if text:
                        self._read_to[path] = start + size
                        yield frames.RECORD.decode(text), Place(path, start, size)


class Writer:
    """Appends runs as they finish. Call `sync_if_due` every second or so, and `close` at the end."""

    def __init__(self, store: Store, prefix: str = "") -> None:
        self._folder, self._prefix = store.runs, prefix
        self._file: AppendOnly | None = None
        self._unsynced_since: float | None = None

    def write(self, result: StoredRun) -> Place:
        if self._file is None or self._file.size > _FILE_BYTES:
            self.close()
            self._file = AppendOnly(self._folder / f"{self._prefix}{unique_name()}.runs")
        frame = frames.encode(result)
        self._file.append(frame if self._file.size else frames.FILE_HEADER + frame)
        self._unsynced_since = self._unsynced_since or time.monotonic()
        place = Place(self._file.path, self._file.size - len(frame), len(frame))
        if result.record.status != "done":
            _log_failure(result, place.log)
        return place

    def sync_if_due(self) -> None:
        if self._file and self._unsynced_since and time.monotonic() - self._unsynced_since > _SYNC_SECONDS:
            self._file.sync()
            self._unsynced_since = None

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()


def _log_failure(result: StoredRun, path: Path) -> None:
    run = result.record
    log = AppendOnly(path)
    try:
        log.append(
            f"== {run.run_id}: {describe_record(run)}\n{run.error}\n{result.details.traceback}\n".encode()
        )
    finally:
        log.close()
