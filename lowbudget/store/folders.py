"""A folder of files made from a store, which can be made again without harm to what else is in it."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from lowbudget.core.errors import UsageError
from lowbudget.store.files import patiently, require_allowed_name, write_whole, writing
from lowbudget.system.folders import MANIFEST

_MAX_NAME = 80
_DEVICES = ("con", "prn", "aux", "nul", *(f"{port}{n}" for port in ("com", "lpt") for n in range(1, 10)))
"""No file can have these names on Windows."""


def file_names(texts: Iterable[str]) -> dict[str, str]:
    """For each text, a name that is safe on any file system and unlike the others in any case."""
    names: dict[str, str] = {}
    taken = set(_DEVICES)
    for text in dict.fromkeys(texts):
        stem = re.sub(r"[^A-Za-z0-9_]+", "-", text.replace("·D", "d"))[:_MAX_NAME].strip("-") or "unnamed"
        name, number = stem, 1
        while name.lower() in taken:
            name = f"{stem}-{(number := number + 1)}"
        names[text] = name
        taken.add(name.lower())
    return names


def replace_files(folder: Path, files: Mapping[str, bytes], later: Iterable[str] = ()) -> None:
    """Write `files`, and remove those of the last call. The caller will write the ones named in `later`.

    A file that no such call wrote is never overwritten or removed.
    """
    names, manifest = [*files, *later], folder / MANIFEST
    require_allowed_name(folder)
    if folder.is_file():
        raise UsageError(f"{folder} is a file, not a folder. Name another with out=.")
    with writing(folder):
        ours = set(manifest.read_text().splitlines()) if manifest.exists() else set()
        if foreign := [name for name in names if name not in ours and (folder / name).exists()]:
            raise UsageError(f"{folder / foreign[0]} is not lowbudget's to replace. Name another with out=.")
        for path in (folder / name for name in ours):
            if folder.resolve() in path.resolve().parents:
                with writing(path):
                    patiently(partial(path.unlink, missing_ok=True))
                _remove_empty(path.parent, folder)
        write_whole(manifest, "".join(f"{name}\n" for name in names).encode())
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            (folder / name).write_bytes(data)


def _remove_empty(inner: Path, folder: Path) -> None:
    while inner != folder and inner.is_dir() and not any(inner.iterdir()):
        inner.rmdir()
        inner = inner.parent
