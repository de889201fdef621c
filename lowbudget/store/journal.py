"""A campaign's events on disk. Each value is there before anything else is done with it."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from lowbudget.components.spec import digest
from lowbudget.core.errors import StoreError
from lowbudget.store.files import AppendOnly, contents, reading, write_whole, writing
from lowbudget.store.journal_lines import Line, ReportLine, SettingsLine, Start, TrialLine
from lowbudget.store.journal_text import HEADER, Parsed, as_written, encode, parse
from lowbudget.store.snapshots import Snapshot, old_names, set_aside


class Journal:
    """One campaign's lines, and the file that is to have them. Only `append` changes that file.

    The file may be found to have something else, as after `git stash`, or if it has another seed's
    campaign. If that is only the start of ours, it is completed. Otherwise it is kept under another name.

    A store's journals are not `locked`, since a shared file system may have no locks. Its sweeps
    say which runs they are making.
    """

    def __init__(self, path: Path, warn: Callable[[str], None], locked: bool = True) -> None:
        self.path, self.snapshot, self._warn, self._locked = path, Snapshot(path), warn, locked
        self._texts: list[bytes] = []
        self._damaged: list[bytes] = []
        self._stamp: tuple[int, int] | None = None
        """The identity and the size of the file, if it had just our lines when it was last seen."""
        self._seen: object = None
        self._in_force: object = None
        self._file: AppendOnly | None = None
        self._holds, self._turn = 0, threading.RLock()

    def beside(self, ending: str) -> Path:
        return self.path.with_name(f".{self.path.name}.{ending}")

    @cached_property
    def _lock(self) -> Any:
        from filelock import FileLock

        return FileLock(self.beside("lock"), thread_local=False)

    @contextmanager
    def held(self, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
        """No other process writes meanwhile."""
        with ExitStack() as stack:
            if self._locked:
                with writing(self.path):
                    try:
                        self._lock.acquire(blocking=False)
                    except TimeoutError:
                        on_wait()
                        self._lock.acquire(poll_interval=0.01)
                stack.callback(self._release)
            self._holds += 1
            try:
                yield
            finally:
                with self._turn:
                    try:
                        if self._holds == 1 and self._file:  # It may have been replaced since the last line.
                            self.append([])
                    finally:
                        self._holds -= 1
                        if not self._holds:
                            self._close()

    def _release(self) -> None:
        if self._stamp is None and not self.path.exists():  # A call that has begun nothing leaves nothing.
            with suppress(OSError):  # On Windows, releasing it removes it.
                self.beside("lock").unlink()
        self._lock.release()

    def news(self) -> list[Line]:
        """Read what others have added since the last time."""
        with self._turn:
            stamp, seen = self._look()
            if stamp == self._stamp is not None or seen == self._seen:
                return []
            self._seen = seen
            if self._stamp and stamp and stamp[0] == self._stamp[0] and (added := self._added()):
                return self._take(added, 0)
            self._stamp = None
            for path in [self.path, *set_aside(self.path)] if self._texts else [self.path]:
                parsed, size = self._parse(path)
                if parsed.texts and _agree(parsed.texts, self._texts):
                    is_whole = path == self.path and parsed.can_grow and len(parsed.texts) >= len(self._texts)
                    self._stamp = (stamp[0], size) if stamp and is_whole else None
                    return self._take(parsed, len(self._texts))
            return []

    def append(self, lines: Iterable[Line]) -> None:
        """Any thread may call it, while the journal is `held`.

        It waits for the disk, unless a power cut would cost no result: a trial that is begun gets there by
        the end of the hold, and a report with whatever follows it.
        """
        with self._turn:
            if not self._holds:
                raise RuntimeError("the journal is not held")
            lines = list(lines)
            texts = list(map(encode, lines))
            if self._stamp is None or self._look()[0] != self._stamp:
                self._rewrite(texts)
            elif lines:
                lasting = [line for line in lines if not isinstance(line, ReportLine)]
                self._file = self._file or AppendOnly(self.path)
                self._file.append(data := b"".join(texts), must_last=bool(lasting))
                self._stamp = self._stamp[0], self._stamp[1] + len(data)
                if not all(isinstance(line, TrialLine) and line.state == "pending" for line in lasting):
                    self._file.sync()
            self._texts += texts
            for line in lines:
                self.snapshot.note(line)

    def append_under(self, settings: SettingsLine | None, lines: Iterable[Line]) -> None:
        """With the settings before the lines, unless those are the latest. Nothing new writes nothing."""
        with self._turn:
            latest = self.snapshot.settings
            if settings and self._in_force != (settings, latest) and not settings.is_like(latest):
                lines = [msgspec.structs.replace(settings, time=time.time()), *lines]
            if lines := list(lines):
                self.append(lines)
            self._in_force = settings, self.snapshot.settings

    def go_on_from(self, source: Path) -> None:
        """Take the lines of another file for ours."""
        self._begin(self._parse(source)[0])

    def start_anew(self, key: object) -> Path:
        """Returns where the file's campaign will be kept. Those who give the same `key` start together."""
        kept_as, start = self._name_for(self._texts), Start(digest([key, b"".join(self._texts)]))
        self._begin(Parsed([start], [encode(start)], [], False))
        return kept_as

    def _begin(self, parsed: Parsed) -> None:
        self.snapshot, self._texts, self._damaged, self._stamp = Snapshot(self.path), [], [], None
        self._take(parsed, 0)

    def _take(self, parsed: Parsed, known: int) -> list[Line]:
        self._texts += parsed.texts[known:]
        for line in parsed.lines[known:]:
            self.snapshot.note(line)
        if parsed.damaged and not self.snapshot.is_damaged:
            self._warn(
                f"{self.path} has a damaged line, as a crash can leave. "
                "At most one evaluation is lost with it, and all other lines are used."
            )
        self._damaged += [text for text in parsed.damaged if text not in self._damaged]
        self.snapshot.is_damaged = bool(self._damaged)
        return parsed.lines[known:]

    def _look(self) -> tuple[tuple[int, int] | None, object]:
        try:
            found = self.path.stat()
        except OSError:
            return None, None
        return (found.st_ino, found.st_size), (found.st_ino, found.st_size, found.st_mtime_ns)

    def _added(self) -> Parsed | None:
        """The lines that follow our last one in the file, if that is still in its place."""
        (identity, size), last = self._stamp or (0, 0), self._texts[-1]
        with reading(self.path) as file:
            file.seek(size - len(last))
            data = file.read()
        if added := data.startswith(last) and as_written(data[len(last) :]):
            self._stamp = identity, size + len(data) - len(last)
        return added or None

    def _parse(self, path: Path) -> tuple[Parsed, int]:
        data = contents(path) if path.exists() else b""
        return parse(path, data), len(data)

    def _rewrite(self, texts: list[bytes]) -> None:
        self._close()
        if self.path.exists():
            if not os.access(self.path, os.W_OK):
                raise StoreError(f"Cannot write {self.path}: it is read-only.")
            found = _texts_in(self.path, data := contents(self.path))
            if data.strip() and (found is None or found != self._texts[: len(found)]):
                write_whole(self._name_for(found), data)
        data = b"".join([HEADER, *(text + b"\n" for text in self._damaged), *self._texts, *texts])
        write_whole(self.path, data)
        self._stamp, self._file = self._look()[0], AppendOnly(self.path)

    def _name_for(self, texts: list[bytes] | None) -> Path:
        """That of an earlier state of the same campaign, or else a new one."""

        def is_free(name: Path) -> bool:
            if not name.exists():
                return True
            found = _texts_in(name, name.read_bytes())
            return bool(texts and found and found == texts[: len(found)])

        return next(filter(is_free, old_names(self.path)))

    def _close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()


def _agree(first: list[bytes], second: list[bytes]) -> bool:
    """Whether one is the start of the other, and so both are of one campaign."""
    return first[: len(second)] == second[: len(first)]


def _texts_in(path: Path, data: bytes) -> list[bytes] | None:
    try:
        return parse(path, data).texts
    except ValueError:
        return None


def copy(source: Path, target: Path) -> None:
    write_whole(target, contents(source))
