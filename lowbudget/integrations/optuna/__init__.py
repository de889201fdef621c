"""`scout` as a sampler and a pruner of Optuna."""

from lowbudget.integrations.optuna.pruner import ScoutPruner
from lowbudget.integrations.optuna.sampler import ScoutSampler

__all__ = ["ScoutPruner", "ScoutSampler"]
