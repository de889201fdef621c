"""Independent random streams, all derived from a run's seed."""

from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    """What a stream is for. The numbers decide every stored result, so they never change."""

    OPTIMIZER = 0
    GLOBAL = 1
    EPISODE = 2
    TEST_EPISODE = 3
    FUNCTION = 4
    PROPOSAL = 5
    UNSEEN = 6
    INSTANCE = 7
    TYPICAL = 8


def generator(seed: int, stream: Stream, *keys: int) -> np.random.Generator:
    """The generator for one purpose. `keys` tell apart, say, the restarts of a run."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(stream, *keys)))


def library_seed(rng: np.random.Generator) -> int:
    """An integer for a library's own seed argument. Never 0, which some read as "use the clock"."""
    return int(rng.integers(1, 2**31 - 1))
