"""A folder of its own for each evaluation of a program, so that none sees another's scratch files."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from lowbudget.core.errors import StoreError, UsageError
from lowbudget.core.folders import holds_no_input

_MAX_FILES, _MAX_BYTES = 10_000, 2 * 10**9


@dataclass(frozen=True)
class Inputs:
    """What a program would find in the working folder, as paths relative to that."""

    home: Path
    folders: list[Path]
    copied: list[Path]
    linked: list[Path]
    """Folders that no evaluation writes to, such as `.git` or a virtual environment."""

    @classmethod
    def of_working_folder(cls, but: Path) -> Self:
        found, size = cls(Path.cwd(), [Path()], [], []), 0
        for folder in found.folders:
            for path in sorted(folder.iterdir()):
                if path.is_file():
                    found.copied.append(path)
                    size += path.stat().st_size
                elif holds_no_input(path) or but.is_relative_to(path.resolve()):
                    found.linked.append(path)
                elif path.is_dir():
                    found.folders.append(path)
                if len(found.copied) + len(found.folders) > _MAX_FILES or size > _MAX_BYTES:
                    raise UsageError(
                        f"Side by side, each evaluation gets a copy of the working folder, which is past the "
                        f"limit of {_MAX_FILES:,} files or 2 GB. Name those that it needs in problem.files."
                    )
        return found

    def adapted(self, arguments: list[str]) -> list[str]:
        """A path that leads out of the working folder must lead to the same place from the copy."""
        return [os.path.normpath(self.home / word) if word.startswith("../") else word for word in arguments]

    @contextmanager
    def copied_to(self, own: Path) -> Iterator[Path]:
        """Afterwards, the folder keeps only what the program has written."""
        stamps = self._copy(own)
        try:
            yield own
        finally:
            for path, stamp in stamps.items():
                with suppress(OSError):
                    if path.lstat().st_mtime_ns == stamp:
                        path.unlink()
            for folder in reversed(self.folders):
                with suppress(OSError):  # it is not empty
                    (own / folder).rmdir()

    def _copy(self, own: Path) -> dict[Path, int]:
        try:
            shutil.rmtree(own, ignore_errors=True)
            for folder in self.folders:
                (own / folder).mkdir(parents=True, exist_ok=True)
            for path in self.linked:
                (own / path).symlink_to(self.home / path)
            present = [path for path in self.copied if (self.home / path).exists()]
            for path in present:
                shutil.copy2(self.home / path, own / path)
            return {own / path: (own / path).lstat().st_mtime_ns for path in (*present, *self.linked)}
        except OSError as error:
            raise StoreError(f"Cannot make the folder {own}: {error.strerror}.") from error
