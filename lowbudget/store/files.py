"""Ways of writing that are safe on a shared file system, where locks are not."""

import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypeVar

from lowbudget.core.errors import StoreError, UsageError
from lowbudget.system import host

T = TypeVar("T")

FORMAT = 3
"""The version of every kind of file in a store. docs/store.md describes them."""
_DAY = 86_400


def require_known_format(path: Path, version: int) -> None:
    if version > FORMAT:
        raise UsageError(
            f"{path} has store format {version}, but this lowbudget reads up to format {FORMAT}. "
            "Upgrade lowbudget to open it."
        )


def unique_name() -> str:
    """A name that sorts by time, and that no other writer on any machine will choose."""
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(5)}"


def require_allowed_name(path: Path) -> None:
    if part := host.forbidden_in(path):
        raise UsageError(f"Cannot write {path}: Windows forbids {part!r} in a file's name. Choose another.")


def patiently(action: Callable[[], T]) -> T:
    """Windows refuses to replace or remove a file while anyone reads it, which is mostly for a moment."""
    deadline = time.monotonic() + host.SECONDS_IN_USE
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(0.02)
    return action()


def _cause(error: OSError) -> str:
    cause = str(error.strerror or error).rstrip(".")
    if host.SECONDS_IN_USE and isinstance(error, PermissionError):
        return f"{cause}. If another program, such as Excel, has it open, close it there."
    return f"{cause}."


@contextmanager
def reading(path: Path) -> Iterator[IO[bytes]]:
    try:
        with patiently(lambda: host.open_to_read(path)) as file:
            yield file
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {_cause(error)}") from error


def contents(path: Path) -> bytes:
    with reading(path) as file:
        return file.read()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write, such as a full disk, into a `StoreError`."""
    try:
        yield
    except OSError as error:
        raise StoreError(f"Cannot write {path}: {_cause(error)}") from error


def write_whole(path: Path, *parts: bytes | memoryview) -> None:
    with replacing(path) as file:
        file.writelines(parts)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Replace a file so that readers see all of the new one, or the old one."""
    require_allowed_name(path)
    draft = path.with_name(f".{unique_name()}.draft")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            patiently(lambda: draft.replace(path))
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder that is removed afterwards, as are those that a killed command left a day ago."""
    parent.mkdir(parents=True, exist_ok=True)
    for abandoned in parent.glob(".scratch-*"):
        with suppress(OSError):
            if time.time() - abandoned.stat().st_mtime > _DAY:
                shutil.rmtree(abandoned)
    with tempfile.TemporaryDirectory(prefix=".scratch-", dir=parent, ignore_cleanup_errors=True) as folder:
        yield Path(folder).absolute()


class AppendOnly:
    """A file that grows by whole entries: a write that fails is taken back."""

    def __init__(self, path: Path) -> None:
        self.path, self._is_synced = path, True
        with writing(path):
            if not path.parent.is_dir():
                path.parent.mkdir(parents=True, exist_ok=True)
            self._file = patiently(lambda: path.open("ab", buffering=0))
            self.size = self._file.tell()

    def append(self, entry: bytes, must_last: bool = True) -> None:
        """Unless it `must_last`, `close` does not wait for it to reach the disk."""
        with writing(self.path):
            rest = memoryview(entry)
            try:
                while rest:
                    rest = rest[self._file.write(rest) :]
            except OSError:
                self._file.truncate(self._file.seek(0, os.SEEK_END) - (len(entry) - len(rest)))
                raise
        self.size, self._is_synced = self.size + len(entry), self._is_synced and not must_last

    def sync(self) -> None:
        with writing(self.path):
            os.fsync(self._file.fileno())
        self._is_synced = True

    def close(self) -> None:
        """Sync and close. A file that never got an entry is removed."""
        with self._file:
            if not self._is_synced:
                self.sync()
            is_empty = not os.fstat(self._file.fileno()).st_size
        if is_empty:
            self.path.unlink(missing_ok=True)
