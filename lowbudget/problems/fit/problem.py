"""A fit as a benchmark: a box that holds its best point, and residuals on a common scale."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

import msgspec
import numpy as np

from lowbudget.components.contracts import Instance
from lowbudget.components.library import Library
from lowbudget.core.goal import Goal
from lowbudget.core.residuals import sum_of_squares
from lowbudget.core.space import Array, Space
from lowbudget.problems.benchmark import Exact, NamedTask
from lowbudget.problems.fit import SUITE
from lowbudget.problems.fit.dynamics import SYSTEMS
from lowbudget.problems.fit.formulas import FORMULAS

TABLE = Path(__file__).with_name("table.json")
"""`python -m benchmarks.fit_table` writes it, and says where its data are from."""

_MODELS = FORMULAS | SYSTEMS

Residuals = Callable[[Array], Array]


class Row(msgspec.Struct):
    """A problem's data and usual start, its best known point, and the size of a box around that."""

    x: list[float]
    y: list[float]
    start: list[float]
    value: float
    point: list[float]
    widths: list[float]


@cache
def table() -> dict[str, Row]:
    return msgspec.json.decode(TABLE.read_bytes(), type=dict[str, Row])


def residuals_of(task: str, row: Row) -> Residuals:
    """In the problem's own units. An overflow is a failed evaluation."""
    model, x, y = _MODELS[task], np.array(row.x), np.array(row.y or 0.0)
    return np.errstate(all="ignore")(lambda point: model(point, x) - y)


@dataclass(frozen=True, kw_only=True)
class Fit(NamedTask):
    """An instance is a randomly placed box. Its residuals are scaled so that its centre has a regret of 1."""

    suite = SUITE.name
    tasks = _MODELS

    @cached_property
    def space(self) -> Space:
        return Space.box(len(table()[self.task].point), 5.0)

    @property
    def goal(self) -> Goal:
        return Goal(deterministic=True, benchmark=True, residuals=True)

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (Library("scipy", ("scipy.integrate",)),) if self.task in SYSTEMS else ()

    def parameters(self, instance: int) -> Callable[[Array], Array]:
        """From a point of the box to the problem's own units. An axis may be reversed."""
        row, rng, dim = table()[self.task], self.draws(instance), self.space.dim
        best, steps = rng.uniform(-4, 4, dim), rng.choice([-0.1, 0.1], dim) * row.widths
        return lambda x: row.point + steps * (x - best)

    def make(self, instance: int) -> Exact:
        residuals, optimum = _scaled(self, instance)
        return Exact(lambda x: sum_of_squares(residuals(x)), optimum)

    def open(self, seed: int) -> Instance:
        residuals, optimum = _scaled(self, self.instance_number(seed))
        return Instance(lambda x, _: residuals(x), optimum)

    def typical_regret(self, seed: int) -> float:
        """That of the centre, which is the start from which Moré and Wild measure."""
        return 1.0


@lru_cache(maxsize=1)
def _scaled(fit: Fit, instance: int) -> tuple[Residuals, float]:
    row = table()[fit.task]
    residuals, parameters = residuals_of(fit.task, row), fit.parameters(instance)
    gap = sum_of_squares(residuals(parameters(np.zeros(fit.space.dim)))) - row.value
    return lambda x: residuals(parameters(x)) / math.sqrt(gap), row.value / gap
