"""A store as pandas tables."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from lowbudget.core.evaluations import Evaluations
from lowbudget.core.record import Note, Record, StoredRun
from lowbudget.core.space import Array, Space
from lowbudget.core.suite import with_suites
from lowbudget.store.campaigns import Journaled, ahead_of_the_store
from lowbudget.store.journal_lines import SettingsLine
from lowbudget.store.runs import Contents, Store, describe_damage
from lowbudget.store.sweeps import current, read_sweeps

_DTYPES: dict[object, str] = {
    str: "str",
    str | None: "str",
    int: "int64",
    int | None: "Int64",
    float: "float64",
    float | None: "float64",
    bool: "bool",
    bool | None: "boolean",
}
ORDER = ["problem", "variant", "dim", "budget", "optimizer", "seed", "instance", "run_id"]


def load(store: str | Path = "outputs", *, all_versions: bool = False) -> pd.DataFrame:
    """The runs of a store, one row each, failed ones included.

    When an optimizer or a function has changed under the same name, only the runs of its newest
    version are returned, so that no mean mixes two. `all_versions=True` returns them all.

    Example:
        >>> _ = lowbudget.sweep(optimizer="random", seed=range(2), store="results", wandb=False)
        2 runs...
        >>> lowbudget.load("results")[["optimizer", "problem", "dim", "budget", "status"]]
          optimizer  problem  dim  budget status
        0    random  bbob/f1   10     100   done
        1    random  bbob/f1   10     100   done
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
        table = table.join(_spread(named, "x."))
    if any(record.outputs for record in records):
        table = table.join(_spread([record.outputs or {} for record in records], "y."))
    if any(record.added for record in records):
        table = table.join(_spread([record.added or {} for record in records], "added."))
    return with_suites(table).sort_values(ORDER, ignore_index=True)


def trace(run_id: str, store: str | Path = "outputs") -> pd.DataFrame:
    """The evaluations of one run, one row each. `lowbudget status` has the id of an unfinished one.

    The columns are `evaluation`, `value`, `best` so far, `failed`, `error`, `x`, and the cause of any
    `restart` after it. Where they apply, there are also `x.NAME` for each variable, `y.NAME` for each
    output, `feasible`, and `origin`, which is `optimizer`, `data`, `check` or `confirmation`. The causes
    of a run's first 1,000 failures are kept.

    Example:
        >>> runs = lowbudget.sweep(optimizer="random", budget=3, wandb=False)
        1 run...
        >>> lowbudget.trace(runs.run_id[0])["evaluation"].tolist()
        [1, 2, 3]
    """
    folder = Store.existing(store)
    contents = folder.read()
    if begun := ahead_of_the_store(folder, contents).get(run_id):
        return journal_table(begun)
    return steps_table(contents.result(run_id))


def all_evaluations(runs: pd.DataFrame, journals: Sequence[Journaled], contents: Contents) -> pd.DataFrame:
    """Those of a table of runs and of journals. A campaign has each once, however many runs it took."""
    keys, latest = (
        ["run_id", "optimizer", "problem", "seed"],
        {each.settings.run_id: each for each in journals},
    )
    covered = {run_id for each in journals for run_id in each.run_ids}
    parts: list[tuple[Record | SettingsLine, pd.DataFrame]] = [
        (contents.records[run_id], steps_table(contents.result(run_id)))
        for run_id in runs["run_id"]
        if run_id not in covered
    ]
    parts += [
        (contents.records.get(run_id, each.settings), journal_table(each)) for run_id, each in latest.items()
    ]
    tables = [
        table.assign(**{key: getattr(run, key) for key in keys})[[*keys, *table]] for run, table in parts
    ]
    return (
        pd.concat(tables, ignore_index=True)
        if tables
        else pd.DataFrame(columns=[*keys, "evaluation", "value"])
    )


def journal_table(run: Journaled) -> pd.DataFrame:
    history = run.history()
    return told_table(history.space, Evaluations.of(history, [])).drop(columns="id")


def told_table(space: Space, made: Evaluations) -> pd.DataFrame:
    """The table of `trace`, with each trial's id."""
    told, values, improved_at, notes, columns = made
    points, names = [trial.values for trial in told], space.keys if told else space.names
    table = evaluations_table(values, points, names, improved_at, notes, columns)
    errors = pd.Series(
        [trial.error or None for trial in told], dtype="str"
    )  # Notes have only the first ones.
    return table.assign(error=errors, id=[trial.id for trial in told])


def steps_table(result: StoredRun) -> pd.DataFrame:
    record, notes = result.record, result.details.notes
    points = None if result.points is None else result.points.tolist()
    return evaluations_table(
        result.values, points, record.variables or (), record.improved_at, notes, result.details.columns
    )


def evaluations_table(
    values: Array,
    points: list[list[Any]] | None,
    names: Sequence[str],
    improved_at: Sequence[int],
    notes: Sequence[Note],
    more: Mapping[str, list[Any]],
) -> pd.DataFrame:
    """`more` has further columns. Those of variables replace the numbers that stand for them in `points`."""
    numbers = range(1, len(values) + 1)
    errors = {note.evaluation: note.text for note in notes if note.kind == "failure"}
    causes = {note.evaluation: note.text for note in notes if note.kind == "restart"}
    named = {
        f"x.{name}": [point[at] for point in points] for at, name in enumerate(names) if points is not None
    }
    columns = named | dict(more)
    if named.keys() & more.keys():
        points = list(map(list, zip(*(columns[name] for name in named), strict=True)))
    table = pd.DataFrame(
        {
            "evaluation": numbers,
            "value": values,
            "best": pd.Series(values).where(np.isin(numbers, improved_at)).ffill(),
            "failed": ~np.isfinite(values),
            "error": pd.Series([errors.get(number) for number in numbers], dtype="str"),
            "restart": pd.Series([causes.get(number) for number in numbers], dtype="str"),
            "x": [None] * len(values) if points is None else points,
        }
    )
    return pd.DataFrame({**table, **{name: _column(cells) for name, cells in columns.items()}})


def _spread(rows: list[dict[str, Any]], prefix: str) -> pd.DataFrame:
    names = dict.fromkeys(name for row in rows for name in row)
    return pd.DataFrame({prefix + name: _column([row.get(name, np.nan) for row in rows]) for name in names})


def _column(cells: list[Any]) -> "pd.Series[Any]":
    """pandas would turn `None` into NaN, and a whole number beside a gap or a fraction into a float."""
    kinds = {type(cell) for cell in cells if cell == cell}
    if kinds == {int} and len(set(map(type, cells))) > 1:
        return pd.Series(cells, dtype="Int64")
    return pd.Series(cells, dtype=None if len(kinds) <= 1 and type(None) not in kinds else object)
