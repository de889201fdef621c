"""Test the likely causes of claims that fail, by running an optimizer as the paper may have run it.

python -m benchmarks.study.causes lamcts    claim 9, with weights confined as in the LA-MCTS of 2020
python -m benchmarks.study.causes smac      claim 2 in 2-D, with a fit after each evaluation as in SMAC 1
"""

import argparse
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

import lowbudget
from benchmarks.measuring import timed_run
from benchmarks.study.pieces import runs_of
from lowbudget.analysis.claims.evidence import Evidence
from lowbudget.analysis.claims.judging import Comparison
from lowbudget.analysis.claims.paper import GYM_BUDGETS, ON_GYM
from lowbudget.core.component import Instance
from lowbudget.core.space import Space
from lowbudget.core.spec import RunSpec
from lowbudget.problems.gym.problem import PaperTask
from lowbudget.store.tables import runs_table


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


def lamcts() -> None:
    """Its duels with those of the paper's optimizers that ship at every budget."""
    specs = runs_of(["experiment=paper_gym_tiny", "optimizer=lamcts_turbo"])
    rivals = [name for name in ON_GYM if name not in ("lamcts_turbo", "ax", "bo")]
    for label, evidence in _before_and_after(map(_confined, specs)).items():
        for budget in GYM_BUDGETS:
            duels = evidence.gym("paired", 1, budget).duels(["lamcts_turbo"], rivals)
            _show(Comparison(f"lamcts_turbo {label}, duels won at budget {budget}", duels))


def smac() -> None:
    design = ["experiment=paper_bbob_10d", "problem.dim=2", "seed=range(3)"]
    specs = runs_of([*design, "optimizer=smac2", "optimizer.retrain_after=1", "optimizer.name=smac2"])
    for label, evidence in _before_and_after(specs).items():
        lead = evidence.bbob(10, 2).lead("smac2", "cmafmin2")
        _show(Comparison(f"smac2 {label}, lead in targets over cmafmin2", lead))


def _confined(spec: RunSpec) -> RunSpec:
    return replace(spec, problem=replace(spec.problem, component=Confined(**asdict(spec.problem.component))))


def _before_and_after(specs: Iterable[RunSpec]) -> dict[str, Evidence]:
    """The shipped runs, and the same with these in the place of their optimizer's."""
    made = runs_table(timed_run(spec.optimizer, spec.problem, spec.budget, spec.seed)[0] for spec in specs)
    shipped = lowbudget.reference()
    others = shipped[~shipped["optimizer"].isin(made["optimizer"])]
    changed = pd.concat([others, made], ignore_index=True).assign(source="run")
    return {"as shipped": Evidence(shipped), "changed": Evidence(changed)}


def _show(comparison: Comparison) -> None:
    low, high = comparison.interval()
    print(f"{comparison.label}: {comparison.means.value[0]:.1%} ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    causes = {cause.__name__: cause for cause in (lamcts, smac)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cause", choices=causes)
    causes[parser.parse_args().cause]()
