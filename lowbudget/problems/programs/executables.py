"""Which words of a command are programs, and which others those call."""

import os
import re
import shutil
from pathlib import Path

from lowbudget.system import host

_SCRIPTS = {".bash", ".jar", ".jl", ".js", ".lua", ".m", ".pl", ".py", ".r", ".rb", ".sh", ".tcl"}
_SCRIPTS |= set(host.SCRIPT_ENDINGS)
_PROGRAM_STARTS = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe")  # a script, and the binaries of Linux and macOS
_WORD = re.compile(r"(?:%~dp0\\?)?([\w./\\+-]{2,})" if os.sep == "\\" else r"[\w./+-]{2,}")
_MAX_SCRIPT_BYTES = 100_000


def is_on_path(program: str) -> bool:
    """Whether only its name is given, and that does not mean a file of the working folder, as on Windows."""
    return Path(program).name == program and Path(shutil.which(program) or "/").parent != Path()


def called_by(words: list[str]) -> list[Path]:
    """The programs whose paths stand among the words, or in one of those that is a script.

    A program of Windows needs the libraries beside it.
    """
    found = list(dict.fromkeys(Path(word) for word in words if is_program(Path(word))))
    for path in found:
        if path.stat().st_size < _MAX_SCRIPT_BYTES and _is_script(path):
            endings = ("", *host.PROGRAM_ENDINGS, *host.SCRIPT_ENDINGS)
            named = {
                Path(word + end)
                for word in _WORD.findall(path.read_text(errors="replace"))
                for end in endings
            }
            found += sorted(filter(is_program, named.difference(found)))
    return found + [
        dll
        for path in found
        if path.suffix.lower() in host.PROGRAM_ENDINGS
        for dll in path.parent.glob("*.dll")
    ]


def is_program(path: Path) -> bool:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):  # noqa: PTH113 (a long argument is no error)
        return False
    with host.open_to_read(path) as file:
        return path.suffix.lower() in (*_SCRIPTS, *host.PROGRAM_ENDINGS) or file.read(4).startswith(
            _PROGRAM_STARTS
        )


def _is_script(path: Path) -> bool:
    with host.open_to_read(path) as file:
        return path.suffix.lower() in _SCRIPTS or file.read(2) == b"#!"
