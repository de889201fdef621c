"""Compiled episodes against gymnasium's. A release that changes the dynamics fails these."""

import numpy as np
import pytest

from lowbudget.problems.gym.episode import noisy_episode
from lowbudget.problems.gym.problem import PaperTask
from lowbudget.problems.gym.suite import TASKS

COMPILED = [name for name, task in TASKS.items() if task.dynamics]
# A loss below these shows that an episode reached its goal, which few random controllers do.
GOALS = {
    "mountaincarcontinuous-v0": -50,
    "mountaincar-v0": 200,
    "guessinggame-v0": 0,
    "cartpole-v0": -199,
    "cartpole-v1": -499,
    "acrobot-v1": 500,
}


def engines(task, factor):
    fast, reference = (PaperTask(task=task, neural_factor=factor, compiled=flag) for flag in (True, False))
    return fast.engine(), reference.engine(), fast.space.dim


def controllers(rng, count, dim):
    """Gaussian, Cauchy, and with 40% of the weights on the faces of the tangent map's box."""
    faces = rng.choice([-1.633e16, 1.633e16], (count, dim))
    huge = np.where(rng.random((count, dim)) < 0.4, faces, rng.standard_cauchy((count, dim)))
    return [*rng.standard_normal((count, dim)), *rng.standard_cauchy((count, dim)), *huge]


@pytest.mark.parametrize("count", [12, pytest.param(300, marks=pytest.mark.full)])
@pytest.mark.parametrize("factor", [1, 3])
@pytest.mark.parametrize("task", COMPILED)
def test_losses_are_equal(task, factor, count):
    fast, reference, dim = engines(task, factor)
    points = controllers(np.random.default_rng(factor), count, dim)
    cases = [(noisy_episode(factor, index), x) for index, x in enumerate(points)]
    losses = [fast(episode)(x) for episode, x in cases]
    assert losses == [reference(episode)(x) for episode, x in cases]
    assert np.isfinite(losses).all()


@pytest.mark.parametrize("task", GOALS)
def test_losses_are_equal_for_controllers_that_reach_the_goal(task):
    fast, reference, dim = engines(task, 1)
    rng, episode = np.random.default_rng(0), noisy_episode(0, 0)
    loss = fast(episode)
    points = (rng.standard_cauchy(dim) * (0.1 if task == "guessinggame-v0" else 10) for _ in range(50_000))
    winners = (x for x in points if loss(x) < GOALS[task])
    for _ in range(10):
        x = next(winners)
        assert loss(x) == reference(episode)(x)
