"""A history's learning curves: which running trial to stop, and what the models learn from stopped ones."""

from collections.abc import Iterable

import msgspec
import numpy as np

from lowbudget.core.history import History
from lowbudget.core.objective import View
from lowbudget.core.trial import Report, Trial
from lowbudget.optimizers.scout.stopping import LearningCurve, expected_loss, is_hopeless, recent_steps

_MAX_CURVES = 30
"""So many of the best finished trials and of the latest are compared with, so that the cost does not grow."""
_MAX_STOPPED = 300


def is_poor_in_all(history: History, trial: Trial) -> bool:
    """Whether it is hopeless in every target."""
    targets = range(len(history.goal.targets))
    return all(is_hopeless(*_Curves(history, target).beside(trial)) for target in targets)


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
    targets = [_Curves(history, target) for target in range(len(goal.targets))]
    points, found = view.points(done), []
    for trial, point in zip(stopped, view.points(stopped), strict=True):
        value, *further = (curves.sign * expected_loss(*curves.beside(trial)) for curves in targets)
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
    """Those of one target. A trial that breaks a constraint sets no bar."""

    def __init__(self, history: History, target: int) -> None:
        self._goal, self._target = history.goal, target
        self.sign = -1.0 if history.goal.targets[target].maximize else 1.0
        trials = [trial for trial in history if trial.feasible]
        finals = history.losses(trials)[:, target]
        chosen = {*finals.argsort()[:_MAX_CURVES].tolist(), *range(len(trials))[-_MAX_CURVES:]}
        self._finished = [(trials[at].reports or {}, float(finals[at])) for at in sorted(chosen)]
        self._by_steps: dict[tuple[int, ...], list[LearningCurve]] = {}

    def beside(self, trial: Trial) -> tuple[dict[int, float], list[LearningCurve]]:
        """Its losses, and the finished curves, at the steps that are compared."""
        if not trial.reports and trial.measurement:  # A table has only the last report.
            own = {trial.measurement.steps: self.sign * (trial.value, *trial.further_values)[self._target]}
        else:
            own = self._losses(trial.reports or {}, recent_steps(trial.reports or {}))
        if (steps := tuple(own)) not in self._by_steps:
            self._by_steps[steps] = [
                LearningCurve(self._losses(reports, [*steps, next(reversed(reports), 0)]), final)
                for reports, final in self._finished
            ]
        return own, self._by_steps[steps]

    def _losses(self, reports: dict[int, Report], steps: Iterable[int]) -> dict[int, float]:
        goal, target = self._goal, self._target
        return {step: self.sign * goal.reported(reports[step])[target] for step in steps if step in reports}
