"""A history as arrays, with a row for each trial. It is kept between proposals only to save time."""

import math
from collections import defaultdict
from itertools import islice
from typing import Self, cast
from weakref import WeakKeyDictionary

import numpy as np

from lowbudget.core.history import History
from lowbudget.core.limits import HUGE
from lowbudget.core.objective import View
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial
from lowbudget.optimizers.scout import memo

_LEDGERS: "WeakKeyDictionary[History, Ledger]" = WeakKeyDictionary()

Rank = tuple[float, float]
"""A trial's violation and its loss. Less is better, and both are infinite unless it is done."""
UNRANKED = (math.inf, math.inf)


class Ledger:
    def __init__(self, view: View) -> None:
        self._encoding, self._rewrites = view.encoding, view.history.rewrites
        self.trials: list[Trial] = []
        self.steps: list[memo.Step | None] = []
        self.ranks: list[Rank] = []
        """One that the space does not allow ranks after all others that are done."""
        self.rows: dict[int, int] = {}
        """By the trial's id."""
        self.of_kind: dict[memo.Kind | None, list[int]] = defaultdict(list)
        self.of_attempt: dict[int, list[int]] = defaultdict(list)
        self.pending: list[int] = []
        self.failed: list[int] = []
        self.is_coupled = False
        """Whether the effects of the variables are known not to add up."""
        self.best: int | None = None
        """The first row with the least rank."""
        self.fits: dict[str, list[float]] = {}
        self._table = np.empty((0, view.dim + 2))

    @classmethod
    def of(cls, view: View) -> "Ledger":
        history, ledger = view.history, _LEDGERS.get(view.history)
        if not (ledger and ledger._encoding is view.encoding and ledger._rewrites == history.rewrites):
            ledger = _LEDGERS[history] = cls(view)
        return ledger._updated(view)

    @property
    def points(self) -> Array:
        """In the optimizer's coordinates."""
        return self._table[: len(self.trials), 2:]

    @property
    def violations(self) -> Array:
        return self._table[: len(self.trials), 0]

    @property
    def losses(self) -> Array:
        return self._table[: len(self.trials), 1]

    def step(self, row: int) -> memo.Step:
        """That of a row which is known to have one."""
        return cast("memo.Step", self.steps[row])

    def centre(self, row: int) -> int:
        """The row from which its step started."""
        return self.rows.get(self.step(row).centre, row)

    def has_gained(self, row: int) -> bool:
        """Whether it is better than the row from which its step started."""
        return self.ranks[row] < self.ranks[self.centre(row)]

    def best_of(self, rows: list[int]) -> int | None:
        """The first of these rows with the least rank, unless none is done."""
        best = min(rows, key=self.ranks.__getitem__, default=None)
        return None if best is None or self.ranks[best] == UNRANKED else best

    def _updated(self, view: View) -> Self:
        history, known = view.history, len(self.trials)
        if known == len(history) and not self.pending:
            return self
        if new := list(islice(history, known, None)):
            if len(history) > len(self._table):
                self._table = np.resize(self._table, (len(history) * 3 // 2 + 16, view.dim + 2))
            self._table[known : len(history), 2:] = view.points(new)
        for trial in new:
            self._add(trial)
        unsettled, self.pending = self.pending, []
        for row in unsettled:
            self.trials[row] = trial = history[self.trials[row].id]
            self._table[row, :2] = self.ranks[row] = rank = rank_of(trial, history.sign)
            if trial.state == "pending":
                self.pending.append(row)
            elif trial.state == "failed":
                self.failed.append(row)
            elif rank != UNRANKED and (self.best is None or (rank, row) < (self.ranks[self.best], self.best)):
                self.best = row
        return self

    def _add(self, trial: Trial) -> None:
        row, step = len(self.trials), memo.step_of(trial)
        if step and ((step.centre and step.centre not in self.rows) or step.axis >= self._encoding.dim):
            step = None
        self.rows[trial.id] = row
        self.trials.append(trial)
        self.steps.append(step)
        self.ranks.append(UNRANKED)
        self.pending.append(row)
        self.of_kind[step.kind if step else None].append(row)
        self.of_attempt[step.attempt if step else 0].append(row)
        self.fits |= memo.fits_of(trial)


def rank_of(trial: Trial, sign: float = 1.0) -> Rank:
    if trial.state != "done":
        return UNRANKED
    violation = math.inf if trial.outside_values is not None else min(trial.violation, HUGE)
    return violation, min(max(sign * trial.value, -HUGE), HUGE)
