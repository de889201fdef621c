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
class Bbob(Benchmark):
    """One function in one dimension."""

    suite = BBOB.name

    function: int
    dim: int = 10

    def __post_init__(self) -> None:
        whole_number("problem.function", self.function, 1, 24)
        whole_number("problem.dim", self.dim, 2, MAX_DIM)
        super().__post_init__()

    @property
    def label(self) -> str:
        return f"bbob/f{self.function}"

    @cached_property
    def space(self) -> Space:
        return Space.box(self.dim, 5.0)

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (IOH,)

    def make(self, instance: int) -> Exact:
        function = bbob_function(self.function, instance, self.dim)
        return Exact(lambda x: function(x.tolist()), function.optimum.y)

    def typical_regret(self, seed: int) -> None:
        """BBOB has COCO's fixed targets in place of data profiles."""


def bbob_function(number: int, instance: int, dim: int) -> Any:
    import ioh

    return ioh.get_problem(number, instance, dim)
