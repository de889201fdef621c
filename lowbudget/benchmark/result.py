"""From a run's history, and how it ended, to its stored result."""

import time
from dataclasses import dataclass, field

import numpy as np

from lowbudget.benchmark.scoring import as_measured, fill_in_losses, without_noise
from lowbudget.campaign.front import front_of
from lowbudget.campaign.handling import handling_of
from lowbudget.campaign.remarks import remark_on
from lowbudget.components.concealment import concealed
from lowbudget.components.contracts import Assessment
from lowbudget.components.spec import RunSpec
from lowbudget.core.encoding import mapping_of
from lowbudget.core.errors import OptimizerError
from lowbudget.core.evaluations import Evaluations, in_units
from lowbudget.core.fronts import advances_of, score_against
from lowbudget.core.history import History
from lowbudget.core.record import Design, Details, Ending, Note, Record, StoredRun
from lowbudget.core.residuals import MAX_IN_A_CELL
from lowbudget.problems.benchmark import Benchmark
from lowbudget.problems.user import UserProblem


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
    problem, goal = spec.problem.component, history.goal
    if ending.message or ending.traceback:
        ending = Ending(*concealed(tuple(ending)))
    front = front_of(history)
    made = Evaluations.of(history, [Note(*concealed(tuple(note))) for note in measures.restarts], front)
    if isinstance(problem, Benchmark) and goal.noisy and history.best:
        try:  # An optimizer that has failed, or hung, is not asked again.
            asked = spec.optimizer.component if ending.status == "done" else None
            best, curve, columns = without_noise(history, problem.exact(spec.seed).value, asked)
        except OptimizerError as error:
            return result_of(spec, history, Ending("failed", str(error), error.traceback), measures)
    else:
        best, curve, columns = as_measured(history, made)
    record = Record(
        run_id=spec.run_id,
        optimizer=spec.optimizer.name,
        version=spec.optimizer.version,
        problem=spec.problem.name,
        suite=problem.suite,
        dim=spec.dim,
        instance=spec.instance,
        budget=min(spec.budget, max(1, history.spent)) if spec.time_limit else spec.budget,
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
        off=[problem.space.keys[at] for at in problem.space.off(best.trial.values)] or None
        if best and problem.space.needs
        else None,
        outputs=best.outputs or None if best else None,
        output_errors=best.output_errors or None if best else None,
        feasibility=best.feasibility if best else None,
        feasible=bool(best or front) if history.goal.constraints else None,
        optimizer_seconds=measures.optimizer_seconds,
        objective_seconds=sum([trial.measurement.seconds for trial in made.told if trial.measurement]),
        variant=spec.problem.variant,
        maximize=goal.maximize and not goal.further_targets,
        variables=list(problem.space.names) or None,
        mapping=mapping_of(problem.space, spec.optimizer.component.box_only),
        handling=handling_of(spec.optimizer.component, history) or None,
        added=spec.added or None,
        optimizer_id=spec.optimizer.pooled_id,
        problem_version=spec.problem.version,
        finished=time.time(),
        **problem.columns,
    )
    if goal.further_targets:
        record.objectives, record.front_size = goal.directions, len(front)
        record.front, record.advances = (
            list(map(Design.of, front)),
            advances_of(history, in_units(np.arange(len(made.told)) + 1, made.columns).tolist()),
        )
        stated = zip(goal.targets, goal.worst_losses, strict=True)
        record.limits = {str(name): (-1) ** is_max * loss for (name, is_max), loss in stated if loss < np.inf}
    if best and goal.residuals and (found := best.residuals(made.told, goal.noisy)) is not None:
        record.residuals = found.tolist() if len(found) <= MAX_IN_A_CELL else None
    fill_in_losses(record, curve, problem.optimum if isinstance(problem, UserProblem) else measures.optimum)
    if isinstance(problem, Benchmark):
        if best_front := problem.best_front(spec.seed):
            score_against(best_front, record)
        if measures.optimum is not None or record.regret is not None:
            record.typical_regret = problem.typical_regret(spec.seed)
    elif measures.assessment:
        record.loss, record.test_loss = measures.assessment
    elif goal.noisy and goal.benchmark:
        record.loss = None  # The luckiest reading is no result.
    config = {"optimizer": spec.optimizer.config, "problem": spec.problem.config}
    timed = {"time_limit": spec.time_limit} if spec.time_limit else {}
    details = Details(
        config={**config, "budget": spec.stated_budget, "seed": spec.seed, **timed},
        libraries=spec.libraries,
        notes=made.notes,
        traceback=ending.traceback,
        message=" ".join(filter(None, [measures.remark, remark_on(history, best, front)])),
        own_problem=problem.expensive,
        columns=made.columns | columns,
    )
    points = np.array([trial.x for trial in made.told]).reshape(-1, spec.dim) if spec.with_points else None
    return StoredRun(record, details, made.values, points)
