"""A user's program as a problem: coordinates in as arguments, the value out as the last line."""

import difflib
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import IO

from lowbudget.core import usercode
from lowbudget.core.component import Instance
from lowbudget.core.errors import EvaluationError, UsageError, describe
from lowbudget.core.imports import module_files
from lowbudget.core.limits import positive_number
from lowbudget.core.options import Seconds
from lowbudget.core.processes import ProcessGroup, describe_exit, user_environment
from lowbudget.core.space import Array
from lowbudget.problems.inputs import Inputs
from lowbudget.problems.user import UserProblem

_SCRIPTS = {".bash", ".jar", ".jl", ".js", ".lua", ".m", ".pl", ".py", ".r", ".rb", ".sh", ".tcl"}
_PROGRAM_STARTS = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe")  # a script, and the binaries of Linux and macOS
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)([ed][+-]?\d+)?|nan|inf(inity)?)", re.IGNORECASE | re.ASCII)
_MAX_SCRIPT_BYTES = 100_000
_OUTPUT_BYTES = 65_536
_STDERR_BYTES = 3000


@dataclass(frozen=True, kw_only=True)
class Command(UserProblem):
    """`command` is split as a shell would split it, and no shell runs it."""

    command: str
    timeout: Seconds = None
    """Seconds for one evaluation."""

    runs_in_python = False

    @property
    def label(self) -> str:
        text = self.command.strip()
        return f"command({text if text.isprintable() else repr(text)})"

    @cached_property
    def variant(self) -> str:
        return ", ".join(filter(None, [super().variant, f"timeout {self.timeout} s" if self.timeout else ""]))

    @cached_property
    def _words(self) -> list[str]:
        try:
            words = shlex.split(self.command)
            if len(words) == 1 and shutil.which(words[0].partition(" ")[0]) and not shutil.which(words[0]):
                words = shlex.split(words[0])  # it was quoted once more, as stock Hydra would need
        except ValueError as error:
            raise UsageError(f"problem.command cannot be split into words: {error}.") from None
        if not words:
            raise UsageError("problem.command is empty.")
        return [os.path.expanduser(word) if word.startswith("~/") else word for word in words]  # noqa: PTH111

    @cached_property
    def _placeholders(self) -> set[str]:
        return {name for word in self._words for name in _PLACEHOLDER.findall(word)}

    @property
    def sources(self) -> tuple[Path, ...]:
        """The program, or those that a wrapper such as `python` or `mpirun` is given.

        Another file among the arguments could be its output.
        """
        program, *arguments = self._words
        scripts = [word for word in arguments if _is_program(Path(word))]
        is_wrapper = bool(scripts) and os.sep not in program
        programs = [] if is_wrapper else [shutil.which(program) or program]
        return tuple(map(usercode.resolve, (*programs, *scripts, *self.watch)))

    @property
    def code(self) -> tuple[Path, ...]:
        """`python -m sim` runs a module."""
        names = [
            name for flag, name in pairwise(self._words) if flag == "-m" and "python" in " ".join(self._words)
        ]
        modules = [
            file
            for name in names
            for each in (name, f"{name}.__main__")
            for file in module_files(each, [Path.cwd()])
        ]
        is_wrapper = bool(modules) and os.sep not in self._words[0]
        program = usercode.resolve(shutil.which(self._words[0]) or ".")
        return (*(path for path in self.sources if not (is_wrapper and path == program)), *modules)

    @cached_property
    def tools(self) -> tuple[Path, ...]:
        """The programs on PATH that the command, or one of its scripts, has the name of."""
        scripts = [path for path in self.sources if path.stat().st_size < _MAX_SCRIPT_BYTES]
        texts = [self.command, *(path.read_text(errors="replace") for path in scripts if _is_script(path))]
        words = {word for text in texts for word in re.findall(r"[\w./+-]{2,}", text)}
        return tuple(sorted(Path(found) for word in words if (found := shutil.which(word))))

    @property
    def live_sources(self) -> bool:
        return True

    def check(self) -> None:
        super().check()
        if self.timeout is not None:
            positive_number("problem.timeout", self.timeout)
        program = self._words[0]
        if not shutil.which(program):
            if not Path(program).is_file():
                raise UsageError(f"problem.command: there is no program '{program}'.")
            fix = f"Run: chmod +x {shlex.quote(program)}" if os.sep in program else f"Write ./{program}"
            raise UsageError(f"problem.command: the file '{program}' cannot be run like that. {fix}")
        self._check_placeholders()

    def _check_placeholders(self) -> None:
        names = self.space.names
        for name in [name for name in names if name not in self._placeholders]:
            if typo := difflib.get_close_matches(name, self._placeholders.difference(names), n=1):
                raise UsageError(f"problem.command has {{{typo[0]}}}. Did you mean {{{name}}}?")
            if self._placeholders.intersection(names):
                raise UsageError(f"problem.command has no {{{name}}}. Place every variable, or none.")

    def open(self, seed: int) -> Instance:
        return Instance(lambda x, _: read_value(*_output(self._arguments(x), self.timeout)))

    def open_apart(self, seed: int, folder: Path, apart: bool) -> Instance:
        if not apart:
            return self.open(seed)
        inputs = Inputs.of_working_folder(but=folder)

        def evaluate(x: Array, index: int) -> float:
            with inputs.copied_to(folder / str(index + 1)) as own:
                return read_value(*_output(inputs.adapted(self._arguments(x)), self.timeout, own))

        return Instance(evaluate)

    def _arguments(self, x: Array) -> list[str]:
        numbers = list(map(str, self.space.values(x)))
        if self._placeholders.isdisjoint(self.space.names):
            return [*self._words, *numbers]
        by_name = dict(zip(self.space.names, numbers, strict=True))
        return [_PLACEHOLDER.sub(lambda found: by_name.get(found[1], found[0]), word) for word in self._words]


def _is_program(path: Path) -> bool:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):  # noqa: PTH113 (a long argument is no error)
        return False
    with path.open("rb") as file:
        return path.suffix.lower() in _SCRIPTS or file.read(4).startswith(_PROGRAM_STARTS)


def _is_script(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix.lower() in _SCRIPTS or file.read(2) == b"#!"


def read_value(stdout: str, stderr: str = "") -> float:
    """The number on the last line that is not empty."""
    lines = [line.strip() for line in stdout.splitlines() if line.strip()]
    if not lines:
        raise _failure("The program printed nothing", stderr)
    text = lines[-1].replace("\N{MINUS SIGN}", "-")
    if not _NUMBER.fullmatch(text):
        hint = ". A comma could mark decimals or thousands: print 1500 or 1.5" if "," in text else ""
        hint = hint or ". Print the value alone on its last line"
        raise _failure(f"The program's last line is not one number: {lines[-1][:200]!r}{hint}", stderr)
    return float(text.lower().replace("d", "e"))


def _output(arguments: list[str], timeout: float | None, folder: Path | None = None) -> tuple[str, str]:
    # Files, not pipes: a child left in the background would hold a pipe open.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        try:
            group = ProcessGroup(arguments, stdout=stdout, stderr=stderr, cwd=folder, env=user_environment())
        except OSError as error:
            hint = "Does its first line name an interpreter (#!), with a Unix line end?"
            raise _failure(f"The program cannot be started ({describe(error)}). {hint}", "") from None
        try:
            code = group.process.wait(timeout)
        except subprocess.TimeoutExpired:
            group.kill()
            cause = f"The program passed problem.timeout={timeout:g} seconds"
            raise _failure(cause, _tail(stderr, _STDERR_BYTES)) from None
        group.release()
        if code in (-signal.SIGTERM, -signal.SIGKILL, 128 + signal.SIGTERM, 128 + signal.SIGKILL):
            time.sleep(1)  # in a pre-emption our own signal is on its way, and this is no result to journal
        if code:
            raise _failure(f"The program {describe_exit(code)}", _tail(stderr, _STDERR_BYTES))
        return _tail(stdout, _OUTPUT_BYTES), _tail(stderr, _STDERR_BYTES)


def _tail(file: IO[bytes], size: int) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - size))
    return file.read().decode("utf-8-sig", errors="replace")


def _failure(cause: str, stderr: str) -> EvaluationError:
    """The first line is what a terminal shows. All of stderr follows it."""
    lines = stderr.strip().splitlines()
    summary = f"{cause}; stderr: {lines[-1].strip()}" if lines else cause
    return EvaluationError("\n".join([summary, *lines]) if len(lines) > 1 else summary)
