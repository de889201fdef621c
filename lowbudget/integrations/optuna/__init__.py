"""`scout` as a sampler of Optuna."""

from lowbudget.integrations.optuna.sampler import ScoutSampler

__all__ = ["ScoutSampler"]
