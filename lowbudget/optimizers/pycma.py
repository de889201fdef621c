"""CMA-ES with restarts, with and without a surrogate, from pycma."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lowbudget.components.contracts import Abilities, Optimizer
from lowbudget.components.library import Library
from lowbudget.core.encoding import RADIUS
from lowbudget.core.objective import Objective, Stop
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial
from lowbudget.optimizers.generations import fitted_to_rounds
from lowbudget.optimizers.parameters import Parameters
from lowbudget.optimizers.starts import Step, first_step, new_start, start

PYCMA = Library("cma", ("cma",))

_RESTARTS = 9
"""Each doubles the population."""


@dataclass(frozen=True)
class _Pycma(Optimizer):
    """pycma has whole numbers, but no choices and no logarithmic scale. Those are left to the coordinates.

    At low budgets its augmented Lagrangian does no better than our penalty, and its noise handler does harm.
    """

    revision = 2

    step: Step = None

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (PYCMA,)


@dataclass(frozen=True)
class CmaFmin2(_Pycma):
    """`cma.fmin2`, as COCO's example experiment calls it."""

    abilities = Abilities(types=True, batches=True)

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        import cma

        run = _Run(objective, rng, self.step)
        run.solve(cma.fmin2, parallel_objective=run.generation, init_callback=run.watch)


@dataclass(frozen=True)
class LqCma(_Pycma):
    """A linear or quadratic model ranks each generation, of which only a part is evaluated."""

    abilities = Abilities(types=True)

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        import cma

        _Run(objective, rng, self.step).solve(cma.fmin_lq_surr2)


class _Run:
    def __init__(self, objective: Objective, rng: np.random.Generator, step: float | None) -> None:
        self._objective, self._rng, self._step = objective, rng, first_step(step, objective)
        self._parameters = Parameters(objective, {"whole"})
        self.size = max(len(self._parameters), 2)
        """pycma does not support one dimension, so it gets a second variable that has no effect."""
        self._runs = itertools.count()
        self._strategy: Any = None

    def solve(self, fmin: Callable[..., object], **keys: object) -> None:
        fmin(self._evaluate, self._start, self._step, self._options(), restarts=_RESTARTS, **keys)

    def watch(self, strategy: Any) -> None:
        self._strategy = strategy

    def generation(self, points: Sequence[Array]) -> list[float]:
        """While values are pending, more points are drawn. pycma takes no more than a generation of them."""
        ids = [self._submit(point).id for point in points]
        while not self._objective.history.pending.keys().isdisjoint(ids):
            self._submit(self._strategy.ask(1)[0])
        return [self._objective.loss(self._objective.history[trial_id]) for trial_id in ids]

    def _evaluate(self, x: Array) -> float:
        return self.generation([x])[0]

    def _submit(self, x: Array) -> Trial:
        trial = self._objective.submit(self._point(x))
        if not self._objective.remaining:
            raise Stop
        return trial

    def _point(self, x: Array) -> Array:
        return self._parameters.point(x[: len(self._parameters)])

    def _start(self) -> Array:
        point = (new_start if next(self._runs) else start)(self._objective, self._rng)
        return np.resize(np.array(self._parameters.values(point), float), self.size)

    def _options(self) -> dict[str, Any]:
        objective, rng = self._objective, self._rng
        parameters = list(itertools.islice(itertools.cycle(self._parameters), self.size))
        options: dict[str, Any] = {
            "seed": math.nan,  # Any other value reseeds NumPy's global generator.
            "randn": lambda *shape: rng.standard_normal(shape),
            "verbose": -9,
            "signals_filename": "",  # Else a file in the working directory could change the options.
        }
        if whole := [at for at, each in enumerate(parameters) if each.kind == "whole"]:
            options["integer_variables"] = whole
            options["bounds"] = [[each.low for each in parameters], [each.high for each in parameters]]
            options["CMA_stds"] = [
                len(each.values) / (2 * RADIUS) if each.kind == "whole" else 1 for each in parameters
            ]
        elif objective.bounded:
            options["bounds"] = [-RADIUS, RADIUS]
        # For whole numbers pycma would enlarge the population, which leaves a low budget too few generations.
        if objective.parallel > 1 or whole:
            options["popsize"] = fitted_to_rounds(self.size, objective.parallel)
        return options
