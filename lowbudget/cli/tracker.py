"""W&B's client in a process of its own, one for a whole command. It can neither stall nor lose a run."""

import math
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lowbudget.cli import terminal
from lowbudget.core.errors import LowBudgetError
from lowbudget.system.processes import Child, worker_environment
from lowbudget.tracking.options import WandbOptions
from lowbudget.tracking.replies import Remark, TrackingError

_END_SECONDS = 1.0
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
    "WANDB_SILENT": "true",
    "WANDB_DOCKER": "",  # unset, the client asks Kubernetes for the image's name
    "WANDB_SAGEMAKER_DISABLE": "true",
}
_FOLDERS = ("TMPDIR", "WANDB_ARTIFACT_DIR", "WANDB_CACHE_DIR", "WANDB_DATA_DIR")


class Tracker(ExitStack):
    """Calls the methods of `LiveLog`. The process starts with the first call, and ends on exit."""

    def __init__(self, options: WandbOptions) -> None:
        super().__init__()
        self.options = options

    @cached_property
    def _connection(self) -> Connection:
        scratch = self.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
        child = Child(serve, env=_environment(scratch, self.options), quiet=True)
        self.callback(_end, child)
        child.connection.send((Path(scratch), self.options))
        return child.connection

    def call(self, method: str, *arguments: object) -> Any:
        """What the process has to say meanwhile is shown, and its error is raised."""
        connection = self._connection
        with suppress(ConnectionError):  # `_receive` finds the process dead
            connection.send((method, arguments))
        while isinstance(answer := _receive(connection), Remark):
            terminal.say(*answer)
        if isinstance(answer, LowBudgetError):
            raise answer
        return answer

    @contextmanager
    def meanwhile(self, method: str, *arguments: object) -> Iterator[None]:
        """A method that goes on until the next call, and gives no answer of its own."""
        is_over = threading.Event()

        def relay(connection: Connection) -> None:
            with suppress(EOFError, OSError):  # the next call finds the process dead
                connection.send((method, arguments))
                while not is_over.is_set():
                    if connection.poll(0.05):
                        terminal.say(*connection.recv())

        with ExitStack() as stack:
            with suppress(OSError):  # the next call tries to start the process again, and names the cause
                thread = threading.Thread(target=relay, args=[self._connection], daemon=True)
                thread.start()
                stack.callback(thread.join)
                stack.callback(is_over.set)
            yield


def _receive(connection: Connection) -> Any:
    try:
        return connection.recv()
    except (EOFError, ConnectionError):
        raise TrackingError("its client ended unexpectedly") from None


def serve(connection: Connection) -> None:
    from lowbudget.cli.live_log import LiveLog  # and W&B with it

    LiveLog(connection, *connection.recv()).serve()


def _environment(scratch: str, options: WandbOptions) -> dict[str, str]:
    kept = {
        name: value
        for name, value in worker_environment().items()
        if name in _CONNECTING or not name.startswith(("WANDB_", "SLURM_"))
    }
    # By default W&B gives a question up after 19 seconds, even if the server has asked it to wait longer.
    kept.setdefault("WANDB_HTTP_TIMEOUT", str(math.ceil(min(options.timeout + options.max_wait, 86_400)) + 1))
    return kept | _FIXED | {"WANDB_MODE": options.mode} | dict.fromkeys(_FOLDERS, scratch)


def _end(child: Child) -> None:
    """Hanging up makes the process end its helper and itself. Killing is for one that waits for a server."""
    child.connection.close()
    try:
        child.process.join(_END_SECONDS)
    finally:
        child.kill()
