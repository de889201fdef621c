"""Which parameters go to `scout`, and which to TPE."""

import logging
import threading
import zlib
from collections.abc import Callable, Sequence
from typing import Any

from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler, RandomSampler, TPESampler
from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from lowbudget.core import limits
from lowbudget.core.errors import UsageError
from lowbudget.integrations.optuna import conditions, distributions, notes
from lowbudget.integrations.optuna.distributions import Distributions
from lowbudget.integrations.optuna.mirror import Setting, StudyMirror

_log = logging.getLogger("lowbudget")


class ScoutSampler(BaseSampler):
    """`scout` as the sampler of a study.

    Optuna learns of a parameter only when your function asks for it. So a new parameter takes the middle
    of its range or the first of its list, or a random value while earlier trials run. If only some trials
    have it, the sampler works out which choices or integers turn it on. Optuna's TPE chooses, with a warning:

    - a parameter whose range has changed within the last five trials that have it;
    - a list of more than 1,000 choices, or integers past 2⁵³;
    - every parameter, once all points of a small space have been tried.

    A pruned trial counts with the value that its reports point to. One without reports, a failed trial and
    an infinite value count as bad designs, but a trial that was ended by Ctrl-C or a lost heartbeat does
    not. Enqueued and added trials are learnt from, and count towards `budget`. With `n_jobs`, or several
    processes on one storage, it keeps away from the points that are running. All that it knows is kept in
    the study, so any process can go on with that.

    Args:
        seed: The same seed gives the same trials, if they run one at a time. Without one, each study
            gets its own.
        budget: The trials that the study will have in all. `scout` plans for that many, and can go past
            it. Without one, it plans for 100, and then for twice as many each time.
        noisy: Whether the same parameters give another value each time. `study.best_trial` is then partly
            luck, and the last trial of the `budget` is where `scout` expects the best value.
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
        noisy: bool = False,
        constraints_func: Callable[[FrozenTrial], Sequence[float]] | None = None,
    ) -> None:
        self._seed = None if seed is None else limits.whole_number("seed", seed, 0, limits.MAX_SEED)
        self._budget = None if budget is None else limits.whole_number("budget", budget, 1, limits.MAX_BUDGET)
        if noisy not in (True, False):
            raise UsageError(f"noisy must be true or false, not {noisy!r}.")
        self._noisy, self._warned = bool(noisy), set[str]()
        self._constraint_keeper = TPESampler(constraints_func=constraints_func)
        self._mirror: StudyMirror | None = None
        self._turn = threading.Lock()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_mirror": None, "_turn": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _turn=threading.Lock())

    def before_trial(self, study: Study, trial: FrozenTrial) -> None:
        notes.note_start(study, trial)

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> Distributions:
        return conditions.searched(_others(study, trial))

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: Distributions
    ) -> dict[str, Any]:
        if len(study.directions) > limits.MAX_OBJECTIVES:
            raise UsageError(
                f"ScoutSampler takes up to {limits.MAX_OBJECTIVES} objectives, but the study has "
                f"{len(study.directions)}. Turn some into constraints with trial.set_constraint."
            )
        if not search_space:
            return {}
        with self._turn:
            trials = notes.trials_of(study)
            setting = Setting.of(study, trials, search_space, self._seed_of(study), self._noisy)
            mirror, self._mirror = self._mirror, None  # Ctrl-C would leave it half changed.
            if mirror is None or mirror.setting != setting:
                mirror = StudyMirror(setting, self._budget)
            params, self._mirror = mirror.params_for(study, trials, trial), mirror
        if params:
            return params
        self._warn("every parameter, since all points have been tried")
        return {
            name: self._drawn(TPESampler, study, trial, name, each) for name, each in search_space.items()
        }

    def sample_independent(
        self, study: Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        others = _others(study, trial)
        ranges = distributions.recent_ranges(others).get(param_name, [])
        if obstacle := distributions.obstacle([*ranges, param_distribution]):
            self._warn(f"{param_name!r}, since {obstacle}")
            return self._drawn(TPESampler, study, trial, param_name, param_distribution)
        if ranges or any(each.state == TrialState.RUNNING for each in others[: trial.number]):
            return self._drawn(RandomSampler, study, trial, param_name, param_distribution)
        return param_distribution.to_external_repr(distributions.centre(param_distribution))

    def after_trial(
        self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        if state == TrialState.FAIL:
            notes.note_failure(study, trial)
        self._constraint_keeper.after_trial(study, trial, state, values)

    def _warn(self, what: str) -> None:
        if what not in self._warned:
            self._warned.add(what)
            _log.warning("ScoutSampler lets Optuna's TPE choose %s.", what)

    def _drawn(
        self,
        sampler: Callable[..., BaseSampler],
        study: Study,
        trial: FrozenTrial,
        name: str,
        distribution: BaseDistribution,
    ) -> Any:
        """Each draw has its own seed, so that processes with one seed, and a loaded study, repeat none."""
        seed = _hashed(self._seed_of(study), trial.number, name)
        return sampler(seed=seed).sample_independent(study, trial, name, distribution)

    def _seed_of(self, study: Study) -> int:
        if self._seed is not None:
            return self._seed
        return _hashed(study.study_name, notes.trials_of(study)[0].datetime_start)


def _others(study: Study, trial: FrozenTrial) -> list[FrozenTrial]:
    return [each for each in notes.trials_of(study) if each.number != trial.number]


def _hashed(*parts: object) -> int:
    return zlib.crc32(repr(parts).encode())
