"""From a run's history, and how it ended, to its stored result."""

import math
import time
from dataclasses import dataclass, field

import numpy as np

from lowbudget.campaign.handling import handling_of
from lowbudget.campaign.recommending import recommend
from lowbudget.campaign.result import remark_on
from lowbudget.core.component import Assessment
from lowbudget.core.encoding import mapping_of
from lowbudget.core.evaluations import Evaluations
from lowbudget.core.history import History
from lowbudget.core.record import Details, Ending, Note, Record, StoredRun
from lowbudget.core.spec import RunSpec


@dataclass
class Measures:
    """What is known of a run beside its history."""

    optimum: float | None = None
    optimizer_seconds: float | None = None
    assessment: Assessment | None = None
    restarts: list[Note] = field(default_factory=list)
    inherited: int = 0
    remark: str = ""


def result_of(spec: RunSpec, history: History, ending: Ending, measures: Measures) -> StoredRun:
    """The result of a run, whether it ended by itself or was killed."""
    problem, optimum, best = spec.problem.component, measures.optimum, recommend(history)
    made = Evaluations.of(history, measures.restarts)
    losses = history.sign * made.values[np.array(made.improved_at, int) - 1]
    if optimum is not None:
        losses = np.maximum(losses - optimum, 0.0)
    gains = losses < np.concatenate(([math.inf], losses[:-1]))
    least = None if best is None else float(losses[-1]) if best.error is None else history.sign * best.value
    is_luck = history.goal.noisy and history.goal.benchmark
    loss, test_loss = measures.assessment or (None if is_luck else least, None)
    record = Record(
        run_id=spec.run_id,
        optimizer=spec.optimizer.name,
        version=spec.optimizer.version,
        problem=spec.problem.name,
        suite=problem.suite,
        dim=spec.dim,
        instance=spec.instance,
        budget=spec.budget,
        seed=spec.seed,
        parallel=spec.parallel,
        inherited=measures.inherited,
        status=ending.status,
        error=ending.message or None,
        evaluations=len(made.values),
        failed_evaluations=int((~np.isfinite(made.values)).sum()),
        restarts=len(measures.restarts),
        best=best.value if best else None,
        standard_error=best.error if best else None,
        x=best.trial.values if best else None,
        outputs=best.outputs or None if best else None,
        feasible=best is not None if history.goal.constraints else None,
        regret=None if optimum is None else least,
        loss=loss,
        test_loss=test_loss,
        optimizer_seconds=measures.optimizer_seconds,
        objective_seconds=sum([trial.made.seconds for trial in made.told if trial.made]),
        variant=spec.problem.variant,
        maximize=history.goal.maximize,
        variables=list(problem.space.names) or None,
        improved_at=np.array(made.improved_at, int)[gains].tolist(),
        improved_to=losses[gains].tolist(),
        mapping=mapping_of(problem.space, spec.optimizer.component.box_only),
        handling=handling_of(spec.optimizer.component, history) or None,
        added=spec.added or None,
        optimizer_id=spec.optimizer.pooled_id,
        problem_version=spec.problem.version,
        finished=time.time(),
        **problem.columns,
    )
    config = {"optimizer": spec.optimizer.config, "problem": spec.problem.config}
    details = Details(
        config={**config, "budget": spec.budget, "seed": spec.seed},
        libraries=spec.libraries,
        notes=made.notes,
        traceback=ending.traceback,
        message=" ".join(filter(None, [measures.remark, remark_on(history, best.trial if best else None)])),
        own_problem=problem.expensive,
        columns=made.columns,
    )
    points = np.array([trial.x for trial in made.told]).reshape(-1, spec.dim) if spec.with_points else None
    return StoredRun(record, details, made.values, points)
