"""Keeping what C code and other programs write from the user's terminal."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_TURN = threading.RLock()


@contextmanager
def without_stderr() -> Iterator[None]:
    """This holds for all threads, so it is for short stretches."""
    with _TURN, ExitStack() as stack:
        if sys.__stderr__:  # a program without a console has none
            stack.callback(os.close, original := os.dup(2))
            stack.callback(os.dup2, original, 2)
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), 2)
        yield
