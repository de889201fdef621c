"""The problems of the suite: a model, its data, its steps and its variables."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from lowbudget.components.library import Library
from lowbudget.core.goal import Goal
from lowbudget.core.steps import progress
from lowbudget.core.variables import Choice, Float, Int, Variable
from lowbudget.problems.curves import SUITE, gradients, growing
from lowbudget.problems.hpo.data import TRAINING
from lowbudget.problems.hpo.searched import Searched, fixed_rows

_WORST = 1e6
"""The loss of a model that has diverged."""


class _Course(NamedTuple):
    losses: Callable[..., Iterator[float]]
    data: str
    steps: int
    variables: Mapping[str, Variable]


_NETWORK = {"width": Int(4, 48, log=True), "batch": Int(32, TRAINING, log=True)}
_MOMENTUM = _NETWORK | {
    "rate": Float(1e-3, 1, log=True),
    "momentum": Float(0, 0.98),
    "decay": Float(1e-5, 0.3, log=True),
    "scale": Float(0.03, 5, log=True),
}
_ADAM: dict[str, Variable] = {
    **_NETWORK,
    "rate": Float(3e-4, 0.5, log=True),
    "beta1": Float(0.3, 0.99),
    "decay": Float(1e-5, 0.3, log=True),
    "dropout": Float(0, 0.7),
    "activation": Choice("relu", "tanh"),
}
_LINEAR = {
    "rate": Float(1e-2, 30, log=True),
    "power": Float(0, 1),
    "momentum": Float(0, 0.98),
    "decay": Float(1e-6, 0.1, log=True),
    "gamma": Float(1e-4, 0.3, log=True),
    "batch": Int(32, TRAINING, log=True),
}
_FACTORS = {
    "rate": Float(3e-4, 0.05, log=True),
    "momentum": Float(0, 0.95),
    "decay": Float(0.03, 30, log=True),
    "scale": Float(1e-3, 1, log=True),
    "rank": Int(1, 30, log=True),
}
_TREE: dict[str, Variable] = {
    "subsample": Float(0.2, 1),
    "max_features": Float(0.1, 1),
    "min_samples_leaf": Int(1, 40, log=True),
    "splitter": Choice("best", "random"),
}
_BOOSTING = _TREE | {"rate": Float(1e-2, 1.5, log=True), "max_depth": Int(1, 6)}
_FOREST = _TREE | {"max_depth": Int(2, 12), "min_impurity_decrease": Float(1e-5, 3e-2, log=True)}
_KERNEL = {
    "ridge": Float(1e-5, 10, log=True),
    "gamma": Float(1e-4, 1, log=True),
    "power": Float(0.5, 2),
    "whitening": Float(0, 1),
}
_ROW_STEPS = TRAINING // growing.ROWS_IN_A_STEP

_COURSES = {
    "adam_clusters": _Course(gradients.with_adam, "clusters", 27, _ADAM),
    "adam_friedman": _Course(gradients.with_adam, "friedman", 30, _ADAM),
    "boosting_clusters": _Course(growing.boosting, "clusters", 27, _BOOSTING),
    "boosting_diabetes": _Course(growing.boosting, "diabetes", 32, _BOOSTING),
    "boosting_friedman": _Course(growing.boosting, "friedman", 40, _BOOSTING),
    "factors_digits": _Course(gradients.factors, "digits", 50, _FACTORS),
    "forest_clusters": _Course(growing.forest, "clusters", 16, _FOREST),
    "kernel_clusters": _Course(
        growing.kernel_ridge, "clusters", _ROW_STEPS, _KERNEL | {"components": Int(2, 18)}
    ),
    "kernel_digits": _Course(
        growing.kernel_ridge, "digits", _ROW_STEPS, _KERNEL | {"components": Int(4, 48, log=True)}
    ),
    "linear_cancer": _Course(gradients.linear, "breast_cancer", 27, _LINEAR),
    "momentum_digits": _Course(gradients.with_momentum, "digits", 27, _MOMENTUM),
    "momentum_impedance": _Course(gradients.with_momentum, "impedance", 40, _MOMENTUM),
}


@dataclass(frozen=True, kw_only=True)
class Training(Searched):
    """The value is the validation loss after the last step. Each step reports its own."""

    suite = SUITE.name
    libraries = (Library("scikit-learn", ("sklearn.datasets", "sklearn.tree")),)
    tasks = _COURSES

    @property
    def variables(self) -> Mapping[str, Variable]:
        return _COURSES[self.task].variables

    @cached_property
    def goal(self) -> Goal:
        return replace(super().goal, steps=_COURSES[self.task].steps)

    def curve(self, chosen: Mapping[str, Any]) -> Iterator[float]:
        """The loss after each step. A step is only trained when it is asked for."""
        course = _COURSES[self.task]
        for loss in islice(course.losses(fixed_rows(course.data), **chosen), course.steps):
            yield loss if loss < _WORST else _WORST

    def loss(self, chosen: Mapping[str, Any]) -> float:
        from sklearn import config_context

        with np.errstate(all="ignore"), config_context(skip_parameter_validation=True):
            for loss in self.curve(chosen):
                progress(loss)
        return loss
