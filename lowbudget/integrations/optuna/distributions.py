"""Optuna's distributions as our variables. A choice is its position, since Optuna's may be any object."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import FrozenTrial

from lowbudget.core.encoding import Encoding
from lowbudget.core.errors import UsageError
from lowbudget.core.space import Space
from lowbudget.core.variables import Choice, Float, Int, Variable

Distributions = dict[str, BaseDistribution]

RECENT = 5
"""What has held for so many trials is taken to stay."""


def recent_ranges(trials: list[FrozenTrial]) -> dict[str, list[BaseDistribution]]:
    """Of each parameter, in the order in which they were first asked for."""
    ranges: dict[str, list[BaseDistribution]] = {}
    for trial in trials:
        for name, distribution in list(trial.distributions.items()):
            ranges.setdefault(name, []).append(distribution)
    return {name: each[-RECENT:] for name, each in ranges.items()}


def obstacle(ranges: list[BaseDistribution]) -> str:
    """Why a parameter with these ranges cannot be a variable, if it cannot."""
    if any(each != ranges[-1] for each in ranges):
        return f"its range has changed within the last {RECENT} trials that have it"
    return "" if variable_of(ranges[-1]) else "it has more values than scout can tell apart"


def variable_of(distribution: BaseDistribution, when: Mapping[str, Any] | None = None) -> Variable | None:
    """`None` if it has only one value, or is past one of our limits."""
    variable: Variable | None = None
    with suppress(UsageError):
        match distribution:
            case FloatDistribution(low=low, high=high, log=log, step=step):
                variable = Float(low, high, log, step, when=when)
            case IntDistribution(low=low, high=high, log=log, step=step):
                variable = Int(low, high, log, step, when=when)
            case CategoricalDistribution(choices=choices):
                variable = Choice(*dict.fromkeys(map(distribution.to_internal_repr, choices)), when=when)
    return variable if variable and variable.count > 1 else None


def values_of(trial: FrozenTrial, space: Distributions) -> dict[str, Any]:
    """As our variables have them. That of a choice which is no longer offered is `None`."""
    values: dict[str, Any] = {}
    for name in space.keys() & trial.params:
        try:
            values[name] = space[name].to_internal_repr(trial.params[name])
        except ValueError:
            values[name] = None
    return values


def centre(distribution: BaseDistribution) -> Any:
    """Where a campaign starts. The first trial needs it before the other variables are known."""
    variables: Any = (variable_of(distribution),)
    space = Space(variables)
    encoding = Encoding(space, box_only=False)
    return space.values(encoding.to_problem(encoding.x0))[0]
