"""The files that a program could read. We cannot see which it does, so a change calls for a check."""

import os
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from lowbudget.components.contracts import Problem
from lowbudget.components.spec import Configured
from lowbudget.system.folders import MANIFEST, holds_no_input

MAX_NEARBY = 2000
"""Of a larger working folder, the files nearest its top are watched."""

_LOG = re.compile(r".*\.log|nohup\.out|slurm-[\d_]+\.out")


def nearby_files(problem: Configured[Problem], no_inputs: Collection[Path]) -> list[str]:
    """Those of the working folder, and the programs that it names. A Python function has none.

    The folder itself comes first, so that a fingerprint of an empty one differs from none at all.
    """
    if problem.component.runs_in_python:
        return []
    left_out = {*no_inputs, *problem.code.values()}
    tools = (tool for tool in problem.component.tools if tool not in left_out)
    return [".", *map(str, _in_working_folder(left_out)), *map(str, tools)]


def newcomers(present: Iterable[str], seen: Collection[str], written: Collection[str]) -> list[str]:
    """The files that are new since a program last ran, but for logs and for what it has `written`.

    A run that was killed could not note its last files, so `result_8.txt` goes with `result_7.txt`.
    """
    families = set(map(_family, written))
    new = (name for name in present if name not in seen and name != "." and _family(name) not in families)
    return [name for name in new if not _is_log(Path(name))] if seen else []


def _family(name: str) -> str:
    return re.sub(r"\d+", "0", name)


def _is_log(path: Path) -> bool:
    with suppress(OSError):
        if any(os.path.samestat(path.stat(), os.fstat(stream)) for stream in (1, 2)):
            return True
    return bool(_LOG.fullmatch(path.name))


def _in_working_folder(but: Collection[Path]) -> Iterator[Path]:
    """Its files, the nearest first. Hidden ones, stores, reports and virtual environments are left out."""
    folders, count, ours = deque([Path()]), 0, set[Path]()
    while folders:
        with suppress(OSError):
            folder = folders.popleft()
            if (manifest := folder / MANIFEST).is_file():
                ours.update(folder / name for name in manifest.read_text(errors="replace").splitlines())
            for path in sorted(folder.iterdir()):
                if path.name.startswith(".") or path in ours or path.absolute() in but:
                    continue
                if path.is_file():
                    yield path
                elif path.is_dir() and not holds_no_input(path):
                    folders.append(path)
                if (count := count + 1) == MAX_NEARBY:
                    return
