"""The key `exclude`: the cells of a grid that a study leaves out, usually for their cost."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from lowbudget.cli.arguments import values_of
from lowbudget.components import catalog
from lowbudget.components.contracts import Problem
from lowbudget.core import limits
from lowbudget.core.errors import UsageError, unknown

_KEYS = ("optimizer", "problem", "dim", "budget", "seed", "neural_factor", "protocol", "scale")

Exclusion = Mapping[str, Sequence[Any]]
"""A run is left out if, for every key of one rule, it has one of the values."""


def rules_of(exclude: object, names: Callable[[str], list[str]]) -> list[Exclusion]:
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


def kept_seeds(
    seeds: list[int], optimizer: str, problem: str, task: Problem, budget: object, rules: Sequence[Exclusion]
) -> list[int]:
    """The seeds that no rule leaves out. `optimizer` and `problem` are the names of config files."""
    names = {"optimizer": optimizer, "problem": problem}

    def matches(key: str, values: Sequence[Any]) -> bool:
        if key == "budget":
            dim = task.space.dim
            return limits.evaluations(budget, dim) in (limits.evaluations(each, dim) for each in values)
        return (task.space.dim if key == "dim" else names.get(key, task.columns.get(key))) in values

    for rule in rules:
        if all(matches(key, values) for key, values in rule.items() if key != "seed"):
            seeds = [seed for seed in seeds if seed not in rule["seed"]] if "seed" in rule else []
    return seeds
