"""What `posix.py` does, on Windows: job objects, console events, batch files, and files that are in use."""

import _winapi
import ctypes
import io
import msvcrt
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from ctypes import wintypes
from multiprocessing import connection
from multiprocessing.context import get_spawning_popen
from pathlib import Path
from typing import IO, Any

assert sys.platform == "win32"  # which tells mypy to skip the rest elsewhere

ESCAPE = ""
"""A backslash in a command is a part of a path."""
PROGRAM_ENDINGS = (".exe",)
SCRIPT_ENDINGS = (".bat", ".cmd", ".ps1", ".vbs")
HOW_TO_RUN = "Put its interpreter before it, as in: python {program}"
START_HINT = "A script needs its interpreter before it, as in: python simulate.py"
PRE_EMPTIONS = (0xC000013A, 0x40010004)
"""The exit codes after Ctrl-Break or a closed console, and at a shutdown."""
SECONDS_IN_USE = 2.0
"""So long a reader, such as a virus scanner, may keep a file from being replaced."""
OWN_GROUP: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}

_KILL_ON_CLOSE, _EXTENDED_LIMITS, _SUSPENDED, _MAY_ASSIGN = 0x2000, 9, 0x4, 0x101
_GENERIC_READ, _SHARE_ALL, _OPEN_EXISTING = 0x80000000, 0x7, 3
_FORBIDDEN = re.compile(r'[<>:"|?*\x00-\x1f]|^(con|prn|aux|nul|com[1-9]|lpt[1-9])(?= *(\.|$))', re.I)

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = _kernel.CreateFileW.restype = (
    ctypes.c_ssize_t
)


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of 64-bit Windows."""

    _fields_ = (("times", ctypes.c_int64 * 2), ("flags", wintypes.DWORD), ("others", ctypes.c_int64 * 15))


def _checked(result: int) -> int:
    if result in (0, -1):
        raise ctypes.WinError(ctypes.get_last_error())
    return result


class Guard:
    """A job object, of which only we have a handle. When we die, Windows kills all that is in it."""

    group = 0

    def __init__(self) -> None:
        self._job = wintypes.HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
        self._limit(_KILL_ON_CLOSE)

    def _limit(self, flags: int) -> None:
        limits = _Limits(flags=flags)
        size = ctypes.sizeof(limits)
        _checked(_kernel.SetInformationJobObject(self._job, _EXTENDED_LIMITS, ctypes.byref(limits), size))

    def start(self, command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
        """The program stands still until it is in the job, so that none of its children escapes."""
        import psutil

        flags = OWN_GROUP["creationflags"] | _SUSPENDED
        process = subprocess.Popen(_command_line(command, options.get("cwd")), creationflags=flags, **options)
        try:
            self.watch(process.pid)
            psutil.Process(process.pid).resume()
        except BaseException:
            process.kill()
            raise
        return process

    def watch(self, pid: int) -> None:
        process = wintypes.HANDLE(_checked(_kernel.OpenProcess(_MAY_ASSIGN, False, pid)))
        try:
            _checked(_kernel.AssignProcessToJobObject(self._job, process))
        finally:
            _kernel.CloseHandle(process)

    def kill(self, living: int | None) -> None:
        if self._job:
            _kernel.TerminateJobObject(self._job, 1)
        self.release()

    def release(self) -> None:
        """What a process has left running on purpose goes on."""
        if self._job:
            self._limit(0)
            _kernel.CloseHandle(self._job)
            self._job = wintypes.HANDLE()


def _command_line(command: Sequence[str], folder: Path | None) -> str:
    """Windows itself would look beside Python first, only for an .exe, and not in the program's `folder`."""
    name, *arguments = command
    program = str(Path(shutil.which(name) or name))
    program = str(folder / program if folder and (folder / program).is_file() else Path(program).absolute())
    if not program.lower().endswith((".bat", ".cmd")):
        return subprocess.list2cmdline([program, *arguments])
    words = (word if re.fullmatch(r"[\w.:=+/\\-]+", word) else f'"{word}"' for word in (program, *arguments))
    return f'"{os.environ["COMSPEC"]}" /d /s /c "{" ".join(words)}"'


@contextmanager
def deaf() -> Iterator[None]:
    """A child that is started meanwhile never hears Ctrl-C."""
    _kernel.SetConsoleCtrlHandler(None, True)
    try:
        yield
    finally:
        _kernel.SetConsoleCtrlHandler(None, False)


def join(group: int) -> None:
    for number in (signal.SIGINT, signal.SIGBREAK):
        signal.signal(number, signal.SIG_IGN)


class _Handed:
    def __init__(self, end: connection.PipeConnection) -> None:
        self._handle = end.fileno()

    def __reduce__(self) -> tuple[Any, ...]:
        return connection.PipeConnection, (get_spawning_popen().duplicate_for_child(self._handle),)


def for_child(end: connection.PipeConnection) -> object:
    """Python keeps this end open until the child fetches it, so one that died first would never be missed."""
    return _Handed(end)


@contextmanager
def marking_signals(path: Path) -> Iterator[None]:
    """Ctrl-Break, a closed console and a shutdown first write into this file."""

    @ctypes.WINFUNCTYPE(wintypes.BOOL, wintypes.DWORD)
    def mark(event: int) -> bool:
        if event != signal.CTRL_C_EVENT:
            path.write_bytes(b"%d\n" % event)
        return False

    path.unlink(missing_ok=True)
    _kernel.SetConsoleCtrlHandler(mark, True)
    try:
        yield
    finally:
        _kernel.SetConsoleCtrlHandler(mark, False)
        path.unlink(missing_ok=True)


def hang_ups() -> list[signal.Signals]:
    return [signal.SIGBREAK]


def pid_namespace() -> str:
    return ""


def open_to_read(path: Path) -> io.FileIO:
    """Python's own way is refused while another program, such as Excel, has the right to delete the file."""
    handle = _kernel.CreateFileW(
        str(path), wintypes.DWORD(_GENERIC_READ), _SHARE_ALL, None, _OPEN_EXISTING, 0, None
    )
    return os.fdopen(msvcrt.open_osfhandle(_checked(handle), os.O_RDONLY | os.O_NOINHERIT), "rb", buffering=0)


def read_at(file: IO[bytes], size: int, offset: int) -> bytes:
    with open_to_read(Path(file.name)) as own:
        own.seek(offset)
        return own.read(size)


def link(path: Path, target: Path) -> None:
    """A symbolic link needs rights that few users have. Some drives have no link to a folder at all."""
    target = path.parent / target
    if target.is_dir():
        try:
            _winapi.CreateJunction(str(target), str(path))
        except OSError:
            with suppress(FileNotFoundError):
                path.rmdir()
    else:
        try:
            path.hardlink_to(target)
        except OSError:  # as to another drive
            shutil.copy2(target, path)


def forbidden_in(path: Path) -> str | None:
    """With a colon, Windows would hide the data inside another file. `nul.csv` would keep nothing."""
    found = (_FORBIDDEN.search(part) for part in path.parts[bool(path.anchor) :])
    return next((each[0] for each in found if each), None)
