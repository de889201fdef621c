"""What a history tells the models: points of the cube, their losses, and how they keep each constraint."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lowbudget.core.limits import HUGE
from lowbudget.core.objective import View
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial
from lowbudget.optimizers.gp.kernel import squared_distances
from lowbudget.optimizers.scout.cube import Cube
from lowbudget.optimizers.scout.curves import stand_ins
from lowbudget.optimizers.scout.ledger import Ledger, rank_of

_MAX_POINTS = 200
"""A model sees no more, so that a step's cost does not grow with the history."""
_FAR = 3.0
"""A row that lies so many widths outside the bounds says nothing of what is within them."""
_APART = 2e-3
"""The least distance from a pending point. A nearer one would tell the same again."""
_PENALTY, _REPEATED_PENALTY = 300.0, 10.0
"""The worst losses stand for failures if they lie so many times the range of all others above those."""
_ALIKE = 1e-3
"""Losses count as one penalty if they differ by less than this share of their height."""


class Known:
    """`points` are those with a value, the best first: feasible ones by loss, and then by violation.

    It holds the `most` trials that tell most, of all or of those `among` some rows of the ledger.
    """

    def __init__(
        self,
        view: View,
        cube: Cube,
        rng: np.random.Generator,
        among: list[int] | None = None,
        most: int = _MAX_POINTS,
    ) -> None:
        self._history = history = view.history
        self._cube, self.noisy = cube, view.noisy
        self._ledger = ledger = Ledger.of(view)
        self._stand_ins = {ledger.rows[trial.id]: trial for trial in stand_ins(view)}
        violations, losses = ledger.violations.copy(), ledger.losses.copy()
        for row, trial in self._stand_ins.items():
            violations[row], losses[row] = rank_of(trial, history.sign)
        points = cube.placed(ledger.points)
        is_near = np.abs(points - 0.5).max(axis=1, initial=0) < _FAR
        has_failed = _is_penalty(losses)
        if history.goal.further_targets or (ledger.best is not None and has_failed[ledger.best]):
            has_failed[:] = False
        has_failed[ledger.failed] = True
        self.failed = points[has_failed & is_near][-_MAX_POINTS // 2 :]
        self.pending = points[[row for row in ledger.pending if is_near[row]]]
        rows = np.flatnonzero(is_near & ~has_failed & (losses < math.inf))
        rows = rows if among is None else np.intersect1d(rows, among, assume_unique=True)
        rows = rows[np.lexsort((losses[rows], violations[rows]))]
        front = [ledger.rows[trial.id] for trial in history.front] if history.goal.further_targets else []
        if leading := [row for row in rng.permutation(front)[: most * 3 // 4].tolist() if is_near[row]]:
            rows = np.array(list(dict.fromkeys([*leading, *rows.tolist()])))
        self.rows = rows = _thinned(rows, points, len(leading), most, rng)
        self.points, self.losses, self.feasible = points[rows], losses[rows], violations[rows] == 0
        table = [trial.excesses for trial in self.trials] if history.goal.constraints else []
        self.excesses = [_finite(each) for each in np.array(table).T]
        """For each constraint, how far each point breaks it. Those on outputs come first."""
        self.on_outputs = self.excesses[: len(history.goal.on_outputs)]
        self.binding = {at: each for at, each in enumerate(self.on_outputs) if (each > 0).any()}
        """Those on outputs that some point breaks, by their number. The others change no step."""

    @cached_property
    def trials(self) -> list[Trial]:
        return [self._stand_ins.get(row) or self._ledger.trials[row] for row in self.rows.tolist()]

    @property
    def unseen(self) -> Array:
        """For each point, the share of the steps that it was not given, so that its loss is a guess."""
        shares, whole = np.zeros(len(self.rows)), self._history.goal.steps
        for at, row in enumerate(self.rows.tolist() if self._stand_ins else ()):
            if (trial := self._stand_ins.get(row)) and trial.measurement and whole:
                shares[at] = max(0, 1 - trial.measurement.steps / whole)
        return shares

    @property
    def tells_points_apart(self) -> bool:
        trials = self.trials if self._history.goal.further_targets else ()
        further = np.array([each.further_values for each in trials]).T
        outputs = (self.losses, *further, *self.binding.values())
        return any(len(each) > 1 and np.ptp(each) > 0 for each in outputs)

    def is_new(self, point: Array) -> bool:
        """Whether evaluating it could tell anything. Under noise, a repeat does."""
        if len(self.pending) and np.linalg.norm(self.pending - point, axis=1).min() < _APART:
            return False
        return self.noisy or not self._history.at(self._cube.to_problem(point))


def _is_penalty(losses: Array) -> NDArray[np.bool_]:
    """A function that returns 1e6 where it fails must not blind the models to all its other values."""
    done = losses[losses < math.inf]
    if len(done) > 2:
        least, worst = done.min(), done.max()
        edge = worst - _ALIKE * (worst - least)
        rest = done[done < edge]
        span = rest.max(initial=least) - least
        gap = _PENALTY if len(done) - len(rest) == 1 else _REPEATED_PENALTY
        if len(rest) > 2 and 0 < gap * span < edge - least - span:
            return (losses >= edge) & (losses < math.inf)
    return np.zeros(len(losses), bool)


def _thinned(
    rows: NDArray[np.intp], points: Array, leading: int, most: int, rng: np.random.Generator
) -> NDArray[np.intp]:
    """The `leading` ones, the best point's neighbours, good points, the latest, and a sample of the rest."""
    if len(rows) <= most:
        return rows
    offsets, share = points[rows] - points[rows[0]], most // 8
    nearest = squared_distances(offsets, np.zeros_like(offsets[:1]))[:, 0].argsort(kind="stable")
    latest, others = np.argsort(-rows), rng.permutation(len(rows))[:most]
    wanted = np.r_[: max(share, leading), nearest[: 4 * share], latest[:share], others]
    return rows[sorted(list(dict.fromkeys(wanted.tolist()))[:most])]


def _finite(excesses: Array) -> Array:
    """A constraint without a value counts as broken, as badly as anywhere."""
    if not (finite := np.isfinite(excesses)).all():
        size = float(np.abs(excesses[finite]).max(initial=0)) or 1.0
        excesses = np.nan_to_num(excesses, nan=size, posinf=size, neginf=-size)
    return excesses.clip(-HUGE, HUGE)
