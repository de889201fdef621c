"""A blend as a benchmark, and the search for the best value of an instance."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from lowbudget.components.library import Library
from lowbudget.core.goal import Goal
from lowbudget.core.parsing import read_constraints
from lowbudget.core.seeds import Stream
from lowbudget.core.space import Array, Space
from lowbudget.core.variables import Float
from lowbudget.problems.benchmark import Exact, NamedTask
from lowbudget.problems.mixture import SUITE
from lowbudget.problems.mixture.recipes import RECIPES, Loss, Recipe

_DRAWS = 200
_STEP = 1e-8


@dataclass(frozen=True, kw_only=True)
class Blend(NamedTask):
    """An instance draws the materials' properties or, where those are published, shuffles the parts."""

    suite = SUITE.name
    tasks = RECIPES

    @property
    def recipe(self) -> Recipe:
        return RECIPES[self.task]

    @cached_property
    def space(self) -> Space:
        ranges = {f"part{at}": ends for at, ends in enumerate(self.recipe.parts, 1)} | {**self.recipe.process}
        return Space(tuple(Float(*ends) for ends in ranges.values()), names=tuple(ranges), by_name=True)

    @cached_property
    def goal(self) -> Goal:
        total = " + ".join(self.space.names[: len(self.recipe.parts)])
        free, _ = read_constraints([f"{total} == 1"], self.space)
        return Goal(on_variables=free, deterministic=True, benchmark=True)

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (Library("scipy", ("scipy.optimize",)), *self.recipe.libraries)

    def loss(self, instance: int) -> Loss:
        return self.recipe.make(self.draws(instance))

    def make(self, instance: int) -> Exact:
        loss = self.loss(instance)
        return Exact(lambda x: float(loss(x[None])[0]), _optimum(self, instance))

    def searched(self, instance: int, starts: int, rng: np.random.Generator) -> float:
        """The least value that SLSQP finds. Each of its starts is the best of many random blends."""
        from scipy.optimize import minimize

        loss, low, widths = self.loss(instance), self.space.lower, self.space.upper - self.space.lower
        count, steps = len(self.recipe.parts), _STEP * np.eye(len(low) + 1, len(low), -1)
        normal, rest = widths * (np.arange(len(low)) < count), 1 - low[:count].sum()
        total = {"type": "eq", "fun": lambda unit: unit @ normal - rest, "jac": lambda _: normal}

        def with_slope(unit: Array, scale: float) -> tuple[float, Array]:
            values = loss(low + widths * (unit + steps)) / scale
            return values[0], (values[1:] - values[0]) / _STEP

        def descent() -> float:
            units = rng.random((_DRAWS, len(low)))
            units[:, :count] = rng.dirichlet([0.5] * count, _DRAWS) * rest / widths[:count]
            values = loss(low + widths * (units := units[(units <= 1).all(axis=1)]))
            start, box, scale = units[values.argmin()], [(0, 1)] * len(low), np.median(values) - values.min()
            unit = minimize(
                with_slope, start, scale, "SLSQP", True, bounds=box, constraints=total, tol=1e-13
            ).x
            is_blend = abs(unit @ normal - rest) < 1e-12
            return float(loss(low + widths * unit[None])[0] if is_blend else values.min())

        return min(descent() for _ in range(starts))


@lru_cache(maxsize=1024)
def _optimum(blend: Blend, instance: int) -> float:
    """`python -m benchmarks.mixture_optima` checks it against a far longer search."""
    return blend.searched(instance, blend.recipe.starts, blend.draws(instance, Stream.INSTANCE, 1))
