"""Running a user's program once, and saying why if that gave no result."""

import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO

from lowbudget.core.errors import EvaluationError, describe
from lowbudget.problems.folders import STDERR, STDOUT, tail
from lowbudget.system.processes import ProcessGroup, describe_exit, user_environment

_STDOUT_BYTES = 64 * 2**20
_STDERR_BYTES = 3000


def run_program(
    arguments: list[str], read: Callable[[str], object], timeout: float | None, folder: Path | None
) -> object:
    """What `read` makes of its output. With a `folder`, it runs there, and all that it prints is kept."""
    # Files, not pipes: a child left in the background would hold a pipe open.
    with _file(folder, STDOUT) as stdout, _file(folder, STDERR) as stderr:
        try:
            _wait_for(arguments, timeout, stdout=stdout, stderr=stderr, cwd=folder)
            return read(tail(stdout, _STDOUT_BYTES))
        except EvaluationError as error:
            raise _failure(str(error), tail(stderr, _STDERR_BYTES), folder) from None


def _file(folder: Path | None, name: str) -> IO[bytes]:
    return (folder / name).open("w+b") if folder else tempfile.TemporaryFile()


def _wait_for(arguments: list[str], timeout: float | None, **options: object) -> None:
    environment = user_environment() | ({"PWD": str(options["cwd"])} if options["cwd"] else {})
    try:
        group = ProcessGroup(arguments, env=environment, **options)
    except OSError as error:
        hint = "Does its first line name an interpreter (#!), with a Unix line end?"
        raise EvaluationError(f"The program cannot be started ({describe(error)}). {hint}") from None
    try:
        code = group.process.wait(timeout)
    except subprocess.TimeoutExpired:
        group.kill()
        raise EvaluationError(f"The program took longer than problem.timeout={timeout:g} seconds") from None
    group.release()
    if code in (-signal.SIGTERM, -signal.SIGKILL, 128 + signal.SIGTERM, 128 + signal.SIGKILL):
        time.sleep(1)  # in a pre-emption our own signal is on its way, and this is no result to journal
    if code:
        raise EvaluationError(f"The program {describe_exit(code)}")


def _failure(cause: str, stderr: str, folder: Path | None) -> EvaluationError:
    """The first line is what a terminal shows. All of stderr follows it."""
    lines = stderr.strip().splitlines()
    summary = f"{cause}; stderr: {lines[-1].strip()[:500]}" if lines else cause
    summary += f"; its folder: {folder}" if folder else ""
    return EvaluationError("\n".join([summary, *lines]) if len(lines) > 1 else summary)
