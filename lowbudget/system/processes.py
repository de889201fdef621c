"""Child processes that cannot outlive us, and the thread counts that they start with."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import IO, Any, cast

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_THREADS_ARE_OURS = "LOWBUDGET_SET_THREADS"
# A shell, since there is one for each evaluation. Python starts only if there is something to kill.
_GUARD = """trap '' HUP INT TERM USR2; read pid; read _; [ "$pid" ] && "$@" "$pid"; kill -s KILL 0"""
# SLURM sends its warning of the time limit, SIGUSR2, to every process. It is for the sweep alone.
_BOOTSTRAP = """
import gc
gc.disable()  # while importing, which makes no garbage
import os, pkgutil, signal, sys
from multiprocessing.connection import Connection
signal.signal(signal.SIGUSR2, signal.SIG_IGN)
target, numbers, sys.path[:], sys.argv[1:] = *sys.argv[1:3], sys.argv[3:], []
channel, *others = descriptors = [int(number) for number in numbers.split()]
for descriptor in descriptors:
    os.set_inheritable(descriptor, False)
serve = pkgutil.resolve_name(target)
gc.freeze()
gc.enable()
try:
    serve(Connection(channel), *others)
except (EOFError, ConnectionError):
    pass
"""


class ProcessGroup:
    """A process and all its descendants.

    A guard in the group waits on a pipe from us. When we die, even by SIGKILL, the pipe closes
    and the guard kills them all. A terminal's Ctrl-C does not reach the group.
    """

    def __init__(self, command: Sequence[str], **options: Any) -> None:
        guard = ["/bin/sh", "-c", _GUARD, "guard", sys.executable, "-P", __file__]
        self._guard = subprocess.Popen(guard, stdin=subprocess.PIPE, bufsize=0, process_group=0)
        try:
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, process_group=self._guard.pid, **options
            )
        except BaseException:
            self._guard.communicate()
            raise
        cast(IO[bytes], self._guard.stdin).write(b"%d\n" % self.process.pid)

    def kill(self) -> None:
        if self.process.poll() is None:
            _kill_family(self.process.pid)
        if self._guard.returncode is None:
            _kill_group(self._guard.pid)
        self.process.wait()
        self.release()

    def release(self) -> None:
        """Stop guarding: what the process has left running on purpose goes on."""
        self._guard.kill()
        self._guard.communicate()


class Child(ProcessGroup):
    """A Python process that calls `serve` with its end of our `connection`, and with more descriptors."""

    def __init__(self, serve: Callable[..., None], *descriptors: int, **options: Any) -> None:
        self.connection: Connection
        self.connection, theirs = Pipe()
        with theirs:
            passed = [theirs.fileno(), *descriptors]
            arguments = [
                f"{serve.__module__}:{serve.__name__}",
                " ".join(map(str, passed)),
                *map(str, sys.path),
            ]
            super().__init__([sys.executable, "-P", "-c", _BOOTSTRAP, *arguments], pass_fds=passed, **options)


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


def describe_exit(code: int) -> str:
    """How a process ended, to follow its name in a sentence."""
    if code >= 0:
        return f"ended with exit status {code}"
    hint = ", as happens when memory runs out" if code == -signal.SIGKILL else ""
    name = signal.Signals(-code).name if -code in set(signal.Signals) else f"signal {-code}"
    return f"was killed by {name} ({signal.strsignal(-code)}){hint}"


def worker_environment(threads: int = 1) -> dict[str, str]:
    """Our environment, with so many BLAS and torch threads unless the user has set a count."""
    if any(name in os.environ for name in _THREAD_VARIABLES):
        return dict(os.environ)
    return {**os.environ, **dict.fromkeys((*_THREAD_VARIABLES, _THREADS_ARE_OURS), str(threads))}


def user_environment() -> dict[str, str]:
    """A worker's environment as the user had it: a simulator may use every core."""
    ours = (*_THREAD_VARIABLES, _THREADS_ARE_OURS) if _THREADS_ARE_OURS in os.environ else ()
    return {name: value for name, value in os.environ.items() if name not in ours}


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


if __name__ == "__main__":  # run by a guard whose parent has died
    _kill_family(int(sys.argv[1]))
