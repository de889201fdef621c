"""`lowbudget.sweep`: a sweep whose keys are given as Python's values."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pandas as pd
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig

from lowbudget.cli.arguments import TEXT_KEYS, Call, as_text, parse_call
from lowbudget.cli.keys import with_environment
from lowbudget.cli.sweep import carry_out
from lowbudget.core.errors import UsageError
from lowbudget.core.limits import MAX_RUNS
from lowbudget.core.variables import Variable
from lowbudget.store.tables import runs_table

_TAKE_A_LIST = (
    "exclude",
    "hydra.",
    "problem.bounds",
    "problem.constraints",
    "problem.files",
    "problem.template",
    "problem.variables",
    "problem.watch",
    "problem.x0",
    "wandb.tags",
)


def sweep(*arguments: str, **keys: Any) -> pd.DataFrame:
    """Run what the store lacks of a sweep, and return its runs, failed ones too, as `load` does.

    It works in a notebook, and inside a Hydra application of your own.

    Args:
        arguments: Further words of the command line, such as `"--config-dir=conf"` or `"+note=pilot"`.
        keys: The keys of the command line, with `__` for a dot. A list or a range sweeps a key, unless
            that key takes a list, as `problem__bounds` does. Nest any other list that is meant as one
            value. Text is read as if typed, so `problem="glob(bbob/*)"` works.

    Example:
        >>> runs = lowbudget.sweep(optimizer=["random", "bobyqa"], problem__dim=2, seed=range(3), wandb=False)
        6 runs...
        >>> runs.groupby("optimizer")["regret"].median().idxmin()
        'bobyqa'
    """
    call = parse_call(arguments)
    for name, value in keys.items():
        call = _with_key(call, name.replace("__", "."), value)
    given = [*map(repr, arguments), *(f"{name}={value!r}" for name, value in keys.items())]
    with _as_a_command():
        outcome = carry_out(call, f"lowbudget.sweep({', '.join(given)})")
    if outcome.status > 128:
        raise KeyboardInterrupt
    return runs_table(outcome.records)


@contextmanager
def _as_a_command() -> Iterator[None]:
    """The caller may be a Hydra application itself, whose state must outlast ours."""
    running, config = GlobalHydra.instance(), HydraConfig.instance()
    before = running.hydra, config.cfg, list(sys.path)
    running.clear()
    sys.path.append(os.getcwd())  # noqa: PTH109
    try:
        yield
    finally:
        GlobalHydra.instance().hydra, config.cfg, sys.path[:] = before


def _with_key(call: Call, name: str, value: Any) -> Call:
    key = name.lstrip("+")
    if key in call.overrides or key in call.values:
        raise UsageError(f"{key} is given twice. Give it once.")
    call = replace(call, added=call.added | {key}) if key != name else call
    value = "off" if key == "wandb" and value is False else value
    if isinstance(value, range) and value[MAX_RUNS:]:
        raise UsageError(f"{key}={value} is past the limit of {MAX_RUNS:,} runs in a sweep.")
    if isinstance(value, str):
        return replace(call, overrides=call.overrides | {key: value})
    value = _plain(key, value)
    value = with_environment(key, value) if key == "store" else value
    values = value if isinstance(value, list) and not key.startswith(_TAKE_A_LIST) else [value]
    if not values or (len(values) > 1 and key in TEXT_KEYS):
        raise UsageError(f"{key} cannot be swept." if values else f"{key} has no values to sweep.")
    if key in ("experiment", "wandb") or key.startswith(("hydra.", "hydra/")):
        return replace(call, overrides=call.overrides | {key: ",".join(map(as_text, values))})
    return replace(call, values=call.values | {key: values})


def _plain(key: str, value: Any) -> Any:
    """As a config can hold it."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Variable):
        return _plain(key, value.described())
    if isinstance(value, Mapping):
        return {str(name): _plain(key, each) for name, each in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(key, each) for each in value]
    if value is None or isinstance(value, str | int | float):
        return value
    raise UsageError(
        f"{key} cannot be a {type(value).__name__}, since runs are made in other processes. "
        "Name a function by its file, as in 'model.py:gain'."
    )
