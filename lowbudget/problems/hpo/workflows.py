"""A chain of scikit-learn's estimators as data: which variables it has, and its loss at their values."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from pkgutil import resolve_name
from typing import Any

import numpy as np

from lowbudget.components.library import Library
from lowbudget.core.space import Array
from lowbudget.core.variables import Choice, Variable, When
from lowbudget.problems.hpo.data import Split, Targets

Loss = Callable[[Any, Array, Targets], float]
"""Of a fitted model, on inputs and their targets."""


class Stage:
    """An estimator, as `module:name` in scikit-learn or as a function, and its arguments.

    Those that are variables are tuned. One's `when` may name another of the same stage.
    """

    def __init__(self, estimator: str | Callable[..., Any], /, **arguments: Any) -> None:
        self._estimator, self._arguments = estimator, arguments

    def modules(self) -> list[str]:
        return [f"sklearn.{self._estimator.split(':')[0]}"] if isinstance(self._estimator, str) else []

    def variables(self, prefix: str = "", when: When = ()) -> Iterator[tuple[str, Variable]]:
        for name, each in self._arguments.items():
            if isinstance(each, Variable):
                own = copy(each)
                vars(own)["when"] = tuple((prefix + parent, values) for parent, values in each.when) or when
                yield prefix + name, own

    def built(self, chosen: Mapping[str, Any], prefix: str = "") -> Any:
        """What is off keeps scikit-learn's default."""
        make = self._estimator
        make = resolve_name(f"sklearn.{make}") if isinstance(make, str) else make
        fixed = {name: each for name, each in self._arguments.items() if not isinstance(each, Variable)}
        tuned = {name: chosen[prefix + name] for name in self._arguments if prefix + name in chosen}
        return make(**tuned | fixed)


class OneOf:
    """A choice among stages, whose variables begin with their option's name. `None` does nothing."""

    def __init__(self, name: str, /, **options: Stage | None) -> None:
        self._name, self._options = name, options

    def modules(self) -> list[str]:
        return [module for stage in self._options.values() if stage for module in stage.modules()]

    def variables(self) -> Iterator[tuple[str, Variable]]:
        yield self._name, Choice(*self._options)
        for option, stage in self._options.items():
            yield from stage.variables(f"{option}_", ((self._name, (option,)),)) if stage else ()

    def built(self, chosen: Mapping[str, Any]) -> Any:
        stage = self._options[option := chosen[self._name]]
        return stage.built(chosen, f"{option}_") if stage else None


class Workflow:
    """Stages that transform the data set, and a last one that predicts."""

    def __init__(self, data: str, loss: Loss, *stages: Stage | OneOf) -> None:
        self.data, self._loss, self._stages = data, loss, stages
        self.variables = dict(pair for stage in stages for pair in stage.variables())

    @property
    def library(self) -> Library:
        modules = (module for stage in self._stages for module in stage.modules())
        return Library("scikit-learn", ("sklearn.datasets", *dict.fromkeys(modules)))

    def loss(self, chosen: Mapping[str, Any], rows: Split) -> float:
        """On the rows that are held out. A `Pipeline` would give the same, and take longer."""
        from sklearn import config_context

        *transformers, model = (stage.built(chosen) for stage in self._stages)
        inputs, targets, held, wanted = rows
        with (
            warnings.catch_warnings(action="ignore"),  # Many settings do not converge.
            config_context(assume_finite=True, skip_parameter_validation=True),
        ):
            for each in transformers:
                if each is not None:
                    inputs, held = each.fit_transform(inputs, targets), each.transform(held)
            return self._loss(model.fit(inputs, targets), held, wanted)


def error(model: Any, inputs: Array, targets: Targets) -> float:
    """The error rate, or 1 - R²."""
    return 1 - float(model.score(inputs, targets))


def log_loss(model: Any, inputs: Array, targets: Targets) -> float:
    chances = model.predict_proba(inputs)[np.arange(len(targets)), targets]
    return -float(np.log(np.maximum(chances, 1e-15)).mean())


def brier(model: Any, inputs: Array, targets: Targets) -> float:
    """The squared error of the predicted chances."""
    chances = model.predict_proba(inputs)
    return float(((chances - np.eye(chances.shape[1])[targets]) ** 2).sum(axis=1).mean())
