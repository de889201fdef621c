"""What the tables and the models share: variables by name, and choices that each instance shuffles."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase
from typing import Any

from lowbudget.core.space import Array, Space
from lowbudget.core.variables import Choice, Variable
from lowbudget.problems.benchmark import NamedTask
from lowbudget.problems.hpo import SUITE


@dataclass(frozen=True, kw_only=True)
class Tuning(NamedTask):
    """An optimizer sees each choice as a letter, so the one that it tries first has no advantage.

    A choice that turns other variables on keeps its names, since those variables would give it away.
    """

    suite = SUITE.name

    @property
    def variables(self) -> Mapping[str, Variable]:
        raise NotImplementedError

    @cached_property
    def _lettered(self) -> dict[str, Choice]:
        parents = {parent for each in self.variables.values() for parent, _ in each.when}
        named = self.variables.items()
        return {name: each for name, each in named if isinstance(each, Choice) and name not in parents}

    @cached_property
    def space(self) -> Space:
        shown = dict(self.variables) | {
            name: Choice(*ascii_lowercase[: len(each.values)], when={at: list(on) for at, on in each.when})
            for name, each in self._lettered.items()
        }
        return Space(tuple(shown.values()), names=tuple(shown), by_name=True)

    def settings(self, instance: int) -> Callable[[Array], dict[str, Any]]:
        """From a point to what it means in this instance, without the variables that are off."""
        rng, space = self.draws(instance), self.space
        meant = {
            name: {
                ascii_lowercase[place]: each.values[at]
                for place, at in enumerate(rng.permutation(len(each.values)))
            }
            for name, each in self._lettered.items()
        }
        return lambda x: {
            name: meant[name][str(value)] if name in meant else value
            for name, value in space.named(space.values(x)).items()
        }
