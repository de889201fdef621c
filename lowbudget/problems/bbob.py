"""The 24 noiseless BBOB functions, evaluated by `ioh`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lowbudget.components.contracts import Instance, Problem
from lowbudget.components.library import Library
from lowbudget.core.goal import Goal
from lowbudget.core.limits import MAX_DIM, MAX_INSTANCE, whole_number
from lowbudget.core.space import Space
from lowbudget.core.suite import BBOB

SUITE = BBOB
IOH = Library("ioh", ("ioh",))


@dataclass(frozen=True)
class Bbob(Problem):
    """One function in one dimension. Without an `instance`, seed s gets instance s + 1."""

    suite = BBOB.name

    function: int
    dim: int = 10
    instance: int | None = None

    def __post_init__(self) -> None:
        whole_number("problem.function", self.function, 1, 24)
        whole_number("problem.dim", self.dim, 2, MAX_DIM)
        if self.instance is not None:
            whole_number("problem.instance", self.instance, 1, MAX_INSTANCE)

    @property
    def label(self) -> str:
        return f"bbob/f{self.function}"

    @property
    def variant(self) -> str:
        return ""

    @cached_property
    def space(self) -> Space:
        return Space.box(self.dim, 5.0)

    @property
    def goal(self) -> Goal:
        return Goal(deterministic=True, benchmark=True)

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (IOH,)

    def instance_number(self, seed: int) -> int:
        return self.instance or seed % MAX_INSTANCE + 1

    def open(self, seed: int) -> Instance:
        function = bbob_function(self.function, self.instance_number(seed), self.dim)
        return Instance(lambda x, _: function(x.tolist()), optimum=function.optimum.y)


def bbob_function(number: int, instance: int, dim: int) -> Any:
    import ioh

    return ioh.get_problem(number, instance, dim)
