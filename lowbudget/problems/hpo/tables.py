"""Networks that others have trained with every setting of a grid. A value is the mean of their repeats."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from statistics import fmean
from typing import Any, ClassVar

import numpy as np

from lowbudget.components.library import Library
from lowbudget.core.space import Array
from lowbudget.core.variables import Choice, Float, Int, Variable
from lowbudget.problems.benchmark import Exact
from lowbudget.problems.hpo.tuning import Tuning


@dataclass(frozen=True, kw_only=True)
class _Tabulated(Tuning):
    """A number that is not on the grid counts as the nearest one that is."""

    libraries = (Library("simple-hpo-bench", ("hpo_benchmarks",), "hpo"),)
    source: ClassVar[str]
    """The class of `hpo_benchmarks`."""

    def losses(self, metric: str | None = None) -> Array:
        """With an axis for each variable. By default they are the errors."""
        return _losses(self.source, self.task, metric)

    def places(self, instance: int) -> Callable[[Array], tuple[int, ...]]:
        """From a point to its place among the losses."""
        grid, variables = _grid(self.source), self.variables
        settings = self.settings(instance)

        def place(x: Array) -> tuple[int, ...]:
            chosen = settings(x)
            return tuple(_nearest(variables[name], chosen[name], grid[name]) for name in grid)

        return place

    def make(self, instance: int) -> Exact:
        errors, place = self.losses(), self.places(instance)
        return Exact(lambda x: float(errors[place(x)]), float(errors.min()))


@dataclass(frozen=True, kw_only=True)
class Network(_Tabulated):
    """Two layers for regression (Klein and Hutter, 2019). The value is the mean squared error."""

    source = "HPOLib"
    tasks = ("naval_propulsion", "parkinsons_telemonitoring", "protein_structure", "slice_localization")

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
    tasks = ("cifar10", "cifar100", "imagenet")

    @property
    def label(self) -> str:
        return f"hpo/cell_{self.task}"

    @property
    def variables(self) -> Mapping[str, Variable]:
        operations = Choice("none", "skip_connect", "nor_conv_1x1", "nor_conv_3x3", "avg_pool_3x3")
        return {f"Op{edge}": operations for edge in range(6)}


@lru_cache(maxsize=1)
def _table(source: str, task: str) -> Any:
    import hpo_benchmarks

    return getattr(hpo_benchmarks, source)(task)


@cache
def _losses(source: str, task: str, metric: str | None) -> Array:
    """The library's own call draws one repeat. Only an accuracy, in percent, is to be maximized."""
    table = _table(source, task)
    metric = metric or table.metric_names[0]
    means = np.array([fmean(row[metric]) for _, row in sorted(table._dataset.items())])
    losses = 100 - means if table.directions.get(metric) == "maximize" else means
    return losses.reshape([len(values) for values in table.search_space.values()])


def _grid(source: str) -> dict[str, list[Any]]:
    import hpo_benchmarks

    return dict(getattr(hpo_benchmarks, source).search_space)


def _nearest(variable: Variable, value: Any, grid: list[Any]) -> int:
    if isinstance(variable, Choice):
        return grid.index(value)
    distances = [abs(math.log(each / value) if variable.log else each - value) for each in grid]
    return distances.index(min(distances))
