import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env


def make(name):
    return gymnasium.make(f"lowbudget.problems.gym.removed:lowbudget/{name}").unwrapped


@pytest.mark.filterwarnings("error", "ignore:.*recommend using a symmetric and normalized space")
@pytest.mark.parametrize("name", ["Pendulum-v0", "NChain-v0", "GuessingGame-v0", "HotterColder-v0"])
def test_gymnasiums_checker_passes(name):
    check_env(make(name), skip_render_check=name == "Pendulum-v0")


def test_the_pendulum_moves_before_its_speed_is_limited():
    env = make("Pendulum-v0")
    env.reset(seed=0)
    env.state = np.array([0.0, 8.0])
    observation, *_ = env.step(np.float32([2]))
    assert env.state == pytest.approx([0.05 * (8 + 0.05 * 3 * 2), 8])
    assert observation[2] == 8


def test_the_chain_slips_one_time_in_five():
    env = make("NChain-v0")
    env.reset(seed=0)
    steps = [env.step(0)[:2] for _ in range(5000)]
    assert set(steps) == {(0, 2), (1, 0), (2, 0), (3, 0), (4, 0), (4, 10)}
    assert steps.count((0, 2)) / 5000 == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize(
    ("name", "guess", "outcome"),
    [
        ("GuessingGame-v0", 490, (1, 0, False)),
        ("GuessingGame-v0", 500, (2, 1, True)),
        ("GuessingGame-v0", 509, (3, 1, True)),
        ("HotterColder-v0", -750, (1, 0.25, False)),
        ("HotterColder-v0", 500, (2, 1, False)),
    ],
)
def test_hints_and_rewards_for_a_hidden_500(name, guess, outcome):
    env = make(name)
    assert env.reset(seed=0)[0] == 0
    env.target = 500.0
    assert env.step(np.float32([guess]))[:3] == outcome
