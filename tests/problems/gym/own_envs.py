"""Environments as users write them, faults included."""

import itertools
import random

import gymnasium
import numpy as np
from gymnasium import spaces

UNIT = spaces.Box(-1, 1, (1,))
_episodes = itertools.count()


class Slide(gymnasium.Env):
    """Push a point to the origin."""

    def __init__(self, gain=1.0):
        self.observation_space, self.action_space, self.gain = spaces.Box(-99, 99, (1,)), UNIT, gain

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.position = self.start()
        return np.array([self.position], np.float32), {}

    def start(self):
        return self.np_random.uniform(-2, 2)

    def step(self, action):
        self.position += self.gain * float(action[0])
        return np.array([self.position], np.float32), -abs(self.position), False, False, {}


class Remembers(Slide):
    position = 1.0

    def start(self):
        return self.position


class UsesGlobalGenerators(Slide):
    def start(self):
        return np.random.uniform() + random.random()


class SpoilsItsArgument(Slide):
    def __init__(self, starts):
        super().__init__()
        self.starts = starts

    def start(self):
        return self.starts.pop()


class CountsGlobally(Slide):
    def start(self):
        return next(_episodes) % 97 / 10


class Fixed(gymnasium.Env):
    """Has the spaces and shows the observation that it is given, and checks the actions."""

    def __init__(self, observations=UNIT, actions=UNIT, shown=None, reward=1.0):
        self.observation_space, self.action_space = observations, actions
        self.shown, self.reward = shown, reward

    def reset(self, *, seed=None, options=None):
        return self.observation_space.sample() if self.shown is None else self.shown, {}

    def step(self, action):
        assert self.action_space.contains(action)
        return self.reset()[0], self.reward, False, False, {}


for cls in (Slide, Remembers, UsesGlobalGenerators, SpoilsItsArgument, CountsGlobally, Fixed):
    gymnasium.register(f"{cls.__name__}-v0", cls, max_episode_steps=5)
gymnasium.register("Endless-v0", Slide)
