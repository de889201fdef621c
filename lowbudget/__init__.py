"""Fair, fast comparisons of black-box optimizers at a few hundred evaluations."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lowbudget.benchmark.policies import policy
    from lowbudget.campaign.campaign import Campaign
    from lowbudget.campaign.minimize import minimize
    from lowbudget.campaign.result import Result
    from lowbudget.cli.python import sweep
    from lowbudget.core.errors import LowBudgetError, StoreError, UsageError
    from lowbudget.core.objective import Objective
    from lowbudget.core.steps import Stopped, progress
    from lowbudget.core.trial import Trial
    from lowbudget.core.variables import Choice, Float, Int
    from lowbudget.optimizers.custom import handles
    from lowbudget.optimizers.parameters import Parameters
    from lowbudget.report.advice import advise
    from lowbudget.store.shipped import reference
    from lowbudget.store.tables import load
    from lowbudget.store.traces import trace

__all__ = [
    "Campaign",
    "Choice",
    "Float",
    "Int",
    "LowBudgetError",
    "Objective",
    "Parameters",
    "Result",
    "Stopped",
    "StoreError",
    "Trial",
    "UsageError",
    "advise",
    "handles",
    "load",
    "minimize",
    "policy",
    "progress",
    "reference",
    "sweep",
    "trace",
]

# Each name is imported when it is first used, so that `import lowbudget` costs nothing.
_HOMES = {
    "Campaign": "campaign.campaign",
    "Choice": "core.variables",
    "Float": "core.variables",
    "Int": "core.variables",
    "LowBudgetError": "core.errors",
    "Objective": "core.objective",
    "Parameters": "optimizers.parameters",
    "Result": "campaign.result",
    "Stopped": "core.steps",
    "StoreError": "core.errors",
    "Trial": "core.trial",
    "UsageError": "core.errors",
    "advise": "report.advice",
    "handles": "optimizers.custom",
    "load": "store.tables",
    "minimize": "campaign.minimize",
    "policy": "benchmark.policies",
    "progress": "core.steps",
    "reference": "store.shipped",
    "sweep": "cli.python",
    "trace": "store.traces",
}


def __getattr__(name: str) -> Any:
    if name in ("analysis", "integrations"):
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
