"""Fronts and their volumes, against moocore."""

import moocore
import numpy as np
import pytest

from lowbudget.core.pareto import MAX_EXACT, free_boxes, hypervolume, undominated


def rows(columns, seed):
    """Some lie beyond the reference, and rounding makes ties."""
    rng = np.random.default_rng(seed)
    found = rng.dirichlet(np.ones(columns), 3 * seed + 1) + 0.3 * rng.random((3 * seed + 1, columns))
    return found.round(1 + seed % 2 * 9) * np.logspace(0, 6, columns)


@pytest.mark.parametrize("columns", [2, 3, 4, 8])
def test_the_front_and_its_volume_are_those_of_moocore(columns):
    reference = 0.95 * np.logspace(0, 6, columns)
    for losses in (rows(columns, seed) for seed in range(12 if columns <= MAX_EXACT else 4)):
        assert (
            undominated(losses).tolist()
            == np.flatnonzero(moocore.is_nondominated(losses, keep_weakly=True)).tolist()
        )
        expected = moocore.hypervolume(losses, ref=reference)
        assert hypervolume(losses, reference) == pytest.approx(
            expected, 1e-9 if columns <= MAX_EXACT else 0.03
        )


@pytest.mark.parametrize("columns", [2, 3])
def test_a_new_row_adds_its_share_of_the_free_boxes(columns):
    reference = 0.95 * np.logspace(0, 6, columns)
    for seed in range(1, 12):
        new, *known = rows(columns, seed)
        lower, upper = free_boxes(np.array(known), reference)
        before, after = (moocore.hypervolume(each, ref=reference) for each in (known, [new, *known]))
        added = (upper - np.maximum(lower, new)).clip(0).prod(axis=1).sum()
        assert before + added == pytest.approx(after)
