"""COCO's targets, by which runs on BBOB are scored."""

from collections.abc import Iterable

import numpy as np

from lowbudget.core.space import Array

TARGETS: Array = 10 ** np.linspace(2, -8, 51)
"""COCO's 51 targets for the regret."""


def share_reached(regrets: Iterable[float]) -> float:
    """The share of the targets that runs with these final regrets reached."""
    return float(np.mean(np.fromiter(regrets, float)[:, None] <= TARGETS))
