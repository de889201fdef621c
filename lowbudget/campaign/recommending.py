"""The point to recommend. Under noise the best value is luck, so a model chooses and repeats measure."""

import math
from collections import defaultdict
from itertools import takewhile
from traceback import format_exc
from typing import Any, NamedTuple

import numpy as np

from lowbudget.components.contracts import Optimizer
from lowbudget.core.encoding import Encoding
from lowbudget.core.errors import OptimizerError, describe
from lowbudget.core.history import History, Trial
from lowbudget.core.objective import View
from lowbudget.core.region import Region
from lowbudget.core.variables import is_number

_SHARE_TO_CONFIRM = 10
"""One evaluation in so many is kept to measure the recommended point."""
_MODEL_WEIGHT = 3
"""The model's estimate of the noise counts as so many repeats."""
_MAX_POINTS = 400


class Recommendation(NamedTuple):
    trial: Trial
    value: float
    outputs: dict[str, Any]
    error: float | None = None
    """The standard error of the value, if that is an estimate."""


def recommend(history: History) -> Recommendation | None:
    """Repeats that were made after the choice know nothing of its luck, so their mean is unbiased."""
    if (best := history.best) is None:
        return None
    if not _is_estimated(history):
        return Recommendation(best, best.value, best.outputs)
    chosen, noise = _by_the_model(history)
    repeats = [trial for trial in _confirmations(history) if trial.state == "done"]
    if not repeats or not _is_feasible(history, repeats):
        return chosen
    values = [trial.value for trial in repeats]
    mean = sum(values) / len(values)
    spread = math.hypot(*(value - mean for value in values), noise * math.sqrt(_MODEL_WEIGHT))
    error = spread / math.sqrt((len(values) - 1 + _MODEL_WEIGHT) * len(values))
    return Recommendation(repeats[0], mean, _mean_outputs(repeats), error)


def chosen_under_noise(history: History, optimizer: Optimizer | None) -> Trial | None:
    """The optimizer's own choice if it makes one, and else the model's."""
    if history.best is None:
        return None
    if optimizer and (own := _by_the_optimizer(history, optimizer)):
        return own
    chosen = _by_the_model(history)[0]
    return chosen.trial if chosen else None


def confirmations_left(history: History, budget: int) -> int:
    """How much of the budget is still kept for repeats."""
    if not _is_estimated(history):
        return 0
    used = sum(trial.origin == "confirmation" and trial.state != "dropped" for trial in history)
    return max(0, budget // _SHARE_TO_CONFIRM - used)


def to_confirm(history: History, optimizer: Optimizer) -> Trial | None:
    """The repeats then show the choice to all who read the history, with or without the optimizer."""
    begun = _confirmations(history)
    return begun[0] if begun else chosen_under_noise(history, optimizer)


def _is_estimated(history: History) -> bool:
    """A benchmark measures its own recommendation, outside the budget."""
    return history.goal.noisy and not history.goal.benchmark


def _confirmations(history: History) -> list[Trial]:
    """Those since the search last went on."""
    latest = takewhile(lambda trial: trial.origin in ("confirmation", "check"), reversed(list(history)))
    repeats = [trial for trial in latest if trial.origin == "confirmation" and trial.outside_values is None]
    return [trial for trial in repeats if np.array_equal(trial.x, repeats[0].x)]


def _by_the_optimizer(history: History, optimizer: Optimizer) -> Trial | None:
    region = Region(Encoding(history.space, optimizer.box_only), history.goal.on_variables)
    try:
        with np.errstate(all="ignore"):
            trial = optimizer.recommend(View(history, region, history.spent))
        if trial is not None and not history[trial.id].feasible:
            raise ValueError(f"trial {trial.id} has no value, or breaks a constraint")
    except Exception as error:
        raise OptimizerError(
            f"The optimizer's recommendation failed: {describe(error)}", format_exc()
        ) from error
    return None if trial is None else history[trial.id]


def _by_the_model(history: History) -> tuple[Recommendation | None, float]:
    """The feasible point with the best mean, and the standard deviation of the noise."""
    from lowbudget.optimizers.gp.smoothing import smoothed

    trials = [trial for trial in history if trial.state == "done" and np.isfinite(trial.x).all()]
    points = Encoding(history.space, box_only=False).from_problem(np.array([trial.x for trial in trials]))
    losses = history.sign * np.array([trial.value for trial in trials])
    if len(trials) > _MAX_POINTS:
        good = np.flatnonzero([trial.feasible for trial in trials])
        centre = np.median(points[good[losses[good].argsort()[: 1 + len(good) // 10]]], axis=0)
        near = np.linalg.norm(points - centre, axis=1).argsort()[:_MAX_POINTS]
        near = np.union1d(near, good[losses[good].argmin()])
        trials, points, losses = [trials[index] for index in near], points[near], losses[near]
    fit, repeats = smoothed(points, losses), defaultdict[bytes, list[Trial]](list)
    for trial in trials:
        repeats[trial.x.tobytes()].append(trial)
    is_doubtful = np.zeros(len(trials), bool)
    for constraint in history.goal.on_outputs:
        excess = np.array([constraint.excess(trial.outputs | trial.params) for trial in trials])
        limit = smoothed(points, np.arcsinh(np.nan_to_num(excess, nan=1.0, posinf=1.0, neginf=-1.0)))
        is_doubtful |= limit.means + limit.errors > 0
    for index in np.lexsort((fit.means, is_doubtful)).tolist():
        if _is_feasible(history, own := repeats[trials[index].x.tobytes()]):
            value, outputs = history.sign * float(fit.means[index]), _mean_outputs(own)
            outputs |= {name: value for name in outputs if name == history.goal.objective}
            return Recommendation(own[0], value, outputs, float(fit.errors[index])), fit.noise
    return None, fit.noise


def _is_feasible(history: History, repeats: list[Trial]) -> bool:
    known = _mean_outputs(repeats) | repeats[0].params
    return repeats[0].outside_values is None and not any(
        each.violation(known) for each in history.goal.constraints
    )


def _mean_outputs(repeats: list[Trial]) -> dict[str, Any]:
    def mean(cells: list[Any]) -> Any:
        is_same = all(cell == cells[0] for cell in cells)
        return sum(cells) / len(cells) if not is_same and all(map(is_number, cells)) else cells[0]

    outputs = [trial.outputs for trial in repeats]
    return {name: mean([each[name] for each in outputs if name in each]) for name in outputs[0]}
