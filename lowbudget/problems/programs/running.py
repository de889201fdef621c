"""Running a user's program once, and saying why if that gave no result."""

import subprocess
import tempfile
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import IO

from lowbudget.core.errors import EvaluationError, describe
from lowbudget.core.goal import SECONDS, Goal
from lowbudget.core.steps import Stopped
from lowbudget.core.wording import listed
from lowbudget.problems.programs import causes
from lowbudget.problems.programs.folders import STDERR, STDOUT, tail
from lowbudget.problems.programs.printed import read_output, read_residuals
from lowbudget.problems.programs.printed_steps import UNBUFFERED, PrintedSteps
from lowbudget.system import host
from lowbudget.system.processes import ProcessGroup, describe_exit, user_environment, wait_if_pre_empted

_STDOUT_BYTES = 64 * 2**20
_SEARCHED_BYTES = 2**20
_KEPT_CHARACTERS = 3000


def run_program(
    arguments: list[str], goal: Goal, wanted: Sequence[str], timeout: float | None, folder: Path | None
) -> object:
    """The number or the outputs that it prints. With a `folder`, it runs there, and its prints are kept.

    `wanted` has the outputs that the goal names.
    """
    read = read_residuals if goal.residuals else read_output
    others = [name for name in wanted if name != goal.objective]
    # Files, not pipes: a child left in the background would hold a pipe open.
    with _file(folder, STDOUT) as stdout, _file(folder, STDERR) as stderr:
        has_crashed = True
        try:
            steps = PrintedSteps(goal, stdout) if goal.steps else None
            _wait_for(arguments, timeout, steps, stdout=stdout, stderr=stderr, cwd=folder)
            has_crashed = False
            result = read(tail(stdout, _STDOUT_BYTES), goal.objective, others)
            lacking = _lacking(result, wanted)
            if lacking and causes.reports_error(tail(stderr, _SEARCHED_BYTES)):
                raise EvaluationError(f"The program printed no {listed(lacking)}")
            return result
        except EvaluationError as error:
            said, printed = (tail(file, _SEARCHED_BYTES) for file in (stderr, stdout))
            parts = [str(error), *causes.excerpts(said, printed, has_crashed)]
            raise _failure(parts, said, folder) from None


def _lacking(result: object, wanted: Sequence[str]) -> list[str]:
    """The outputs that are not there, even in another spelling."""
    if not isinstance(result, dict):
        return []
    printed = [name.lower() for name in result if name not in wanted]
    missing = [name for name in wanted if name not in (*result, SECONDS)]
    return [name for name in missing if not get_close_matches(name.lower(), printed)]


def _file(folder: Path | None, name: str) -> IO[bytes]:
    return (folder / name).open("w+b") if folder else tempfile.TemporaryFile()


def _wait_for(
    arguments: list[str], timeout: float | None, steps: PrintedSteps | None, **options: object
) -> None:
    environment = user_environment() | ({"PWD": str(options["cwd"])} if options["cwd"] else {})
    environment |= UNBUFFERED if steps else {}
    try:
        group = ProcessGroup(arguments, env=environment, **options)
    except OSError as error:
        raise EvaluationError(
            f"The program cannot be started ({describe(error)}). {host.START_HINT}"
        ) from None
    try:
        code = steps.follow(group.process, timeout) if steps else group.process.wait(timeout)
    except Stopped:
        group.kill()
        raise
    except subprocess.TimeoutExpired:
        group.kill()
        raise EvaluationError(f"The program took longer than problem.timeout={timeout:g} seconds") from None
    group.release()
    wait_if_pre_empted(code)
    if code:
        raise EvaluationError(f"The program {describe_exit(code)}")


def _failure(parts: list[str], stderr: str, folder: Path | None) -> EvaluationError:
    """The first line is what a terminal shows. The last whole lines of stderr follow it."""
    summary = "; ".join([*parts, f"its folder: {folder}"] if folder else parts)
    lines = stderr.strip()[-_KEPT_CHARACTERS:].splitlines()[len(stderr.strip()) > _KEPT_CHARACTERS :]
    return EvaluationError("\n".join([summary, *lines]) if len(lines) > 1 else summary)
