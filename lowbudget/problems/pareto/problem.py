"""What the members share: outputs by name, and a best front to be measured against."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from lowbudget.components.contracts import Instance
from lowbudget.core.encoding import Encoding
from lowbudget.core.fronts import BestFront
from lowbudget.core.goal import Goal, Target
from lowbudget.core.seeds import Stream
from lowbudget.core.space import Array
from lowbudget.problems.benchmark import RANDOM_POINTS, Benchmark
from lowbudget.problems.pareto import SUITE

TABLE = Path(__file__).with_name("best.json")
"""`python -m benchmarks.pareto_table` writes it."""

Outputs = Callable[[Array], Sequence[float]]
"""The objectives at a point, all to be minimized, and then the constraints."""


class Best(msgspec.Struct, omit_defaults=True):
    front: BestFront
    parts: tuple[int, ...] = ()
    """For COCO's problems, the instance of the BBOB function behind each objective."""


@cache
def tabulated() -> dict[str, list[Best]]:
    """For each problem, an entry for each instance, or one for all of them."""
    return msgspec.json.decode(TABLE.read_bytes(), type=dict[str, list[Best]])


@dataclass(frozen=True, kw_only=True)
class Tradeoff(Benchmark):
    """A subclass gives `label`, `space`, `objectives` and `outputs`. No optimizer is told the best front."""

    suite = SUITE.name

    @property
    def objectives(self) -> tuple[str, ...]:
        raise NotImplementedError

    def outputs(self, instance: int) -> Outputs:
        raise NotImplementedError

    @property
    def goal(self) -> Goal:
        first, *further = self.objectives
        return replace(
            super().goal, objective=first, further_targets=tuple(Target(name, False) for name in further)
        )

    @property
    def needs_points(self) -> bool:
        return True

    def best_front(self, seed: int) -> BestFront:
        entries = tabulated()[self.label]
        return entries[(self.instance_number(seed) - 1) % len(entries)].front

    def open(self, seed: int) -> Instance:
        outputs, names = self.outputs(self.instance_number(seed)), self.goal.needed_outputs(())
        return Instance(lambda x, _: dict(zip(names, map(float, outputs(x)), strict=True)))

    def typical_regret(self, seed: int) -> float:
        instance, encoding = self.instance_number(seed), Encoding(self.space, box_only=False)
        outputs = self.outputs(instance)
        points = encoding.draw(self.draws(instance, Stream.TYPICAL), RANDOM_POINTS)
        rows = np.array([outputs(encoding.to_problem(z))[: len(self.objectives)] for z in points])
        return float(np.median([self.best_front(seed).regrets(row[None])[0] for row in rows]))
