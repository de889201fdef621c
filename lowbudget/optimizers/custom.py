"""A user's optimizer: a plain function `search(objective, rng, **options)`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from lowbudget.core import usercode
from lowbudget.core.component import Optimizer
from lowbudget.core.errors import unknown
from lowbudget.core.objective import Objective

_KEY = "optimizer.target"


@dataclass(frozen=True)
class Plain(Optimizer):
    """The function itself, as `minimize` is given it."""

    search: Callable[..., object]
    options: Mapping[str, Any]

    uses_python_random = True

    def check(self, dim: int, bounded: bool, budget: int) -> None:
        parameters = usercode.signature(self.search).parameters
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
            for name in self.options.keys() - parameters.keys():
                raise unknown("option", name, list(parameters)[2:], prefix="optimizer.")
        usercode.require_signature(
            self.search, "the optimizer as search(objective, rng, **options)", None, None, **self.options
        )

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        self.search(objective, rng, **self.options)


@dataclass(frozen=True)
class Custom(Optimizer):
    """A `Plain` by name, so that a worker on any node can import it."""

    target: str
    options: dict[str, Any] = field(default_factory=dict)

    uses_python_random = True

    @property
    def sources(self) -> tuple[Path, ...]:
        return usercode.sources(_KEY, self.target)

    def check(self, dim: int, bounded: bool, budget: int) -> None:
        self._loaded().check(dim, bounded, budget)

    def prepare(self) -> None:
        self._loaded()

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        self._loaded().minimize(objective, rng)

    def _loaded(self) -> Plain:
        return Plain(usercode.load(_KEY, self.target), self.options)
