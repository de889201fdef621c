"""From a run's history, and how it ended, to its stored result."""

import math
import time
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lowbudget.campaign.handling import handling_of
from lowbudget.campaign.recommending import Recommendation, chosen_under_noise, recommend
from lowbudget.campaign.result import remark_on
from lowbudget.core.component import Assessment, Optimizer
from lowbudget.core.encoding import mapping_of
from lowbudget.core.errors import OptimizerError
from lowbudget.core.evaluations import Evaluations
from lowbudget.core.history import History
from lowbudget.core.record import Details, Ending, Note, Record, StoredRun
from lowbudget.core.space import Array
from lowbudget.core.spec import RunSpec
from lowbudget.problems.benchmark import Benchmark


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
    problem, optimum = spec.problem.component, measures.optimum
    made = Evaluations.of(history, measures.restarts)
    benchmark = problem if isinstance(problem, Benchmark) and optimum is not None else None
    if isinstance(problem, Benchmark) and history.goal.noisy and history.best:
        try:  # An optimizer that has failed, or hung, is not asked again.
            asked = spec.optimizer.component if ending.status == "done" else None
            score = _without_noise(history, problem.exact(spec.seed).value, asked)
        except OptimizerError as error:
            return result_of(spec, history, Ending("failed", str(error), error.traceback), measures)
    else:
        score = _as_measured(history, made)
    best, losses = score.best, score.losses if optimum is None else np.maximum(score.losses - optimum, 0.0)
    gains = losses < np.concatenate(([math.inf], losses[:-1]))
    least = None if best is None else history.sign * best.value
    regret = None if least is None or optimum is None else max(least - optimum, 0.0)
    loss, test_loss = measures.assessment or (
        None if score.is_luck else least if regret is None else regret,
        None,
    )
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
        regret=regret,
        typical_regret=benchmark.typical_regret(spec.seed) if benchmark else None,
        loss=loss,
        test_loss=test_loss,
        optimizer_seconds=measures.optimizer_seconds,
        objective_seconds=sum([trial.made.seconds for trial in made.told if trial.made]),
        variant=spec.problem.variant,
        maximize=history.goal.maximize,
        variables=list(problem.space.names) or None,
        improved_at=score.at[gains].tolist(),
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
        columns=made.columns | score.columns,
    )
    points = np.array([trial.x for trial in made.told]).reshape(-1, spec.dim) if spec.with_points else None
    return StoredRun(record, details, made.values, points)


class _Score(NamedTuple):
    """A run's recommendation, and the losses on its way there."""

    best: Recommendation | None
    at: NDArray[np.int64]
    losses: Array
    columns: dict[str, list[Any]]
    is_luck: bool = False
    """Whether the best value is only the luckiest reading, and so no loss."""


def _as_measured(history: History, made: Evaluations) -> _Score:
    at, goal = np.array(made.improved_at, int), history.goal
    return _Score(
        recommend(history), at, history.sign * made.values[at - 1], {}, goal.noisy and goal.benchmark
    )


def _without_noise(history: History, value: Callable[[Array], float], optimizer: Optimizer | None) -> _Score:
    """The recommendation is made after all the evaluations, after half of them, and so on.

    It can get worse again, so each of them counts with the worst of those that follow.
    """
    told, so_far, chosen = history.told, History(history.space, history.goal), {}
    count = len(told)
    ends = sorted({math.ceil(count / 2**halvings) for halvings in range(count.bit_length() + 1)})
    for end in ends:
        for trial in told[len(so_far) : end]:
            so_far.put(copy(trial))
        if recommended := chosen_under_noise(so_far, optimizer):
            chosen[end] = recommended
    at, values = np.array(list(chosen), int), [value(trial.x) for trial in chosen.values()]
    kept = np.maximum.accumulate(values[::-1])[::-1]
    columns = {
        "best": np.repeat([math.nan, *kept], np.diff([1, *at, count + 1])).tolist(),
        "noise_free": [value(trial.x) for trial in told],
    }
    return _Score(Recommendation(chosen[count], values[-1], {}), at, kept, columns)
