"""`scout` inside other libraries: thin layers over a campaign, with no search logic of their own."""

from importlib import import_module
from types import ModuleType


def __getattr__(name: str) -> ModuleType:
    """`import lowbudget` is enough to reach each, and imports none of their libraries."""
    if name not in ("optuna", "scipy"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")
