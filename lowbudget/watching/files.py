"""Which files a Python function opens."""

import importlib.util
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from lowbudget.core.measurement import Measure, Measurement
from lowbudget.core.space import Array
from lowbudget.usercode.imports import is_library

_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/run/", "/usr/share/", "/usr/lib/")
_TICK_SECONDS = 0.02
"""A file's time can lag the clock by this much."""


@dataclass
class _Opened:
    home: Path = field(default_factory=Path.cwd)
    written: dict[str, bool] = field(default_factory=dict)
    databases: set[str] = field(default_factory=set)
    """These are opened alike for reading and for writing."""
    started_a_program: bool = False


_OPENED: ContextVar[_Opened | None] = ContextVar("opened", default=None)


def with_its_files(evaluate: Measure, x: Array, index: int) -> Measurement:
    with noting_files() as files:
        made = evaluate(x, index)
    made.files = files
    return made


@contextmanager
def noting_files() -> Iterator[dict[str, str]]:
    """Fills in the files that Python opens meanwhile, as `Measurement.files` has them."""
    _listen()
    opened, began, files = _Opened(), time.time(), dict[str, str]()
    token = _OPENED.set(opened)
    try:
        yield files
    finally:
        _OPENED.reset(token)
    for name, is_written in opened.written.items():
        with suppress(OSError):
            age = began - (opened.home / name).stat().st_mtime
            is_new = began - time.time() - _TICK_SECONDS < age < 0  # a time beyond now is another clock's
            if is_written or (is_new and name in opened.databases):
                files[name] = "written"
            elif is_new:
                files[name] = "changed"
            elif not (0 <= age <= _TICK_SECONDS and (opened.started_a_program or name in opened.databases)):
                files[name] = "read"


@cache
def _listen() -> None:
    """An audit hook cannot be removed, so there is only ever one."""
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("open", "sqlite3.connect", "subprocess.Popen", "os.system") or not (
        opened := _OPENED.get()
    ):
        return
    with suppress(TypeError, ValueError, OSError):  # The call itself will complain of what is no path.
        if event == "open":
            _note(opened, arguments[0], bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)))
        elif event == "sqlite3.connect":
            opened.databases.add(_note(opened, arguments[0], False))
        else:
            opened.started_a_program = True
            words = os.fsdecode(arguments[0]).split() if event == "os.system" else arguments[1]
            words = os.fsdecode(words[2]).split() if list(words[:2]) == ["/bin/sh", "-c"] else words
            if not Path(program := shutil.which(words[0]) or "").name.startswith("python"):
                _note(opened, program, False)
            for script in (word for word in map(os.fsdecode, words[1:]) if word.endswith((".py", ".sh"))):
                _note(opened, script, False)


def _note(opened: _Opened, path: Any, is_written: bool) -> str:
    """A file that is opened by a relative path keeps that as its name."""
    whole = os.path.abspath(given := os.fsdecode(path))  # noqa: PTH100 (a link is the user's name for it)
    if "__pycache__" in whole:
        whole, is_written = importlib.util.source_from_cache(whole), False
    name = whole if Path(given).is_absolute() else os.path.relpath(whole, opened.home)
    if not whole.startswith(_SYSTEM) and not is_library(whole) and not Path(whole).is_dir():
        opened.written[name] = is_written or opened.written.get(name, False)
    return name
