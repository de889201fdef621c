"""nevergrad's YABBOB, as in the paper's appendix: functions without bounds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lowbudget.components.library import Library
from lowbudget.components.suites import members_of
from lowbudget.core.errors import unknown
from lowbudget.core.limits import MAX_DIM, whole_number
from lowbudget.core.space import Array, Space
from lowbudget.core.suite import Advising, Suite
from lowbudget.problems.benchmark import Benchmark, Exact

SUITE = Suite(
    "yabbob",
    "YABBOB",
    members=members_of("yabbob"),
    scoring="wins",
    about="nevergrad's YABBOB: functions without bounds, each moved by a standard normal vector.",
    loss_words="A run's loss is its least value. The optimum is 0.",
    budget_per_dim=True,
    held_out=members_of("yabbob")[2::3],
    advising=Advising("unbounded", "Real numbers without bounds", features=("open ends",)),
)


@dataclass(frozen=True, kw_only=True)
class Yabbob(Benchmark):
    suite = SUITE.name
    libraries = (Library("nevergrad", ("nevergrad.functions.corefuncs",)),)

    function: str
    dim: int = 10
    rotated: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        whole_number("problem.dim", self.dim, 2, MAX_DIM)
        if self.label not in SUITE.members:
            raise unknown("problem.function", self.function, [name.split("/")[1] for name in SUITE.members])

    @property
    def label(self) -> str:
        return f"yabbob/{self.function}"

    @property
    def variant(self) -> str:
        return "" if self.rotated else "not rotated"

    @cached_property
    def space(self) -> Space:
        return Space.unbounded(self.dim)

    def random_state(self, instance: int) -> np.random.RandomState:
        """With this state, nevergrad's `ArtificialFunction` is the same instance."""
        return np.random.RandomState(self.draws(instance).integers(2**32))

    def make(self, instance: int) -> Exact:
        from nevergrad.functions.corefuncs import registry

        state, function, dim = self.random_state(instance), registry[self.function], self.dim
        state.choice(dim, dim, replace=False)  # nevergrad draws an order, which a single block does not use
        shift = state.normal(0, 1, dim)
        rotation = np.linalg.qr(state.normal(0, 1, (dim, dim)))[0] if self.rotated else None

        def value(x: Array) -> float:
            with np.errstate(all="ignore"):  # Far out, some overflow, which is a failed evaluation.
                return float(function(x - shift if rotation is None else rotation @ (x - shift)))

        return Exact(value, 0.0)
