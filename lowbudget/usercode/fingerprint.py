"""What a user's function depends on, as hashes, to tell whether stored values are still its values."""

import ast
import hashlib
import stat
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import msgspec

APART = "\0"
"""Parts a temporary path's digest into its folder, the rest of the path, and a hash of the contents."""
LARGE_BYTES = 2**20
_MISSING = "missing"
_SETTLED_SECONDS = 0.05
"""A file's times move in ticks, so a second write this soon after the first may not show in them."""
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


class Fingerprint(msgspec.Struct, omit_defaults=True):
    """Each part maps a name that the user knows to a hash."""

    code: dict[str, str] = {}
    """Its modules and programs."""
    values: dict[str, str] = {}
    """The globals that it names, and what it closes over."""
    files: dict[str, str] = {}
    """The files that it was seen to read."""
    nearby: dict[str, str] = {}
    """The files that a program may have read."""
    own: list[str] = []
    """The values and files that it changes itself. They tell nothing."""

    def __bool__(self) -> bool:
        return any(msgspec.structs.astuple(self))

    def updated(self, news: "Fingerprint") -> "Fingerprint":
        """`code` and `values` are replaced together, and the rest grows."""
        latest = news if news.code or news.values else self
        own = sorted({*self.own, *news.own})
        files, nearby = _without(own, self.files | news.files), _without(own, self.nearby | news.nearby)
        return Fingerprint(latest.code, latest.values, files, nearby, own)

    def changes(self, now: "Fingerprint") -> list[str]:
        """The names of what is not as it was, given the function's `code` and `values` as they are `now`."""
        old, new = (_without(self.own, each.code | each.values) for each in (self, now))
        left = self._left_behind(now)
        return differing(old, new) + [name for name in changed_files(self.files) if name not in left]

    def _left_behind(self, now: "Fingerprint") -> list[str]:
        """What it read in the temporary folder of an earlier start. The folder's contents speak for that."""
        gone = tuple(self._temporary_folders() - now._temporary_folders())
        return [name for name in self.files if name.startswith(gone)]

    def _temporary_folders(self) -> set[str]:
        return {digest.partition(APART)[0] for digest in self.values.values() if APART in digest}

    def renewed(self, now: "Fingerprint") -> "Fingerprint":
        """The news that makes it hold again, for a change that is known to be harmless."""
        files = {name: file_digest(Path(name)) for name in changed_files(self.files)}
        nearby = {name: nearby_digest(Path(name)) for name in changed_nearby(self.nearby)}
        left = self._left_behind(now)
        is_same = (self.code, _without(self.own, self.values)) == (now.code, _without(self.own, now.values))
        return Fingerprint(*(({}, {}) if is_same else (now.code, now.values)), files, nearby, left)


def differing(before: dict[str, str], after: dict[str, str]) -> list[str]:
    return [name for name in before | after if not _is_same(before.get(name, ""), after.get(name, ""))]


def _is_same(old: str, new: str) -> bool:
    """Two temporary paths are the same if their folders have the same name, or else the same contents."""
    if APART not in old or APART not in new:
        return old == new
    (old_folder, old_rest, old_contents), (folder, rest, contents) = old.split(APART), new.split(APART)
    return old_rest == rest and (old_folder == folder or old_contents == contents)


def _without(names: list[str], parts: Mapping[str, str]) -> dict[str, str]:
    """The entries of a list, such as `calls[3]`, go with the list."""
    left_out, lists = set(names), tuple(f"{name}[" for name in names)
    return {
        name: digest
        for name, digest in parts.items()
        if name not in left_out and not ("[" in name and name.startswith(lists))
    }


def changed_files(files: Mapping[str, str]) -> list[str]:
    return [name for name, digest in files.items() if file_digest(Path(name)) != digest]


def changed_nearby(files: Mapping[str, str]) -> list[str]:
    return [name for name, digest in files.items() if nearby_digest(Path(name)) != digest]


def nearby_digest(path: Path) -> str:
    """A folder may have many large files, so those go by their size and time."""
    return file_digest(path, most_bytes=LARGE_BYTES)


def file_digest(path: Path, most_bytes: int = 2**32) -> str:
    """A hash of a file's bytes. Of Python source, only the syntax tree counts, without its docstrings."""
    try:
        found = path.stat()
        if not stat.S_ISREG(found.st_mode):
            return _MISSING
        if found.st_size > most_bytes:
            return f"{found.st_size} bytes at {found.st_mtime_ns}"
        if time.time() - found.st_ctime < _SETTLED_SECONDS:
            return _content_digest(path)
        return _remembered(path, (found.st_dev, found.st_ino, found.st_size, found.st_ctime_ns))
    except OSError:
        return _MISSING


@lru_cache(maxsize=20_000)
def _remembered(path: Path, stamp: tuple[int, ...]) -> str:
    return _content_digest(path)


def _content_digest(path: Path) -> str:
    if path.suffix == ".py":
        with suppress(SyntaxError, ValueError, RecursionError):
            return short_hash(ast.unparse(_undocumented(ast.parse(path.read_bytes()))).encode())
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _undocumented(tree: ast.Module) -> ast.Module:
    for node in ast.walk(tree):
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node) is not None:
            del node.body[0]
    return tree


def short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
