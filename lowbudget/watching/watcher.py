"""Watching a function while it is being evaluated."""

import stat
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lowbudget.core.errors import LowBudgetError
from lowbudget.core.measurement import Measure, Measurement
from lowbudget.core.space import Array
from lowbudget.usercode.fingerprint import (
    LARGE_BYTES,
    Fingerprint,
    changed_files,
    changed_nearby,
    differing,
    file_digest,
    nearby_digest,
    short_hash,
)
from lowbudget.watching.reach import fingerprint_of

_FIRST_EVALUATIONS = 3
"""A file that grows at its end during so many evaluations after it was first seen is a log."""


@dataclass
class Watcher:
    """Adds what the function is seen to read and to change to its fingerprint, and has that saved."""

    known: Fingerprint
    save: Callable[[Fingerprint], None]
    values: Callable[[], dict[str, str]] = dict
    """The hashes of the function's values as they are now."""
    nearby: Callable[[], Iterable[str]] = tuple
    """The files that a program could read now."""
    require_unchanged: Callable[[], None] = lambda: None
    strict: bool = True
    """Whether an edit of a file that it reads ends the run."""
    reuse: str = "add reuse=True"
    """How the user says that an edit is harmless."""
    home: Path | None = None
    """Files in this folder are named relative to it, so that the project can be moved."""
    _evaluations: int = 0

    def __post_init__(self) -> None:
        self._values = self.values()
        self._changed: dict[str, str] = {}
        self._restless: set[str] = set()
        """The files that have changed during each of the last two evaluations."""
        self._listed = set(self.nearby())
        # A value that differs from one import to the next, such as the time, tells nothing either.
        # A watcher that is given no values knows nothing of them, and must let go of none.
        unsteady = differing(self.known.values, self._values) if self.known.values and self._values else []
        unseen = self._listed.difference(self.known.nearby, self.known.own)
        self._unseen = {name: _stamp(name) for name in unseen}
        self._learn(
            Fingerprint(nearby={name: nearby_digest(Path(name)) for name in sorted(unseen)}, own=unsteady)
        )

    def after(self, made: Measurement) -> list[str]:
        """Raises if the value may be another function's. Returns the changed files that it may have read."""
        self.require_unchanged()
        self._evaluations += 1
        self.note_files(made.files or {})
        if self._evaluations == 1:
            self.look_for_its_own_changes()
        if self._evaluations <= _FIRST_EVALUATIONS:
            self._learn(Fingerprint(own=list(filter(self._is_output, self._unseen))))
        changed = {name: nearby_digest(Path(name)) for name in changed_nearby(self.known.nearby)}
        self._restless = {
            name for name, digest in changed.items() if self._changed.get(name, digest) != digest
        }
        self._changed = changed
        return list(changed)

    def _is_output(self, name: str) -> bool:
        """Whether a file that no evaluation had seen was written in the first, or has only grown."""
        (size, time), (new_size, new_time) = self._unseen[name], _stamp(name)
        if self._evaluations == 1:
            return (size, time) != (new_size, new_time)
        if new_size <= size:
            return False
        with suppress(OSError), Path(name).open("rb") as file:
            return size > LARGE_BYTES or short_hash(file.read(size)) == self.known.nearby.get(name)
        return False

    def note_files(self, opened: dict[str, str]) -> None:
        files = {self._short(Path(name)): use for name, use in opened.items()}
        new = {name: use for name, use in files.items() if name not in self.known.files or use == "written"}
        own = [name for name, use in new.items() if use != "read"]
        read = {name: file_digest(Path(name)) for name in sorted(new.keys() - {*own, *self.known.own})}
        read = {name: digest for name, digest in read.items() if digest not in self.known.code.values()}
        self._learn(Fingerprint(files=read, own=own))
        edited = changed_files(
            {name: self.known.files[name] for name in files.keys() & self.known.files.keys()}
        )
        if edited and self.strict:
            raise LowBudgetError(
                f"{edited[0]}, which the function reads, changed during the run. Undo that and go on. "
                f"If its values are the same, {self.reuse} instead."
            )

    def accept(self, nearby: list[str]) -> None:
        """These files have changed, and the values have not. One that never rests, like a log, is let go."""
        digests = {name: nearby_digest(Path(name)) for name in nearby}
        self._learn(Fingerprint(nearby=digests, own=[*self._restless.intersection(nearby)]))

    def look_for_its_own_changes(self) -> None:
        """A counter that it raises, and a file that it creates, do not make it another function."""
        if self._evaluations or self._values:
            created = set(self.nearby()) - self._listed
            self._learn(Fingerprint(own=[*differing(self._values, self.values()), *created]))

    def _short(self, path: Path) -> str:
        return str(path.relative_to(self.home) if self.home and path.is_relative_to(self.home) else path)

    def _learn(self, news: Fingerprint) -> None:
        news.own = sorted(set(news.own).difference(self.known.own))
        if news:
            self.save(news)
            self.known = self.known.updated(news)


def _stamp(name: str) -> tuple[int, int]:
    """A file's size, and when it was last written."""
    with suppress(OSError):
        found = Path(name).stat()
        return (found.st_size, found.st_mtime_ns) if stat.S_ISREG(found.st_mode) else (0, 0)
    return 0, 0


@dataclass
class NotingItsChanges:
    """A `Measure` for another process, where a counter moves that the watcher's own copy never shows."""

    evaluate: Measure
    function: Callable[..., object]
    _is_first: bool = True

    def __call__(self, x: Array, index: int) -> Measurement:
        is_first, self._is_first = self._is_first, False
        if not is_first:
            return self.evaluate(x, index)
        before = fingerprint_of(self.function).values
        made = self.evaluate(x, index)
        changed = differing(before, fingerprint_of(self.function).values)
        made.files = (made.files or {}) | dict.fromkeys(changed, "written")
        return made
