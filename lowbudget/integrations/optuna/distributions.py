"""Optuna's distributions as our variables. A choice is its position, since Optuna's may be any object."""

from contextlib import suppress
from typing import Any

from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import FrozenTrial

from lowbudget.core.encoding import Encoding
from lowbudget.core.errors import UsageError
from lowbudget.core.space import Space
from lowbudget.core.variables import Choice, Float, Int, Variable

_SETTLED = 5
"""A range that has held for so many complete trials is taken to stay."""


def shared(complete: list[FrozenTrial]) -> dict[str, BaseDistribution]:
    """The parameters that every trial has, with their present ranges, in the order of their suggestion."""
    latest = complete[-_SETTLED:]
    return {
        name: distribution
        for name, distribution in (latest[-1].distributions if latest else {}).items()
        if all(name in trial.distributions for trial in complete)
        and all(trial.distributions[name] == distribution for trial in latest)
        and variable_of(distribution)
    }


def variable_of(distribution: BaseDistribution) -> Variable | None:
    """`None` if it has only one value, or is past one of our limits."""
    variable: Variable | None = None
    with suppress(UsageError):
        match distribution:
            case FloatDistribution():
                variable = Float(distribution.low, distribution.high, distribution.log, distribution.step)
            case IntDistribution():
                variable = Int(distribution.low, distribution.high, distribution.log, distribution.step)
            case CategoricalDistribution():
                variable = Choice(*dict.fromkeys(map(distribution.to_internal_repr, distribution.choices)))
    return variable if variable and variable.count > 1 else None


def centre(variable: Variable) -> Any:
    """Where a campaign starts. The first trial needs it before the other variables are known."""
    space = Space((variable,))
    encoding = Encoding(space, box_only=False)
    return space.values(encoding.to_problem(encoding.x0))[0]
