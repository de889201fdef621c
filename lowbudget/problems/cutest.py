"""Problems of CUTEst that come from applications, as S2MPJ has translated them to Python."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from lowbudget.components.library import Library
from lowbudget.components.suites import members_of
from lowbudget.core.space import Array, Space
from lowbudget.core.suite import Advising, Suite
from lowbudget.problems.benchmark import TOLERANCE, Exact, NamedTask

TABLE = Path(__file__).with_suffix(".json")
"""`python -m benchmarks.cutest_table` writes it."""

_MARGIN = 0.1
"""The best point keeps this share of the box from a face that is none of the problem's own."""


class Best(msgspec.Struct):
    """The best known point of a problem, and the size of a box around it."""

    value: float
    point: list[float]
    widths: list[float]
    constraints: int


TABULATED = msgspec.json.decode(TABLE.read_bytes(), type=dict[str, Best])

SUITE = Suite(
    "cutest",
    "CUTEst",
    members=members_of("cutest"),
    scoring="wins",
    tolerance=TOLERANCE,
    about="Problems of CUTEst from applications: fits of models to data, and designs under constraints.",
    loss_words="A run's loss is its least value at a feasible point, less the best known value.",
    budget_per_dim=True,
    groups={
        "without constraints": tuple(
            f"cutest/{name}" for name, best in TABULATED.items() if not best.constraints
        ),
        "with constraints": tuple(f"cutest/{name}" for name, best in TABULATED.items() if best.constraints),
    },
    held_out=members_of("cutest")[2::3],
    advising=Advising(
        "engineering",
        "Fits and designs from applications",
        features=("constraints",),
        on_request=True,
        size="suite",
    ),
)


@dataclass(frozen=True, kw_only=True)
class Cutest(NamedTask):
    """CUTEst gives a start, and often no box. An instance is a box of ours that holds the best point."""

    suite = SUITE.name
    libraries = (Library("optiprofiler", ("optiprofiler.problem_libs.s2mpj",), "cutest"),)
    tasks = TABULATED

    @cached_property
    def space(self) -> Space:
        return Space.box(len(TABULATED[self.task].point), 5.0)

    @property
    def constraint_count(self) -> int:
        return TABULATED[self.task].constraints

    def box(self, instance: int) -> tuple[Array, Array]:
        """The corners that -5 and 5 stand for, in the problem's own units. An axis may be reversed."""
        source, best, rng = loaded(self.task), TABULATED[self.task], self.draws(instance)
        widths = np.array(best.widths)
        lower = best.point - rng.uniform(_MARGIN, 1 - _MARGIN, len(widths)) * widths
        lower = np.clip(lower, source.xl, source.xu - widths)
        upper, is_reversed = lower + widths, rng.random(len(widths)) < 0.5
        return np.where(is_reversed, upper, lower), np.where(is_reversed, lower, upper)

    def make(self, instance: int) -> Exact:
        source, (first, last) = loaded(self.task), self.box(instance)

        def own(x: Array) -> Array:
            return first * (0.5 - x / 10) + last * (0.5 + x / 10)

        @np.errstate(all="ignore")  # An overflow is a failed evaluation.
        def value(x: Array) -> float:
            return float(source.fun(own(x)))

        @np.errstate(all="ignore")
        def limits(x: Array) -> Array:
            return constraints_of(source, own(x))

        return Exact(value, TABULATED[self.task].value, limits if self.constraint_count else None)


@cache
def loaded(task: str) -> Any:
    from optiprofiler.problem_libs.s2mpj import s2mpj_load

    return s2mpj_load(task.upper())


def constraints_of(source: Any, x: Array) -> Array:
    """The library keeps the linear ones apart."""
    return np.concatenate([source.aub @ x - source.bub, source.cub(x)])
