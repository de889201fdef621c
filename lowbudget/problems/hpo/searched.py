"""Models whose best value is the same in every instance, so that one long search finds it for all."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from lowbudget.core.seeds import Stream
from lowbudget.core.space import Array
from lowbudget.core.variables import Float
from lowbudget.problems.benchmark import Exact
from lowbudget.problems.hpo.data import Split, split
from lowbudget.problems.hpo.tuning import Tuning

TABLE = Path(__file__).with_suffix(".json")
"""`python -m benchmarks.searched_table` writes it."""

_MAX_ODDS = 2.5
"""An instance moves the middle of a range to where the odds are at most this, so to 0.29 or 0.71 of it."""


class BestSettings(msgspec.Struct):
    value: float
    settings: dict[str, Any]
    evaluations: int
    """How many the search has made."""


@cache
def tabulated() -> dict[str, BestSettings]:
    return msgspec.json.decode(TABLE.read_bytes(), type=dict[str, BestSettings])


@dataclass(frozen=True, kw_only=True)
class Searched(Tuning):
    """The rows are always the same. An instance bends each range of real numbers, and keeps its ends."""

    pins_libraries = True

    def loss(self, chosen: Mapping[str, Any]) -> float:
        """At the model's own settings, which no instance changes."""
        raise NotImplementedError

    def settings(self, instance: int) -> Callable[[Array], dict[str, Any]]:
        plain, rng = super().settings(instance), self.draws(instance, Stream.INSTANCE, 1)
        ranges = {name: each for name, each in self.variables.items() if type(each) is Float}
        odds = {name: _MAX_ODDS ** rng.uniform(-1, 1) for name in ranges}
        return lambda x: {
            name: _bent(ranges[name], value, odds[name]) if name in ranges else value
            for name, value in plain(x).items()
        }

    def make(self, instance: int) -> Exact:
        settings = self.settings(instance)
        return Exact(lambda x: self.loss(settings(x)), tabulated()[self.label].value)


@cache
def fixed_rows(data: str) -> Split:
    return split(data, np.random.default_rng(0))


def _bent(variable: Float, value: float, odds: float) -> float:
    low, high, at = map(math.log if variable.log else float, (variable.low, variable.high, value))
    share = (at - low) / (high - low)
    moved = low + (high - low) * odds * share / (odds * share + 1 - share)
    return variable.nearest(math.exp(moved) if variable.log else moved)
