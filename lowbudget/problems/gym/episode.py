"""The episodes of a run. They depend on its seed, and never on the optimizer."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lowbudget.core.seeds import Stream, generator, library_seed
from lowbudget.core.space import Array

TEST_EPISODES = 23


class Episode(NamedTuple):
    """All the chance in one episode, as the key of a random stream."""

    seed: int
    stream: Stream
    keys: tuple[int, ...] = ()

    def begin(self) -> tuple[int, np.random.Generator]:
        """The seed to reset the environment with, and the generator that samples the actions."""
        rng = generator(self.seed, self.stream, *self.keys)
        return library_seed(rng), rng


Loss = Callable[[Array], float]
"""Minus the sum of the rewards that a controller with these weights earns in one episode."""

Engine = Callable[[Episode], Loss]


def paired_episode(seed: int) -> Episode:
    """The one episode of the paired protocol."""
    return Episode(seed, Stream.EPISODE)


def noisy_episode(seed: int, index: int) -> Episode:
    """The episode of the noisy protocol that follows `index` evaluations."""
    return Episode(seed, Stream.EPISODE, (index,))


def held_out_episode(seed: int, number: int) -> Episode:
    """A test episode, counted from 1. No search sees it."""
    return Episode(seed, Stream.TEST_EPISODE, (number,))
