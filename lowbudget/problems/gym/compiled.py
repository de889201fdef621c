"""The compiled engine. It draws what gymnasium's environments would, and needs no gymnasium."""

from collections.abc import Callable

import numpy as np

from lowbudget.core.space import Array
from lowbudget.problems.gym import dynamics
from lowbudget.problems.gym.episode import Engine, Episode, Loss
from lowbudget.problems.gym.jit import VECTOR, compiled
from lowbudget.problems.gym.suite import GymTask

_DECK = np.minimum(np.arange(1.0, 14.0), 10)
_MOST_DRAWN_CARDS = 40


def _acrobot_start(rng: np.random.Generator) -> Array:
    state = rng.uniform(-0.1, 0.1, 4).astype(np.float32)
    angles = [function(angle) for angle in state[:2] for function in (np.cos, np.sin)]
    return np.array([*state, *angles], dtype=float)


def _cards(rng: np.random.Generator) -> Array:
    hands = rng.choice(_DECK, 4)
    # gymnasium now draws a suit and a face for its picture of the dealer's card.
    rng.choice(4)
    if hands[0] == 10:
        rng.choice(3)
    return np.concatenate((hands, rng.choice(_DECK, _MOST_DRAWN_CARDS)))


# All that each environment draws from its generator during an episode.
_CHANCE: dict[str, Callable[[np.random.Generator], Array]] = {
    "acrobot": _acrobot_start,
    "blackjack": _cards,
    "cart_pole": lambda rng: rng.uniform(-0.05, 0.05, 4),
    "guessing_game": lambda rng: rng.uniform(-1000, 1000, 1),
    "hotter_colder": lambda rng: rng.uniform(-1000, 1000, 1),
    "mountain_car": lambda rng: rng.uniform(-0.6, -0.4, 1),
    "mountain_car_continuous": lambda rng: rng.uniform(-0.6, -0.4, 1),
    "n_chain": lambda rng: rng.random(1000),
    "pendulum": lambda rng: rng.uniform((-np.pi, -1), (np.pi, 1)),
}


def kernel(name: str) -> Callable[[Array, Array, Array], float]:
    """A function of `dynamics`, compiled."""
    return compiled(getattr(dynamics, name), VECTOR, VECTOR, VECTOR)


def engine(task: GymTask) -> Engine:
    rewards, draw = kernel(str(task.dynamics)), _CHANCE[str(task.dynamics)]

    def prepare(episode: Episode) -> Loss:
        env_seed, actions = episode.begin()
        chance, uniforms = draw(np.random.default_rng(env_seed)), actions.random(task.environment.max_steps)
        return lambda x: 0.0 - rewards(np.ascontiguousarray(x, dtype=float), chance, uniforms)

    return prepare
