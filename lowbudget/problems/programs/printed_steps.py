"""A program's progress: each time that it prints its first objective is a step."""

import codecs
import os
import re
import subprocess
import time
from typing import IO, Any

from lowbudget.core.goal import Goal
from lowbudget.core.steps import progress, progress_made
from lowbudget.problems.programs.printed import lone_number, named_outputs, plain_text
from lowbudget.system import host

UNBUFFERED = {"PYTHONUNBUFFERED": "1"}
_SHORTEST_WAIT, _LONGEST_WAIT = 0.005, 0.2
_CHUNK_BYTES = 2**20
_MAX_OBJECT_LINES = 1000


class PrintedSteps:
    """Follows the file that a running program prints into."""

    def __init__(self, goal: Goal, stdout: IO[bytes]) -> None:
        self._objective, self._steps, self._stdout = goal.objective, goal.steps or 0, stdout
        self._decoder = codecs.getincrementaldecoder("utf-8-sig")("replace")
        self._offset, self._count, self._unfinished = 0, 0, ""
        self._object: list[str] = []
        """The lines of a JSON object that is not closed yet."""
        self._outputs: dict[str, Any] = {}

    def follow(self, process: subprocess.Popen[bytes], timeout: float | None) -> int:
        """Like `process.wait`, but it raises `Stopped` if the program is not worth finishing."""
        began = time.monotonic()
        while process.poll() is None:
            seconds = time.monotonic() - began
            if timeout and seconds > timeout:
                raise subprocess.TimeoutExpired(process.args, timeout)
            if not self._read(process):
                time.sleep(min(_LONGEST_WAIT, _SHORTEST_WAIT + seconds / 200))
        end = os.fstat(self._stdout.fileno()).st_size
        while self._offset < end and self._read(process):
            pass
        self._take(self._unfinished, process)
        return process.returncode

    def _read(self, process: subprocess.Popen[bytes]) -> bool:
        chunk = host.read_at(self._stdout, _CHUNK_BYTES, self._offset)
        self._offset += len(chunk)
        *lines, rest = re.split("[\r\n]", self._unfinished + self._decoder.decode(chunk))
        self._unfinished = rest[-_CHUNK_BYTES:]
        for line in lines:
            self._take(line, process)
        return len(chunk) == _CHUNK_BYTES

    def _take(self, line: str, process: subprocess.Popen[bytes]) -> None:
        if (report := self._report_in(plain_text(line))) is None:
            return
        self._count += 1
        if self._count != self._steps + 1:  # That one is the closing print.
            (progress if process.poll() is None else progress_made)(report)

    def _report_in(self, line: str) -> object:
        """It has the latest value of every other output too."""
        if self._objective in (None, "value") and (number := lone_number(line)) is not None:
            return self._outputs | {"value": number} if self._objective else number
        if not self._objective:
            return None
        news = named_outputs(line)[0]
        if not news and (self._object or line.startswith("{")):
            self._object = [line] if line == "{" else [*self._object, line][-_MAX_OBJECT_LINES:]
            news = named_outputs("\n".join(self._object))[0] if line.endswith("}") else {}
        if news:
            self._object = []
            self._outputs |= news
        return self._outputs if isinstance(news.get(self._objective), int | float) else None
