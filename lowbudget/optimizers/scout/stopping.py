"""Early stopping as plain functions of learning curves: when to stop, and where a stopped curve would end.

A trial is measured against the trials that have ended best, and not against those that led early. So where
slow starters win, the bar is as low as their start was. A trial below the bar still goes on if it could win
at its own pace, or by gaining as much as one of the better trials has.
"""

import math
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from lowbudget.core.space import Array

_LEAST_FINISHED = 3
_WINNERS = 0.25
"""The share of the finished trials whose curves set the bar."""
_MAX_WINNERS = 4
_DOUBT = 0.5
"""Against a perfect correlation, the doubt that is left, times the number of finished trials."""
_CATCHING_UP = 0.2
"""A lag may still be made up if it is under this share of what the winners had yet to gain."""
_RECENT = 3
"""A curve stands at the best of so many reports, so that one bad step does not stop it."""
_LEAST_CARRIED = 0.25
"""Of a stopped trial's lag, at least this share is taken to last."""
_HUGE = 1e100


class LearningCurve(NamedTuple):
    """What one trial has reported of one objective, as losses: less is better."""

    reports: dict[int, float]
    """By step, in order. The steps may be any whole numbers, as long as the trials share them."""
    final: float | None = None
    """Its result, if it has finished with one that could be recommended."""


def is_hopeless(reports: dict[int, float], others: Sequence[LearningCurve]) -> bool:
    """Whether a running trial with these reports is not worth finishing, beside the other trials."""
    level, levels, finals = _standing(reports, others)
    if len(finals) < _LEAST_FINISHED or level <= finals[0] or not (np.ptp(levels) and np.ptp(finals)):
        return False
    # Without doubt, the bar is the slowest winner. Doubt adds to it in units of how far winners have lagged.
    trust = float(np.corrcoef(levels, finals)[0, 1]) - _DOUBT / len(finals)
    bar = levels[: _winners(finals)].max()
    if trust <= 0:
        return False
    margin = (1 - trust) / trust * (bar - levels.min()) + _CATCHING_UP * abs(bar - finals[0])
    end = max(next(reversed(each.reports), 0) for each in others if each.final is not None)
    gain = max((levels - finals)[: len(finals) // 2 + 1].max(), _own_gain(reports, end))
    return bool(level > max(bar + margin, finals[0] + gain))


def expected_loss(reports: dict[int, float], others: Sequence[LearningCurve]) -> float:
    """Where a stopped trial would have ended. That is never as good as a finished trial's best."""
    level, levels, finals = _standing(reports, others)
    if len(finals):
        carried = finals.std() / levels.std() if np.ptp(levels) else 1.0
        lags = level - levels[: _winners(finals)]
        level = float(np.mean(finals[: len(lags)] + min(1.0, max(_LEAST_CARRIED, carried)) * lags))
    known = sorted({each.final for each in others if each.final is not None})
    if not known:
        return level
    return max(level, (known[0] + known[1]) / 2 if len(known) > 1 else math.nextafter(known[0], math.inf))


def _own_gain(reports: dict[int, float], end: int) -> float:
    """What it gains by the `end`, if each doubling of the steps brings as much as lately."""
    steps = recent_steps(reports)
    first, last, shift = steps[0], steps[-1], max(0, 1 - steps[0])
    if not (reports[first] - reports[last] > 0 and end > last):
        # One report shows no pace, so it waits for the next, if that could still save a step.
        return math.inf if first == last < end - 1 and reports[last] < _HUGE else 0.0
    doublings = math.log((end + shift) / (last + shift)) / math.log((last + shift) / (first + shift))
    return (reports[first] - reports[last]) * doublings


def recent_steps(reports: dict[int, Any]) -> list[int]:
    """The steps of a running trial that count. Of the others, only these and their last are read."""
    return list(islice(reversed(reports), _RECENT))[::-1]


def _winners(finals: Array) -> int:
    return min(_MAX_WINNERS, math.ceil(_WINNERS * len(finals)))


def _standing(reports: dict[int, float], others: Sequence[LearningCurve]) -> tuple[float, Array, Array]:
    """A curve's level, and the levels at that step and the results of the finished ones, the best first."""
    steps = recent_steps(reports)
    rows = []
    for curve, final in others if steps else ():
        if final is not None and curve:
            has_ended = next(reversed(curve)) < steps[-1]
            if (level := final if has_ended else _level(curve, steps)) < _HUGE:
                rows.append((final, level))
    finals, levels = np.reshape(sorted(rows), (-1, 2)).clip(-_HUGE, _HUGE).T
    return _level(reports, steps), levels, finals


def _level(reports: dict[int, float], steps: list[int]) -> float:
    level = _HUGE
    for step in steps:
        if (loss := reports.get(step, _HUGE)) < level:  # NaN is not
            level = loss
    return max(level, -_HUGE)
