"""All that needs Linux or macOS: process groups, and the signals beyond Ctrl-C. `windows.py` is its twin."""

import faulthandler
import io
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import IO, Any, cast

ESCAPE = "\\"
PROGRAM_ENDINGS: tuple[str, ...] = ()
SCRIPT_ENDINGS: tuple[str, ...] = ()
"""Those that mean something on this system alone."""
HOW_TO_RUN = "Run: chmod +x {program}"
START_HINT = "Does its first line name an interpreter (#!), with a Unix line end?"
PRE_EMPTIONS = (-signal.SIGTERM, -signal.SIGKILL, 128 + signal.SIGTERM, 128 + signal.SIGKILL)
"""The exit codes after the signals that a scheduler sends to every process of a job."""
SECONDS_IN_USE = 0.0
OWN_GROUP: dict[str, Any] = {"process_group": 0}
"""With these options of `Popen`, a terminal's Ctrl-C does not reach the process."""

# A shell, since there is one for each evaluation. Python starts only if there is something to kill.
_GUARD = """trap '' HUP INT TERM USR2; read pid; read _; [ "$pid" ] && "$@" "$pid"; kill -s KILL 0"""
_ENDINGS = (signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2, signal.SIGXCPU)


class Guard:
    """Leads a process group, which a terminal's Ctrl-C does not reach.

    It waits on a pipe from us. When we die, even by SIGKILL, the pipe closes and it kills the group.
    """

    def __init__(self) -> None:
        command = ["/bin/sh", "-c", _GUARD, "guard", sys.executable, "-P", __file__]
        self._shell = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, process_group=0)
        self.group = self._shell.pid

    def start(self, command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(command, process_group=self.group, **options)
        self.watch(process.pid)
        return process

    def watch(self, pid: int) -> None:
        cast(IO[bytes], self._shell.stdin).write(b"%d\n" % pid)

    def kill(self, living: int | None) -> None:
        """End the group, and all descendants of a process in it."""
        if living:
            _kill_family(living)
        if self._shell.returncode is None:
            _kill_group(self.group)
        self.release()

    def release(self) -> None:
        """What a process has left running on purpose goes on."""
        if self._shell.returncode is None:
            self._shell.kill()
            self._shell.communicate()


@contextmanager
def deaf() -> Iterator[None]:
    """A child that is started meanwhile hears no signal for us before it has joined its group."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGUSR2])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def join(group: int) -> None:
    """SLURM sends its warning of the time limit, SIGUSR2, to every process. It is for the sweep alone."""
    os.setpgid(0, group)
    signal.signal(signal.SIGUSR2, signal.SIG_IGN)
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # which forgets one that is waiting
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT, signal.SIGUSR2])
    signal.signal(signal.SIGINT, handler)


def for_child(end: Connection) -> object:
    return end


@contextmanager
def marking_signals(path: Path) -> Iterator[None]:
    """A signal that ends the process first writes into this file, even from inside native code."""
    fatal = [number for number in _ENDINGS if signal.getsignal(number) != signal.SIG_IGN]
    with path.open("wb") as file:
        for number in fatal:
            faulthandler.register(number, file, all_threads=False, chain=True)
        try:
            yield
        finally:
            for number in fatal:
                faulthandler.unregister(number)
            path.unlink(missing_ok=True)


def hang_ups() -> list[signal.Signals]:
    """The signal of a closed terminal, unless `nohup` has turned it off."""
    return [] if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else [signal.SIGHUP]


def pid_namespace() -> str:
    link = Path("/proc/self/ns/pid")
    return str(link.readlink()) if link.exists() else ""


def open_to_read(path: Path) -> io.FileIO:
    return path.open("rb", buffering=0)


def read_at(file: IO[bytes], size: int, offset: int) -> bytes:
    """Without moving the file's position, which a program may share."""
    return os.pread(file.fileno(), size, offset)


def link(path: Path, target: Path) -> None:
    path.symlink_to(target)


def forbidden_in(path: Path) -> str | None:
    """The part of a path that this system allows in no name."""
    return None


def _kill_family(pid: int) -> None:
    """A process and its descendants may have groups of their own, as under `timeout` or `mpirun`."""
    import psutil

    groups = set()
    with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
        process = psutil.Process(pid)
        for member in (process, *process.children(recursive=True)):
            with suppress(ProcessLookupError):
                groups.add(os.getpgid(member.pid))
        process.kill()  # first, so that it cannot take the death of a child for a result
    for group in groups - {os.getpgrp()}:
        _kill_group(group)


def _kill_group(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


if __name__ == "__main__":  # run by a guard whose parent has died
    _kill_family(int(sys.argv[1]))
