"""`lowbudget.sweep`: Python's values are written as a command line, which then takes its usual way."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from typing import Any

import pandas as pd
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig

from lowbudget.cli.arguments import TEXT_KEYS, quoted
from lowbudget.cli.sweep import carry_out
from lowbudget.core.errors import UsageError
from lowbudget.core.variables import Variable
from lowbudget.store.tables import runs_table

_TAKE_A_LIST = (
    "exclude",
    "hydra.",
    "problem.bounds",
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
    words = [*arguments, *(_word(name.replace("__", "."), value) for name, value in keys.items())]
    with _as_a_command():
        outcome = carry_out(words)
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


def _word(key: str, value: Any) -> str:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, str) or (isinstance(value, os.PathLike) and key in TEXT_KEYS):
        return f"{key}={os.fspath(value)}"
    if key == "wandb" and value is False:
        return "wandb=off"
    if key == "problem.constraints" and isinstance(value, list | tuple):
        return f"{key}=[{','.join(map(str, value))}]"
    if isinstance(value, range) and not key.startswith(_TAKE_A_LIST):
        return f"{key}=range({value.start},{value.stop},{value.step})"
    if isinstance(value, list | tuple) and not key.startswith(_TAKE_A_LIST):
        if key in TEXT_KEYS or not value:
            raise UsageError(f"{key} cannot be swept." if value else f"{key} has no values to sweep.")
        return f"{key}={','.join(_text(key, each) for each in value)}"
    return f"{key}={_text(key, value)}"


def _text(key: str, value: Any) -> str:
    """One value in Hydra's grammar."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, str | os.PathLike):
        return quoted(os.fspath(value))
    if isinstance(value, Variable):
        return _text(key, value.described())
    if isinstance(value, Mapping):
        return f"{{{','.join(f'{name}:{_text(key, each)}' for name, each in value.items())}}}"
    if isinstance(value, list | tuple | range):
        return f"[{','.join(_text(key, each) for each in value)}]"
    if value is None or isinstance(value, Real):
        return "null" if value is None else str(value).lower()
    raise UsageError(
        f"{key} cannot be a {type(value).__name__}, since runs are made in other processes. "
        "Name a function by its file, as in 'model.py:gain'."
    )
