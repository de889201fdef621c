import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import softmax

from lowbudget.problems.gym import network
from lowbudget.problems.gym.stepping import Controller
from tests.problems.gym.own_envs import Fixed


def outputs(x, observation, count):
    z = np.empty(count)
    network.forward(network.unpack(np.array(x), len(observation), count), np.array(observation), z)
    return z


def test_worked_example():
    x, observation = [1.76, 0.4, 0.98, 2.24, 1.87, -0.98, 0.95, -0.15], [-0.546875, -0.015625]
    assert outputs(x, observation, 1)[0] == pytest.approx(0.5172838459603277, abs=1e-15)
    assert Controller(Fixed(spaces.Box(-1, 1, (2,))), x, None)(observation) == np.float32(0.47560096)


@given(st.integers(1, 5), st.integers(1, 3), st.integers(1, 4), st.integers(0, 1000))
def test_outputs_follow_the_formula(n, factor, m, seed):
    rng, h = np.random.default_rng(seed), n * factor
    b, w, v, o = (rng.standard_normal(shape) for shape in (h, (n, h), (h, m), n))
    expected = np.tanh((o @ w + b) / n**0.5) @ v / h**0.5
    x = np.concatenate((b, w.ravel(), v.ravel()))
    np.testing.assert_allclose(outputs(x, o, m), expected, rtol=0, atol=1e-14)


@given(st.floats(-30, 30, allow_subnormal=False))
def test_tanh_keeps_its_digits_at_every_size(bias):
    assert outputs([bias, 0.0, 1.0], [0.0], 1)[0] == pytest.approx(np.tanh(bias), rel=1e-14, abs=0)


@given(arrays(float, 12, elements=st.floats(allow_nan=False, allow_infinity=False)))
def test_any_finite_weights_give_valid_actions(x):
    for actions in (spaces.Discrete(3, start=-1), spaces.Box(-0.1, 0.3, (3, 1), np.float64)):
        act = Controller(Fixed(spaces.Box(-9, 9, (2,)), actions), x, np.random.default_rng(0))
        assert actions.contains(act([8.0, -8.0]))


def test_discrete_actions_are_sampled_from_the_softmax():
    x = [30.0, 0.0, 1.0, -1.0, 0.5]
    act = Controller(Fixed(actions=spaces.Discrete(3)), x, np.random.default_rng(0))
    shares = np.bincount([act([0.0]) for _ in range(10_000)]) / 10_000
    np.testing.assert_allclose(shares, softmax([1.0, -1.0, 0.5]), atol=0.015)


@pytest.mark.parametrize(("observation", "message"), [([1.0, 2.0], "has 2 numbers"), ([np.nan], "finite")])
def test_a_bad_observation_is_an_error(observation, message):
    with pytest.raises(ValueError, match=message):
        Controller(Fixed(actions=spaces.Discrete(2)), np.ones(4), np.random.default_rng(0))(observation)
