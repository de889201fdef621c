"""Line steps: for as long as the effects of the variables add up, each is improved alone.

Baudiš and Pošík (2015) were the first to interleave searches of the axes.
"""

import math
from bisect import bisect
from collections.abc import Iterator
from itertools import chain, pairwise

import numpy as np

from lowbudget.components.contracts import Proposal
from lowbudget.core.objective import View
from lowbudget.core.space import Array
from lowbudget.optimizers.scout.cube import Cube, horizon
from lowbudget.optimizers.scout.ledger import Ledger
from lowbudget.optimizers.scout.memo import Kind, Step
from lowbudget.optimizers.scout.situation import Situation
from lowbudget.optimizers.scout.steps.lines import Line, elsewhere, refined
from lowbudget.optimizers.scout.steps.walk import unless_known

_TOLERANCE, _OF_THE_LARGEST = 1e-2, 1e-4
"""Effects add up if a mix of them is foretold to within this share of a typical one, or of the largest."""
_CHECKED_ROUNDS = (0, 2, 12, 48)
_MAX_ROUNDS = 300
_POLISHING_ROUNDS = 10
"""With only so many evaluations left for each axis, a dip to refine goes before a look elsewhere."""
_PATIENCE = 2
"""The rounds that an axis with something to gain waits for others that promise more."""
_BLUR = 10.0
"""A difference is void if it is less than so many times the error that it may have."""
_ROUNDING, _TINY_GAP = 1e-14, 2e-3
_MOST_YIELDED, _DECADES = 0.8, 7
"""Stalled line steps leave this share to other steps, and none if the coupling is so many decades less."""


def line_step(now: Situation) -> Proposal | None:
    ledger = now.ledger
    if ledger.is_coupled or not ledger.of_kind["walk"]:
        return None
    if not (axes := Axes(now.view, now.cube)).add_up:
        ledger.is_coupled = not ledger.pending
        return None
    given = ledger.best_of(ledger.of_kind[None])
    if given is not None and ledger.ranks[given] < ledger.ranks[axes.centre]:  # The user knows a better dip.
        return None
    yielded = min(_MOST_YIELDED, 1 + math.log10(axes.coupling + 1e-99) / _DECADES)
    return None if axes.has_stalled and now.rng.random() < yielded else axes.proposal(now.rng)


class Axes:
    """What the first walk and the steps since have shown of each axis, if the effects add up."""

    def __init__(self, view: View, cube: Cube) -> None:
        self._view, self._cube = view, cube
        self._ledger = ledger = Ledger.of(view)
        self._walked = [row for row in ledger.of_kind["walk"] if not ledger.step(row).attempt]
        self._mixes, self._lines = ledger.of_kind["mix"], ledger.of_kind["line"]
        self._excesses: dict[int, dict[float, float]] = {}
        """For each axis, the positions tried, the start first, and how much worse each is than the best."""
        self._levels: dict[tuple[int, float], float] = {}
        """The loss from which each of those was tried."""
        self.coupling = 0.0
        """The worst error in foretelling a mix, as a share of what is tolerated."""
        self._error = 0.0
        rows = [row for row in sorted(self._walked + self._mixes + self._lines) if row not in ledger.pending]
        self.add_up = cube.is_box and all(map(self._learn, rows)) and len(self._excesses) > 0
        self.centre = ledger.best_of([ledger.centre(rows[0]), *rows]) or 0 if self.add_up else 0

    def _learn(self, row: int) -> bool:
        """Whether the effects still add up after this row."""
        ledger = self._ledger
        step, centre = ledger.step(row), ledger.centre(row)
        (violation, loss), (broken, level) = ledger.ranks[row], ledger.ranks[centre]
        if violation or broken:
            return False
        if step.kind == "mix":
            return self._check(ledger.points[row], ledger.points[centre], loss - level)
        start, position = ledger.points.item(centre, step.axis), ledger.points.item(row, step.axis)
        excesses = self._excesses.setdefault(step.axis, {start: 0.0})
        excesses[position] = excess = _at(excesses, start) + (loss - level)
        self._levels[step.axis, position] = level
        if excess < 0:
            excesses.update({tried: each - excess for tried, each in excesses.items()})
        return True

    def _check(self, mix: Array, centre: Array, change: float) -> bool:
        foretold = sum(
            _at(each, mix[axis]) - _at(each, centre[axis]) for axis, each in self._excesses.items()
        )
        if not (depths := sorted(filter(None, (max(each.values()) for each in self._excesses.values())))):
            return False
        error = abs(change - foretold)
        tolerated = _TOLERANCE * depths[(len(depths) - 1) // 2] + _OF_THE_LARGEST * depths[-1]
        self._error, self.coupling = (
            max(self._error, error / depths[-1]),
            max(self.coupling, error / tolerated),
        )
        return self.coupling < 1

    @property
    def has_stalled(self) -> bool:
        """Whether the last two rounds have gained nothing."""
        return len(self._lines) - bisect(self._lines, self.centre) > 2 * len(self._excesses)

    def proposal(self, rng: np.random.Generator) -> Proposal | None:
        ledger, count = self._ledger, len(self._excesses)
        if sum(any(each.values()) for each in self._excesses.values()) < 2:
            return None
        if not {*self._mixes, *self._walked} & {*ledger.pending} and (mix := self._mix(rng)):
            return mix
        if not self._mixes or self._mixes[0] in ledger.pending or len(self._lines) >= _MAX_ROUNDS * count:
            return None
        start = ledger.points[self.centre]
        for axis, position in self._moves():
            point = start.copy()
            point[axis] = position
            if made := self._made(point, "line", axis):
                return made
        return None

    def _mix(self, rng: np.random.Generator) -> Proposal | None:
        """A check, if one is due. Else the best position on every axis, which parallel steps can miss."""
        point, excesses = self._ledger.points[self.centre].copy(), self._excesses
        is_due = len(self._mixes) < bisect(_CHECKED_ROUNDS, len(self._lines) / len(excesses))
        is_missed = False
        for turn, (axis, own) in enumerate(excesses.items()):
            if is_due and self._mixes:
                point[axis] = rng.choice(list(own))
            elif is_due:  # A good point that the walk has not seen.
                barred = _key(own, point[axis]) if 2 * turn < len(excesses) else next(iter(own))
                point[axis] = min(own.keys() - {barred}, key=own.__getitem__, default=barred)
            elif _at(own, point[axis]) > 0:
                point[axis], is_missed = min(own, key=own.__getitem__), True
        return self._made(point, "mix") if is_due or is_missed else None

    def _moves(self) -> Iterator[tuple[int, float]]:
        """Dips to refine and looks elsewhere take turns."""
        ledger, view, count = self._ledger, self._view, len(self._excesses)
        least = ledger.ranks[self.centre][1]
        lower, upper = (each.tolist() for each in horizon(view, ledger.points[self.centre]))
        busy = {ledger.step(row).axis for row in self._lines if row in ledger.pending}
        lines = {axis: self._line(axis, least) for axis in self._excesses if axis not in busy}
        latest = {ledger.step(row).axis: turn for turn, row in enumerate(self._lines)}
        offers = {
            axis: refined(line, lower[axis], upper[axis]) for axis, line in lines.items() if len(line) > 1
        }

        def urgency(axis: int) -> tuple[int, float]:
            waited = len(self._lines) - latest.get(axis, 0)
            return waited * (waited > _PATIENCE * count), offers[axis][0]

        promising = [axis for axis, (gain, _) in offers.items() if gain > _ROUNDING * abs(least)]
        dips = ((axis, offers[axis][1]) for axis in sorted(promising, key=urgency, reverse=True))
        looks = (
            (axis, elsewhere(lines[axis], lower[axis], upper[axis], self._cube.is_open[axis]))
            for axis in sorted(offers, key=lambda axis: _coverage(lines[axis]))
        )
        is_late = view.remaining <= _POLISHING_ROUNDS * count
        return chain(dips, looks) if is_late or not len(self._lines) % 2 else chain(looks, dips)

    def _line(self, axis: int, least: float) -> Line:
        """A difference that was measured at a much higher loss may be due to rounding, or to a coupling."""
        blur, levels = _BLUR * self._error, self._levels
        pairs = sorted(self._excesses[axis].items())
        kept = [
            (position, excess)
            for position, excess in pairs
            if not 0 < excess < blur * (levels.get((axis, position), self._first) - least)
        ]
        return tuple(kept if len(kept) > 1 else pairs)

    @property
    def _first(self) -> float:
        return self._ledger.ranks[self._ledger.centre(self._walked[0])][1]

    def _made(self, point: Array, kind: Kind, axis: int = 0) -> Proposal | None:
        step = Step(kind, 0, self._ledger.trials[self.centre].id, axis)
        return unless_known(self._view, point, step)


def _coverage(line: Line) -> int:
    """The number of its gaps that are not tiny."""
    least = (line[-1][0] - line[0][0]) * _TINY_GAP
    return sum(right[0] - left[0] > least for left, right in pairwise(line))


def _key(excesses: dict[float, float], position: float) -> float:
    """A position may have moved by rounding on its way through the user's units."""
    return position if position in excesses else min(excesses, key=lambda each: abs(each - position))


def _at(excesses: dict[float, float], position: float) -> float:
    return excesses[_key(excesses, position)]
