"""What a row of the benchmark is, and the ways of taking a cost."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

LOWBUDGET = [sys.executable, "-m", "lowbudget"]

# A child's peak memory starts at its parent's, so a small process stands between it and the benchmark.
_WATCHER = """
import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, time.perf_counter() - began)
sys.exit(status != 0)
"""


@dataclass(order=True)
class Cost:
    seconds: float = 0.0
    """CPU time, with that of child processes."""
    megabytes: float = 0.0
    """The peak of a command's largest process. It is not known for a call in this process."""
    waited: float = 0.0
    """Seconds by the clock on the wall."""


Work = Callable[[int, Path], Cost]
"""Does a job of some size in an empty folder. Its preparation is no part of the cost."""


class Peer(NamedTuple):
    """Another way to do the same job."""

    name: str
    work: Work
    target: float | None = 0.5
    """The most that our time may be, as a share of the peer's."""
    memory_target: float | None = None
    most: int = sys.maxsize
    """It is not timed on anything larger, which would take too long."""


class Row(NamedTuple):
    name: str
    unit: str
    sizes: tuple[int, ...]
    """A small size, the usual one and ten times that, unless the job has only one."""
    work: Work
    peer: Peer | None = None
    power: int = 1
    """The job itself grows with this power of its size, as when each point is chosen from all before it."""
    measure: str = "seconds"
    """Which field of `Cost` counts."""
    most_megabytes: float | None = None


@contextmanager
def clock() -> Iterator[Cost]:
    """The cost of a block in this process, which is filled in as it ends."""
    cost, began, wall = Cost(), time.process_time(), time.perf_counter()
    yield cost
    cost.seconds, cost.waited = time.process_time() - began, time.perf_counter() - wall


def command(folder: Path, *words: object, env: dict[str, str] | None = None) -> Cost:
    """The cost of a program from its start to its exit."""
    watched = [sys.executable, "-S", "-c", _WATCHER, *map(str, words)]
    done = subprocess.run(watched, cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{words} failed: {done.stderr}")
    return Cost(*map(float, done.stdout.split()))
