"""Stopping a sweep at a safe point when a signal asks for it."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from lowbudget.system import host


@contextmanager
def noting(*extra: signal.Signals) -> Iterator[list[int]]:
    """Collect Ctrl-C and its kin in a list, in place of acting on them. `nohup` keeps its effect."""
    received: list[int] = []
    wanted = [signal.SIGINT, signal.SIGTERM, *host.hang_ups(), *extra]
    earlier = {number: signal.signal(number, lambda number, _: received.append(number)) for number in wanted}
    try:
        yield received
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
