"""Early stopping as plain functions of learning curves: when to stop, and where a stopped curve would end.

A trial is measured against the trials that have ended best, and not against those that led early. So where
slow starters win, the bar is as low as their start was. A trial below the bar still goes on if it could win
at its own pace, or by gaining as much as one of the better trials has.
"""

import math
from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from lowbudget.core.limits import HUGE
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


class LearningCurve(NamedTuple):
    """What one trial has reported of one objective, as losses: less is better."""

    reports: dict[int, float]
    """By step, in order. The steps may be any whole numbers, as long as the trials share them."""
    final: float | None = None
    """Its result, if it has finished with one that could be recommended."""


def is_hopeless(reports: dict[int, float], others: Sequence[LearningCurve]) -> bool:
    """Whether a running trial with these reports is not worth finishing, beside the other trials."""
    steps = recent_steps(reports)
    level, (levels, finals) = _level(reports, steps), _field(others, steps)
    if len(finals) < _LEAST_FINISHED or level <= max(finals[0], bar := levels[: _winners(finals)].max()):
        return False
    if not (np.ptp(levels) and np.ptp(finals)):
        return False
    # Without doubt, the bar is the slowest winner. Doubt adds to it in units of how far winners have lagged.
    trust = float(np.corrcoef(levels, finals)[0, 1]) - _DOUBT / len(finals)
    if trust <= 0:
        return False
    margin = (1 - trust) / trust * (bar - levels.min()) + _CATCHING_UP * abs(bar - finals[0])
    end = max(next(reversed(each.reports), 0) for each in others if each.final is not None)
    gain = max((levels - finals)[: len(finals) // 2 + 1].max(), _own_gain(reports, end))
    return bool(level > max(bar + margin, finals[0] + gain))


def expected_losses(stopped: Sequence[dict[int, float]], others: Sequence[LearningCurve]) -> list[float]:
    """Where stopped trials would have ended. That is never as good as a finished trial's best."""

    @cache
    def line(*steps: int) -> tuple[float, float, float]:
        """The winners' level at these steps, their result, and the share of a lag that lasts."""
        levels, finals = _field(others, steps)
        if not (count := _winners(finals)):
            return 0.0, 0.0, 1.0
        carried = finals.std() / levels.std() if np.ptp(levels) else 1.0
        return levels[:count].mean(), finals[:count].mean(), min(1.0, max(_LEAST_CARRIED, carried))

    known = sorted({each.final for each in others if each.final is not None})[:2]
    least = max(sum(known) / len(known), math.nextafter(known[0], math.inf)) if known else -math.inf

    def expected(reports: dict[int, float]) -> float:
        level, final, carried = line(*(steps := recent_steps(reports)))
        return max(least, float(final + carried * (_level(reports, steps) - level)))

    return list(map(expected, stopped))


def _own_gain(reports: dict[int, float], end: int) -> float:
    """What it gains by the `end`, if each doubling of the steps brings as much as lately."""
    steps = recent_steps(reports)
    first, last, shift = steps[0], steps[-1], max(0, 1 - steps[0])
    if not (reports[first] - reports[last] > 0 and end > last):
        # One report shows no pace, so it waits for the next, if that could still save a step.
        return math.inf if first == last < end - 1 and reports[last] < HUGE else 0.0
    doublings = math.log((end + shift) / (last + shift)) / math.log((last + shift) / (first + shift))
    return (reports[first] - reports[last]) * doublings


def recent_steps(reports: dict[int, Any]) -> list[int]:
    """The steps of a running trial that count. Of the others, only these and their last are read."""
    return list(islice(reversed(reports), _RECENT))[::-1]


def _winners(finals: Array) -> int:
    return min(_MAX_WINNERS, math.ceil(_WINNERS * len(finals)))


def _field(others: Sequence[LearningCurve], steps: Sequence[int]) -> tuple[Array, Array]:
    """The levels of the finished curves at these steps, and their results, the best first."""
    rows = []
    for curve, final in others if steps else ():
        if final is not None and curve:
            has_ended = next(reversed(curve)) < steps[-1]
            if (level := final if has_ended else _level(curve, steps)) < HUGE:
                rows.append((final, level))
    finals, levels = np.reshape(sorted(rows), (-1, 2)).clip(-HUGE, HUGE).T
    return levels, finals


def _level(reports: dict[int, float], steps: Sequence[int]) -> float:
    level = HUGE
    for step in steps:
        if (loss := reports.get(step, HUGE)) < level:  # NaN is not
            level = loss
    return max(level, -HUGE)
