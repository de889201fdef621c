"""Which rows of losses no other row beats in every column."""

import numpy as np
from numpy.typing import NDArray

from lowbudget.core.space import Array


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
