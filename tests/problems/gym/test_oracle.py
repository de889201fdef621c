"""The controller and the episodes, against records of the paper's own code on gym 0.19.

`recorded.jsonl` has, for each environment, what Nevergrad's `GymMulti(control="neural")` at commit e353c7f7c
made of some weights: the output for one observation, and one episode with all that it drew by chance.
"""

import json
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from scipy.special import softmax

from lowbudget.problems.gym import compiled, environments, network
from lowbudget.problems.gym.problem import PaperTask
from lowbudget.problems.gym.stepping import Controller
from lowbudget.problems.gym.suite import TASKS

CASES = list(map(json.loads, Path(__file__).with_name("recorded.jsonl").read_text().splitlines()))
every_case = pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['env']}-{case['factor']}")


def make(case):
    task = TASKS[case["env"].lower()]
    if task.dynamics is None:
        pytest.importorskip("Box2D")
    return environments.make(task.environment)


def outputs(case, env, observation):
    inputs = environments.Encoder(env.observation_space)(observation)
    z = np.empty(TASKS[case["env"].lower()].shape.outputs)
    network.forward(network.unpack(np.array(case["weights"]), len(inputs), len(z)), inputs, z)
    return z


def probabilities(z):
    odds = z.copy()
    network.accumulate_odds(odds)
    return np.diff(odds, prepend=0) / odds[-1]


def chance(episode):
    """What the recorded environment drew, in the form that a compiled episode takes."""
    if "slips" in episode:
        return [0.1 if slip == "1" else 0.9 for slip in episode["slips"]]
    start = episode.get("start_state") or episode.get("cards") or [episode["target"]]
    is_acrobot = len(episode["last_observation"]) == 6
    return start + ([f(angle) for angle in start[:2] for f in (np.cos, np.sin)] if is_acrobot else [])


def reset(env, episode):
    """Put the environment where the recorded one started, and return the first observation."""
    inner = env.unwrapped
    if "randomstate_key" in episode:
        inner.np_random = np.random.RandomState(episode["randomstate_key"])
    elif "slips" in episode:
        inner.np_random = Mock(random=iter(chance(episode)).__next__)
    elif "cards" in episode:
        cards = iter(episode["cards"])
        inner.np_random = Mock(choice=lambda among: next(cards) if len(among) == 13 else among[0])
    else:
        start = episode.get("target") or episode["start_state"]
        is_mountain_car = "MountainCar" in env.spec.id
        drawn = start if "target" in episode else start[0] if is_mountain_car else np.array(start)
        inner.np_random = Mock(uniform=lambda *_, **__: drawn)
    observation, _ = env.reset()
    if "Acrobot" in env.spec.id:  # gymnasium rounds this start to float32, and gym did not
        inner.state = np.array(episode["start_state"])
    return observation


def replay(case, episode):
    """Returns the loss, the log-probability, and uniform numbers that select the recorded actions."""
    env = make(case)
    observation, loss, log_prob, uniforms = reset(env, episode), 0.0, 0.0, []
    act = Controller(env, case["weights"], Mock(random=lambda: uniforms[-1]))
    for step in range(episode["steps"]):
        uniforms.append(0.5)
        if "actions" in episode:
            wanted, chances = int(episode["actions"][step]), softmax(outputs(case, env, observation))
            uniforms[-1] = chances[:wanted].sum() + chances[wanted] / 2
            log_prob += np.log(chances[wanted])
        action = act(observation)
        assert "actions" not in episode or action == wanted
        observation, reward, terminated, truncated, _ = env.step(action)
        loss -= reward
        assert (terminated or truncated) == (step + 1 == episode["steps"])
    return loss, log_prob, uniforms


def test_every_environment_has_a_case():
    assert {case["env"].lower() for case in CASES} == set(TASKS)


@every_case
def test_outputs_and_actions(case):
    assert PaperTask(task=case["env"].lower(), neural_factor=case["factor"]).space.dim == case["dimension"]
    env = make(case)
    for point in case["policy"]:
        z = outputs(case, env, point["observation"])
        np.testing.assert_allclose(z, point["output"], rtol=0, atol=1e-12)
        if "action" in point:
            action = Controller(env, case["weights"], None)(point["observation"])
            np.testing.assert_array_max_ulp(action, np.float32(point["action"]), maxulp=1)
        else:
            np.testing.assert_allclose(probabilities(z), point["probabilities"], rtol=0, atol=1e-12)


@every_case
def test_episodes_on_both_engines(case):
    task = TASKS[case["env"].lower()]
    for episode in case["episodes"]:
        loss, log_prob, uniforms = replay(case, episode)
        assert loss == pytest.approx(episode["loss"], rel=0, abs=1e-3)
        assert log_prob == pytest.approx(episode.get("log_prob", 0), rel=0, abs=1e-5)
        if task.dynamics:
            uniforms += [0.5] * (task.environment.max_steps - len(uniforms))
            arguments = [np.array(part, float) for part in (case["weights"], chance(episode), uniforms)]
            rewards = compiled.kernel(task.dynamics)(*arguments)
            assert -rewards == pytest.approx(episode["loss"], rel=0, abs=1e-3)
