"""Runs as a pandas table, with a row for each."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lowbudget.components.suites import with_suites
from lowbudget.core.fronts import with_hypervolumes
from lowbudget.core.record import Record
from lowbudget.store import columns
from lowbudget.store.index import Index, OutdatedError
from lowbudget.store.runs import Store, describe_damage
from lowbudget.store.sweeps import current_versions


def load(store: str | Path = "outputs", *, all_versions: bool = False) -> pd.DataFrame:
    """The runs of a store, one row each, failed ones included.

    Args:
        store: The folder of results.
        all_versions: Also return the runs of an optimizer's or a function's older versions. By default only
            the newest under each name is returned, so that no mean mixes two.

    Example:
        >>> _ = lowbudget.sweep(optimizer="random", seed=range(2), store="results", wandb=False)
        2 runs...
        >>> lowbudget.load("results")[["optimizer", "problem", "dim", "budget", "status"]]
          optimizer  problem  dim  budget status
        0    random  bbob/f1   10     100   done
        1    random  bbob/f1   10     100   done
    """
    runs, index = stored_runs(Index.of(Store.existing(store)), all_versions)
    for path in index.damaged:
        warnings.warn(describe_damage(path), stacklevel=2)
    return runs


def stored_runs(index: Index, all_versions: bool, lean: bool = False) -> tuple[pd.DataFrame, Index]:
    """The table of `load`, and the index that it agrees with. `columns.of_rows` explains `lean`."""
    rows = index.latest
    if not all_versions:
        rows = rows[index.are_within(rows, current_versions(index))]
    try:
        table = columns.of_rows(index, rows, lean)
        if table["front_size"].any():  # A front's loss depends on the other runs, so no cache has it.
            table = columns.of_records(with_hypervolumes(index.records(np.sort(rows))))
    except OutdatedError:
        return stored_runs(index.afresh(), all_versions, lean)
    return with_suites(table) if lean else _completed(table), index


def runs_table(records: Iterable[Record]) -> pd.DataFrame:
    """Records as the table of `load`."""
    return _completed(columns.of_records(with_hypervolumes(records)))


def _completed(table: pd.DataFrame) -> pd.DataFrame:
    """With a column for each of the user's variables, outputs and keys."""
    rows = table[["variables", "x"]].dropna()
    named = [dict(zip(names, x, strict=True)) for names, x in rows.itertuples(index=False)]
    parts = {"x.": pd.Series(named, rows.index, object), "y.": table["outputs"], "added.": table["added"]}
    for prefix, dicts in parts.items():
        if dicts.notna().any():
            table = table.join(_spread(dicts.reindex(table.index).tolist(), prefix))
    return with_suites(table)


def _spread(cells: list[Any], prefix: str) -> pd.DataFrame:
    rows = [cell if isinstance(cell, dict) else {} for cell in cells]
    names = dict.fromkeys(name for row in rows for name in row)
    return pd.DataFrame(
        {prefix + name: columns.as_they_are([row.get(name, np.nan) for row in rows]) for name in names}
    )
