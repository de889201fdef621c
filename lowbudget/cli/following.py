"""The process that sends a sweep's results to W&B as they reach the store, from whatever machine."""

import signal
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple, cast

from lowbudget.benchmark.result import Measures, result_of
from lowbudget.components.spec import RunSpec
from lowbudget.core.errors import describe
from lowbudget.core.record import Ending, StoredRun
from lowbudget.store import frames, journal
from lowbudget.store.runs import Contents, Follower, Store
from lowbudget.store.sweeps import Sweep, read_sweeps
from lowbudget.tracking import online
from lowbudget.tracking.client import TrackingError
from lowbudget.tracking.copies import ComparisonCopy, Copy, copies_of, live_copies_of, sweep_key
from lowbudget.tracking.options import Options

_LOOK_SECONDS = 1.0
_RETRY_SECONDS = 10.0
_LONGEST_PAUSE = 1800.0
_VISIT_SECONDS = 3600.0  # a client's scratch folder grows for as long as it lives
_IDLE_SHARE = 10  # the follower rests so many times as long as reading or comparing took


class Assignment(NamedTuple):
    sweep: Sweep
    store: Store
    options: Options
    outdated: dict[str, float]
    """The runs that are being made again, each with the time of its earlier result."""
    campaign: RunSpec | None


def serve(connection: Connection) -> None:
    """Runs until SIGTERM."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    said: set[str] = set()

    def say_once(text: str) -> None:
        if (topic := text.partition(":")[0]) not in said:
            said.add(topic)
            connection.send(text)

    following, pause = _Following(connection.recv(), say_once), _RETRY_SECONDS
    while True:
        try:
            following.visit()
            pause = _RETRY_SECONDS
        except Exception as error:  # whatever it was, the sweep's last upload names it if it lasts
            cause = str(error) if isinstance(error, TrackingError) else describe(error)
            say_once(f"W&B is behind, and will be tried again: {cause}.")
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)


class _Following:
    def __init__(self, assignment: Assignment, say: Callable[[str], None]) -> None:
        self._sweep, self._store, self._options, self._outdated, self._campaign = assignment
        self._say, self._follower, self._contents = say, Follower(self._store), Contents()
        self._began = time.monotonic()
        self._refresh = cast(float, self._options.refresh)
        self._comparison_due, self._compared = self._began + self._refresh, ""
        self._progress: tuple[int, list[Copy]] = (0, [])

    def visit(self) -> None:
        with online.upload(self._store, self._options, self._say, hurried=False) as upload:
            end = time.monotonic() + _VISIT_SECONDS
            while (began := time.monotonic()) < end:
                copies = self._read_campaign(self._campaign) if self._campaign else self._read_runs()
                rest = max(_LOOK_SECONDS, _IDLE_SHARE * (time.monotonic() - began))
                upload.add([copy for copy in copies if not isinstance(copy, ComparisonCopy)])
                if copies and isinstance(copies[0], ComparisonCopy):
                    self._compare(copies[0], upload)
                time.sleep(min(rest, _LONGEST_PAUSE))

    def _read_runs(self) -> list[Copy]:
        for record, place in self._follower.news(("",)):
            if record.finished > self._outdated.get(record.run_id, 0):
                self._contents.note(record, place)
        sweep, options = self._sweep, self._options
        return copies_of(
            sweep_key(sweep.sweep_id), sweep.run_ids, self._contents, options.labels, options.max_runs
        )

    def _compare(self, copy: ComparisonCopy, upload: online.Upload) -> None:
        """Each comparison is a new W&B run, so a long sweep makes them less and less often."""
        began = time.monotonic()
        if began < self._comparison_due or copy.stamp == self._compared:
            return
        self._comparison_due = began + self._refresh
        upload.add([copy])
        sweeps, _ = read_sweeps(self._store)
        progress = f"The latest sweep is still running, and has {len(copy.records):,} of its runs so far. "
        records = upload.shared_records(sweeps, self._contents)
        self._say(f"W&B Report: {upload.report(records, sweeps, self._contents, remark=progress)}")
        upload.delete_superseded()
        now, self._compared = time.monotonic(), copy.stamp
        slower = min((now - self._began) / _IDLE_SHARE, _LONGEST_PAUSE)
        self._comparison_due = now + max(self._refresh, slower, _IDLE_SHARE * (now - began))

    def _read_campaign(self, spec: RunSpec) -> list[Copy]:
        path = cast(Path, spec.journal)
        size = path.stat().st_size if path.exists() else 0
        if size != self._progress[0]:
            result, options = _so_far(spec, journal.read(path)), self._options
            copies = live_copies_of(result, self._sweep.started, options.labels, options.max_runs)
            self._progress = size, copies
        return self._progress[1]


def _so_far(spec: RunSpec, kept: journal.Kept) -> StoredRun:
    """A campaign as it would be stored. It ends before the first pending trial, so that numbers stay."""
    first_pending = min((each.id for each in kept.trials.values() if each.state == "pending"), default=None)
    kept.trials = {key: each for key, each in kept.trials.items() if key < (first_pending or key + 1)}
    history = kept.history(spec.problem.component.space, spec.problem.component.goal)
    result = result_of(spec, history, Ending("done"), Measures(inherited=len(kept.inherited(spec.own_id))))
    return cast(StoredRun, frames.decode(frames.encode(result)))
