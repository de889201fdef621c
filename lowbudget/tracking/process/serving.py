"""The loop of W&B's process: calls come in on a connection, and each runs in a thread."""

import os
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import psutil

from lowbudget.core.errors import describe
from lowbudget.tracking.process import account, logging

_MAX_ERROR = 300


def _save_report(*arguments: Any) -> tuple[str, str]:
    from lowbudget.tracking.process import report  # slow to import, and of no use offline

    return report.save(*arguments)


_FUNCTIONS: dict[str, Any] = {
    "find_key": account.find_key,
    "sign_in": account.sign_in,
    "delete": account.delete,
    "start": logging.start,
    "log": logging.log,
    "save_report": _save_report,
}


def serve(descriptor: int) -> None:
    connection, sending = Connection(descriptor), threading.Lock()

    def answer(number: int, name: str, arguments: tuple[object, ...]) -> None:
        try:
            reply = number, _FUNCTIONS[name](*arguments), ""
        except Exception as error:  # the library's, of any kind
            reply = number, None, " ".join(describe(error).split())[:_MAX_ERROR].rstrip(".")
        with sending:
            connection.send(reply)

    with suppress(EOFError, ConnectionError):
        connection.send(True)
        while True:
            threading.Thread(target=answer, args=connection.recv()).start()
    _leave()


def _leave() -> None:
    """What has been answered is complete, so skip W&B's own teardown, which waits for the server."""
    for helper in psutil.Process().children():
        with suppress(psutil.Error):
            helper.kill()
            os.waitpid(helper.pid, 0)
    # The helper's socket is in /tmp, and not in the store, if the store's path is too long for one.
    if socket := os.environ.get("WANDB_SERVICE", "").partition("-unix-")[2]:
        with suppress(OSError):
            Path(socket).unlink()
            Path(socket).parent.rmdir()
    os._exit(0)
