"""Which files Python opens for a function."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from lowbudget.core.measurement import Measure, Measurement
from lowbudget.core.space import Array
from lowbudget.usercode.imports import is_library

_SYSTEM = (
    "/proc/",
    "/sys/",
    "/dev/",
    "/etc/",
    "/run/",
    "/usr/share/",
    "/usr/lib/",
    "/System/",
    "C:\\Windows\\",
)
_COMMANDS = ("subprocess.Popen", "os.system")
_EVENTS = ("open", "sqlite3.connect", *_COMMANDS)
_WORDS = (re.compile(r"[\w./+-]+"), re.compile(r'(?<=")[^"]+(?=")|[^\s"]*\\[^\s"]*'))
"""The second finds the paths in a command of Windows, which is always one text."""
_OPENED: ContextVar[dict[str, bool] | None] = ContextVar("opened", default=None)


def with_its_files(evaluate: Measure, x: Array, index: int) -> Measurement:
    with noting_files() as files:
        made = evaluate(x, index)
    made.files = files
    return made


@contextmanager
def noting_files() -> Iterator[dict[str, bool]]:
    """Fills in the files that Python opens meanwhile, or names to a program, as in `Measurement.files`."""
    _listen()
    token = _OPENED.set(files := dict[str, bool]())
    try:
        yield files
    finally:
        _OPENED.reset(token)


@cache
def _listen() -> None:
    """An audit hook cannot be removed, so there is only ever one."""
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or (files := _OPENED.get()) is None:
        return
    is_written = event == "open" and bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))
    for given in _words(arguments[event == "subprocess.Popen"]) if event in _COMMANDS else arguments[:1]:
        with suppress(TypeError, ValueError, OSError):  # The call itself will complain of what is no path.
            name = os.path.abspath(os.fsdecode(given))  # noqa: PTH100 (a link is the user's name for it)
            is_import = event == "open" and (name.endswith(".py") or "__pycache__" in name)
            is_file = Path(name).is_file() or (event == "open" and not Path(name).exists())
            if is_file and not (is_import or name.startswith(_SYSTEM) or is_library(name)):
                files[name] = is_written or files.get(name, False)


def _words(command: Any) -> list[Any]:
    """Its arguments, and the words of those that a shell is to read."""
    arguments = list(command) if isinstance(command, list | tuple) else [command]
    texts = [os.fsdecode(each) for each in arguments if isinstance(each, str | bytes)]
    found = (each.findall(text) for text in texts if " " in text for each in _WORDS)
    return [*arguments, *(word for words in found for word in words)]
