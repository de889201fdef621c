"""W&B during a sweep. A process of its own follows the store, so that it can neither slow nor lose a run."""

import os
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from lowbudget.cli import terminal
from lowbudget.cli.following import Assignment, serve
from lowbudget.system.processes import Child, worker_environment

_DELAY_SECONDS = 2.0  # a sweep that is over by then is logged afterwards just as soon
_END_SECONDS = 5.0


@contextmanager
def followed(assignment: Assignment) -> Iterator[None]:
    """What the follower has not sent when the block ends is sent afterwards, as ever, from the store."""
    is_over = threading.Event()
    thread = threading.Thread(target=_accompany, args=(assignment, is_over), daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()


def _accompany(assignment: Assignment, is_over: threading.Event) -> None:
    if is_over.wait(_DELAY_SECONDS):
        return
    follower = Child(serve, env=worker_environment(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    ours = follower.connection
    try:
        os.setpriority(os.PRIO_PROCESS, follower.process.pid, os.nice(0) + 10)
        ours.send(assignment)
        while not is_over.is_set():
            if ours.poll(0.05):
                terminal.say(ours.recv())
    except (EOFError, ConnectionError):
        terminal.say("W&B's live copy has stopped. It gets the results when the sweep ends.")
    finally:
        ours.close()
        follower.process.terminate()  # it tidies up first
        with suppress(subprocess.TimeoutExpired):
            follower.process.wait(_END_SECONDS)
        follower.kill()
