"""Cheap signs that a user's function may have changed. They need not be complete, as it is also checked."""

import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from lowbudget.usercode.digests import file_digest
from lowbudget.usercode.reach import Reach


class Hints(msgspec.Struct, omit_defaults=True):
    """Each of the first three maps a name that the user knows to a hash."""

    code: dict[str, str] = {}
    """The statements that it reaches, or a program and its files."""
    state: dict[str, str] = {}
    """The values that it refers to, and texts from the environment."""
    files: dict[str, str] = {}
    """The files that it was seen to read."""
    own: list[str] = []
    """The values and files that it changes itself. They tell nothing."""
    spread: dict[str, float] = {}
    """How far two repeats were apart in each output, if a check has found that it is noisy."""
    since: int = 0
    """Trials up to this id were kept by `reuse` although hints differed, so they are another function's."""
    unchecked: int = 0
    """Trials up to this id were kept by `reuse`, and may be another function's."""

    def updated(self, news: "Hints") -> "Hints":
        """`files` and `own` grow, and the rest is replaced."""
        own = sorted({*self.own, *news.own})
        return msgspec.structs.replace(news, files=_without(own, self.files | news.files), own=own)


class Changes(NamedTuple):
    """The names of the hints that differ."""

    code: list[str]
    state: list[str]


@dataclass(frozen=True)
class Dependencies:
    """What the hints of a function are taken from."""

    function: Callable[..., Any] | None = None
    files: Mapping[str, Path] = field(default_factory=dict)
    """Code that is read anew for each evaluation, such as a program."""
    settings: Mapping[str, str] = field(default_factory=dict)
    """Hashes of other things that count as code, such as a command."""
    environment: Mapping[str, str] = field(default_factory=dict)
    home: Path = field(default_factory=Path.cwd)
    """Files nearby are named from here, so that the project can be moved."""
    ours: Collection[Path] = ()
    """What lowbudget itself writes or reads."""
    is_program: bool = False
    """If so, which files it reads cannot be seen."""

    def hints(self) -> Hints:
        reach = Reach(self.function) if self.function else None
        code = {**self.settings, **self.file_digests(), **(reach.code if reach else {})}
        return Hints(code, {**self.environment, **(reach.state if reach else {})})

    def file_digests(self) -> dict[str, str]:
        return {name: file_digest(path) for name, path in self.files.items()}

    def changes(self, stored: Hints, now: Hints) -> Changes:
        """Code goes by its hash alone, so that a file may get another name."""
        old, new = (_without(stored.own, each.code) for each in (stored, now))
        kept = set(old.values()) & set(new.values())
        code = [name for name, digest in (*new.items(), *old.items()) if digest not in kept]
        state = differing(*(_without(stored.own, each.state) for each in (stored, now)))
        return Changes(list(dict.fromkeys(code)), [*state, *self.edited(stored.files)])

    def edited(self, files: Mapping[str, str]) -> dict[str, str]:
        """The new hash of each file that has another than before."""
        now = {name: file_digest(self.home / name) for name in files}
        return {name: digest for name, digest in now.items() if digest != files[name]}

    def renewed(self, stored: Hints | None, now: Hints) -> Hints:
        """The hints that hold again, after a change that is known to be harmless."""
        stored = stored or now
        files = stored.files | self.edited(stored.files)
        return msgspec.structs.replace(stored, code=now.code, state=now.state, files=files)

    def name_of(self, path: Path) -> str:
        is_near = path.is_relative_to(self.home) or path.is_relative_to(Path.cwd())
        return (
            os.path.relpath(path, self.home)
            if is_near and path.drive == self.home.absolute().drive
            else str(path)
        )


def differing(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    return [name for name in {**before, **after} if before.get(name) != after.get(name)]


def _without(names: list[str], parts: Mapping[str, str]) -> dict[str, str]:
    left_out = set(names)
    return {name: digest for name, digest in parts.items() if name not in left_out}
