"""Making gymnasium's environments, and finding out whether a controller can run on one."""

import copy
import importlib
import random
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Sized
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, cast

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec, load_env_creator

from lowbudget.core.errors import UsageError, describe
from lowbudget.core.space import Array
from lowbudget.problems.gym.suite import Environment, Shape
from lowbudget.usercode.loading import defining_file

Env = gymnasium.Env[Any, Any]

_TRIAL_STEPS = 100


class Survey(NamedTuple):
    """What one look at an environment tells."""

    shape: Shape
    sources: tuple[Path, ...]


def registration(env_id: str) -> EnvSpec:
    """The entry for `Name-v0` or `module:Name-v0` in gymnasium's registry."""
    module, _, name = env_id.rpartition(":")
    subject = f"problem.env_id={env_id}"
    hint = "Write Name-v0, or my_env:Name-v0 if my_env.py in the working folder registers it."
    try:
        if module:
            importlib.import_module(module)
    except (Exception, SystemExit) as error:
        raise UsageError(f"{subject} cannot be imported: {describe(error)}\n{hint}") from error
    try:
        return gymnasium.spec(name)
    except gymnasium.error.Error as error:
        raise UsageError(f"{subject}: {error}\n{hint}") from None


def make(environment: Environment, render_mode: str | None = None) -> Env:
    kwargs = {**copy.deepcopy(environment.kwargs), **({"render_mode": render_mode} if render_mode else {})}
    _creator(environment.id)
    spec = registration(environment.id)
    return gymnasium.make(spec, environment.max_steps, disable_env_checker=True, **kwargs)


@cache
def _creator(env_id: str) -> Any:
    """Import what builds an environment. Only once, since a change of filters makes warnings repeat."""
    entry_point = registration(env_id).entry_point
    with warnings.catch_warnings():
        # Box2D warns as it is imported, and crashes the interpreter if warnings are errors.
        warnings.filterwarnings("ignore", "builtin type .* has no __module__")
        return load_env_creator(entry_point) if isinstance(entry_point, str) else entry_point


@contextmanager
def fresh(environment: Environment, seed: int, render_mode: str | None = None) -> Iterator[Env]:
    """A new environment for one episode, which therefore cannot remember another.

    Many environments draw from the global generators, so those are seeded too while it lives.
    """
    numpy_state, python_state = np.random.get_state(legacy=False), random.getstate()
    np.random.seed(seed)
    random.seed(seed)
    try:
        with make(environment, render_mode) as env:
            env.action_space.seed(seed + 1)
            env.observation_space.seed(seed + 2)
            yield env
    finally:
        np.random.set_state(numpy_state)
        random.setstate(python_state)


def steps(env: Env, act: Callable[[Any], Any], seed: int) -> Iterator[tuple[Any, float]]:
    """Play one episode. Yields each observation and the reward that came with it, from the start on."""
    observation, _ = env.reset(seed=seed)
    yield observation, 0.0
    terminated = truncated = False
    while not (terminated or truncated):
        observation, reward, terminated, truncated, _ = env.step(act(observation))
        yield observation, float(reward.item() if isinstance(reward, np.ndarray) else reward)


class Encoder:
    """Turns an observation into a controller's inputs, of which there are `size`."""

    def __init__(self, space: gymnasium.Space[Any]) -> None:
        # A tuple of discrete parts goes in as plain numbers, as the paper has it for Blackjack.
        is_plain = isinstance(space, spaces.Tuple) and all(
            isinstance(part, spaces.Discrete) for part in space
        )
        self.size = len(cast(Sized, space)) if is_plain else spaces.flatdim(space)
        self._to_flatten = None if is_plain or isinstance(space, spaces.Box) else space

    def __call__(self, observation: Any) -> Array:
        if self._to_flatten is not None:
            observation = spaces.flatten(self._to_flatten, observation)
        inputs = np.asarray(observation, dtype=float).ravel()
        if len(inputs) != self.size:
            raise ValueError(f"an observation has {len(inputs)} numbers, but its space has {self.size}")
        return inputs


def survey(environment: Environment) -> Survey:
    """Raises a `UsageError` if no controller can run on the environment."""
    if (environment.max_steps or registration(environment.id).max_episode_steps) is None:
        raise UsageError(
            f"{environment.id} has no step limit, so an episode might never end. Add problem.max_steps=N."
        )
    with _blaming(environment), fresh(environment, 0) as env:
        if not _is_numeric(env.observation_space):
            raise UsageError(
                f"{environment.id} has the observation space {env.observation_space!s:.80}. A controller "
                "needs Box, Discrete, MultiDiscrete or MultiBinary, or a Tuple or Dict of those."
            )
        shape = Shape(Encoder(env.observation_space).size, _outputs(environment, env.action_space))
        return Survey(shape, _sources(environment, env))


def is_repeatable(environment: Environment) -> bool:
    """Whether the same seed and actions give the same start of an episode twice."""
    with _blaming(environment):
        return _trial(environment) == _trial(environment)


def _trial(environment: Environment) -> list[bytes]:
    with fresh(environment, 0) as env:
        encode = Encoder(env.observation_space)
        played = islice(steps(env, lambda _: env.action_space.sample(), 0), _TRIAL_STEPS)
        return [np.append(encode(observation), reward).tobytes() for observation, reward in played]


@contextmanager
def _blaming(environment: Environment) -> Iterator[None]:
    try:
        yield
    except UsageError:
        raise
    except (Exception, SystemExit) as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        raise UsageError(
            f"The environment {environment.id} does not run: {describe(error)}\n"
            f"Raised in {last.filename}, line {last.lineno}."
        ) from error


def _is_numeric(space: gymnasium.Space[Any]) -> bool:
    if isinstance(space, spaces.Tuple | spaces.Dict):
        return all(map(_is_numeric, space.values() if isinstance(space, spaces.Dict) else space))
    return isinstance(space, spaces.Box | spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary)


def _outputs(environment: Environment, space: gymnasium.Space[Any]) -> int:
    is_real_box = isinstance(space, spaces.Box) and space.is_bounded() and space.low.dtype.kind == "f"
    if not (is_real_box or isinstance(space, spaces.Discrete)):
        raise UsageError(
            f"{environment.id} has the action space {space!s:.80}. "
            "A controller needs Discrete, or a Box of floats with finite bounds."
        )
    return spaces.flatdim(space)


def _sources(environment: Environment, env: Env) -> tuple[Path, ...]:
    """The files that register, build and define the environment and its wrappers, but for gymnasium's."""
    layers = [env]
    while isinstance(layers[-1], gymnasium.Wrapper):
        layers.append(layers[-1].env)
    modules = [environment.id.rpartition(":")[0]]
    modules += [cls.__module__ for layer in layers for cls in type(layer).__mro__]
    files = [
        getattr(sys.modules.get(module), "__file__", None)
        for module in modules
        if module.partition(".")[0] not in sys.stdlib_module_names
    ]
    files.append(defining_file(_creator(environment.id)))
    paths = dict.fromkeys(Path(file) for file in files if file)
    return tuple(path for path in paths if not path.is_relative_to(Path(gymnasium.__file__).parent))
