"""Telling a project's own folders from those that tools have made in it."""

import os
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

MANIFEST = ".lowbudget-files"
"""Lists what we have written into a folder, such as a report's."""


def holds_no_input(folder: Path) -> bool:
    """Whether it is hidden, a cache, a virtual environment, or a store."""
    is_cache = folder.name.startswith(".") or folder.name in ("__pycache__", "node_modules")
    return folder.is_dir() and (is_cache or is_store_or_environment(folder))


def is_store_or_environment(folder: Path) -> bool:
    is_store = (folder / "runs").is_dir() and (folder / "sweeps").is_dir()
    return is_store or any((folder / name).exists() for name in ("pyvenv.cfg", "conda-meta"))


def changed_at(path: Path) -> float:
    """On Windows, `st_ctime` is when the file was made."""
    found = path.stat()
    return max(found.st_ctime, found.st_mtime)


def is_office_lock(path: Path) -> bool:
    """Excel keeps such a file, which no one else may read, beside each that it has open."""
    return path.name.startswith("~$")


def working_files(but: Collection[Path], hidden: bool = False) -> Iterator[Path]:
    """The files of the working folder that we have not written, those nearest its top first."""
    folders, ours = deque([Path.cwd()]), set(but)
    while folders:
        with suppress(OSError):
            folder = folders.popleft()
            if (manifest := folder / MANIFEST).is_file():
                ours.update(folder / name for name in manifest.read_text(errors="replace").splitlines())
            for path in sorted(set(folder.iterdir()) - ours):
                if not path.is_dir():
                    if (hidden or not path.name.startswith(".")) and not _is_passing(path):
                        yield path
                elif hidden and path.name not in (".git", "__pycache__"):
                    folders.extend([] if is_store_or_environment(path) else [path])
                elif not holds_no_input(path):
                    folders.append(path)


def _is_passing(path: Path) -> bool:
    """Whether it is a lock, or what we print into."""
    if is_office_lock(path):
        return True
    with suppress(OSError):
        return any(os.path.samestat(path.stat(), os.fstat(stream)) for stream in (1, 2))
    return False
