"""The search for an unbounded function whose scale is unknown, and which may be mostly plateaus.

A rung is a law for random offsets from the start. On rung 0 they are small and alike. On rung 1
they are large, and differ by many orders of magnitude, so that a few variables rule the rest.
"""

import math
from itertools import pairwise

import numpy as np

from lowbudget.components.contracts import Proposal
from lowbudget.core.objective import View
from lowbudget.core.space import Array
from lowbudget.optimizers.scout.cube import horizon
from lowbudget.optimizers.scout.ledger import Ledger
from lowbudget.optimizers.scout.memo import Kind, Step, written
from lowbudget.optimizers.scout.situation import Situation

_KINDS: tuple[Kind, ...] = ("nudge", "far", "leap")

_NUDGE = 1e-4
_DISTANCES = (1e1, 1e3, 1e5)
_NEAR = 100.0
"""A point further from the start than this lies on a scale where natural steps get nowhere."""
_DRAWING_SHARE = 0.3
_PLATEAU_TIES = 4


def ladder_step(now: Situation) -> Proposal | None:
    """Where most ends are open, the scale is found first. Under noise, that needs all to be open."""
    view, ledger = now.view, now.ledger
    if view.bounded or not ledger.trials or now.goal.further_targets or not _is_real(view):
        return None
    if ledger.best is not None and ledger.ranks[ledger.best][0]:  # Only the models read constraints.
        return None
    is_past = any(ledger.of_kind[kind] for kind in ("walk", "local", "global"))
    if is_past or 2 * np.isinf(view.upper - view.lower).sum() < view.dim:
        return None
    return (
        None if view.noisy and view.history.space.scale is None else _Ladder(view, ledger, now.rng).proposal()
    )


def _is_real(view: View) -> bool:
    """A nudge moves no choice and no whole number."""
    return not (view.encoding.choices or any(each.step for each in view.encoding.ranges.values()))


class _Ladder:
    def __init__(self, view: View, ledger: Ledger, rng: np.random.Generator) -> None:
        self._view, self._ledger, self._rng = view, ledger, rng
        self._best = view.x0 if ledger.best is None else ledger.points[ledger.best]

    def proposal(self) -> Proposal | None:
        """`None` once the function proves to suit natural steps, by a slope or by growing without limit."""
        view, ledger = self._view, self._ledger
        nudges, fars, leaps = (ledger.of_kind[kind] for kind in _KINDS)
        first = [row for row in nudges if not fars or row < fars[0]]
        if ledger.best is None and not ledger.pending:
            return self._leap()
        if not fars and (found := self._slope(first)) is not False:
            return None if found is True else found
        if (found := self._growth(fars)) is not False:
            return None if found is True else found
        second = nudges[len(first) :]
        is_near = np.abs(self._best - view.x0).max() < _NEAR and view.remaining >= 3 * view.dim
        if second or (len(leaps) >= view.remaining and is_near):
            found = self._slope(second)
        return None if found is True else found or self._leap()

    def _slope(self, nudges: list[int]) -> Proposal | bool:
        """Whether a nudge changes the loss and twice the nudge twice as much, or the point that will tell."""
        ledger = self._ledger
        if not (step := ledger.steps[nudges[0]] if nudges else None):
            centre = ledger.pending[0] if ledger.best is None else ledger.best
            point = ledger.points[centre]
            size = _NUDGE * np.maximum(np.abs(point - self._view.x0), 1)
            nudged = point + size * self._rng.standard_normal(len(point))
            return self._made(nudged, Step("nudge", centre=ledger.trials[centre].id))
        centre = ledger.rows[step.centre]
        changes = ledger.losses[nudges] - ledger.losses[centre]
        if not ({centre, nudges[0]} & {*ledger.pending} or 0 < abs(changes[0]) < math.inf):
            return False
        if len(nudges) == 1:
            return self._made(2 * ledger.points[nudges[0]] - ledger.points[centre], step)
        return self._meanwhile([centre, *nudges]) or bool(abs(changes[1] / changes[0] - 2) < 0.2)

    def _growth(self, fars: list[int]) -> Proposal | bool:
        """Whether losses rise without limit far from the start, or the point that will tell."""
        if waiting := self._meanwhile(fars):
            return waiting
        rises = (self._ledger.losses[fars] - self._ledger.losses[0]).tolist()
        if rises and not (abs(rises[0]) > 0 and all(b >= 10 * abs(a) for a, b in pairwise(rises))):
            return False
        if len(fars) >= len(_DISTANCES):
            return True
        offset = _DISTANCES[len(fars)] * self._rng.standard_normal(self._view.dim)
        return self._made(self._view.x0 + offset, Step("far"))

    def _meanwhile(self, rows: list[int]) -> Proposal | None:
        """A natural step, while one of these rows is pending."""
        if {*rows}.isdisjoint(self._ledger.pending):
            return None
        return self._made(self._best + self._rng.standard_normal(self._view.dim), Step("spread"))

    def _leap(self) -> Proposal:
        """Draw from all rungs, and then mostly mutate the best point. On a tie, the new point takes over."""
        view, ledger, rng = self._view, self._ledger, self._rng
        violation, loss = ledger.ranks[ledger.best or 0]
        tied = np.flatnonzero((ledger.losses == loss) & (ledger.violations == violation))
        offset = ledger.points[tied[-1]] - view.x0
        is_early = view.remaining > (1 - _DRAWING_SHARE) * view.budget
        if is_early or not offset.any() or rng.random() < (0.7 if len(tied) > _PLATEAU_TIES else 0.1):
            return self._made(view.x0 + _draw(rng.random(), view.dim, rng), Step("leap"))
        return self._made(view.x0 + _mutate(offset, rng), Step("leap"))

    def _made(self, point: Array, step: Step) -> Proposal:
        return Proposal(point.clip(*horizon(self._view, self._best)), written(step))


def _draw(rung: float, dim: int, rng: np.random.Generator) -> Array:
    decades = 2 * rung - 1 + 5 * rung * rng.standard_normal(dim)
    return rng.standard_normal(dim) * 10**decades


def _mutate(offset: Array, rng: np.random.Generator) -> Array:
    """Redraw a few variables, or change all of them in proportion to their size."""
    dim, kind = len(offset), rng.random()
    if kind < 0.35:
        chosen = rng.permutation(dim)[: int((dim / 2 + 1) ** rng.random())]
        mutant = offset.copy()
        mutant[chosen] = _draw(rng.random(), len(chosen), rng)
        return mutant
    strength, noise = 0.03 ** rng.random(), rng.standard_normal(dim)
    if kind < 0.75:
        return offset * np.exp(4 * strength * (noise + rng.normal(0, 0.5)))
    return offset + strength * (np.abs(offset) + np.median(np.abs(offset))) * noise
