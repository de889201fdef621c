"""Whether noise hides what a descent would gain. Repeats of the best point measure it."""

import math

import numpy as np

from lowbudget.optimizers.scout.ledger import Ledger

_REACH = 15.0
"""Losses differ by more than noise if they lie so many times further apart than a repeat did."""
_FAILURES = 2
"""After so many failed local steps for each range, the best reading may have been luck."""


class Noise:
    """It is judged by the latest repeat alone, since noise often falls with the loss."""

    def __init__(self, ledger: Ledger, ranges: int) -> None:
        self._ledger, self._ranges, self._repeats = ledger, ranges, ledger.of_kind["repeat"]
        self._is_bound = bool(ledger.violations[ledger.losses < math.inf].any())
        """Whether a point has broken a constraint, whose own noise is not measured here."""
        self.reach = math.inf
        """How far apart noise alone may put two losses."""
        if self._repeats and not self._is_bound:
            row = self._repeats[-1]
            self.reach = _REACH * abs(ledger.ranks[row][1] - ledger.ranks[ledger.centre(row)][1])

    @property
    def is_slight(self) -> bool:
        return self._spread(len(self._ledger.trials)) > self.reach

    def needs_measuring(self, failures: int) -> bool:
        """Once two values are known, and whenever a descent has come down to the noise, or to a halt."""
        ledger = self._ledger
        if not self._repeats:
            return not self._is_bound and self._spread(len(ledger.trials)) > 0
        row = self._repeats[-1]
        if ledger.best in (row, ledger.centre(row)) or self._spread(row) <= self.reach:
            return False
        return not self.is_slight or failures >= _FAILURES * self._ranges

    def _spread(self, count: int) -> float:
        """How far apart the best losses lie, as many as a slope needs and one more, of the first rows."""
        losses = np.delete(self._ledger.losses[:count], [row for row in self._repeats if row < count])
        best = np.sort(losses[losses < math.inf])[: self._ranges + 2]
        return float(best[-1] - best[0]) if len(best) else 0.0
