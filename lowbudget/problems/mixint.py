"""COCO's `bbob-mixint`: the BBOB functions, with four fifths of the variables whole numbers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lowbudget.components.suites import members_of
from lowbudget.core.errors import UsageError
from lowbudget.core.limits import whole_number
from lowbudget.core.space import Array, Space
from lowbudget.core.suite import BBOB, Advising, Suite
from lowbudget.core.variables import Float, Int
from lowbudget.problems.bbob import CocoFunction, bbob_function
from lowbudget.problems.benchmark import Exact

_MEMBERS = members_of("mixint")

SUITE = Suite(
    "mixint",
    "Mixed integers",
    members=_MEMBERS,
    scoring="targets",
    about="COCO's bbob-mixint: BBOB functions, with four fifths of the variables whole numbers.",
    loss_words="A run's loss is its least value, less the optimum.",
    budget_per_dim=True,
    groups={
        group: tuple(member for member in _MEMBERS if member.replace("mixint", "bbob") in names)
        for group, names in BBOB.groups.items()
    },
    held_out=tuple(name for name in _MEMBERS if name.replace("mixint", "bbob") in BBOB.held_out),
    advising=Advising("integers", "Integers and real numbers", features=("integers",)),
)

_LEVELS = (2, 4, 8, 16)
"""The values of an integer in each of the first four fifths."""
_POWERS = (0, -3, -1, -1, 0, -2, 0, -2, -2, -3, -2, -4, -1, 0, -1, 0, 1, 0, 1, -1, 0, 0, 1, -1)
"""COCO multiplies each function by this power of ten."""
_DIMS = range(5, 41, 5)  # Above 40, COCO builds on other functions.


@dataclass(frozen=True, kw_only=True)
class MixedInteger(CocoFunction):
    suite = SUITE.name

    def __post_init__(self) -> None:
        super().__post_init__()
        whole_number("problem.function", self.function, 1, len(_POWERS))
        if self.dim not in _DIMS:
            raise UsageError(f"problem.dim={self.dim} is not valid: mixint has 5, 10, 15 and so on up to 40.")

    @cached_property
    def space(self) -> Space:
        fifths = [*(Int(0, levels - 1) for levels in _LEVELS), Float(-5, 5)]
        return Space(tuple(variable for variable in fifths for _ in range(self.dim // 5)))

    def make(self, instance: int) -> Exact:
        """An integer's values lie evenly within [-4, 4], moved so that one of them is the optimum's."""
        function, factor = (
            bbob_function(self.function, instance, self.dim),
            10.0 ** _POWERS[self.function - 1],
        )
        levels = np.repeat(_LEVELS, self.dim // 5)
        count, step = len(levels), 8 / (levels + 1)
        best = function.optimum.x[:count]
        best_integers = np.clip(np.floor((best + 4) / step - 0.5), 0, levels - 1)

        def value(x: Array) -> float:
            return factor * function([*(best + (x[:count] - best_integers) * step), *x[count:]])

        return Exact(value, factor * function.optimum.y)
