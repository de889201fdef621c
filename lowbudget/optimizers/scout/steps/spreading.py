"""Points that are spread out: the start, and then a Latin hypercube that is drawn one point at a time."""

from itertools import groupby, islice

import numpy as np

from lowbudget.components.contracts import Proposal
from lowbudget.core.space import Array
from lowbudget.optimizers.gp.kernel import squared_distances
from lowbudget.optimizers.scout.cube import Cube
from lowbudget.optimizers.scout.evidence import Known
from lowbudget.optimizers.scout.memo import Step
from lowbudget.optimizers.scout.situation import Situation

_SHARE = 5
"""One evaluation in so many, at most, is spread before the models begin."""
_SHORT_SHARE = 2
"""The same where bad trials are stopped early, and so cost less."""
_EACH_BRANCH, _BRANCHES_SHARE = 2, 3
"""With conditions, so many points are spread for each, up to one evaluation in so many."""
_DRAWS, _BRANCH_DRAWS, _FEW = 8, 64, 16
_WIDTH = 0.55
"""The first points keep to this middle share of each range, where they tell more than at its ends."""
_MAX_DECADES = 5.0
"""How far an open end is searched while all values are equal, in powers of ten of the window."""


def spread_step(now: Situation) -> Proposal | None:
    """Until there are enough points for the global models, and their values differ."""
    view, cube, evidence = now.view, now.cube, now.evidence
    share = _SHORT_SHARE if now.goal.steps else _SHARE
    planned = max(3, min(view.budget // share, 2 * cube.count + 2))
    branches = len({tuple(each.items()) for each in cube.space.needs.values()})
    planned = max(planned, min(view.budget // _BRANCHES_SHARE, _EACH_BRANCH * branches))
    if len(evidence.points) + len(evidence.pending) >= planned and evidence.tells_points_apart:
        return None
    planned = max(planned, min(view.parallel, view.budget))
    return now.made(spread(cube, evidence, planned, view.history.spent, now.rng), Step("spread"))


def spread(cube: Cube, evidence: Known, planned: int, spent: int, rng: np.random.Generator) -> Array:
    """A point in slices and with choices that the others have left free, of a design of `planned` points."""
    taken = np.vstack([evidence.points, evidence.failed, evidence.pending])
    count = _BRANCH_DRAWS if cube.space.needs else _DRAWS
    draws = rng.random((count, cube.dim))
    if not len(taken):
        draws[0, : cube.ranges] = cube.start[: cube.ranges]
        return cube.rounded(draws)[0]
    width = _WIDTH if len(taken) < max(2 * planned, _FEW) else 1.0
    slices = max(planned, len(taken) + 1)
    for axis in range(cube.ranges):
        used = (((taken[:, axis] - 0.5) / width + 0.5) * slices).astype(int)
        free = np.flatnonzero((np.arange(slices)[:, None] != used).all(axis=1))
        draws[:, axis] = 0.5 + width * ((rng.choice(free, count) + draws[:, axis]) / slices - 0.5)
    if len(cube.tied):
        draws[:, cube.tied] = cube.mixtures(count, rng)
    if cube.space.needs:
        draws = _in_the_rarest_branch(cube.rounded(draws), taken, cube, evidence)
    else:
        draws[:, cube.ranges :] -= np.count_nonzero(taken[:, cube.ranges :], axis=0)
        draws = cube.rounded(draws)
    draws = np.array([*filter(cube.allows, draws)] or [*map(cube.moved_in, draws[:3])])
    point = draws[squared_distances(draws, taken).min(axis=1).argmax()]
    if spent - len(evidence.pending) > planned:  # Nothing here tells points apart.
        decades = min((spent - planned) / 4, _MAX_DECADES)
        point[cube.is_open] = 0.5 + (point[cube.is_open] - 0.5) * 10 ** rng.uniform(0, decades)
    return point


def _in_the_rarest_branch(draws: Array, taken: Array, cube: Cube, evidence: Known) -> Array:
    """One bad start can bury a branch, so each gets its turn, for as long as it has new points."""
    visits = (cube.parents(draws)[:, None] == cube.parents(taken)).sum(axis=1).tolist()
    for _, alike in groupby(sorted(range(len(draws)), key=visits.__getitem__), key=visits.__getitem__):
        usable = (each for each in draws[list(alike)] if cube.allows(each) and evidence.is_new(each))
        if found := list(islice(usable, _DRAWS)):
            return np.array(found)
    return draws[:_DRAWS]
