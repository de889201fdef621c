"""The problems `gym/...` and `gymnasium`: their options and the two protocols."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, Literal

from lowbudget.components.contracts import Assessment, Instance, Problem
from lowbudget.components.library import Library
from lowbudget.core.errors import LowBudgetError, UsageError, unknown
from lowbudget.core.goal import Goal
from lowbudget.core.limits import MAX_DIM, positive_number, whole_number
from lowbudget.core.space import Array, Space
from lowbudget.core.suite import GYM
from lowbudget.problems.gym.episode import (
    TEST_EPISODES,
    Engine,
    held_out_episode,
    noisy_episode,
    paired_episode,
)
from lowbudget.problems.gym.suite import TASKS, Environment, Shape

if TYPE_CHECKING:
    from lowbudget.problems.gym.environments import Survey

_GYMNASIUM = Library("gymnasium")
_BOX2D = Library("box2d", extra="box2d")
# The physics engine behind each family of gymnasium's environments.
_SIMULATORS = {"gymnasium.envs.box2d": _BOX2D, "gymnasium.envs.mujoco": Library("mujoco")}
_MAX_STEPS = 10**9


@dataclass(frozen=True, kw_only=True)
class PolicySearch(Problem):
    """The weights of a controller, judged by minus the rewards of one episode."""

    suite = GYM.name
    pins_libraries = True

    neural_factor: int = 1
    protocol: Literal["paired", "noisy"] = "paired"
    scale: float = 1.0

    def __post_init__(self) -> None:
        whole_number("problem.neural_factor", self.neural_factor, 1, MAX_DIM)
        positive_number("problem.scale", self.scale)

    @property
    def environment(self) -> Environment:
        raise NotImplementedError

    @property
    def shape(self) -> Shape:
        raise NotImplementedError

    @cached_property
    def space(self) -> Space:
        dim = self.shape.dim(self.neural_factor)
        if not 0 < dim <= MAX_DIM:
            raise UsageError(
                f"A controller for {self.label} has {dim:,} weights at problem.neural_factor="
                f"{self.neural_factor}. The limit is {MAX_DIM:,}."
            )
        return Space.unbounded(dim, self.scale)

    @property
    def variant(self) -> str:
        return f"factor {self.neural_factor}, {self.protocol}, scale {str(self.scale).removesuffix('.0')}"

    @property
    def columns(self) -> Mapping[str, Any]:
        return {"neural_factor": self.neural_factor, "protocol": self.protocol, "scale": self.scale}

    @property
    def noisy(self) -> bool:
        return self.protocol == "noisy"

    @property
    def goal(self) -> Goal:
        """The paired protocol refuses an environment that does not repeat its episode."""
        return Goal(noisy=self.noisy, deterministic=not self.noisy, latest_tie_wins=True, benchmark=True)

    def engine(self) -> Engine:
        from lowbudget.problems.gym import stepping

        return stepping.engine(self.environment, self.space.dim)

    def open(self, seed: int) -> Instance:
        engine = self.engine()

        def test_loss(x: Array) -> float:
            mean = fmean(engine(held_out_episode(seed, n + 1))(x) for n in range(TEST_EPISODES))
            if not math.isfinite(mean):
                raise LowBudgetError(f"The best policy has a loss of {mean} in a test episode.")
            return mean

        if self.noisy:
            return Instance(
                lambda x, index: engine(noisy_episode(seed, index))(x),
                assess=lambda x, _: Assessment(mean := test_loss(x), mean),
            )
        loss = engine(paired_episode(seed))

        def assess(x: Array, best: float) -> Assessment:
            if loss(x) != best:
                raise LowBudgetError(_unrepeatable(self.environment))
            return Assessment(best, test_loss(x))

        return Instance(lambda x, _: loss(x), assess=assess)


@dataclass(frozen=True, kw_only=True)
class PaperTask(PolicySearch):
    """One of the paper's 11 environments."""

    task: str
    compiled: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.task not in TASKS:
            raise unknown("problem.task", self.task, TASKS)
        if TASKS[self.task].dynamics is None:
            object.__setattr__(self, "compiled", False)

    @property
    def label(self) -> str:
        return f"gym/{self.task}"

    @property
    def environment(self) -> Environment:
        return TASKS[self.task].environment

    @property
    def shape(self) -> Shape:
        return TASKS[self.task].shape

    @property
    def variant(self) -> str:
        by_choice = not self.compiled and TASKS[self.task].dynamics
        return super().variant + (", not compiled" if by_choice else "")

    @property
    def libraries(self) -> tuple[Library, ...]:
        if self.compiled:
            return ()
        return (_GYMNASIUM,) if TASKS[self.task].dynamics else (_GYMNASIUM, _BOX2D)

    def engine(self) -> Engine:
        if not self.compiled:
            return super().engine()
        from lowbudget.problems.gym import compiled

        return compiled.engine(TASKS[self.task])


@dataclass(frozen=True, kw_only=True)
class AnyEnvironment(PolicySearch):
    """Any environment that `gymnasium.make` knows, a user's own included."""

    env_id: str
    max_steps: int | None = None
    env_kwargs: dict[str, Any] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_steps is not None:
            whole_number("problem.max_steps", self.max_steps, 1, _MAX_STEPS)
        # The order in which the arguments were typed must not change a run's id.
        object.__setattr__(self, "env_kwargs", dict(sorted((self.env_kwargs or {}).items())) or None)

    @property
    def label(self) -> str:
        return f"gymnasium({self.env_id})"

    @property
    def environment(self) -> Environment:
        return Environment(self.env_id, self.max_steps, self.env_kwargs or {})

    @cached_property
    def _survey(self) -> "Survey":
        from lowbudget.problems.gym.environments import survey

        return survey(self.environment)

    @property
    def shape(self) -> Shape:
        return self._survey.shape

    @property
    def sources(self) -> tuple[Path, ...]:
        return self._survey.sources

    @property
    def variant(self) -> str:
        limit = [f"{self.max_steps} steps"] if self.max_steps else []
        kwargs = [f"{key}={json.dumps(value)}" for key, value in (self.env_kwargs or {}).items()]
        return ", ".join([super().variant, *limit, *kwargs])

    @cached_property
    def libraries(self) -> tuple[Library, ...]:
        from lowbudget.problems.gym.environments import registration

        entry_point = str(registration(self.env_id).entry_point)
        return (_GYMNASIUM, *(used for family, used in _SIMULATORS.items() if entry_point.startswith(family)))

    def check(self) -> None:
        from lowbudget.problems.gym.environments import is_repeatable

        _ = self.space  # refuses what no controller fits
        repeatable = is_repeatable(self.environment)  # refuses what crashes, under either protocol
        if not repeatable and not self.noisy:
            raise UsageError(_unrepeatable(self.environment))


def _unrepeatable(environment: Environment) -> str:
    return (
        f"{environment.id} plays different episodes for the same seed and actions, so runs cannot be paired. "
        "Call super().reset(seed=seed) and keep no global state, or use problem.protocol=noisy."
    )
