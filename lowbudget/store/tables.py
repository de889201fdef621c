"""A store as pandas tables."""

import warnings
from collections.abc import Iterable
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd

from lowbudget.core.record import Record, RunResult
from lowbudget.store.runs import Store, describe_damage
from lowbudget.store.sweeps import current, read_sweeps

_DTYPES: dict[object, str] = {
    str: "str",
    str | None: "str",
    int: "int64",
    int | None: "Int64",
    float: "float64",
    float | None: "float64",
    bool: "bool",
}
ORDER = ["problem", "variant", "dim", "budget", "optimizer", "seed", "instance", "run_id"]


def load(store: str | Path = "outputs", *, all_versions: bool = False) -> pd.DataFrame:
    """The runs of a store, one row each, failed ones included.

    When an optimizer or a function has changed under the same name, only the runs of its newest
    version are returned, so that no mean mixes two. `all_versions=True` returns them all.
    """
    folder = Store.existing(store)
    contents = folder.read()
    for path in contents.damaged:
        warnings.warn(describe_damage(path), stacklevel=2)
    records = contents.records.values()
    return runs_table(records if all_versions else current(records, read_sweeps(folder)[0]))


def runs_table(records: Iterable[Record]) -> pd.DataFrame:
    """Records as the table of `load`, in an order that does not depend on when they were run."""
    records = list(records)
    fields = msgspec.structs.fields(Record)
    rows = list(map(msgspec.structs.astuple, records))
    table = pd.DataFrame(rows, columns=[field.name for field in fields], dtype=object)
    table = table.astype({field.name: _DTYPES[field.type] for field in fields if field.type in _DTYPES})
    table = table.astype({"status": "str", "source": "str"})
    if any(record.variables for record in records):
        named = [dict(zip(record.variables or (), record.x or (), strict=False)) for record in records]
        table = table.join(pd.DataFrame(named).add_prefix("x."))
    return table.sort_values(ORDER, ignore_index=True)


def trace(run_id: str, store: str | Path = "outputs") -> pd.DataFrame:
    """The evaluations of one run, one row each."""
    return steps_table(Store.existing(store).read().result(run_id))


def steps_table(result: RunResult) -> pd.DataFrame:
    record, values, notes = result.record, result.values, result.details.notes
    numbers = range(1, len(values) + 1)
    failed = ~np.isfinite(values)
    better = np.fmax if record.maximize else np.fmin
    errors = {note.evaluation: note.text for note in notes if note.kind == "failure"}
    causes = {note.evaluation: note.text for note in notes if note.kind == "restart"}
    table = pd.DataFrame(
        {
            "evaluation": numbers,
            "value": values,
            "best": better.accumulate(np.where(failed, np.nan, values)),
            "failed": failed,
            "error": pd.Series([errors.get(number) for number in numbers], dtype="str"),
            "restart": pd.Series([causes.get(number) for number in numbers], dtype="str"),
            "x": [None] * len(values) if result.points is None else result.points.tolist(),
        }
    )
    if record.variables and result.points is not None:
        table = table.join(pd.DataFrame(result.points, columns=record.variables).add_prefix("x."))
    return table
