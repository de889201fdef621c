"""A store as pandas tables."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lowbudget.core.evaluations import Evaluations
from lowbudget.core.record import Note, Record, StoredRun
from lowbudget.core.space import Array, Space
from lowbudget.core.suite import with_suites
from lowbudget.store import columns
from lowbudget.store.campaigns import Journaled, ahead_of_the_store
from lowbudget.store.index import Index, OutdatedError
from lowbudget.store.journal_lines import SettingsLine
from lowbudget.store.runs import Store, describe_damage
from lowbudget.store.sweeps import current_versions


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
    except OutdatedError:
        return stored_runs(index.afresh(), all_versions, lean)
    return with_suites(table) if lean else _completed(table), index


def runs_table(records: Iterable[Record]) -> pd.DataFrame:
    """Records as the table of `load`."""
    return _completed(columns.of_records(records))


def _completed(table: pd.DataFrame) -> pd.DataFrame:
    """With a column for each of the user's variables, outputs and keys."""
    rows = table[["variables", "x"]].dropna()
    named = [dict(zip(names, x, strict=True)) for names, x in rows.itertuples(index=False)]
    parts = {"x.": pd.Series(named, rows.index, object), "y.": table["outputs"], "added.": table["added"]}
    for prefix, dicts in parts.items():
        if dicts.notna().any():
            table = table.join(_spread(dicts.reindex(table.index).tolist(), prefix))
    return with_suites(table)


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
    index = Index.of(Store.existing(store))
    contents = index.contents([run_id])
    is_whole = contents.is_done(run_id) and (run := contents.records[run_id]).evaluations >= run.budget
    if not is_whole and (begun := ahead_of_the_store(index).get(run_id)):
        return journal_table(begun)
    return steps_table(contents.result(run_id))


def all_evaluations(runs: pd.DataFrame, journals: Sequence[Journaled], index: Index) -> pd.DataFrame:
    """Those of a table of runs and of journals. A campaign has each once, however many runs it took."""
    keys, latest = (
        ["run_id", "optimizer", "problem", "seed"],
        {each.settings.run_id: each for each in journals},
    )
    covered = {run_id for each in journals for run_id in each.run_ids}
    contents = index.contents({*runs["run_id"], *latest})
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
    told, values, improved_at, notes, more = made
    points, names = [trial.values for trial in told], space.keys if told else space.names
    table = evaluations_table(values, points, names, improved_at, notes, more)
    # The notes have only the first errors.
    errors = pd.Series([trial.error or None for trial in told], dtype="str")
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
    further = named | dict(more)
    if named.keys() & more.keys():
        points = list(map(list, zip(*(further[name] for name in named), strict=True)))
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
    return pd.DataFrame({**table, **{name: _column(cells) for name, cells in further.items()}})


def _spread(cells: list[Any], prefix: str) -> pd.DataFrame:
    rows = [cell if isinstance(cell, dict) else {} for cell in cells]
    names = dict.fromkeys(name for row in rows for name in row)
    return pd.DataFrame({prefix + name: _column([row.get(name, np.nan) for row in rows]) for name in names})


def _column(cells: list[Any]) -> "pd.Series[Any]":
    """pandas would turn `None` into NaN, and a whole number beside a gap or a fraction into a float."""
    kinds = {type(cell) for cell in cells if cell == cell}
    if kinds == {int} and len(set(map(type, cells))) > 1:
        return pd.Series(cells, dtype="Int64")
    return pd.Series(cells, dtype=None if len(kinds) <= 1 and type(None) not in kinds else object)
