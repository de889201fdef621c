"""The trust region of a fit, which follows from how well the last step kept its promise."""

import math
from typing import NamedTuple

from lowbudget.core.objective import View
from lowbudget.core.trial import Trial
from lowbudget.optimizers.scout.ledger import rank_of
from lowbudget.optimizers.scout.memo import FitStep

FIRST_RADIUS, _MAX_RADIUS = 0.3, 0.6
_NOISY_RADIUS = 0.1
"""Slopes over a shorter way would be mostly noise."""
_GOOD, _POOR = 0.7, 0.1
"""A step's gain, as a share of what was expected."""


class FitRegion(NamedTuple):
    radius: float = FIRST_RADIUS
    was_poor: bool = False
    misses: int = 0
    """How many steps in a row have broken a constraint."""


def region_of(view: View, steps: list[tuple[Trial, FitStep]], centre: Trial) -> FitRegion:
    """By the steps of the centre's attempt. Of those in one round, the best counts."""
    history = view.history
    attempt = max((step.attempt for _, step in steps if step.attempt <= centre.id), default=0)
    own = [(trial, step) for trial, step in steps if step.attempt == attempt and step.centre in history]
    if not (told := [(trial, step) for trial, step in own if trial.state in ("done", "failed")]):
        return FitRegion()
    moves = [(trial, step) for trial, step in told if step.gain is not None]
    misses = next((at for at, (trial, _) in enumerate(moves[::-1]) if not trial.violation), len(moves))
    last = told[-1][1]
    rivals = [
        (trial, step) for trial, step in moves if (step.centre, step.round) == (last.centre, last.round)
    ]
    trial, step = min(rivals, key=lambda pair: rank_of(pair[0]), default=told[-1])
    radius, before, was_poor = step.radius, history[step.centre], False
    gain = math.inf if before.violation else before.value - trial.value
    if step.gain is None:
        radius *= 0.7 if trial.state == "failed" else 1
    elif rank_of(trial) >= rank_of(before) or gain < _POOR * step.gain:
        radius, was_poor = min(radius, max(step.length, radius / 5)) / 2, True
    else:
        radius = max(radius / 2, step.length * (2 if gain > _GOOD * step.gain else 1))
    return FitRegion(min(max(radius, _NOISY_RADIUS * view.noisy), _MAX_RADIUS), was_poor, min(misses, 20))
