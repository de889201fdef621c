"""The reference engine: a controller that steps gymnasium."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, cast

import numba
import numpy as np
from gymnasium import spaces

from lowbudget.core.space import Array
from lowbudget.problems.gym import network
from lowbudget.problems.gym.environments import Encoder, Env, fresh, steps
from lowbudget.problems.gym.episode import Engine, Episode
from lowbudget.problems.gym.jit import VECTOR, compiled
from lowbudget.problems.gym.suite import Environment

_UNITS, _BUFFER = numba.float64[:, ::1], numba.float64[::1]


class Controller:
    """A network as a function from an observation to an action. `rng` samples discrete actions."""

    def __init__(self, env: Env, weights: Array, rng: np.random.Generator) -> None:
        self._encode = Encoder(env.observation_space)
        self._actions: spaces.Discrete[Any] | spaces.Box = cast(Any, env.action_space)
        self._rng = rng
        self._z = np.empty(spaces.flatdim(self._actions))
        unpack = compiled(network.make_units, VECTOR, numba.int64, numba.int64)
        self._units = unpack(np.ascontiguousarray(weights, dtype=float), self._encode.size, len(self._z))
        self._act: Callable[[Array], Any]
        if isinstance(self._actions, spaces.Discrete):
            self._kernel = compiled(network.discrete_action, _UNITS, VECTOR, _BUFFER, numba.float64)
            self._act, self._first = self._sample, int(self._actions.start)
        else:
            self._kernel = compiled(network.box_action, _UNITS, VECTOR, VECTOR, VECTOR, _BUFFER)
            self._act = self._squash
            self._bounds = [bound.astype(float).ravel() for bound in (self._actions.low, self._actions.high)]

    def __call__(self, observation: Any) -> Any:
        action = self._act(self._encode(observation))
        if math.isnan(self._z[0]):
            raise ValueError("an observation must be finite")
        return action

    def _sample(self, inputs: Array) -> int:
        return self._first + self._kernel(self._units, inputs, self._z, self._rng.random())

    def _squash(self, inputs: Array) -> Any:
        self._kernel(self._units, inputs, *self._bounds, self._z)
        return self._z.astype(self._actions.dtype).reshape(self._actions.shape)


def play(env: Env, act: Callable[[Any], Any], seed: int) -> float:
    """The loss of one episode."""
    loss = 0.0
    for _, reward in steps(env, act, seed):  # from Python 3.12 on, `sum` rounds in another way
        loss -= reward
    return loss


def engine(environment: Environment, dim: int) -> Engine:
    def loss(episode: Episode, x: Array) -> float:
        seed, rng = episode.begin()
        with fresh(environment, seed) as env:
            return play(env, Controller(env, x, rng), seed)

    with fresh(environment, 0) as env:  # imports and compiles, before any clock starts
        Controller(env, np.zeros(dim), np.random.default_rng(0))
    return lambda episode: partial(loss, episode)
