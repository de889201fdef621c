"""W&B's client in a process of its own, which can be ended at any moment whatever it is waiting for."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

from lowbudget.core.errors import LowBudgetError
from lowbudget.core.processes import ProcessGroup, worker_environment

T = TypeVar("T")

# This halves the time to a first run. wandb imports NumPy and pandas if it can, and needs neither.
_BOOTSTRAP = """
import gc, sys
gc.disable()
sys.modules["numpy"] = sys.modules["pandas"] = None
descriptor, sys.path[:], sys.argv[1:] = int(sys.argv[1]), sys.argv[2:], []
from lowbudget.tracking.process.serving import serve
gc.freeze()
gc.enable()
serve(descriptor)
"""
_START_SECONDS = 120.0  # importing from a cold shared file system
_END_SECONDS = 1.0
_DAY = 86_400
_SECONDS_EARNED = 2.0

# W&B's variables on how to reach the server. The others would add to what is sent, or redirect it.
_CONNECTING = (
    "WANDB_API_KEY",
    "WANDB_APP_URL",
    "WANDB_BASE_URL",
    "WANDB_CONFIG_DIR",
    "WANDB_CREDENTIALS_FILE",
    "WANDB_HTTP_PROXY",
    "WANDB_HTTP_TIMEOUT",
    "WANDB_HTTPS_PROXY",
    "WANDB_IDENTITY_TOKEN_FILE",
    "WANDB_INSECURE_DISABLE_SSL",
    "WANDB_ORGANIZATION",
    "WANDB__EXTRA_HTTP_HEADERS",
    "WANDB__PROXIES",
    "WANDB__STATS_COREWEAVE_METADATA_BASE_URL",
)
_FIXED = {
    "WANDB_ERROR_REPORTING": "false",
    "WANDB_SILENT": "true",
    "WANDB_DOCKER": "",  # unset, the client asks Kubernetes for the image's name, even offline
    "WANDB_SAGEMAKER_DISABLE": "true",
}
_FOLDERS = ("TMPDIR", "WANDB_ARTIFACT_DIR", "WANDB_CACHE_DIR", "WANDB_DATA_DIR")


class TrackingError(LowBudgetError):
    """W&B failed, or took too long. The message is a clause, without a full stop."""


class Client:
    """Calls the functions that `process.serving` lists.

    It waits `timeout` seconds for any one answer. A `hurried` one waits no longer than that in all,
    plus a little for each answer, so that a slow server cannot hold it up either.
    """

    def __init__(self, connection: Connection, scratch: Path, timeout: float, hurried: bool) -> None:
        self.scratch = scratch
        self._connection, self._timeout, self._hurried = connection, timeout, hurried
        self._credit = timeout
        self._started = False

    def call(self, name: str, *arguments: object) -> Any:
        return next(self.map(name, [(None, arguments)]))[1]

    def map(
        self, name: str, calls: Iterable[tuple[T, tuple[object, ...]]], at_once: int = 1
    ) -> Iterator[tuple[T, Any]]:
        """Each call's tag and its result, as they end. `calls` is read while earlier ones run."""
        waiting: dict[int, T] = {}
        for number, (tag, arguments) in enumerate(calls):
            if len(waiting) == at_once:
                yield self._answer(waiting)
            if not self._started:
                self._started = self._receive(_START_SECONDS)
            with suppress(ConnectionError):  # `_receive` finds the process dead
                self._connection.send((number, name, arguments))
            waiting[number] = tag
        while waiting:
            yield self._answer(waiting)

    def _answer(self, waiting: dict[int, T]) -> tuple[T, Any]:
        began = time.monotonic()
        number, result, error = self._receive(min(self._credit, self._timeout))
        if error:
            raise TrackingError(error)
        if self._hurried:
            self._credit += _SECONDS_EARNED - (time.monotonic() - began)
        return waiting.pop(number), result

    def _receive(self, seconds: float) -> Any:
        try:
            if self._connection.poll(min(max(seconds, 0), _DAY)):
                return self._connection.recv()
        except (EOFError, ConnectionError):
            raise TrackingError("its client ended unexpectedly") from None
        raise TrackingError(f"it did not get through within wandb.timeout={self._timeout:g} seconds")


@contextmanager
def client(folder: Path | None, online: bool, timeout: float, hurried: bool = False) -> Iterator[Client]:
    """A client that writes only to a scratch folder within `folder`, and leaves nothing behind."""
    with ExitStack() as stack:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
            _remove_abandoned(folder)
        scratch = Path(tempfile.mkdtemp(prefix=".scratch-", dir=folder)).absolute()
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        ours, theirs = Pipe()
        stack.enter_context(ours)
        with theirs:
            group = ProcessGroup(
                [sys.executable, "-P", "-c", _BOOTSTRAP, str(theirs.fileno()), *sys.path],
                pass_fds=[theirs.fileno()],
                env=_environment(scratch, online),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        stack.callback(_end, group, ours)
        yield Client(ours, scratch, timeout, hurried)


def _environment(scratch: Path, online: bool) -> dict[str, str]:
    kept = {
        name: value
        for name, value in worker_environment().items()
        if name in _CONNECTING or not name.startswith(("WANDB_", "SLURM_"))
    }
    mode = "online" if online else "offline"
    return kept | _FIXED | dict.fromkeys(_FOLDERS, os.fspath(scratch)) | {"WANDB_MODE": mode}


def _end(group: ProcessGroup, connection: Connection) -> None:
    """Hanging up makes the process end its helper and itself. Killing is for one that does not."""
    connection.close()
    try:
        with suppress(subprocess.TimeoutExpired):
            group.process.wait(_END_SECONDS)
    finally:
        group.kill()


def _remove_abandoned(folder: Path) -> None:
    """The scratch folders of commands that were killed."""
    for scratch in folder.glob(".scratch-*"):
        with suppress(OSError):
            if time.time() - scratch.stat().st_mtime > _DAY:
                shutil.rmtree(scratch)
