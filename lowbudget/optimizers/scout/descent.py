"""The latest attempt: the point that its local steps start from, their radius, and whether it is over."""

import math
from bisect import bisect
from itertools import takewhile

from lowbudget.optimizers.scout.cube import STEP, Cube
from lowbudget.optimizers.scout.ledger import Ledger
from lowbudget.optimizers.scout.local.ball import next_radius

_MIN_RADIUS = 1e-12
_CONVERGED = 1e-12
_HOPELESS = 30
"""An attempt gives up when the record lies so many times further down than it can expect to get."""
_WINDOW, _WINDOW_FOR_EACH = 10, 2
"""An attempt is judged by so many of its last local steps, and by more for each range."""


class Descent:
    """An attempt sees only its own trials, until the best of all is one that was made since it began."""

    def __init__(self, ledger: Ledger, cube: Cube) -> None:
        self._ledger, self._cube, restarts = ledger, cube, ledger.of_kind["restart"]
        self.attempt = ledger.step(restarts[-1]).attempt if restarts else 0
        self.first_step = ledger.step(restarts[-1]).radius if restarts else STEP
        own = ledger.of_attempt[self.attempt]
        self.leads = not restarts or (ledger.best or 0) >= restarts[-1]
        self.rows = None if self.leads else own
        self.centre = ledger.best if self.leads else ledger.best_of(own)
        steps = ledger.of_kind["local"][bisect(ledger.of_kind["local"], restarts[-1]) if restarts else 0 :]
        self.has_begun = bool(steps)
        self.waiting = len({*steps} & {*ledger.pending}) if ledger.pending else 0
        self._told = [row for row in steps if row not in ledger.pending] if self.waiting else steps
        self.radius, self.failures = self._trust_region()
        """The radius of the next local step, and how many have failed from the centre."""

    def _trust_region(self) -> tuple[float, int]:
        """It grows if one of the last centre's local steps beat it, and shrinks if not."""
        ledger, dim = self._ledger, self._cube.ranges
        if not self._told:
            return STEP * (dim / 5) ** 0.25, 0
        centre = ledger.centre(self._told[-1])
        rows = list(takewhile(lambda row: ledger.centre(row) == centre, reversed(self._told)))
        before, best = ledger.ranks[centre], min(rows, key=ledger.ranks.__getitem__)
        row = best if ledger.ranks[best] < before else rows[0]
        step, after = ledger.step(row), ledger.ranks[row]
        radius = next_radius(step.radius, step.length, (after > before) - (after < before), dim)
        most = math.inf if self._cube.is_open.any() else math.sqrt(self._cube.count)
        return min(radius, most), len(rows) if centre == self.centre else 0

    @property
    def is_over(self) -> bool:
        """Whether more local steps are pointless, judged by the last few."""
        ledger, window = self._ledger, _WINDOW + _WINDOW_FOR_EACH * self._cube.ranges
        if not self._told or self.centre is None or self.centre > self._told[-1]:
            return False
        if self.radius < _MIN_RADIUS or len(self._told) < window:
            return self.radius < _MIN_RADIUS
        then, now = ledger.step(self._told[-window]), ledger.step(self._told[-1])
        before, (violation, least) = ledger.ranks[ledger.rows[then.centre]], ledger.ranks[self.centre]
        if before[0]:
            return violation == before[0]
        prospect = max(before[1] - least, now.spread)
        converged = prospect <= _CONVERGED * abs(least)
        hopeless = _HOPELESS * prospect < least - ledger.ranks[ledger.best or 0][1]
        # Without noise, values would have drawn together as the points did.
        only_noise = least == before[1] and now.width < then.width / 4 and now.spread > 0.8 * then.spread
        return converged or hopeless or only_noise
