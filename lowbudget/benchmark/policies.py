"""`lowbudget.policy`: the best controller of a stored Gym run, ready to act."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from lowbudget.components.spec import choose_problem, describe_record
from lowbudget.core.errors import UsageError
from lowbudget.core.limits import MAX_SEED, whole_number
from lowbudget.core.record import StoredRun
from lowbudget.core.space import Array
from lowbudget.problems.gym import environments
from lowbudget.problems.gym.episode import Episode, held_out_episode, paired_episode
from lowbudget.problems.gym.problem import PolicySearch
from lowbudget.problems.gym.stepping import Controller
from lowbudget.problems.gym.suite import Environment
from lowbudget.store.index import Index
from lowbudget.store.runs import Store


class Policy:
    """A function from an observation to an action. Discrete actions are sampled, as in the search.

    A new `Policy` repeats its episode on `make_env()` after `reset(seed=env_seed)`.
    """

    def __init__(self, environment: Environment, weights: Array, episode: Episode) -> None:
        self.environment, self.weights = environment, weights
        self.env_seed, rng = episode.begin()
        with environments.fresh(environment, self.env_seed) as env:
            self._controller = Controller(env, weights, rng)

    def __call__(self, observation: Any) -> Any:
        return self._controller(observation)

    def make_env(self, render_mode: str | None = None) -> environments.Env:
        """The environment that the policy was trained on."""
        return environments.make(self.environment, render_mode)


def policy(run_id: str, store: str | Path = "outputs", *, episode: int | None = None) -> Policy:
    """The best policy of a stored Gym run, as a function from an observation to an action.

    Args:
        run_id: From the column `run_id` of `load`.
        store: The folder of results.
        episode: The test episode to seed it for; 1 to 23 are those of `test_loss`. By default it is the
            episode of a paired search, or else the first.

    Example:
        >>> runs = lowbudget.sweep(optimizer="cauchy", problem="gym/cartpole-v1", budget=30, wandb=False)
        1 run...
        >>> policy = lowbudget.policy(runs.run_id[0])
        >>> env = policy.make_env()  # render_mode="human" opens a window
        >>> observation, _ = env.reset(seed=policy.env_seed)
        >>> observation, reward, terminated, truncated, _ = env.step(policy(observation))
        >>> reward
        1.0
    """
    return policy_of(Index.of(Store.existing(store)).contents([run_id]).result(run_id), episode)


def policy_of(result: StoredRun, episode: int | None = None) -> Policy:
    record = result.record
    config: Any = result.details.config.get("problem")
    if record.protocol is None:
        raise UsageError(f"{describe_record(record)} is not a Gym run, so it has no policy.")
    if record.x is None or config is None:
        raise UsageError(
            f"{describe_record(record)} has no stored policy: {record.error or 'it was imported'}."
        )
    choice = choose_problem(config)
    problem = choice.component
    if not isinstance(problem, PolicySearch) or problem.space.dim != len(record.x):
        raise UsageError(f"The spaces of {record.problem} have changed, so the stored weights no longer fit.")
    if choice.version != record.problem_version:
        warnings.warn(
            f"{record.problem} is now version {choice.version}, but the run was made on "
            f"{record.problem_version}. Its episodes may differ.",
            stacklevel=3,
        )
    if episode is None and not problem.noisy:
        return Policy(problem.environment, np.array(record.x), paired_episode(record.seed))
    number = 1 if episode is None else whole_number("episode", episode, 1, MAX_SEED)
    return Policy(problem.environment, np.array(record.x), held_out_episode(record.seed, number))
