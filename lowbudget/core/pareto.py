"""Which rows of losses no other row beats in every column, and the volume that they beat."""

import numpy as np
from numpy.typing import NDArray

from lowbudget.core.space import Array

MAX_EXACT = 3
"""With more columns, `free_boxes` gives too many."""
_DIRECTIONS, _ROUGH_DIRECTIONS = 50_000, 2000


def undominated(losses: Array) -> NDArray[np.intp]:
    """Their indices, in order. Equal rows do not beat each other."""
    left = np.lexsort(losses.T[::-1])  # Whatever beats a row then comes before it.
    if losses.shape[1] == 2:
        rows = losses[left]
        is_first = np.append(True, (rows[1:] != rows[:-1]).any(axis=1))[: len(rows)]
        is_record = rows[:, 1] < np.append(np.inf, np.minimum.accumulate(rows[:-1, 1]))
        return np.sort(left[is_record[is_first][is_first.cumsum() - 1]])
    kept = []
    while len(left):
        first, rest = losses[left[0]], losses[left[1:]]
        kept.append(left[0])
        left = left[1:][(rest < first).any(axis=1) | (rest == first).all(axis=1)]
    return np.sort(np.array(kept, np.intp))


def free_boxes(losses: Array, reference: Array) -> tuple[Array, Array]:
    """The lower and the upper corners of boxes that fill what lies below `reference` and no row beats."""
    rows = losses[(losses < reference).all(axis=1)]
    rows = np.unique(rows[undominated(rows)], axis=0)
    starts, ends = np.append(-np.inf, rows[:, 0]), np.append(rows[:, 0], reference[0])
    if len(reference) == 2:
        tops = np.append(reference[1], rows[:, 1])
        return np.column_stack([starts, np.full(len(starts), -np.inf)]), np.column_stack([ends, tops])
    # Slices along the first column. A box that the next slice has too goes on through that.
    began, boxes = dict[tuple[float, ...], float](), []
    for count in np.flatnonzero(starts < ends):
        now = dict.fromkeys(map(tuple, np.hstack(free_boxes(rows[:count, 1:], reference[1:])).tolist()))
        boxes += [(start, starts[count], *box) for box, start in began.items() if box not in now]
        began = {box: began.get(box, starts[count]) for box in now}
    table = np.array(boxes + [(start, reference[0], *box) for box, start in began.items()])
    lower, upper = np.hsplit(table[:, 2:], 2)
    return np.column_stack([table[:, 0], lower]), np.column_stack([table[:, 1], upper])


def directions(count: int, columns: int, rng: np.random.Generator) -> Array:
    """Rows that are uniform on the positive part of the unit sphere."""
    rows = np.abs(rng.standard_normal((count, columns)))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def reach(gains: Array, towards: Array) -> Array:
    """How far the boxes between zero and the rows of `gains` extend in each direction."""
    farthest = np.zeros(len(towards))
    for row in gains:
        np.maximum(farthest, (row / towards).min(axis=1), out=farthest)
    return farthest


def growth(losses: Array, reference: Array) -> Array:
    """About what share of the rows' hypervolume the first row has, the first two, and so on."""
    gains = (reference - losses).clip(0)
    towards = directions(_ROUGH_DIRECTIONS, len(reference), np.random.default_rng(0))
    farthest, volumes = np.zeros(len(towards)), np.zeros(len(gains))
    for at, row in enumerate(gains / np.maximum(gains.max(axis=0), np.finfo(float).tiny)):
        farthest = np.maximum(farthest, reach(row[None], towards))
        volumes[at] = (farthest ** len(reference)).sum()
    return volumes / (volumes[-1] or 1.0)


def hypervolume(losses: Array, reference: Array) -> float:
    """The volume below `reference` that some row beats.

    Beyond `MAX_EXACT` columns it is estimated, always along the same directions (Deng and Zhang, 2019).
    """
    gains, columns = reference - losses[(losses < reference).all(axis=1)], len(reference)
    if not len(gains):
        return 0.0
    if columns > MAX_EXACT:
        sizes, towards = gains.max(axis=0), directions(_DIRECTIONS, columns, np.random.default_rng(0))
        own, whole = (reach(each, towards) ** columns for each in (gains / sizes, np.ones((1, columns))))
        return float(sizes.prod() * own.sum() / whole.sum())
    # All that lies above a free box, along the last column, is beaten.
    lower, upper = free_boxes(-gains, np.zeros(columns))
    sides = upper[:, :-1] - np.maximum(lower[:, :-1], -gains.max(axis=0)[:-1])
    return float(sides.prod(axis=1) @ -upper[:, -1])
