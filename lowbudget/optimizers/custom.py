"""A user's optimizer: a plain function `search(objective, rng, **options)`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from lowbudget.components.concealment import concealing_errors
from lowbudget.components.contracts import Abilities, Optimizer
from lowbudget.core.errors import UsageError, unknown
from lowbudget.core.objective import Objective, View
from lowbudget.core.trial import Trial
from lowbudget.usercode import loading

_KEY = "optimizer.target"
_Rule = Callable[[View, Trial, int], bool]
_Search = TypeVar("_Search", bound=Callable[..., object])


def handles(*abilities: str, should_stop: _Rule | None = None) -> Callable[[_Search], _Search]:
    """Declare what your optimizer handles itself, so that lowbudget does not make up for it.

    `lowbudget check` tests each ability that is declared.

    Args:
        *abilities: Any of `"types"`, `"constraints"`, `"noise"`, `"batches"`, `"earlier_data"`,
            `"conditions"`, `"equalities"`, `"objectives"`, `"residuals"` and `"stopping"`.
        should_stop: Your rule for `"stopping"`. It is called as `should_stop(objective, trial, step)` with a
            running trial, whose `reports` are by step, and returns true to stop it.

    Example:
        >>> import lowbudget
        >>> @lowbudget.handles("batches")
        ... def search(objective, rng):
        ...     while objective.remaining:
        ...         objective.submit(rng.uniform(objective.lower, objective.upper))
        >>> len(lowbudget.Campaign([(0, 1)], optimizer=search).ask(8))
        8
    """
    for name in abilities:
        if callable(name):
            raise UsageError('Name the abilities, as in @lowbudget.handles("constraints").')
        if name not in Abilities._fields:
            raise unknown("ability", str(name), Abilities._fields)
    if ("stopping" in abilities) != callable(should_stop):
        raise UsageError(
            'Declare early stopping with its rule, as in @lowbudget.handles("stopping", should_stop=rule). '
            "It is called as rule(objective, trial, step)."
        )

    def declare(search: _Search) -> _Search:
        search.abilities = Abilities(**dict.fromkeys(abilities, True))  # type: ignore[attr-defined]
        search.should_stop = should_stop  # type: ignore[attr-defined]
        return search

    return declare


@dataclass(frozen=True)
class Plain(Optimizer):
    """The function itself, as `minimize` is given it."""

    search: Callable[..., object]
    options: Mapping[str, Any]

    uses_python_random = True

    @property
    def abilities(self) -> Abilities:
        declared = getattr(self.search, "abilities", None)
        return declared if isinstance(declared, Abilities) else Abilities()

    def check(self, dim: int, bounded: bool, budget: int) -> None:
        parameters = loading.signature(self.search).parameters
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
            for name in self.options.keys() - parameters.keys():
                raise unknown("option", name, list(parameters)[2:], prefix="optimizer.")
        loading.require_signature(
            self.search, "the optimizer as search(objective, rng, **options)", None, None, **self.options
        )

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        self.search(objective, rng, **self.options)

    def should_stop(self, view: View, trial: Trial, step: int) -> bool:
        return self.search.should_stop(view, trial, step)  # type: ignore[attr-defined]


@dataclass(frozen=True)
class Custom(Optimizer):
    """A `Plain` by name, so that a worker on any node can import it."""

    target: str
    options: dict[str, Any] = field(default_factory=dict)

    uses_python_random = True

    @cached_property
    def abilities(self) -> Abilities:
        return self._loaded().abilities

    @property
    def sources(self) -> tuple[Path, ...]:
        return loading.sources(_KEY, self.target)

    def check(self, dim: int, bounded: bool, budget: int) -> None:
        self._loaded().check(dim, bounded, budget)

    def prepare(self) -> None:
        self._loaded()

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        with concealing_errors():
            self._loaded().minimize(objective, rng)

    def should_stop(self, view: View, trial: Trial, step: int) -> bool:
        with concealing_errors():
            return self._loaded().should_stop(view, trial, step)

    def _loaded(self) -> Plain:
        return Plain(loading.load(_KEY, self.target), self.options)
