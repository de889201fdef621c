"""How much faster a compiled episode is than the same controller stepping gymnasium.

python -m benchmarks.gym_speed

Both sides play the same episodes with the same compiled network. The baseline makes its
environment once, outside the clock, although a run makes one for each episode.
"""

import sys
import time
from collections.abc import Callable

import numpy as np

from benchmarks.measuring import verdict
from lowbudget.core.space import Array
from lowbudget.problems.gym.environments import make
from lowbudget.problems.gym.episode import paired_episode
from lowbudget.problems.gym.problem import PaperTask
from lowbudget.problems.gym.stepping import Controller, play

TARGET = 40
TASKS = (
    "pendulum-v0",
    "mountaincar-v0",
    "mountaincarcontinuous-v0",
    "acrobot-v1",
    "nchain-v0",
    "cartpole-v1",
)
CONTROLLERS = 10
ROUNDS = 5


def controllers(problem: PaperTask, loss: Callable[[Array], object]) -> list[Array]:
    """Half Gaussian and half Cauchy. For CartPole, the first Cauchy ones that stay up to the end."""
    rng, dim = np.random.default_rng(0), problem.space.dim
    if problem.task != "cartpole-v1":
        return [*rng.standard_normal((CONTROLLERS // 2, dim)), *rng.standard_cauchy((CONTROLLERS // 2, dim))]
    found: list[Array] = []
    while len(found) < CONTROLLERS:
        x = rng.standard_cauchy(dim)
        found += [x] if loss(x) == -500 else []
    return found


def timed(loss: Callable[[Array], object], points: list[Array]) -> tuple[list[object], float]:
    """The losses, and the CPU seconds that one took."""
    began = time.process_time()
    losses = [loss(x) for x in points]
    return losses, (time.process_time() - began) / len(points)


def measure(task: str, factor: int) -> bool:
    problem = PaperTask(task=task, neural_factor=factor)
    instance, env = problem.open(0), make(problem.environment)

    def evaluate(x: Array) -> object:
        return instance.evaluate(x, 0)

    def stepped(x: Array) -> float:
        seed, rng = paired_episode(0).begin()
        return play(env, Controller(env, x, rng), seed)

    points = controllers(problem, evaluate)
    fast = slow = np.inf
    for _ in range(ROUNDS):
        (ours, compiled), (theirs, gymnasium) = timed(evaluate, points), timed(stepped, points)
        if ours != theirs:
            raise RuntimeError(f"The losses on {task} differ: {ours} and {theirs}")
        fast, slow = min(fast, compiled), min(slow, gymnasium)
    figure = f"{fast * 1e6:.0f} µs against {slow * 1e3:.2f} ms, {slow / fast:.0f} times as fast"
    return verdict(f"{task}, factor {factor}", figure, f"{TARGET} times", slow / fast >= TARGET)


if __name__ == "__main__":
    verdicts = [measure(task, factor) for task in TASKS for factor in (1, 3)]
    sys.exit(0 if all(verdicts) else 1)
