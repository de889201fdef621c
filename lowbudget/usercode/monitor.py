"""Keeping a function's hints up to date while it is being evaluated."""

import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

import msgspec

from lowbudget.system.folders import working_files
from lowbudget.usercode.digests import file_digest
from lowbudget.usercode.hints import Changes, Dependencies, Hints, differing

_MAX_FILES = 2000


class Monitor:
    """Learns which files the function reads and what it changes itself, and notices an edit of the rest.

    We cannot see what a program reads, so any file of the working folder may be its input.
    """

    def __init__(self, function: Dependencies, hints: Hints, save: Callable[[Hints], None]) -> None:
        self.hints, self._function, self._save = hints, function, save
        self._began, self._turn = time.time(), threading.Lock()
        self._code = {name: hints.code.get(name, now) for name, now in function.file_digests().items()}
        self._nearby = self._stamps(self._working_files())
        self._first_change: dict[str, object] = {}
        """The stamp that each file had when it was first seen to have changed."""

    def changes_during(self, opened: Mapping[str, bool]) -> Changes:
        """What has changed by the end of an evaluation that `opened` these files. Any thread may ask."""
        with self._turn:
            files = {self._function.name_of(Path(path)): is_written for path, is_written in opened.items()}
            known = self.hints.files
            own = {name for name in files if files[name] or (name not in known and self._is_new(name))}
            new = sorted(files.keys() - {*known, *own, *self.hints.own})[: max(0, _MAX_FILES - len(known))]
            self._learn({name: file_digest(self._function.home / name) for name in new}, own & known.keys())
            read = {name: known[name] for name in files if name in known and name not in own}
            edited = [*self._function.edited(read), *differing(self._nearby, self._stamps(self._nearby))]
            self._first_change = self._stamps(edited) | self._first_change
            return Changes(differing(self._code, self._function.file_digests()), edited)

    def accept(self, changes: Changes, as_own: bool = False) -> None:
        """These changes are harmless. A file that changes a second time is a log, or the like."""
        with self._turn:
            stamps = self._stamps(changes.state)
            again = {name for name, stamp in stamps.items() if stamp != self._first_change[name]}
            own = again | (stamps.keys() & self._nearby if as_own else set())
            if changes.code:
                self._code = self._function.file_digests()
                self._keep(msgspec.structs.replace(self.hints, code=self.hints.code | self._code))
            self._learn(self._function.edited(self.hints.files), own)
            self._nearby = {
                name: stamps.get(name, old) for name, old in self._nearby.items() if name not in own
            }

    def learn_its_own_changes(self) -> None:
        """A counter that it raises, and a file that it creates, do not make it another function."""
        now = self._function.hints() if self._function.function else self.hints
        own = {*differing(self.hints.state, now.state), *(self.hints.code.keys() ^ now.code.keys())}
        with self._turn:
            self._learn({}, own | {name for name in self._working_files() if name not in self._nearby})

    def own_since(self) -> list[str]:
        """Take all that has changed for the function's own doing."""
        self.accept(Changes([], self.changes_during({}).state), as_own=True)
        self.learn_its_own_changes()
        return self.hints.own

    def _is_new(self, name: str) -> bool:
        """Whether it was written during this run. A time beyond now is another machine's."""
        with suppress(OSError):
            return self._began < (self._function.home / name).stat().st_mtime <= time.time()
        return False

    def _working_files(self) -> list[str]:
        function, own = self._function, set(self.hints.own)
        found = working_files({*function.ours, *function.files.values()}) if function.is_program else ()
        return [name for name in map(function.name_of, islice(found, _MAX_FILES)) if name not in own]

    def _stamps(self, names: Iterable[str]) -> dict[str, object]:
        return {name: _stamp(self._function.home / name) for name in names}

    def _learn(self, files: dict[str, str], own: set[str]) -> None:
        if (own := own.difference(self.hints.own)) or files:
            self._keep(msgspec.structs.replace(self.hints, files=files, own=sorted(own)))

    def _keep(self, news: Hints) -> None:
        self._save(news)
        self.hints = self.hints.updated(news)


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        found = path.stat()
        return found.st_size, found.st_mtime_ns
    return None
