"""The steps of a job, and the answers to them, as two files beside its result.

The job adds a line to `reports` for each step. The command writes into `verdict` the last step that it has
judged, and whether to go on. A job that gets no answer goes on, so none depends on the command.
"""

import json
import time
from contextlib import suppress
from pathlib import Path

from lowbudget.core.trial import Report, Trial
from lowbudget.evaluators.base import Recorder
from lowbudget.store.files import write_whole

_PATIENCE = 0.1
"""A job waits for an answer for at most this share of the time that its step took."""
_MAX_WAIT = 10.0
_PAUSE = 0.05


class Sender(Recorder):
    """The job's side. An answer that comes late stops it at its next step, unless that is the last."""

    def __init__(self, prefix: str, steps: int | None) -> None:
        self._reports, self._verdict = Path(f"{prefix}reports"), Path(f"{prefix}verdict")
        self._steps, self._since = steps, time.monotonic()

    def reported(self, trial: Trial, step: int, report: Report) -> bool:
        with self._reports.open("a") as file:
            file.write(json.dumps([step, report]) + "\n")
        if step == self._steps:
            return True
        deadline = time.monotonic() + min(_MAX_WAIT, _PATIENCE * (time.monotonic() - self._since))
        while True:
            judged, goes_on = json.loads(_contents(self._verdict) or "[0, true]")
            if judged >= step or not goes_on or (left := deadline - time.monotonic()) <= 0:
                self._since = time.monotonic()
                return goes_on
            time.sleep(min(left, _PAUSE))


class Receiver:
    """The command's side."""

    def __init__(self, trial: Trial, recorder: Recorder) -> None:
        self._trial, self._recorder = trial, recorder
        self._read: dict[str, int] = {}

    def pass_on(self, prefix: str) -> None:
        """Only the latest step is answered, since the job has gone past the others."""
        lines = _contents(Path(f"{prefix}reports")).split(b"\n")[:-1]
        verdict = None
        for step, report in map(json.loads, lines[self._read.get(prefix, 0) :]):
            verdict = [step, self._recorder.reported(self._trial, step, report)]
        if verdict:
            self._read[prefix] = len(lines)
            write_whole(Path(f"{prefix}verdict"), json.dumps(verdict).encode())


def _contents(path: Path) -> bytes:
    """Listing a folder makes a shared file system look again. One that is just being replaced is empty."""
    with suppress(OSError):
        if path in path.parent.iterdir():
            return path.read_bytes()
    return b""
