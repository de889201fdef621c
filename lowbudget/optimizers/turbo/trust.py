"""A trust region's size, and the candidates within it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lowbudget.core.space import Array
from lowbudget.optimizers.gp.sampling import Offsets

Fill = Callable[[int, int, np.random.Generator], Offsets]
"""Draws so many points of the unit cube in so many dimensions."""

_MIN_SIDE, _MAX_SIDE = 2**-7, 1.6
_SUCCESSES_TO_GROW = 3
_MIN_GAIN = 1e-3
_CANDIDATES_PER_DIM, _MAX_CANDIDATES = 100, 5000
_MOVED_COORDINATES = 20


@dataclass
class Trust:
    """The side doubles after three successes in a row, and halves after `patience` failures in a row."""

    patience: int
    side: float = 0.8
    successes: int = 0
    failures: int = 0

    @property
    def collapsed(self) -> bool:
        return self.side < _MIN_SIDE

    def judge(self, value: float, best: float, points: int = 1) -> None:
        """Count a step whose `points` gave `value` at best, where the region's best had been `best`."""
        if value < best - _MIN_GAIN * abs(best):
            self.successes, self.failures = self.successes + 1, 0
        else:
            self.successes, self.failures = 0, self.failures + points
        if self.successes == _SUCCESSES_TO_GROW:
            self.side, self.successes = min(2 * self.side, _MAX_SIDE), 0
        elif self.failures >= self.patience:
            self.side, self.failures = self.side / 2, 0

    def candidates(self, centre: Array, lengths: Array, fill: Fill, rng: np.random.Generator) -> Offsets:
        """Offsets from `centre`, in a box shaped like the length scales and clipped to the unit cube."""
        dim = len(centre)
        reach = self.side / 2 * lengths / np.exp(np.log(lengths).sum() / dim)
        below, above = np.minimum(reach, centre), np.minimum(reach, 1 - centre)
        offsets = fill(min(_CANDIDATES_PER_DIM * dim, _MAX_CANDIDATES), dim, rng)
        offsets *= (below + above).astype(np.float32)
        offsets -= below.astype(np.float32)
        if dim > _MOVED_COORDINATES:
            # The published rule for a candidate that moves nowhere is left out: its chance is below e^-20.
            offsets *= rng.random(offsets.shape, dtype=np.float32) < _MOVED_COORDINATES / dim
        return offsets


def uniform(count: int, dim: int, rng: np.random.Generator) -> Offsets:
    return rng.random((count, dim), dtype=np.float32)


def sobol(count: int, dim: int, rng: np.random.Generator) -> Offsets:
    from scipy.stats.qmc import Sobol

    return Sobol(dim, seed=rng).random_base2((count - 1).bit_length())[:count].astype(np.float32)
