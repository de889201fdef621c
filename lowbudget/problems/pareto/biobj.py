"""COCO's `bbob-biobj`: each problem is a pair of BBOB functions."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Literal

from lowbudget.core.limits import whole_number
from lowbudget.core.space import Space
from lowbudget.problems.bbob import IOH, bbob_function
from lowbudget.problems.pareto.problem import Outputs, Tradeoff, tabulated

INSTANCES = 15
"""COCO has best known hypervolumes for so many."""
_PAIRS = list(combinations_with_replacement((1, 2, 6, 8, 13, 14, 15, 17, 20, 21), 2))
_DIMS = {2: 5, 10: 3, 30: 10, 38: 5}


@dataclass(frozen=True, kw_only=True)
class Biobjective(Tradeoff):
    libraries = (IOH,)
    objectives = ("f1", "f2")

    function: Literal[2, 10, 30, 38]

    def __post_init__(self) -> None:
        if self.instance is not None:
            whole_number("problem.instance", self.instance, 1, INSTANCES)

    @property
    def label(self) -> str:
        return f"pareto/biobj_f{self.function}"

    @cached_property
    def space(self) -> Space:
        return Space.box(_DIMS[self.function], 5.0)

    @property
    def pair(self) -> tuple[int, ...]:
        """The numbers of the BBOB functions."""
        return _PAIRS[self.function - 1]

    def instance_number(self, seed: int) -> int:
        return self.instance or seed % INSTANCES + 1

    def outputs(self, instance: int) -> Outputs:
        parts = zip(self.pair, tabulated()[self.label][instance - 1].parts, strict=True)
        functions = [bbob_function(number, own, self.space.dim) for number, own in parts]
        return lambda x: [function(x.tolist()) for function in functions]
