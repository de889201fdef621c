"""What a program finds in the folder of an evaluation: the files that the user names, or all of them."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from glob import glob
from itertools import islice
from pathlib import Path
from typing import Self

from lowbudget.core.errors import UsageError
from lowbudget.core.variables import Value
from lowbudget.problems.programs.folders import STDERR, STDOUT, last_words
from lowbudget.problems.programs.placeholders import Template
from lowbudget.system import host
from lowbudget.system.folders import holds_no_input, is_office_lock, is_store_or_environment
from lowbudget.usercode import loading

_MAX_FILES, _MAX_BYTES = 10_000, 2 * 10**9
_MAX_HIDDEN_FILES, _MAX_HIDDEN_BYTES = 500, 10**8


@dataclass
class Inputs:
    """Each part goes by its place, which is a path inside the folder of an evaluation."""

    home: Path = field(default_factory=lambda: loading.resolve("."))
    """The working folder."""
    folders: list[Path] = field(default_factory=list)
    copied: dict[Path, Path] = field(default_factory=dict)
    """By place, the original."""
    templates: dict[Path, Template] = field(default_factory=dict)
    """Those of the copied files that are filled in."""
    linked: list[Path] = field(default_factory=list)
    """What no evaluation writes to, such as a program, `.git` or a virtual environment."""
    are_named: bool = False

    @classmethod
    def of_working_folder(cls, but: Path) -> Self:
        found, size = cls(folders=[Path()]), 0
        for folder in found.folders:
            for path in _entries(found.home / folder):
                if path.is_file():
                    found.copied[folder / path.name] = path
                    size += path.stat().st_size
                elif _is_shared(path) or but.resolve().is_relative_to(path.resolve()):
                    found.linked.append(folder / path.name)
                elif path.is_dir():
                    found.folders.append(folder / path.name)
                if len(found.copied) + len(found.folders) > _MAX_FILES or size > _MAX_BYTES:
                    raise UsageError(
                        f"Side by side, each evaluation gets a copy of the working folder, which is past the "
                        f"limit of {_MAX_FILES:,} files or 2 GB. Name those that it needs in problem.files."
                    )
        return found

    @classmethod
    def named(cls, templates: Sequence[str], files: Sequence[str], variables: Sequence[str]) -> Self:
        found = cls(are_named=True)
        for name in templates:
            place, original = found._locate("problem.template", name)
            if original.is_dir():
                raise UsageError(f"problem.template={name} is a folder. Name the files to fill in.")
            found._add(place, original)
            found.templates[place] = Template.read(original, variables)
        for pattern in files:
            matches = [] if found._absolute(pattern).exists() else glob(pattern, root_dir=found.home)  # noqa: PTH207
            for name in sorted(matches) or [pattern]:
                found._add(*found._locate("problem.files", name))
        return found

    def _locate(self, key: str, name: str) -> tuple[Path, Path]:
        """A file of the working folder keeps its path. One from elsewhere goes to the top."""
        original = self._absolute(name)
        if not name or not (original.is_file() or original.is_dir()):
            raise UsageError(f"{key}: there is no file '{name}' in {self.home}.")
        if self.home.is_relative_to(original.resolve()):
            raise UsageError(f"{key}: '{name}' holds the whole working folder. Name what the program needs.")
        return self._place(original) or Path(original.name), original

    def _add(self, place: Path, original: Path) -> None:
        if len(self.copied) + len(self.folders) > _MAX_FILES:
            raise UsageError(f"problem.files is past the limit of {_MAX_FILES:,} files.")
        if not os.access(original, os.R_OK):
            raise UsageError(f"Cannot read {original}.")
        if original.is_dir():
            self.folders.append(place)
            for path in _entries(original):
                if path.is_file() or (path.is_dir() and not holds_no_input(path)):
                    self._add(place / path.name, path)
        elif (other := self.copied.setdefault(place, original)) != original:
            raise UsageError(f"{other} and {original} would both be {place} in the folder of an evaluation.")

    def add_what_runs(self, programs: Iterable[Path], words: Iterable[str]) -> None:
        """Also provide the working folder's programs, and its files that the command names.

        A program is linked, so that it finds its own modules. Another file could be an output, and is copied.
        """
        for place in filter(None, map(self._place, map(self._absolute, programs))):
            # An interpreter works only inside its environment.
            whole = next((up for up in place.parents[-2::-1] if holds_no_input(self.home / up)), place)
            has_copies = any(each.is_relative_to(whole) for each in self.copied)
            if not self._has(place) and (self.home / place).exists():
                self.linked.append(place if has_copies else whole)
        for path in (self._absolute(_split(word)[1]) for word in words):
            is_file = os.path.isfile(path)  # noqa: PTH113 (a long argument is no error)
            if is_file and (named := self._place(path)) and not self._has(named):
                self.copied[named] = path

    def _has(self, place: Path) -> bool:
        return place in self.copied or any(map(place.is_relative_to, self.linked))

    def _absolute(self, name: str | Path) -> Path:
        return Path(os.path.normpath(self.home / os.path.expanduser(name)))  # noqa: PTH111 (`~x` is no error)

    def _place(self, path: Path) -> Path | None:
        return path.relative_to(self.home) if path.is_relative_to(self.home) else None

    def adapted(self, word: str, own: Path) -> str:
        """An argument that names an input must name its copy, and `../` must lead where it did."""
        flag, name = _split(word)
        is_absolute = os.path.isabs(name)  # noqa: PTH117 (an argument need not be a path)
        if not (is_absolute or name.startswith(("../", f"..{os.sep}"))):
            return word
        path = self._absolute(name)
        places = (place for place, original in self.copied.items() if self.are_named and original == path)
        if place := next(places, None):
            return f"{flag}{own / place}"
        return word if is_absolute else f"{flag}{self.home}{os.sep}{name}"

    def advice(self, own: Path) -> str:
        """A sentence, if the last words of a program that has failed name a file that was left behind."""
        said = " ".join(last_words(own / name) for name in (STDERR, STDOUT)).replace(f"{own}{os.sep}", "")
        for word in re.findall(r"[\w./\\+-]*\w", said) if self.are_named else ():
            place = self._place(self._absolute(word))
            if place and os.path.isfile(self.home / place) and not (own / place).exists():  # noqa: PTH113
                return f"If the program needs {place}, add that to problem.files. "
        return ""

    @contextmanager
    def put_in(self, own: Path, values: Mapping[str, Value]) -> Iterator[None]:
        """Afterwards, a copy of the whole working folder keeps only what the program has written."""
        stamps = self._copy(own, values)
        try:
            yield
        finally:
            if not self.are_named:
                self._remove_unchanged(own, stamps)

    def _copy(self, own: Path, values: Mapping[str, Value]) -> dict[Path, int]:
        for folder in {*self.folders, *(place.parent for place in (*self.copied, *self.linked))}:
            (own / folder).mkdir(parents=True, exist_ok=True)
        for place in self.linked:
            host.link(own / place, self.home / place)
        present = [place for place, original in self.copied.items() if original.exists()]
        for place in present:
            if template := self.templates.get(place):
                (own / place).write_bytes(template.filled(values))
                shutil.copymode(self.copied[place], own / place)
            else:
                shutil.copy2(self.copied[place], own / place)
        made = filter(os.path.lexists, (own / place for place in (*present, *self.linked)))
        return {path: path.lstat().st_mtime_ns for path in made}

    def _remove_unchanged(self, own: Path, stamps: dict[Path, int]) -> None:
        for path, stamp in stamps.items():
            with suppress(OSError):
                if path.lstat().st_mtime_ns == stamp:
                    path.unlink()
        for folder in reversed(self.folders):
            with suppress(OSError):  # it is not empty
                (own / folder).rmdir()


def _entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not is_office_lock(path))


def _is_shared(folder: Path) -> bool:
    """A small hidden folder is copied like any other, since a program may keep its scratch files there."""
    if not holds_no_input(folder):
        return False
    if not folder.name.startswith(".") or folder.name == ".git" or is_store_or_environment(folder):
        return True
    parts = list(islice(folder.rglob("*"), _MAX_HIDDEN_FILES + 1))
    return len(parts) > _MAX_HIDDEN_FILES or sum(each.lstat().st_size for each in parts) > _MAX_HIDDEN_BYTES


def _split(word: str) -> tuple[str, str]:
    """`--input=mesh.dat` is a flag and a name."""
    flag, equals, name = word.partition("=")
    return (flag + equals, name) if equals and {"/", os.sep}.isdisjoint(flag) else ("", word)
