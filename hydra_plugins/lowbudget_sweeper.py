"""`hydra/sweeper=lowbudget`. Hydra imports this at every start of every application, so it stays light."""

from dataclasses import dataclass
from typing import Any

from hydra.core.config_store import ConfigStore
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig


@dataclass
class LowBudgetSweeperConf:
    """The keys under `hydra.sweeper`, which docs/optuna.md describes."""

    _target_: str = "hydra_plugins.lowbudget_sweeper.LowBudgetSweeper"
    params: dict[str, str] | None = None
    budget: int | str = "10d"
    maximize: bool = False
    direction: Any = None
    noisy: bool = False
    parallel: int = 1
    optimizer: str = "scout"
    seed: int = 0
    journal: str | None = None
    reuse: bool = False
    data: str | None = None


ConfigStore.instance().store("lowbudget", LowBudgetSweeperConf, "hydra/sweeper", provider="lowbudget")


class LowBudgetSweeper(Sweeper):
    def __init__(self, **keys: Any) -> None:
        self._keys = keys

    def setup(self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig) -> None:
        self.hydra_context, self.config, self._task = hydra_context, config, task_function

    def sweep(self, arguments: list[str]) -> None:
        from lowbudget.integrations.hydra.sweeping import sweep

        sweep(self, self._task, arguments, **self._keys)
