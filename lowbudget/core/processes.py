"""Child processes that cannot outlive us, and the thread counts that they start with."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_ONE_THREAD_IS_OURS = "LOWBUDGET_SET_THREADS"


class ProcessGroup:
    """A process and all its descendants.

    A guard in the group waits on a pipe from us. When we die, even by SIGKILL, the pipe closes
    and the guard kills the group. A terminal's Ctrl-C does not reach the group.
    """

    def __init__(self, command: Sequence[str], **options: Any) -> None:
        guard = ["/bin/sh", "-c", "trap '' HUP INT TERM USR2; read _; kill -s KILL 0"]
        self._guard = subprocess.Popen(guard, stdin=subprocess.PIPE, process_group=0)
        try:
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, process_group=self._guard.pid, **options
            )
        except BaseException:
            self._guard.communicate()
            raise

    def kill(self) -> None:
        """Descendants may have groups of their own, as under `timeout` or `mpirun`."""
        import psutil

        groups = {self._guard.pid} if self._guard.returncode is None else set()
        with suppress(psutil.NoSuchProcess):
            for child in (
                psutil.Process(self.process.pid).children(True) if self.process.poll() is None else ()
            ):
                with suppress(ProcessLookupError):
                    groups.add(os.getpgid(child.pid))
        for group in groups - {os.getpgrp()}:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, signal.SIGKILL)
        self.process.wait()
        self.release()

    def release(self) -> None:
        """Stop guarding: what the process has left running on purpose goes on."""
        self._guard.kill()
        self._guard.communicate()


def describe_exit(code: int) -> str:
    """How a process ended, to follow its name in a sentence."""
    if code >= 0:
        return f"ended with exit status {code}"
    hint = ", as happens when memory runs out" if code == -signal.SIGKILL else ""
    name = signal.Signals(-code).name if -code in set(signal.Signals) else f"signal {-code}"
    return f"was killed by {name} ({signal.strsignal(-code)}){hint}"


def worker_environment() -> dict[str, str]:
    """Our environment, with one BLAS and torch thread unless the user has set a count."""
    if any(name in os.environ for name in _THREAD_VARIABLES):
        return dict(os.environ)
    return {**os.environ, **dict.fromkeys((*_THREAD_VARIABLES, _ONE_THREAD_IS_OURS), "1")}


def user_environment() -> dict[str, str]:
    """A worker's environment as the user had it: a simulator may use every core."""
    ours = (*_THREAD_VARIABLES, _ONE_THREAD_IS_OURS) if _ONE_THREAD_IS_OURS in os.environ else ()
    return {name: value for name, value in os.environ.items() if name not in ours}


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
