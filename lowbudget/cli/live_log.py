"""What W&B's process does for a command: it logs results as they reach the store, from whatever machine."""

import time
from collections.abc import Sequence
from functools import cached_property
from multiprocessing.connection import Connection
from pathlib import Path
from typing import cast

from lowbudget.components.spec import RunSpec
from lowbudget.core.errors import LowBudgetError, describe
from lowbudget.core.record import Ending, StoredRun
from lowbudget.store import frames, snapshots
from lowbudget.store.index import Index
from lowbudget.store.runs import Contents, Follower, Store
from lowbudget.store.sweeps import Sweep, read_sweeps
from lowbudget.tracking import client, offline, server
from lowbudget.tracking.copies import ComparisonCopy, Copy, copies_of, live_copies_of, sweep_key
from lowbudget.tracking.online import Upload
from lowbudget.tracking.options import WandbOptions
from lowbudget.tracking.replies import Remark, TrackingError

_LOOK_SECONDS = 1.0
_RETRY_SECONDS = 10.0
_LONGEST_PAUSE = 1800.0
_IDLE_SHARE = 10  # it rests so many times as long as reading or comparing took
_MAX_ERROR = 300


class LiveLog:
    """The public methods are those that `Tracker` calls."""

    def __init__(self, connection: Connection, scratch: Path, options: WandbOptions) -> None:
        self._connection, self._scratch, self._options = connection, scratch, options
        self._said: set[str] = set()
        self._recorded: dict[str, Path] = {}
        self._uploads: dict[Store, Upload] = {}
        self._stuck: TrackingError | None = None

    def serve(self) -> None:
        while True:
            method, arguments = self._connection.recv()
            try:
                answer = self._stuck or getattr(self, method)(*arguments)
            except Exception as error:  # the library's, of any kind
                answer = _ours(error)
            if method != "follow":
                self._connection.send(answer)

    def _say_once(self, text: str) -> None:
        if (topic := text.partition(":")[0]) not in self._said:
            self._said.add(topic)
            self._connection.send(Remark(text))

    @cached_property
    def _client(self) -> client.Client:
        return client.Client(self._scratch, self._options, self._say_once)

    def _upload(self, store: Store) -> Upload:
        if store not in self._uploads:
            self._uploads[store] = Upload(self._client, store, self._options)
        return self._uploads[store]

    def require_key(self) -> None:
        server.require_key()

    def record(self, copies: Sequence[Copy]) -> list[Path]:
        """Log them offline, and give their folders."""
        self._record(copies)
        self._client.end()
        return [self._recorded[offline.ending(copy)] for copy in copies]

    def _record(self, copies: Sequence[Copy]) -> None:
        self._client.has_time = lambda: True  # there is no server to wait for
        new = (copy for copy in copies if offline.ending(copy) not in self._recorded)
        calls = (
            (offline.ending(copy), (copy.wandb_id, copy.stamp, copy.content(), copy.labels)) for copy in new
        )
        self._recorded.update(self._client.map(client.log, calls))

    def send_sweep(self, sweep: Sweep, copies: Sequence[Copy], store: Store, contents: Contents) -> None:
        upload, (sweeps, _) = self._upload(store), read_sweeps(store)
        upload.send(copies, copies if len(sweep.run_ids) == 1 else ())
        shared = Index.of(store).contents(upload.shared_ids(sweeps) - contents.records.keys())
        contents = Contents(shared.records | contents.records, shared.places | contents.places)
        self._close_with(upload, upload.report(upload.shared_records(sweeps, contents), sweeps, contents))

    def send_store(
        self, copies: Sequence[Copy], alone: Sequence[Copy], store: Store, contents: Contents, force: bool
    ) -> None:
        self._client.is_hurried = False
        upload, (sweeps, _) = self._upload(store), read_sweeps(store)
        upload.send(copies, alone, force)
        self._close_with(upload, upload.report(list(contents.records.values()), sweeps, contents, force))

    def _close_with(self, upload: Upload, address: str) -> None:
        self._connection.send(Remark(f"W&B Report: {address}", "bold"))
        upload.delete_superseded()

    def follow(
        self, sweep: Sweep, store: Store, outdated: dict[str, float], campaign: RunSpec | None
    ) -> None:
        """Until the next call. `outdated` has, for each run that is made again, when it ended before."""
        arrivals, pause = _Arrivals(sweep, store, self._options, outdated, campaign), 0.0
        self._client.has_time = lambda: not self._connection.poll()
        while not self._connection.poll(min(pause, _LONGEST_PAUSE)):
            try:
                began, copies = time.monotonic(), arrivals.copies()
                rest = max(_LOOK_SECONDS, _IDLE_SHARE * (time.monotonic() - began))
                singles = [copy for copy in copies if not isinstance(copy, ComparisonCopy)]
                if self._options.mode == "offline":
                    self._record(offline.missing(singles, store))
                else:
                    self._upload(store).add(singles)
                    if address := arrivals.compare(copies, self._upload(store)):
                        self._say_once(f"W&B Report: {address}")
                pause = rest
            except Exception as error:  # the library's, of any kind
                if self._connection.poll():  # the sweep is over, and must not wait for the server twice
                    self._stuck = TrackingError(str(_ours(error)))
                elif self._options.mode == "online":
                    self._say_once(f"W&B is behind, and will be tried again: {_ours(error)}.")
                pause = max(_RETRY_SECONDS, 2 * pause)
        self._client.has_time = lambda: False


def _ours(error: Exception) -> LowBudgetError:
    if isinstance(error, LowBudgetError):
        return error
    return TrackingError(" ".join(describe(error).split())[:_MAX_ERROR].rstrip("."))


class _Arrivals:
    """What the store has of a sweep that is running."""

    def __init__(
        self,
        sweep: Sweep,
        store: Store,
        options: WandbOptions,
        outdated: dict[str, float],
        campaign: RunSpec | None,
    ) -> None:
        self._sweep, self._store, self._options = sweep, store, options
        self._outdated, self._campaign = outdated, campaign
        self._follower, self._contents = Follower(store), Contents()
        self._began, self._refresh = time.monotonic(), cast(float, options.refresh)
        self._comparison_due, self._compared = self._began + self._refresh, ""
        self._progress: tuple[int, list[Copy]] = (0, [])

    def copies(self) -> list[Copy]:
        sweep, options = self._sweep, self._options
        if self._campaign:
            path = cast(Path, self._campaign.journal)
            if (size := path.stat().st_size if path.exists() else 0) != self._progress[0]:
                result = _so_far(self._campaign, snapshots.read(path))
                self._progress = size, live_copies_of(result, sweep.started, options.labels, options.max_runs)
            return self._progress[1]
        for record, place in self._follower.news(("",)):
            if record.finished > self._outdated.get(record.run_id, 0):
                self._contents.note(record, place)
        key = sweep_key(sweep.sweep_id)
        return copies_of(key, sweep.run_ids, self._contents, options.labels, options.max_runs)

    def compare(self, copies: list[Copy], upload: Upload) -> str | None:
        """Gives the Report's address. Each comparison is a new W&B run, so they get rarer with time."""
        began, copy = time.monotonic(), next(iter(copies), None)
        if (
            not isinstance(copy, ComparisonCopy)
            or began < self._comparison_due
            or copy.stamp == self._compared
        ):
            return None
        self._comparison_due = began + self._refresh
        upload.add([copy])
        sweeps, _ = read_sweeps(self._store)
        progress = f"The latest sweep is still running, and has {len(copy.records):,} of its runs so far. "
        records = upload.shared_records(sweeps, self._contents)
        address = upload.report(records, sweeps, self._contents, remark=progress)
        upload.delete_superseded()
        now, self._compared = time.monotonic(), copy.stamp
        slower = min((now - self._began) / _IDLE_SHARE, _LONGEST_PAUSE)
        self._comparison_due = now + max(self._refresh, slower, _IDLE_SHARE * (now - began))
        return address


def _so_far(spec: RunSpec, kept: snapshots.Snapshot) -> StoredRun:
    """A campaign as it would be stored. It ends before the first pending trial, so that numbers stay."""
    from lowbudget.benchmark.result import Measures, result_of

    first_pending = min((each.id for each in kept.pending), default=None)
    kept.trials = {key: each for key, each in kept.trials.items() if key < (first_pending or key + 1)}
    history = kept.history(spec.problem.component.space, spec.problem.component.goal)
    result = result_of(spec, history, Ending("done"), Measures(inherited=len(kept.inherited(spec.own_id))))
    return cast(StoredRun, frames.decode(frames.encode(result)))
