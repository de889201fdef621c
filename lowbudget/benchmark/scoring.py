"""A run's recommendation, its loss, and the losses on its way there."""

import math
from collections import defaultdict
from collections.abc import Callable
from copy import copy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lowbudget.campaign.estimates import mean_outputs
from lowbudget.campaign.recommending import optimizers_choice, recommend
from lowbudget.components.contracts import Optimizer
from lowbudget.core.encoding import Encoding
from lowbudget.core.evaluations import Evaluations, in_units
from lowbudget.core.history import History
from lowbudget.core.recommendation import Recommendation
from lowbudget.core.record import Record
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial

_MAX_POINTS = 400


class Curve(NamedTuple):
    """Losses that never rise, and the evaluations from which they hold, counted from 1."""

    at: NDArray[np.int64]
    losses: Array


class Score(NamedTuple):
    best: Recommendation | None
    curve: Curve
    columns: dict[str, list[Any]]
    """More of each evaluation."""


def as_measured(history: History, made: Evaluations) -> Score:
    at = np.array(made.improved_at, int)
    curve, columns = Curve(in_units(at, made.columns), history.sign * made.values[at - 1]), {}
    if history.goal.steps:  # The curve then does not say which evaluation was the best.
        latest = np.searchsorted(at, np.arange(len(made.values)) + 1, "right")
        columns["best"] = np.append(math.nan, made.values[at - 1])[latest].tolist()
    return Score(recommend(history), curve, columns)


def without_noise(history: History, value: Callable[[Array], float], optimizer: Optimizer | None) -> Score:
    """The recommendation is made after all the evaluations, after half of them, and so on.

    It can get worse again, so each of them counts with the worst of those that follow.
    """
    told, so_far, chosen = history.told, History(history.space, history.goal), {}
    count = len(told)
    for end in sorted({math.ceil(count / 2**halvings) for halvings in range(count.bit_length() + 1)}):
        for trial in told[len(so_far) : end]:
            so_far.put(copy(trial))
        if recommended := chosen_under_noise(so_far, optimizer):
            chosen[end] = recommended
    at, values = np.array(list(chosen), int), np.array([value(trial.x) for trial in chosen.values()])
    kept = history.sign * np.maximum.accumulate(history.sign * values[::-1])[::-1]
    columns = {
        "best": np.repeat([math.nan, *kept], np.diff([1, *at, count + 1])).tolist(),
        "noise_free": [value(trial.x) for trial in told],
    }
    return Score(
        Recommendation(chosen[count], float(values[-1]), {}), Curve(at, history.sign * kept), columns
    )


def fill_in_losses(record: Record, curve: Curve, optimum: float | None) -> None:
    """Work out the loss, the regret and the improvements, for an optimum in the problem's own sign."""
    (at, losses), sign = curve, -1.0 if record.maximize else 1.0
    record.regret, record.loss = None, None if record.best is None else sign * record.best
    if optimum is not None and record.loss is not None:
        record.regret = record.loss = max(record.loss - sign * optimum, 0.0)
        # A lucky reading reaches no target that the recommendation misses.
        losses = np.maximum(losses - sign * optimum, record.regret)
        losses[-1] = record.regret
    is_last = np.diff(at, append=math.inf) > 0  # Short trials can share a unit of the budget.
    at, losses = at[is_last], losses[is_last]
    gains = losses < np.concatenate(([math.inf], losses[:-1]))
    record.improved_at, record.improved_to = at[gains].tolist(), losses[gains].tolist()


def chosen_under_noise(history: History, optimizer: Optimizer | None) -> Trial | None:
    """What a benchmark scores: the optimizer's own choice if it makes one, and else one model's."""
    if history.best is None:
        return None
    return (optimizer and optimizers_choice(history, optimizer)) or _by_one_model(history)


def _by_one_model(history: History) -> Trial | None:
    """The feasible point with the best mean. Stored scores rest on this rule, so it must not change."""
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
        own = repeats[trials[index].x.tobytes()]
        known = mean_outputs(own) | own[0].params
        if own[0].outside_values is None and not any(
            each.violation(known) for each in history.goal.constraints
        ):
            return own[0]
    return None
