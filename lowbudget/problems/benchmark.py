"""What the members of a suite have in common: numbered instances, and values without noise."""

import zlib
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from lowbudget.components.contracts import Instance, Problem
from lowbudget.core.constraints import Constraint
from lowbudget.core.errors import unknown
from lowbudget.core.fronts import BestFront
from lowbudget.core.goal import Goal
from lowbudget.core.limits import MAX_INSTANCE, whole_number
from lowbudget.core.region import Region
from lowbudget.core.seeds import Stream, generator
from lowbudget.core.space import Array

TOLERANCE = 1e-6
"""A benchmark's constraint `g <= 0` counts as kept up to this value of g."""

RANDOM_POINTS = 21


class Exact(NamedTuple):
    """One instance of a problem, without any noise."""

    value: Callable[[Array], float]
    optimum: float | None = None
    """The least value of a feasible point, if that is known."""
    constraints: Callable[[Array], Iterable[float]] | None = None
    """A point is feasible if none of these is above zero."""


@dataclass(frozen=True, kw_only=True)
class Benchmark(Problem):
    """A subclass gives `suite`, `label`, `space` and `make`. Without an `instance`, seed s gets s + 1."""

    instance: int | None = None

    def __post_init__(self) -> None:
        if self.instance is not None:
            whole_number("problem.instance", self.instance, 1, MAX_INSTANCE)

    def make(self, instance: int) -> Exact:
        """Import heavy libraries here, and draw what sets the instance apart from `draws`."""
        raise NotImplementedError

    @property
    def constraint_count(self) -> int:
        return 0

    @property
    def variant(self) -> str:
        return ""

    @property
    def goal(self) -> Goal:
        return _goal(self.constraint_count)

    @property
    def needs_points(self) -> bool:
        return self.goal.noisy

    def instance_number(self, seed: int) -> int:
        return self.instance or seed % MAX_INSTANCE + 1

    def draws(self, number: int, stream: Stream = Stream.INSTANCE, *keys: int) -> np.random.Generator:
        """Random numbers that no other problem and no optimizer shares."""
        return generator(number, stream, zlib.crc32(self.label.encode()), *keys)

    def exact(self, seed: int) -> Exact:
        return _made(self, self.instance_number(seed))

    def open(self, seed: int) -> Instance:
        value, optimum, limits = self.exact(seed)
        if limits is None:
            return Instance(lambda x, _: value(x), optimum)
        names = _names(self.constraint_count)

        def outputs(x: Array, _: int) -> dict[str, Any]:
            return {"f": value(x), **dict(zip(names, map(float, limits(x)), strict=True))}

        return Instance(outputs, optimum)

    def best_front(self, seed: int) -> BestFront | None:
        """What takes the place of the optimum, if there are several objectives."""
        return None

    def typical_regret(self, seed: int) -> float | None:
        """How far the value of a random point lies from the optimum, feasible or not: a median."""
        return _typical_regret(self, self.instance_number(seed))


@dataclass(frozen=True, kw_only=True)
class NamedTask(Benchmark):
    """One of a table of `tasks`."""

    tasks: ClassVar[Collection[str]]

    task: str

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.task not in self.tasks:
            raise unknown("problem.task", self.task, self.tasks)

    @property
    def label(self) -> str:
        return f"{self.suite}/{self.task}"


@lru_cache(maxsize=1)
def _made(problem: Benchmark, instance: int) -> Exact:
    """A run needs it to evaluate, and again to be scored."""
    return problem.make(instance)


@lru_cache(maxsize=1024)
def _typical_regret(problem: Benchmark, instance: int) -> float | None:
    value, optimum, _ = _made(problem, instance)
    if optimum is None:
        return None
    encoding = Region.of(problem.space, problem.goal.on_variables).encoding
    points = encoding.draw(problem.draws(instance, Stream.TYPICAL), RANDOM_POINTS)
    return float(np.nanmedian([abs(value(encoding.to_problem(z)) - optimum) for z in points]))


@cache
def _goal(count: int) -> Goal:
    limits = [Constraint(f"{name} <= 0", name, 0.0, False, (name,), TOLERANCE) for name in _names(count)]
    return Goal("f" if count else None, on_outputs=tuple(limits), deterministic=True, benchmark=True)


def _names(count: int) -> list[str]:
    return [f"g{number + 1}" for number in range(count)]
