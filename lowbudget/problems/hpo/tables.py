"""Networks that others have trained with every setting of a grid. A value is the mean of their repeats."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from statistics import fmean
from typing import Any, ClassVar, Literal

import numpy as np

from lowbudget.components.library import Library
from lowbudget.core.space import Array
from lowbudget.core.variables import Choice, Float, Int, Variable
from lowbudget.problems.benchmark import Exact
from lowbudget.problems.hpo.tuning import Tuning


@dataclass(frozen=True, kw_only=True)
class _Tabulated(Tuning):
    """A number that is not on the grid counts as the nearest one that is."""

    source: ClassVar[str]
    """The class of `hpo_benchmarks`."""

    task: str

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (Library("simple-hpo-bench", ("hpo_benchmarks",), "hpo"),)

    def make(self, instance: int) -> Exact:
        (grid, errors), settings = _table(self.source, self.task), self.settings(instance)
        variables = self.variables

        def value(x: Array) -> float:
            chosen = settings(x)
            return float(errors[tuple(_nearest(variables[name], chosen[name], grid[name]) for name in grid)])

        return Exact(value, float(errors.min()))


@dataclass(frozen=True, kw_only=True)
class Network(_Tabulated):
    """Two layers for regression (Klein and Hutter, 2019). The value is the mean squared error."""

    source = "HPOLib"

    task: Literal["naval_propulsion", "parkinsons_telemonitoring", "protein_structure", "slice_localization"]

    @property
    def label(self) -> str:
        return f"hpo/net_{self.task.partition('_')[0]}"

    @property
    def variables(self) -> Mapping[str, Variable]:
        return {
            "init_lr": Float(5e-4, 0.1, log=True),
            "lr_schedule": Choice("cosine", "const"),
            "batch_size": Int(8, 64, log=True),
            **{f"n_units_{layer}": Int(16, 512, log=True) for layer in (1, 2)},
            **{f"activation_fn_{layer}": Choice("relu", "tanh") for layer in (1, 2)},
            **{f"dropout_{layer}": Float(0, 0.6, step=0.3) for layer in (1, 2)},
        }


@dataclass(frozen=True, kw_only=True)
class NetworkCell(_Tabulated):
    """The operations on a cell's six edges (Dong and Yang, 2020). The value is the error in percent."""

    source = "NASBench201"

    task: Literal["cifar10", "cifar100", "imagenet"]

    @property
    def label(self) -> str:
        return f"hpo/cell_{self.task}"

    @property
    def variables(self) -> Mapping[str, Variable]:
        operations = Choice("none", "skip_connect", "nor_conv_1x1", "nor_conv_3x3", "avg_pool_3x3")
        return {f"Op{edge}": operations for edge in range(6)}


@cache
def _table(source: str, task: str) -> tuple[dict[str, list[Any]], Array]:
    """The grid, and the errors with an axis for each variable. The library's own call draws one repeat."""
    import hpo_benchmarks

    table = getattr(hpo_benchmarks, source)(task)
    ((metric, direction),) = table.directions.items()
    means = np.array([fmean(row[metric]) for _, row in sorted(table._dataset.items())])
    errors = 100 - means if direction == "maximize" else means
    return table.search_space, errors.reshape([len(values) for values in table.search_space.values()])


def _nearest(variable: Variable, value: Any, grid: list[Any]) -> int:
    if isinstance(variable, Choice):
        return grid.index(value)
    distances = [abs(math.log(each / value) if variable.log else each - value) for each in grid]
    return distances.index(min(distances))
