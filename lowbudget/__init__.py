"""Fair, fast comparisons of black-box optimizers at a few hundred evaluations."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lowbudget.core.errors import LowBudgetError, StoreError, UsageError
    from lowbudget.core.objective import Objective
    from lowbudget.execution.minimize import Result, minimize
    from lowbudget.execution.policies import policy
    from lowbudget.report.advice import advise
    from lowbudget.store.shipped import reference
    from lowbudget.store.tables import load, trace

__all__ = [
    "LowBudgetError",
    "Objective",
    "Result",
    "StoreError",
    "UsageError",
    "advise",
    "load",
    "minimize",
    "policy",
    "reference",
    "trace",
]

# Each name is imported when it is first used, so that `import lowbudget` costs nothing.
_HOMES = {
    "LowBudgetError": "core.errors",
    "Objective": "core.objective",
    "Result": "execution.minimize",
    "StoreError": "core.errors",
    "UsageError": "core.errors",
    "advise": "report.advice",
    "load": "store.tables",
    "minimize": "execution.minimize",
    "policy": "execution.policies",
    "reference": "store.shipped",
    "trace": "store.tables",
}


def __getattr__(name: str) -> Any:
    if name == "analysis":
        return import_module(f"{__name__}.analysis")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
