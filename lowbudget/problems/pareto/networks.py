"""Two tables of `hpo/`, where a network's cost counts beside its error."""

import math
from dataclasses import dataclass
from functools import cached_property

from lowbudget.components.library import Library
from lowbudget.core.space import Array, Space
from lowbudget.problems.benchmark import NamedTask
from lowbudget.problems.hpo.tables import Network, NetworkCell
from lowbudget.problems.pareto.problem import Outputs, Tradeoff

_TABLES = {"net_protein": Network(task="protein_structure"), "cell_cifar10": NetworkCell(task="cifar10")}
_METRICS = {
    "net_protein": {"log_error": "val_loss", "log_training_time": "train_time"},
    "cell_cifar10": {"log_error": "val_acc", "log_size": "model_size", "log_latency": "latency"},
}


@dataclass(frozen=True, kw_only=True)
class CostlyNetwork(Tradeoff, NamedTask):
    """The objectives are logarithms, or else a few useless networks would set the scale of the front."""

    tasks = _TABLES

    @cached_property
    def space(self) -> Space:
        return _TABLES[self.task].space

    @property
    def objectives(self) -> tuple[str, ...]:
        return tuple(_METRICS[self.task])

    @property
    def libraries(self) -> tuple[Library, ...]:
        return _TABLES[self.task].libraries

    @property
    def columns_of_table(self) -> list[Array]:
        """What each objective is the logarithm of, for every network."""
        return [_TABLES[self.task].losses(metric) for metric in _METRICS[self.task].values()]

    def outputs(self, instance: int) -> Outputs:
        place, columns = _TABLES[self.task].places(instance), self.columns_of_table
        return lambda x: [math.log10(column[place(x)]) for column in columns]
