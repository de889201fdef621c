"""A history's learning curves: which running trial to stop, and what the models learn from stopped ones."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from lowbudget.core.history import History
from lowbudget.core.objective import View
from lowbudget.core.trial import Trial
from lowbudget.optimizers.scout.stopping import LearningCurve, expected_losses, is_hopeless, recent_steps

_MAX_CURVES = 30
"""So many of the best finished trials and of the latest are compared with, so that the cost does not grow."""
_MAX_STOPPED = 300
_CURVES: "WeakKeyDictionary[History, _Curves]" = WeakKeyDictionary()


def is_poor_in_all(history: History, trial: Trial) -> bool:
    """Whether it is hopeless in every target."""
    curves = _Curves.of(history)
    return all(is_hopeless(curves.latest(trial, at), each) for at, each in enumerate(curves.finished))


def stand_ins(view: View) -> list[Trial]:
    """The stopped trials as if they were done, with the values that they would have reached.

    An output in a constraint that one has not reported is taken to be that of the nearest trial that is done.
    """
    history, goal = view.history, view.history.goal
    if not (stopped := [trial for trial in history if trial.state == "stopped"][-_MAX_STOPPED:]):
        return []
    done = [trial for trial in history if trial.state == "done"]
    if goal.on_outputs and not done:
        return []
    curves, points, found = _Curves.of(history), view.points(done), []
    losses = [
        expected_losses([curves.latest(trial, target) for trial in stopped], finished)
        for target, finished in enumerate(curves.finished)
    ]
    values = (np.transpose(losses) * curves.signs).tolist()
    for trial, point, (value, *further) in zip(stopped, view.points(stopped), values, strict=True):
        near = done[np.linalg.norm(points - point, axis=1).argmin()].outputs if goal.on_outputs else {}
        known = near | trial.outputs | trial.params
        found.append(
            msgspec.structs.replace(
                trial,
                state="done",
                value=value,
                further_values=tuple(further),
                excesses=tuple(each.excess(known) for each in goal.on_outputs + goal.on_variables),
                violation=sum(each.violation(known) for each in goal.constraints),
            )
        )
    return found


class _Curves:
    """The finished curves, which are kept only to save time. A trial that breaks a constraint sets no bar."""

    def __init__(self, history: History) -> None:
        self._goal, self._rewrites, self._ended = history.goal, history.rewrites, 0
        self.signs = [-1.0 if target.maximize else 1.0 for target in history.goal.targets]
        self._by_trial: list[dict[int, LearningCurve]] = [{} for _ in history.goal.targets]
        """For each target, those that are compared with."""

    @classmethod
    def of(cls, history: History) -> "_Curves":
        if not ((curves := _CURVES.get(history)) and curves._rewrites == history.rewrites):
            curves = _CURVES[history] = cls(history)
        if curves._ended != (ended := len(history) - len(history.pending)):
            curves._choose(history)
            curves._ended = ended
        return curves

    @property
    def finished(self) -> list[list[LearningCurve]]:
        return [list(each.values()) for each in self._by_trial]

    def latest(self, trial: Trial, target: int) -> dict[int, float]:
        """Its losses at the steps that are compared."""
        if not trial.reports and trial.measurement:  # A table has only the last report.
            return {
                trial.measurement.steps: self.signs[target] * (trial.value, *trial.further_values)[target]
            }
        return self._losses(trial, target, recent_steps(trial.reports or {}))

    def _choose(self, history: History) -> None:
        trials = [trial for trial in history if trial.feasible]
        for target, finals in enumerate(history.losses(trials).T):
            chosen = {*finals.argsort()[:_MAX_CURVES].tolist(), *range(len(trials))[-_MAX_CURVES:]}
            known, self._by_trial[target] = self._by_trial[target], {}
            for trial, final in ((trials[at], float(finals[at])) for at in sorted(chosen)):
                self._by_trial[target][trial.id] = known.get(trial.id) or LearningCurve(
                    self._losses(trial, target, trial.reports or ()), final
                )

    def _losses(self, trial: Trial, target: int, steps: Iterable[int]) -> dict[int, float]:
        goal, reports, sign = self._goal, trial.reports or {}, self.signs[target]
        return {step: sign * goal.reported(reports[step])[target] for step in steps}
