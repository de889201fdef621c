"""A test of the likely cause of claim 9: python -m benchmarks.study.confined

It runs lamcts_turbo on tiny networks with its weights confined, as the LA-MCTS code of 2020 confined them.
The rivals are the shipped runs of the paper's other optimizers, but for ax and bo, which lack most budgets.
"""

import math
from dataclasses import asdict, dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

import lowbudget
from benchmarks.measuring import timed_run
from benchmarks.study.pieces import runs_of
from lowbudget.analysis.claims import without_fresh_seeds
from lowbudget.analysis.claims.evidence import Evidence
from lowbudget.analysis.claims.judging import PairedComparison
from lowbudget.analysis.claims.paper import GYM_BUDGETS, ON_GYM
from lowbudget.components.contracts import Instance
from lowbudget.components.spec import RunSpec
from lowbudget.core.record import Record
from lowbudget.core.space import Space
from lowbudget.problems.gym.problem import PaperTask
from lowbudget.store.tables import runs_table

NAME = "lamcts_turbo"


@dataclass(frozen=True, kw_only=True)
class Confined(PaperTask):
    """The weights are the tanh of a point within ±π/2, so that none is larger than 0.917."""

    @cached_property
    def space(self) -> Space:
        return Space.box(self.shape.dim(self.neural_factor), math.pi / 2)

    def open(self, seed: int) -> Instance:
        task = super().open(seed)
        assess = task.assess
        return Instance(
            lambda x, index: task.evaluate(np.tanh(x), index),
            assess=assess and (lambda x, best: assess(np.tanh(x), best)),
        )


def _run_confined(spec: RunSpec) -> Record:
    problem = replace(spec.problem, component=Confined(**asdict(spec.problem.component)))
    return timed_run(spec.optimizer, problem, spec.budget, spec.seed)[0]


def main() -> None:
    made = runs_table(map(_run_confined, runs_of(["experiment=paper_gym_tiny", f"optimizer={NAME}"])))
    shipped = without_fresh_seeds(lowbudget.reference())
    changed = pd.concat([shipped[shipped["optimizer"] != NAME], made], ignore_index=True)
    rivals = [name for name in ON_GYM if name not in (NAME, "ax", "bo")]
    for label, runs in {"as shipped": shipped, "confined": changed}.items():
        evidence = Evidence(runs)
        for budget in GYM_BUDGETS:
            cell = evidence.gym("paired", 1, budget)
            values = cell.duels(NAME, cell.distinct(rivals))
            duels = PairedComparison(NAME, label, "winning rate", values)
            rate, (low, high) = duels.means.value[0], duels.interval()
            print(f"{label}, budget {budget}: wins {rate:.1%} of its duels ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main()
