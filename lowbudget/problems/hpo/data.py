"""Small data sets that come with scikit-learn, or that it generates."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lowbudget.core.space import Array

TRAINING, VALIDATION = 220, 440
"""The rows for each, or as many as are left."""

_GENERATED: dict[str, tuple[str, dict[str, Any]]] = {
    "friedman": ("make_friedman1", {"noise": 0.5}),
    "impedance": ("make_friedman3", {"noise": 0.03}),
    "clusters": ("make_classification", {"n_informative": 6, "n_classes": 3, "class_sep": 1.5}),
}


Targets = NDArray[Any]
"""Real numbers, or classes that are numbered from 0."""


class Split(NamedTuple):
    """The rows to train on, and those that are held out."""

    inputs: Array
    targets: Targets
    held_inputs: Array
    held_targets: Targets


def split(name: str, rng: np.random.Generator) -> Split:
    inputs, targets = _data(name)
    training, held, _ = np.split(rng.permutation(len(targets)), [TRAINING, TRAINING + VALIDATION])
    return Split(inputs[training], targets[training], inputs[held], targets[held])


def as_columns(targets: Targets) -> Array:
    """One column for a real number, or one for each class."""
    return targets[:, None] if targets.dtype == float else np.eye(targets.max() + 1)[targets]


@cache
def _data(name: str) -> tuple[Array, Targets]:
    """With each column, and a target that is a real number, scaled to a standard deviation of 1."""
    from sklearn import datasets
    from sklearn.preprocessing import scale

    if name in _GENERATED:
        maker, options = _GENERATED[name]
        inputs, targets = getattr(datasets, maker)(TRAINING + VALIDATION, random_state=0, **options)
    else:
        inputs, targets = getattr(datasets, f"load_{name}")(return_X_y=True)
    return scale(inputs), scale(targets) if targets.dtype == float else targets
