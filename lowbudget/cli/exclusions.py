"""The key `exclude`: the cells of a grid that a study leaves out, usually for their cost."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from lowbudget.cli.arguments import values_of
from lowbudget.core import catalog, limits
from lowbudget.core.errors import UsageError, unknown
from lowbudget.core.spec import RunSpec

_KEYS = ("optimizer", "problem", "dim", "budget", "seed", "neural_factor", "protocol", "scale")

Rule = Mapping[str, Sequence[Any]]
"""A run is left out if, for every key of one rule, it has one of the values."""


def rules_of(exclude: object, names: Callable[[str], list[str]]) -> list[Rule]:
    """Check and spell out `exclude`. `names` gives the files of a config group."""
    if not isinstance(exclude, list) or not all(rule and isinstance(rule, dict) for rule in exclude):
        raise UsageError(
            f"exclude must be a list of rules such as {{optimizer:ax,dim:[20,40]}}, not {exclude!r}."
        )
    return [{key: _values(key, value, names) for key, value in rule.items()} for rule in exclude]


def _values(key: str, value: Any, names: Callable[[str], list[str]]) -> list[Any]:
    if key not in _KEYS:
        raise unknown("key in exclude", key, _KEYS)
    values = values_of(key, value, partial(names, key)) if isinstance(value, str) else value
    values = values if isinstance(values, list) else [values]
    if key in ("optimizer", "problem"):
        return [catalog.find(key, str(name), names(key)) for name in values]
    return values


def is_excluded(spec: RunSpec, optimizer: str, problem: str, rules: Sequence[Rule]) -> bool:
    """`optimizer` and `problem` are the names of the run's config files."""
    if not rules:
        return False
    run = {"optimizer": optimizer, "problem": problem, "dim": spec.dim, "seed": spec.seed}

    def matches(key: str, values: Sequence[Any]) -> bool:
        if key == "budget":
            return any(limits.evaluations(budget, spec.dim) == spec.budget for budget in values)
        return run.get(key, spec.problem.component.columns.get(key)) in values

    return any(all(matches(*item) for item in rule.items()) for rule in rules)
