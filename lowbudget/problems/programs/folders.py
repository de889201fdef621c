"""The folders of a run's evaluations, which are kept for a look afterwards."""

import json
import os
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from secrets import token_hex
from typing import IO

from lowbudget.core.variables import Value
from lowbudget.system import host

STDOUT, STDERR, POINT = "lowbudget-stdout.txt", "lowbudget-stderr.txt", "lowbudget-point.json"


def temporary() -> Path:
    """For a run that has no store. Only an evaluation that needs it makes it."""
    return Path(tempfile.gettempdir()) / f"lowbudget-{token_hex(8)}"


def make(parent: Path, number: int) -> Path:
    """A folder that no one has had: `7`, or else `7-2`, as after a kill."""
    parent.mkdir(parents=True, exist_ok=True)
    attempts = count(2)
    own = parent / str(number)
    while True:
        try:
            own.mkdir()
        except FileExistsError:
            own = parent / f"{number}-{next(attempts)}"
        else:
            return own


def mark(own: Path, values: Mapping[str, Value]) -> None:
    """The program has ended well at this point."""
    with suppress(OSError):  # the value matters more
        (own / POINT).write_text(json.dumps(values) + "\n")


def last_words(path: Path) -> str:
    with suppress(OSError), path.open("rb") as file:
        return tail(file, 1000)
    return ""


def tail(file: IO[bytes], size: int) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - size))
    return file.read().decode("utf-8-sig", errors="replace")


def link_best(parent: Path, values: Mapping[str, Value] | None) -> Path | None:
    """Let `best` lead to the first evaluation of a point, which is returned if it has a folder."""
    with suppress(OSError):  # the link is only a convenience
        (parent / "best").unlink(missing_ok=True)
        wanted = json.loads(json.dumps(values))  # a tuple is marked as a list
        marks = [path for path in parent.glob(f"*/{POINT}") if _point_in(path) == wanted is not None]
        if marks:
            own = min(marks, key=lambda path: path.stat().st_mtime_ns).parent
            host.link(parent / "best", Path(own.name))
            return own
    return None


def _point_in(path: Path) -> object:
    with suppress(ValueError):
        return json.loads(path.read_bytes())
    return None
