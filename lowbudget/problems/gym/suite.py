"""The paper's environments, described without importing gymnasium or numba."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

_REMOVED = "lowbudget.problems.gym.removed:lowbudget/"


@dataclass(frozen=True)
class Environment:
    """What `gymnasium.make` is called with. Without `max_steps`, the registered limit holds."""

    id: str
    max_steps: int | None = None
    kwargs: Mapping[str, Any] = field(default_factory=dict)


class Shape(NamedTuple):
    """The sizes of a controller's input and output."""

    inputs: int
    outputs: int

    def dim(self, neural_factor: int) -> int:
        """The number of weights. Each hidden unit has a bias, and one weight an input and an output."""
        return neural_factor * self.inputs * (1 + self.inputs + self.outputs)


class GymTask(NamedTuple):
    """One of the paper's environments, and the name of its function in `dynamics`, if it has one."""

    environment: Environment
    shape: Shape
    dynamics: str | None


TASKS = {
    "mountaincarcontinuous-v0": GymTask(
        Environment("MountainCarContinuous-v0", 999), Shape(2, 1), "mountain_car_continuous"
    ),
    "mountaincar-v0": GymTask(Environment("MountainCar-v0", 200), Shape(2, 3), "mountain_car"),
    "pendulum-v0": GymTask(Environment(f"{_REMOVED}Pendulum-v0", 200), Shape(3, 1), "pendulum"),
    # A hand is over within 20 steps. Without `sab`, a two-card 21 is an ordinary 21, as it was in v0.
    "blackjack-v0": GymTask(Environment("Blackjack-v1", 20, {"sab": False}), Shape(3, 2), "blackjack"),
    "guessinggame-v0": GymTask(Environment(f"{_REMOVED}GuessingGame-v0", 200), Shape(4, 1), "guessing_game"),
    "hottercolder-v0": GymTask(Environment(f"{_REMOVED}HotterColder-v0", 200), Shape(4, 1), "hotter_colder"),
    "cartpole-v0": GymTask(Environment("CartPole-v1", 200), Shape(4, 2), "cart_pole"),
    "cartpole-v1": GymTask(Environment("CartPole-v1", 500), Shape(4, 2), "cart_pole"),
    "nchain-v0": GymTask(Environment(f"{_REMOVED}NChain-v0", 1000), Shape(5, 2), "n_chain"),
    "acrobot-v1": GymTask(Environment("Acrobot-v1", 500), Shape(6, 3), "acrobot"),
    "lunarlandercontinuous-v2": GymTask(Environment("LunarLanderContinuous-v3", 1000), Shape(8, 2), None),
}
