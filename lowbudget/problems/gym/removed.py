"""The paper's environments that gymnasium no longer has. Importing this module registers them."""

from typing import Any, ClassVar, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.classic_control.pendulum import PendulumEnv

Step = tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]


class Pendulum(PendulumEnv):
    """Pendulum-v0, which moves at the new speed before it limits it. v1 limits it first."""

    max_speed: Any

    def step(self, u: Any) -> Step:
        limit, self.max_speed = self.max_speed, np.inf
        _, reward, *rest = super().step(u)  # type: ignore[no-untyped-call]
        self.max_speed = limit
        self.state[1] = min(max(self.state[1], -limit), limit)
        return self._get_obs(), reward, *rest  # type: ignore[no-untyped-call]


class NChain(gymnasium.Env[Any, Any]):
    """Five states in a row. Action 0 advances, and earns 10 at the end; action 1 returns, and earns 2.

    One action in five slips, and has the other's effect.
    """

    def __init__(self) -> None:
        self.observation_space = spaces.Discrete(5)
        self.action_space = spaces.Discrete(2)
        self.state = 0

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.state = 0
        return self.state, {}

    def step(self, action: int) -> Step:
        back = bool(action) != (self.np_random.random() < 0.2)
        reward = 2.0 if back else 10.0 if self.state == 4 else 0.0
        self.state = 0 if back else min(self.state + 1, 4)
        return self.state, reward, False, False, {}


class _HiddenNumber(gymnasium.Env[Any, Any]):
    """Guess a number in [-1000, 1000]. The hint is 0 at first, then 1 (too low), 2 (equal) or 3."""

    limit: ClassVar[float]

    def __init__(self) -> None:
        self.observation_space = spaces.Discrete(4)
        self.action_space = spaces.Box(-self.limit, self.limit, (1,), np.float32)
        self.target = 0.0

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.target = self.np_random.uniform(-1000, 1000)
        return 0, {}

    def _hint(self, guess: float) -> int:
        return 1 if guess < self.target else 2 if guess == self.target else 3


class GuessingGame(_HiddenNumber):
    """A guess less than 10 from the number earns 1 and ends the episode."""

    limit = 10_000.0

    def step(self, action: Any) -> Step:
        guess = float(action[0])
        found = abs(guess - self.target) < 10
        return self._hint(guess), float(found), found, False, {}


class HotterColder(_HiddenNumber):
    """Every guess earns up to 1, the more the nearer it is."""

    limit = 2000.0

    def step(self, action: Any) -> Step:
        guess = float(action[0])
        ratio = (min(guess, self.target) + self.limit) / (max(guess, self.target) + self.limit)
        return self._hint(guess), ratio * ratio, False, False, {}


gymnasium.register("lowbudget/Pendulum-v0", f"{__name__}:Pendulum", max_episode_steps=200)
gymnasium.register("lowbudget/NChain-v0", f"{__name__}:NChain", max_episode_steps=1000)
gymnasium.register("lowbudget/GuessingGame-v0", f"{__name__}:GuessingGame", max_episode_steps=200)
gymnasium.register("lowbudget/HotterColder-v0", f"{__name__}:HotterColder", max_episode_steps=200)
