"""What working side by side gains. These are times by the clock on the wall, so they need an idle machine."""

import time
import zlib
from pathlib import Path

import lowbudget
from benchmarks.speed.commands import ours
from benchmarks.speed.rows import Cost, Peer, Row, clock

_IN_FLIGHT = 8
_TURBO = ["optimizer=turbo", "problem=glob(bbob/*)", "seed=range(30)", "wandb=off"]


def _uneven(x: object) -> float:
    """Sleeps from 0.2 to 1.8 seconds."""
    time.sleep(seconds := 0.2 + 1.6 * zlib.crc32(repr(x).encode()) / 2**32)
    return seconds


def _in_flight(size: int, _: Path) -> Cost:
    """Scaled to evaluations that take one second on average."""
    with clock() as cost:
        result = lowbudget.minimize(_uneven, [(0, 1)] * 4, budget=size, parallel=_IN_FLIGHT)
    return Cost(waited=cost.waited / result.ys.mean())


ROWS = [
    Row(
        "waiting/workers",
        "runs",
        (720,),
        ours(*_TURBO, "workers=2"),
        Peer("one worker", ours(*_TURBO, "workers=1"), 1 / 1.8),
        measure="waited",
    ),
    Row(
        "waiting/parallel",
        "evaluations",
        (240,),
        _in_flight,
        Peer("one after another", lambda size, _: Cost(waited=size), 1 / 7),
        measure="waited",
    ),
]
