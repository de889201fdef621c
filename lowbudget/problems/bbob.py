"""The 24 noiseless BBOB functions, evaluated by `ioh`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lowbudget.components.library import Library
from lowbudget.core.limits import MAX_DIM, whole_number
from lowbudget.core.space import Space
from lowbudget.core.suite import BBOB
from lowbudget.problems.benchmark import Benchmark, Exact

SUITE = BBOB
IOH = Library("ioh", ("ioh",))


@dataclass(frozen=True)
class CocoFunction(Benchmark):
    """A function of one of COCO's suites, in one dimension."""

    libraries = (IOH,)

    function: int
    dim: int = 10

    def __post_init__(self) -> None:
        super().__post_init__()
        whole_number("problem.dim", self.dim, 2, MAX_DIM)

    @property
    def label(self) -> str:
        return f"{self.suite}/f{self.function}"

    @cached_property
    def space(self) -> Space:
        return Space.box(self.dim, 5.0)


@dataclass(frozen=True)
class Bbob(CocoFunction):
    suite = BBOB.name

    def __post_init__(self) -> None:
        super().__post_init__()
        whole_number("problem.function", self.function, 1, 24)

    def make(self, instance: int) -> Exact:
        function = bbob_function(self.function, instance, self.dim)
        return Exact(lambda x: function(x.tolist()), function.optimum.y)

    def typical_regret(self, seed: int) -> None:
        """BBOB has COCO's fixed targets in place of data profiles."""


def bbob_function(number: int, instance: int, dim: int) -> Any:
    import ioh

    return ioh.get_problem(number, instance, dim)
