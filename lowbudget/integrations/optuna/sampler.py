"""Which parameters go to `scout`, and which to TPE."""

import threading
import zlib
from collections.abc import Callable, Sequence
from typing import Any

from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler, TPESampler
from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from lowbudget.core import limits
from lowbudget.core.errors import UsageError
from lowbudget.integrations.optuna import distributions
from lowbudget.integrations.optuna.mirror import Setting, StudyMirror, trials_of


class ScoutSampler(BaseSampler):
    """`scout` for the parameters that all complete trials share, and Optuna's TPE for the rest.

    Optuna learns of a parameter only when your function asks for it. So the first trial takes the middle
    of each range and the first of each list, unless you enqueue a start. After that, TPE chooses:

    - a parameter that only some trials have;
    - a parameter whose range has changed within the last five complete trials;
    - a list of more than 1,000 choices, or integers past 2⁵³;
    - every parameter while no trial is complete, and once all points of a small space have been tried.

    Failed and pruned trials and infinite values count as failures, and a pruned trial's reports are not
    used. Enqueued and added trials are learnt from, and count towards `budget`. With `n_jobs`, or several
    processes on one storage, it keeps away from the points that are running. All that it knows is kept in
    the study, so any process can go on with that. Several objectives raise a `ValueError`.

    Args:
        seed: The same seed gives the same trials, if they run one at a time. Without one, each study
            gets its own.
        budget: The trials that the study will have in all. `scout` plans for that many, and can go past
            it. Without one, it plans for 100, and then for twice as many each time.
        constraints_func: As in Optuna's own samplers. `trial.set_constraint` needs no argument here.

    Example:
        >>> import optuna
        >>> from lowbudget.integrations.optuna import ScoutSampler
        >>> study = optuna.create_study(sampler=ScoutSampler(seed=0, budget=20))
        >>> study.optimize(lambda trial: (trial.suggest_int("n", 1, 50) - 12) ** 2, n_trials=20)
        >>> study.best_params
        {'n': 12}
    """

    def __init__(
        self,
        *,
        seed: int | None = None,
        budget: int | None = None,
        constraints_func: Callable[[FrozenTrial], Sequence[float]] | None = None,
    ) -> None:
        self._seed = None if seed is None else limits.whole_number("seed", seed, 0, limits.MAX_SEED)
        self._budget = None if budget is None else limits.whole_number("budget", budget, 1, limits.MAX_BUDGET)
        self._constraint_keeper = TPESampler(constraints_func=constraints_func)
        self._mirror: StudyMirror | None = None
        self._turn = threading.Lock()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_mirror": None, "_turn": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _turn=threading.Lock())

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        _require_one_objective(study)
        return distributions.shared([each for each in trials_of(study) if each.state == TrialState.COMPLETE])

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        _require_one_objective(study)
        if not search_space:
            return {}
        with self._turn:
            trials = trials_of(study)
            setting = Setting.of(study, trials, search_space, self._seed_of(study, trials), self._budget)
            if self._mirror is None or self._mirror.setting != setting:
                self._mirror = StudyMirror(setting)
            params = self._mirror.params_for(study, trials, trial)
        return params or {name: self._by_tpe(study, trial, name, each) for name, each in search_space.items()}

    def sample_independent(
        self, study: Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        _require_one_objective(study)
        if trial.number == 0 and (variable := distributions.variable_of(param_distribution)):
            return param_distribution.to_external_repr(distributions.centre(variable))
        return self._by_tpe(study, trial, param_name, param_distribution)

    def after_trial(
        self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        self._constraint_keeper.after_trial(study, trial, state, values)

    def _by_tpe(self, study: Study, trial: FrozenTrial, name: str, distribution: BaseDistribution) -> Any:
        """Each draw has its own seed, so that processes with one seed, and a loaded study, repeat none."""
        seed = _hashed(self._seed_of(study, trials_of(study)), trial.number, name)
        return TPESampler(seed=seed).sample_independent(study, trial, name, distribution)

    def _seed_of(self, study: Study, trials: list[FrozenTrial]) -> int:
        return _hashed(study.study_name, trials[0].datetime_start) if self._seed is None else self._seed


def _hashed(*parts: object) -> int:
    return zlib.crc32(repr(parts).encode())


def _require_one_objective(study: Study) -> None:
    if len(study.directions) > 1:
        raise UsageError(
            f"ScoutSampler takes one objective, but the study has {len(study.directions)}. Turn the others "
            "into constraints with trial.set_constraint, or use Optuna's TPESampler."
        )
