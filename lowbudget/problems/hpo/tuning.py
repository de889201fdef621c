"""What the tables and the models share: variables by name, and choices that each instance shuffles."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase
from typing import Any

from lowbudget.core.space import Array, Space
from lowbudget.core.variables import Choice, Variable
from lowbudget.problems.benchmark import Benchmark
from lowbudget.problems.hpo import SUITE


@dataclass(frozen=True, kw_only=True)
class Tuning(Benchmark):
    """An optimizer sees each choice as a letter, so the one that it tries first has no advantage."""

    suite = SUITE.name

    @property
    def variables(self) -> Mapping[str, Variable]:
        raise NotImplementedError

    @cached_property
    def space(self) -> Space:
        shown = [
            Choice(*ascii_lowercase[: len(each.values)]) if isinstance(each, Choice) else each
            for each in self.variables.values()
        ]
        return Space(tuple(shown), names=tuple(self.variables), by_name=True)

    def settings(self, instance: int) -> Callable[[Array], dict[str, Any]]:
        """From a point to what it means in this instance."""
        rng = self.draws(instance)
        meant = {
            name: Choice(*(each.values[at] for at in rng.permutation(len(each.values))))
            if isinstance(each, Choice)
            else each
            for name, each in self.variables.items()
        }
        return lambda x: {
            name: each.value(number) for (name, each), number in zip(meant.items(), x.tolist(), strict=True)
        }
