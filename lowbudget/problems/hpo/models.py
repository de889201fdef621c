"""Models that scikit-learn trains in milliseconds, on data that comes with it."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from lowbudget.components.library import Library
from lowbudget.core.errors import unknown
from lowbudget.core.seeds import Stream
from lowbudget.core.space import Array
from lowbudget.core.variables import Choice, Float, Int, Variable
from lowbudget.problems.benchmark import Exact
from lowbudget.problems.hpo.tuning import Tuning

_TRAINING, _VALIDATION = 220, 440
"""The rows for each, or as many as are left."""


class _Task(NamedTuple):
    estimator: str
    data: str
    variables: Mapping[str, Variable]
    fixed: Mapping[str, Any]


_TASKS = {
    "svc_digits": _Task(
        "sklearn.svm:SVC",
        "digits",
        {
            "C": Float(1e-3, 1e3, log=True),
            "gamma": Float(1e-5, 10, log=True),
            "coef0": Float(-2, 2),
            "degree": Int(2, 6),
            "kernel": Choice("rbf", "poly", "sigmoid"),
        },
        {"max_iter": 2000},
    ),
    "boosting_diabetes": _Task(
        "sklearn.ensemble:GradientBoostingRegressor",
        "diabetes",
        {
            "learning_rate": Float(1e-2, 1, log=True),
            "n_estimators": Int(2, 30, log=True),
            "max_depth": Int(1, 8),
            "min_samples_leaf": Int(1, 64, log=True),
            "subsample": Float(0.2, 1),
            "max_features": Choice("sqrt", 1, None),
        },
        {"random_state": 0},
    ),
    "mlp_digits": _Task(
        "sklearn.neural_network:MLPClassifier",
        "digits",
        {
            "learning_rate_init": Float(1e-4, 1, log=True),
            "alpha": Float(1e-4, 10, log=True),
            "hidden_layer_sizes": Int(4, 64, log=True),
            "batch_size": Int(32, _TRAINING, log=True),
            "activation": Choice("relu", "tanh", "logistic"),
            "solver": Choice("adam", "sgd"),
        },
        {"max_iter": 8, "random_state": 0},
    ),
}


@dataclass(frozen=True, kw_only=True)
class Learner(Tuning):
    """The value is the error rate or 1 - R² on rows that were held out.

    An instance draws those rows. It also multiplies each logarithmic real number by a factor of its own
    from 0.1 to 10, since ranges are written around the settings that are known to be good.
    """

    pins_libraries = True

    task: str

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.task not in _TASKS:
            raise unknown("problem.task", self.task, _TASKS)

    @property
    def label(self) -> str:
        return f"hpo/{self.task}"

    @property
    def variables(self) -> Mapping[str, Variable]:
        return _TASKS[self.task].variables

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (Library("scikit-learn", ("sklearn.datasets", _TASKS[self.task].estimator.split(":")[0])),)

    def make(self, instance: int) -> Exact:
        task, settings = _TASKS[self.task], self.settings(instance)
        (inputs, targets), rng = _data(task.data), self.draws(instance, Stream.INSTANCE, 1)
        training, validation, _ = np.split(
            rng.permutation(len(targets)), [_TRAINING, _TRAINING + _VALIDATION]
        )
        scaled = [name for name, each in task.variables.items() if type(each) is Float and each.log]
        factors, estimator = {name: 10 ** rng.uniform(-1, 1) for name in scaled}, resolve_name(task.estimator)

        def value(x: Array) -> float:
            chosen = settings(x)
            model = estimator(
                **chosen | {name: chosen[name] * factors[name] for name in scaled}, **task.fixed
            )
            with warnings.catch_warnings(action="ignore"):  # Many settings do not converge.
                model.fit(inputs[training], targets[training])
                return 1 - float(model.score(inputs[validation], targets[validation]))

        return Exact(value)


@cache
def _data(name: str) -> tuple[Array, Array]:
    """With each column, and a target that is a real number, scaled to a standard deviation of 1."""
    from sklearn.preprocessing import scale

    inputs, targets = resolve_name(f"sklearn.datasets:load_{name}")(return_X_y=True)
    return scale(inputs), scale(targets) if targets.dtype == float else targets
