"""A study's learning curves, and `scout`'s rule for stopping one."""

import math
from itertools import accumulate

import numpy as np
from optuna.pruners import BasePruner, WilcoxonPruner
from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from lowbudget.core import limits
from lowbudget.optimizers.scout.stopping import LearningCurve, is_hopeless, recent_steps


class ScoutPruner(BasePruner):
    """`scout`'s early stopping as the pruner of a study, with any sampler.

    It prunes a trial that lags behind the curves of the trials that have ended best, and is as patient as
    early reports have proved misleading. It needs three complete trials first. Each report is one step,
    whatever its number. An enqueued trial is never pruned, nor one that has made all its steps.

    Args:
        min_steps: The reports that a trial makes before it can be pruned.

    Example:
        >>> import optuna
        >>> from lowbudget.integrations.optuna import ScoutPruner
        >>> def train(trial):
        ...     rate = trial.suggest_float("rate", 0, 1)
        ...     for epoch in range(1, 10):
        ...         trial.report(loss := (rate - 0.3) ** 2 + 1 / epoch, epoch)
        ...         if trial.should_prune():
        ...             raise optuna.TrialPruned
        ...     return loss
        >>> study = optuna.create_study(pruner=ScoutPruner())
        >>> study.optimize(train, n_trials=20)
    """

    def __init__(self, *, min_steps: int = 1) -> None:
        self._min_steps = limits.whole_number("min_steps", min_steps, 1, limits.MAX_STEPS)

    def prune(self, study: Study, trial: FrozenTrial) -> bool:
        complete = study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
        is_midway = self._min_steps <= len(trial.intermediate_values) < most_steps(complete)
        if not is_midway or "fixed_params" in trial.system_attrs:
            return False
        sign = -1.0 if study.direction == StudyDirection.MAXIMIZE else 1.0
        own = {step: sign * report for step, report in enumerate(reports_of(study, trial), 1)}
        steps, others = recent_steps(own), []
        for each in complete:
            reports, final = reports_of(study, each), sign * each.values[0]
            if reports and math.isfinite(final) and all(excess <= 0 for excess in each.constraints.values()):
                kept = [step for step in steps if step < len(reports)] + [len(reports)]
                others.append(LearningCurve({step: sign * reports[step - 1] for step in kept}, final))
        with np.errstate(all="ignore"):
            return is_hopeless(own, others)


def most_steps(trials: list[FrozenTrial]) -> int:
    return max((len(trial.intermediate_values) for trial in trials), default=0)


def reports_of(study: Study, trial: FrozenTrial) -> list[float]:
    """In order. Under `WilcoxonPruner` each is the score of one instance, so their mean so far stands in."""
    values = trial.intermediate_values
    if isinstance(study.pruner, WilcoxonPruner):
        return [total / count for count, total in enumerate(accumulate(values.values()), 1)]
    return [values[step] for step in sorted(values)]
