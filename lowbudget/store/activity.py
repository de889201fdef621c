"""Which runs are in flight. Each sweep's process says so in a file of its own, every few seconds."""

import os
import socket
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from lowbudget.store.files import patiently, unique_name, write_whole
from lowbudget.store.runs import Store
from lowbudget.system import host

_BEAT_SECONDS = 2.0
_SILENT_SECONDS = 120.0  # leaves room for a shared file system's caches, and for clocks that differ


class _Beat(msgspec.Struct):
    machine: str
    pid: int
    time: float
    run_ids: list[str]

    def is_alive(self) -> bool:
        import psutil

        if time.time() - self.time > _SILENT_SECONDS:
            return False
        if self.machine != _machine():
            return True
        try:
            process = psutil.Process(self.pid)
            return process.status() != psutil.STATUS_ZOMBIE and process.create_time() < self.time + 2
        except psutil.Error:
            return False


def _machine() -> str:
    """Equal for two processes only if a process id means the same to both."""
    return f"{socket.gethostname()} {host.pid_namespace()}"


class Heartbeat:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._path = store.root / "running" / f"{unique_name()}.json"
        self._due = time.monotonic() + _BEAT_SECONDS / 4

    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def beat(self, run_ids: list[str]) -> None:
        write_whole(self._path, msgspec.json.encode(_Beat(_machine(), os.getpid(), time.time(), run_ids)))
        self._due = time.monotonic() + _BEAT_SECONDS

    def others(self) -> set[str]:
        """The runs that other processes are making."""
        return running(self._store, but=self._path)

    def stop(self) -> None:
        patiently(lambda: self._path.unlink(missing_ok=True))


def running(store: Store, but: Path | None = None) -> set[str]:
    """The ids of the runs in flight. The files of dead processes are removed on the way."""
    run_ids: set[str] = set()
    for path in (store.root / "running").glob("[!.]*.json"):
        if path == but:
            continue
        # Its process may have just ended, or the store be read-only.
        with suppress(OSError, ValueError, msgspec.DecodeError):
            beat = msgspec.json.decode(patiently(path.read_bytes), type=_Beat)
            if beat.is_alive():
                run_ids.update(beat.run_ids)
            else:
                path.unlink()
    return run_ids
