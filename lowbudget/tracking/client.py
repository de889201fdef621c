"""W&B's client in a process of its own, which can be ended at any moment whatever it is waiting for."""

import math
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from lowbudget.components.options import convert
from lowbudget.core.errors import LowBudgetError
from lowbudget.system.processes import ProcessGroup, worker_environment
from lowbudget.tracking import refusals
from lowbudget.tracking.messages import Project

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

# W&B's variables on how to reach its helper and the server.
# The others would add to what is sent, or redirect it.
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
    "WANDB__SERVICE_WAIT",
    "WANDB__STATS_COREWEAVE_METADATA_BASE_URL",
)
_FIXED = {
    "WANDB_ERROR_REPORTING": "false",
    "WANDB_MODE": "online",
    "WANDB_SILENT": "true",
    "WANDB_DOCKER": "",  # unset, the client asks Kubernetes for the image's name
    "WANDB_SAGEMAKER_DISABLE": "true",
}
_FOLDERS = ("TMPDIR", "WANDB_ARTIFACT_DIR", "WANDB_CACHE_DIR", "WANDB_DATA_DIR")


class TrackingError(LowBudgetError):
    """W&B failed, or took too long. The message is a clause, without a full stop."""


class Patience(NamedTuple):
    timeout: float
    """Seconds to wait for any one answer."""
    max_wait: float = 0.0
    """Seconds more if the server asks for a wait. W&B's client keeps to that, but does not say how long."""
    hurried: bool = False
    """If true, these hold for all answers together, plus a little for each, however slow the server is."""
    say: Callable[[str], None] = print


class Client:
    """Calls the functions that `process.serving` lists."""

    def __init__(self, connection: Connection, scratch: Path, patience: Patience) -> None:
        self.scratch = scratch
        self._connection, self._patience = connection, patience
        self._credit, self._grace = patience.timeout, patience.max_wait
        self._started = self._told_of_limit = False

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
            self._await_imports()
            with suppress(ConnectionError):  # `_receive` finds the process dead
                self._connection.send((number, name, arguments))
            waiting[number] = tag
        while waiting:
            yield self._answer(waiting)

    def start(self, project: Project) -> None:
        """Start W&B's helper. A busy machine takes long over that, which is no fault of the server."""
        self._await_imports()
        with suppress(ConnectionError):
            self._connection.send((0, "start", (str(self.scratch), project)))
        # W&B itself gives up after WANDB__SERVICE_WAIT, and says so.
        if not self._arrives(_START_SECONDS + _service_wait()):
            raise TrackingError("its background process did not start")
        if error := self._receive()[2]:
            raise TrackingError(error)

    def _await_imports(self) -> None:
        if not self._started:
            if not self._arrives(_START_SECONDS + _service_wait()):
                raise TrackingError("its client did not start. On a busy machine, raise WANDB__SERVICE_WAIT")
            self._started = self._receive()

    def _answer(self, waiting: dict[int, T]) -> tuple[T, Any]:
        began, timeout = time.monotonic(), self._patience.timeout
        is_prompt = self._arrives(min(self._credit, timeout))
        if not is_prompt:
            self._sit_out_rate_limit()
        number, result, error = self._receive()
        if error:
            raise TrackingError(error)
        if self._patience.hurried and is_prompt:
            self._credit += _SECONDS_EARNED - (time.monotonic() - began)
        elif self._patience.hurried:
            self._grace -= time.monotonic() - began
        return waiting.pop(number), result

    def _sit_out_rate_limit(self) -> None:
        timeout, max_wait, _, say = self._patience
        if time.time() - refusals.last_rate_limit(self.scratch) > timeout + max_wait:
            raise TrackingError(f"the server did not answer within wandb.timeout={timeout:g} seconds")
        if self._grace > 0 and not self._told_of_limit:
            self._told_of_limit = True
            say(f"W&B's rate limit asks for a wait. Waiting up to wandb.max_wait={max_wait:g} seconds.")
        if not self._arrives(self._grace):
            raise TrackingError(f"its rate limit did not lift within wandb.max_wait={max_wait:g} seconds")

    def _arrives(self, seconds: float) -> bool:
        return self._connection.poll(min(max(seconds, 0), _DAY))

    def _receive(self) -> Any:
        try:
            return self._connection.recv()
        except (EOFError, ConnectionError):
            raise TrackingError("its client ended unexpectedly") from None


@contextmanager
def client(scratch: Path, patience: Patience) -> Iterator[Client]:
    """A client that writes only to the folder `scratch`."""
    with ExitStack() as stack:
        ours, theirs = Pipe()
        stack.enter_context(ours)
        with theirs:
            group = ProcessGroup(
                [sys.executable, "-P", "-c", _BOOTSTRAP, str(theirs.fileno()), *sys.path],
                pass_fds=[theirs.fileno()],
                env=_environment(scratch, patience),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        stack.callback(_end, group, ours)
        yield Client(ours, scratch, patience)


def _service_wait() -> float:
    return convert("WANDB__SERVICE_WAIT", os.environ.get("WANDB__SERVICE_WAIT", 0), float)


def _environment(scratch: Path, patience: Patience) -> dict[str, str]:
    kept = {
        name: value
        for name, value in worker_environment().items()
        if name in _CONNECTING or not name.startswith(("WANDB_", "SLURM_"))
    }
    # By default W&B gives a question up after 19 seconds, even if the server has asked it to wait longer.
    kept.setdefault("WANDB_HTTP_TIMEOUT", str(math.ceil(min(patience.timeout + patience.max_wait, _DAY)) + 1))
    return kept | _FIXED | dict.fromkeys(_FOLDERS, os.fspath(scratch))


def _end(group: ProcessGroup, connection: Connection) -> None:
    """Hanging up makes the process end its helper and itself. Killing is for one that does not."""
    connection.close()
    try:
        with suppress(subprocess.TimeoutExpired):
            group.process.wait(_END_SECONDS)
    finally:
        group.kill()
