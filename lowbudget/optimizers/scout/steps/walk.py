"""The walk that opens an attempt: a step along each axis, and one the other way if that is no better."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from lowbudget.components.contracts import Proposal
from lowbudget.core.objective import View
from lowbudget.core.space import Array
from lowbudget.optimizers.scout.memo import Step, written
from lowbudget.optimizers.scout.situation import Situation

_SHORT_BUDGET = 4
"""With no more evaluations for each range, the steps back would leave too few for the descent."""
_TIED = 1.8
"""A step along a part of a mixture is so much longer, since keeping the sum takes some of it back."""


def walk_step(now: Situation) -> Proposal | None:
    """Each starts from the best point so far. Full doubt, or enough other points, make it needless."""
    ledger, descent, cube = now.ledger, now.descent, now.cube
    centre = next(iter(ledger.pending), None) if descent.centre is None else descent.centre
    others = sum(len(ledger.of_kind[kind]) for kind in (None, "spread", "global", "line"))
    is_needless = descent.has_begun or (not descent.attempt and others > cube.count + 2)
    if centre is None or is_needless or now.doubt == 1:
        return None
    start = cube.placed(ledger.points[centre, None])[0]
    lengths = np.maximum(descent.first_step * cube.units[: cube.ranges], cube.widths(start))
    lengths[cube.tied] *= _TIED
    for axis, sign in _moves(now, cube.movable(start)):
        point = ledger.points[centre].copy()
        point[axis] += sign * lengths[axis] * cube.sizes[axis]
        if made := unless_known(
            now.view, point, Step("walk", descent.attempt, ledger.trials[centre].id, axis)
        ):
            return made
    return None


def _moves(now: Situation, movable: NDArray[np.bool_]) -> Iterator[tuple[int, float]]:
    ledger, tried = now.ledger, defaultdict[int, list[int]](list)
    for row in ledger.of_attempt[now.descent.attempt]:
        if (step := ledger.steps[row]) and step.kind == "walk":
            tried[step.axis].append(row)
    for axis, (row, *others) in tried.items() if now.view.budget > _SHORT_BUDGET * now.cube.ranges else ():
        if not (others or row in ledger.pending or ledger.has_gained(row)) and movable[axis]:
            yield axis, 1.0 if ledger.points[row, axis] < ledger.points[ledger.centre(row), axis] else -1.0
    side = 1.0 if now.rng.random() < 0.5 else -1.0
    for axis in now.rng.permutation(np.flatnonzero(movable)).tolist():
        if axis not in tried:
            yield from ((axis, side), (axis, -side))


def unless_known(view: View, point: Array, step: Step) -> Proposal | None:
    """The proposal for a point in the optimizer's coordinates, if it would be evaluated as a new one."""
    point = view.repaired(point) if view.encoding.mixture else point.clip(view.lower, view.upper)
    return None if view.history.at(view.region.locate(point)) else Proposal(point, written(step))
