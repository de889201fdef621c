"""A campaign's history on disk. Each value is there before the next point is handed out."""

import codecs
import fcntl
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count, takewhile
from pathlib import Path

from lowbudget.core.errors import StoreError, UsageError
from lowbudget.core.goal import Goal
from lowbudget.core.history import History
from lowbudget.core.space import Space
from lowbudget.store import journal_format1
from lowbudget.store.files import AppendOnly, reading, require_known_format, write_whole, writing
from lowbudget.store.journal_lines import (
    HEADER,
    Complete,
    FunctionLine,
    Line,
    Refund,
    SettingsLine,
    TrialLine,
    decode,
    encode,
    verified,
)
from lowbudget.usercode.fingerprint import Fingerprint


@dataclass
class Kept:
    """What a journal's lines add up to."""

    path: Path
    settings: SettingsLine | None = None
    fingerprint: Fingerprint = field(default_factory=Fingerprint)
    trials: dict[int, TrialLine] = field(default_factory=dict)
    made_under: dict[int, str] = field(default_factory=dict)
    """By id, the run whose settings were in force when a trial got its value."""
    campaign_runs: set[str] = field(default_factory=set)
    """The ids of the runs that have gone on with it as a campaign."""
    last_id: int = 0
    complete: bool = False
    is_damaged: bool = False

    def note(self, line: Line | bytes) -> None:
        match line:
            case TrialLine():
                self.trials[line.id], self.complete, self.last_id = line, False, max(self.last_id, line.id)
                if line.is_told:
                    self.made_under.setdefault(
                        line.id, self.settings.own_id if self.settings else self.path.stem
                    )
            case SettingsLine():
                self.settings, self.complete = line, False
                self.campaign_runs.update([line.run_id] * line.is_campaign)
            case FunctionLine():
                self.fingerprint = self.fingerprint.updated(line.fingerprint)
            case Refund():
                self.trials = {key: each for key, each in self.trials.items() if key not in line.ids}
                self.last_id = max([self.last_id, *line.ids])
            case Complete():
                self.complete = True
            case bytes():
                self.is_damaged = True

    @property
    def time(self) -> float:
        """When it was last opened under new settings."""
        return self.settings.time if self.settings else 0.0

    @property
    def told(self) -> list[TrialLine]:
        return [trial for trial in self.trials.values() if trial.is_told]

    def is_reordered(self, now: SettingsLine) -> bool:
        """Whether a function that takes its variables in order would now get them in another."""
        names = next((list(line.x) for line in self.told if isinstance(line.x, dict)), [])
        return now.by_position and names != now.space["names"] and set(names) == set(now.space["names"])

    def repeats(self, older: "Kept") -> bool:
        """Whether it only has evaluations that a longer journal has too, with the same values."""
        made = [(line.x, line.value, line.outputs) for line in older.told]
        return self.paid < older.paid and all(
            (line.x, line.value, line.outputs) in made for line in self.told
        )

    def inherited(self, own_id: str) -> list[TrialLine]:
        """The evaluations that the run with this id did not make itself."""
        return [trial for trial in self.told if trial.origin == "data" or self.made_under[trial.id] != own_id]

    @property
    def paid(self) -> int:
        """The evaluations that count against the budget."""
        return sum(trial.origin != "data" for trial in self.told)

    def history(self, space: Space, goal: Goal) -> History:
        history = History(space, goal)
        history.last_id = self.last_id
        for _, line in sorted(self.trials.items()):
            if line.fits(space):
                history.put(line.trial(space))
        return history


def read(path: Path) -> Kept:
    """A look at a journal that someone may be writing. Nothing is locked or written."""
    kept = Kept(path)
    for line in _lines_of(path):
        kept.note(line)
    return kept


def is_journal(data: bytes) -> bool:
    """Whether a file's bytes are those of a journal, even one whose first line is damaged."""
    first = data.removeprefix(codecs.BOM_UTF8).split(b"\n", 3)[:3]
    return first[0].startswith(b'{"lowbudget_journal"') or any(map(verified, first))


def read_all(folder: Path, prefix: str = "") -> list[Kept]:
    """The journals of a store. If one cannot be read, its own run will say why."""
    found = []
    for path in sorted(folder.glob(f"{prefix}[!.]*.jsonl")):
        with suppress(UsageError):
            found.append(read(path))
    return found


def copy(source: Path, target: Path) -> None:
    write_whole(target, _whole(_lines_of(source)))


def _lines_of(path: Path) -> list[Line | bytes]:
    with reading(path) as file:
        return _parse(path, file.read())[0]


def _whole(lines: list[Line | bytes]) -> bytes:
    return HEADER + b"".join(line + b"\n" if isinstance(line, bytes) else encode(line) for line in lines)


def _parse(path: Path, data: bytes) -> tuple[list[Line | bytes], bool]:
    """The lines, a damaged one as its bytes, and whether the file must be written anew before it can grow."""
    first, *rest = data.removeprefix(codecs.BOM_UTF8).splitlines() or [HEADER.strip()]
    rest = [text for text in rest if text.strip()]
    header = re.fullmatch(rb'\{"lowbudget_journal": ?(\d{1,9})(,.*)?\}', first)
    if header:
        require_known_format(path, int(header[1]))
    if int(header[1]) == 1 if header else any(map(journal_format1.is_entry, rest)):
        return list(journal_format1.lines(first, rest, path.stem)), True
    lines = list(map(decode, rest if header else [first, *rest]))
    if not header and all(isinstance(line, bytes) for line in lines):
        raise UsageError(f"{path} is not a lowbudget journal. Move it, or name another file.")
    return lines, False


class Journal:
    """Reads what others have added, and adds to it, while it is `held`.

    A store's journals are not `locked`, since a shared file system may have no locks. Its sweeps
    say which runs they are making.
    """

    def __init__(self, path: Path, warn: Callable[[str], None], locked: bool = True) -> None:
        self.path, self.kept, self._warn, self._locked = path, Kept(path), warn, locked
        self._file: AppendOnly | None = None
        self._read_to, self._inode = 0, 0

    @contextmanager
    def held(self, on_wait: Callable[[], None] = lambda: None) -> Iterator[list[Line]]:
        """Gives the lines that are new since the last time."""
        if self._file:
            yield []
            return
        try:
            yield self._open(on_wait)
        finally:
            file, self._file = self._file, None
            if file:
                file.close()

    def _open(self, on_wait: Callable[[], None]) -> list[Line]:
        while True:
            self._file = file = AppendOnly(self.path)
            with writing(self.path):
                if self._locked:
                    _lock(file.fileno(), on_wait)
                found = os.fstat(file.fileno())
                if self.path.exists() and os.path.samestat(found, self.path.stat()):
                    break
            file.close(keep=True)  # Its holder has replaced it while we waited.
        if self._read_to and (found.st_ino != self._inode or found.st_size < self._read_to):
            raise StoreError(f"{self.path} was replaced or removed by someone else. Open the campaign again.")
        self._inode = found.st_ino
        return self._catch_up(file) if found.st_size > self._read_to else []

    def _catch_up(self, file: AppendOnly) -> list[Line]:
        with writing(self.path), self.path.open("rb") as source:
            source.seek(self._read_to)
            data = source.read()
        lines, is_outdated = _parse(self.path, HEADER + data if self._read_to else data)
        if is_outdated:
            self._replace(_whole(lines))
        else:
            self._read_to += len(data)
            if not data.endswith(b"\n"):
                file.append(b"\n")
                self._read_to += 1
        for line in lines:
            self.kept.note(line)
        whole = [line for line in lines if not isinstance(line, bytes)]
        if len(whole) < len(lines):
            self._warn(
                f"{self.path} has a damaged line, as a crash can leave. "
                "At most one evaluation is lost with it, and all other lines are used."
            )
        return whole

    def _replace(self, data: bytes) -> None:
        """The new file is locked before it takes the name, so that no one who waits gets in between."""
        draft = self.path.with_name(f".{self.path.name}.new")
        write_whole(draft, data)
        old, self._file = self._file, AppendOnly(draft)
        with writing(self.path):
            if self._locked:
                fcntl.flock(self._file.fileno(), fcntl.LOCK_EX)
            self._file.path = draft.replace(self.path)
        self._read_to, self._inode = len(data), os.fstat(self._file.fileno()).st_ino
        if old:
            old.close(keep=True)

    def append(self, lines: Iterable[Line], sync: bool = True) -> None:
        if self._file is None:
            raise RuntimeError("the journal is not held")
        lines = list(lines)
        data = (b"" if self._read_to else HEADER) + b"".join(map(encode, lines))
        self._file.append(data)
        self._read_to += len(data)
        if sync:
            self._file.sync()
        for line in lines:
            self.kept.note(line)

    def start_anew(self, source: Path | None = None) -> Path:
        """Begin empty, or as a copy of `source`. The file is kept under another name, which is returned."""
        old = next(name for name in self._old_names() if not name.exists())
        with writing(old):
            write_whole(old, self.path.read_bytes())
        self._replace(_whole(_lines_of(source)) if source else HEADER)
        self.kept = read(self.path)
        return old

    def last_set_aside(self) -> Kept | None:
        names = list(takewhile(Path.exists, self._old_names()))
        return read(names[-1]) if names else None

    def _old_names(self) -> Iterator[Path]:
        return (self.path.with_name(f"{self.path.name}.{number}.old") for number in count(1))


def _lock(descriptor: int, on_wait: Callable[[], None]) -> None:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        on_wait()
        fcntl.flock(descriptor, fcntl.LOCK_EX)
