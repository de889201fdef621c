"""Child processes that cannot outlive us, and the thread counts that they start with."""

import multiprocessing
import os
import pkgutil
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any

from lowbudget.system import host

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_THREADS_ARE_OURS = "LOWBUDGET_SET_THREADS"
_SAFE_PATH = "PYTHONSAFEPATH"
"""Keeps the user's files from standing in for Python's own while a child starts."""
_MAX_AWAITED = 60  # by one call, on Windows
_SIGKILL, _WINDOWS_FAULTS = 9, 0xC0000000


class ProcessGroup:
    """A program and all its descendants."""

    def __init__(self, command: Sequence[str], **options: Any) -> None:
        self._guard = host.Guard()
        try:
            self.process = self._guard.start(command, stdin=subprocess.DEVNULL, **options)
        except BaseException:
            self._guard.release()
            raise

    def kill(self) -> None:
        self._guard.kill(self.process.pid if self.process.poll() is None else None)
        self.process.wait()

    def release(self) -> None:
        """Stop guarding: what the program has left running on purpose goes on."""
        self._guard.release()


class Child:
    """A Python process that calls `serve` with its end of our `connection`, and with the `arguments`.

    It is one of loky's, which unlike Python's own do not run the user's script again.
    """

    def __init__(
        self, serve: Callable[..., None], *arguments: object, env: Mapping[str, str], quiet: bool = False
    ) -> None:
        from loky.backend import get_context

        self._guard, (self.connection, theirs) = host.Guard(), Pipe()
        call = (f"{serve.__module__}:{serve.__name__}", host.for_child(theirs), *arguments)
        self.process = get_context("loky").Process(
            target=_serve,
            args=(self._guard.group, set(env), quiet, *call),
            env={**env, _SAFE_PATH: "1"},
        )
        multiprocessing.current_process().daemon = False  # Even a pool's worker may start what is guarded.
        with theirs, host.deaf():
            self.process.start()
        self._guard.watch(self.process.pid)

    def end_of_it(self, patience: float = 1.0) -> str:
        """How it ended, once its connection has closed. All that it has started is ended too."""
        self.process.join(patience)
        self.kill()
        return describe_exit(self.process.exitcode)

    def kill(self) -> None:
        self._guard.kill(self.process.pid if self.process.is_alive() else None)
        self.process.join()


def _serve(group: int, names: set[str], quiet: bool, target: str, *arguments: Connection) -> None:
    host.join(group)
    for stream in (1, 2) if quiet else ():
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    for name in os.environ.keys() - names:  # loky only adds to the parent's
        del os.environ[name]
    with suppress(EOFError, ConnectionError):
        pkgutil.resolve_name(target)(*arguments)


def with_news(connections: Sequence[Connection], seconds: float) -> list[Any]:
    """Those that have a message or have closed, after waiting at most so long for one."""
    groups = [connections[at : at + _MAX_AWAITED] for at in range(0, len(connections), _MAX_AWAITED)]
    if not groups:
        time.sleep(seconds)
    with suppress(InterruptedError):  # by Ctrl-C on Windows, if its handler only takes note
        return [each for group in groups for each in wait(group, seconds if len(groups) == 1 else 0.001)]
    return []


def wait_if_pre_empted(code: int | None) -> None:
    """After a child was killed, our own signal may be on its way, and then that is no result to keep."""
    if code in host.PRE_EMPTIONS:
        time.sleep(1)


def describe_exit(code: int) -> str:
    """How a process ended, to follow its name in a sentence."""
    if code >= _WINDOWS_FAULTS:
        return f"crashed with the code 0x{code:X}"
    if code >= 0:
        return f"ended with exit status {code}"
    hint = ", as happens when memory runs out" if code == -_SIGKILL else ""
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
