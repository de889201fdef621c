"""Evaluations as pandas tables, with a row for each."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lowbudget.core.evaluations import Evaluations, course_of
from lowbudget.core.history import History
from lowbudget.core.recommendation import Recommendation
from lowbudget.core.record import Note, Record, StoredRun
from lowbudget.core.space import Array, Space
from lowbudget.store.campaigns import Journaled, ahead_of_the_store
from lowbudget.store.columns import as_they_are
from lowbudget.store.index import Index
from lowbudget.store.journal_lines import SettingsLine
from lowbudget.store.runs import Store

_Columns = dict[str, Any]
"""Those of one run, as lists or arrays. A DataFrame for each of many runs would take most of the time."""
_Front = Callable[[History], Sequence[Recommendation]]

_RUNS_AT_ONCE, _CELLS_AT_ONCE = 1000, 400_000
_KEYS = ("run_id", "optimizer", "problem", "seed")
_DTYPES = dict.fromkeys(("run_id", "optimizer", "problem", "error", "restart", "state"), "str") | {
    "x": "object"
}


def trace(run_id: str, store: str | Path = "outputs") -> pd.DataFrame:
    """The evaluations of one run, one row each.

    The columns are `evaluation`, `value`, `best` so far, `failed`, `error`, `x`, and the cause of any
    `restart` after it. Where they apply, there are also `x.NAME` for each variable, `y.NAME` for each
    output, `feasible`, `front`, and `origin`, which is `optimizer`, `data`, `check` or `confirmation`. With
    early stopping there are `state`, `steps`, `seconds` and the evaluations `spent` so far, and a stopped
    trial's `value` is its last report. The causes of a run's first 1,000 failures are kept.

    Args:
        run_id: From the column `run_id` of `load`. `lowbudget status` has the id of an unfinished run.
        store: The folder of results.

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
        return _table([_of_journal(begun)])
    return steps_table(contents.result(run_id))


class AllEvaluations:
    """Those of stored runs and of journals, in parts that fit into memory.

    A campaign has each evaluation once, however many runs it took.
    """

    def __init__(
        self, run_ids: Iterable[str], journals: Sequence[Journaled], index: Index, front_of: _Front
    ) -> None:
        latest = {each.settings.run_id: each for each in journals}
        covered = {run_id for each in journals for run_id in each.run_ids}
        records = index.contents(latest).records
        self._index, self._run_ids = index, [run_id for run_id in run_ids if run_id not in covered]
        self._journaled = [
            _with_keys(records.get(run_id, each.settings), _of_journal(each, front_of))
            for run_id, each in latest.items()
        ]

    def __iter__(self) -> Iterator[pd.DataFrame]:
        return self._parts(self._runs())

    def samples(self) -> Iterator[pd.DataFrame]:
        """Parts that have every column with every type of value, which is sooner than all of them."""
        seen = set[object]()

        def is_new(run: StoredRun) -> bool:
            if run.details.columns:
                return True
            before = len(seen)
            seen.add((tuple(run.record.variables or ()), run.points is None, len(run.values) > 0))
            return len(seen) > before

        return self._parts(filter(is_new, self._runs()))

    def _runs(self) -> Iterator[StoredRun]:
        for start in range(0, len(self._run_ids), _RUNS_AT_ONCE):
            some = self._run_ids[start : start + _RUNS_AT_ONCE]
            yield from map(self._index.contents(some).result, some)

    def _parts(self, runs: Iterable[StoredRun]) -> Iterator[pd.DataFrame]:
        some, cells = list[_Columns](), 0
        for columns in chain((_with_keys(run.record, _of_run(run)) for run in runs), self._journaled):
            if cells > _CELLS_AT_ONCE:
                yield _table(some)
                some, cells = [], 0
            some.append(columns)
            cells += len(columns["x"]) * (len(columns) + len(next(iter(columns["x"]), None) or ()))
        yield _table(some) if some else pd.DataFrame(columns=[*_KEYS, "evaluation", "value"])


def steps_table(result: StoredRun) -> pd.DataFrame:
    return _table([_of_run(result)])


def told_table(space: Space, made: Evaluations) -> pd.DataFrame:
    """The table of `trace`, with each trial's id."""
    return _table(
        [_of_trials(space, made) | course_of(made.told) | {"id": [trial.id for trial in made.told]}]
    )


def front_table(told: pd.DataFrame, front: Sequence[Recommendation]) -> pd.DataFrame:
    """The rows of a `told_table` for these designs, with their estimates in place of one reading."""
    designs = {each.trial.id: each for each in front}
    rows = told[told["id"].isin(designs)]
    own = [designs[trial_id] for trial_id in rows["id"]]
    columns = {"value": [each.value for each in own]}
    for name in dict.fromkeys(name for each in own for name in each.outputs):
        columns[f"y.{name}"] = [each.outputs.get(name, np.nan) for each in own]
        if any(name in each.output_errors for each in own):
            columns[f"error.{name}"] = [each.output_errors.get(name, 0.0) for each in own]
    is_as_read = all(each.outputs == each.trial.outputs and each.value == each.trial.value for each in own)
    return rows if is_as_read else rows.assign(**columns)


def _with_keys(run: Record | SettingsLine, columns: _Columns) -> _Columns:
    return {key: [getattr(run, key)] * len(columns["value"]) for key in _KEYS} | columns


def _of_run(result: StoredRun) -> _Columns:
    record, details = result.record, result.details
    points = None if result.points is None else result.points.tolist()
    improved_at = () if record.objectives else record.improved_at  # A front has no best value.
    return _columns(
        result.values, points, record.variables or (), improved_at, details.notes, details.columns
    )


def _of_journal(run: Journaled, front_of: _Front | None = None) -> _Columns:
    history = run.history()
    return _of_trials(history.space, Evaluations.of(history, [], front_of(history) if front_of else None))


def _of_trials(space: Space, made: Evaluations) -> _Columns:
    told, values, improved_at, notes, more = made
    points, names = [trial.values for trial in told], space.keys if told else space.names
    errors = [trial.error or None for trial in told]  # the notes have only the first ones
    return _columns(values, points, names, improved_at, notes, more) | {"error": errors}


def _columns(
    values: Array,
    points: list[list[Any]] | None,
    names: Sequence[str],
    improved_at: Sequence[int],
    notes: Sequence[Note],
    more: Mapping[str, list[Any]],
) -> _Columns:
    """`more` has further columns. Those of variables replace the numbers that stand for them in `points`."""
    count = len(values)
    numbers, bests = (
        np.arange(1, count + 1),
        np.append(np.nan, values[np.array(improved_at, int) - 1] if count else []),
    )
    texts: dict[str, list[str | None]] = {"failure": [None] * count, "restart": [None] * count}
    for note in notes:
        if 1 <= note.evaluation <= count:
            texts[note.kind][note.evaluation - 1] = note.text
    named = {
        f"x.{name}": [point[at] for point in points] for at, name in enumerate(names) if points is not None
    }
    further = named | dict(more)
    if named.keys() & more.keys():
        points = list(map(list, zip(*(further[name] for name in named), strict=True)))
    return {
        "evaluation": numbers,
        "value": values,
        "best": bests[np.searchsorted(improved_at, numbers, "right")],
        "failed": ~np.isfinite(values),
        "error": texts["failure"],
        "restart": texts["restart"],
        "x": [None] * count if points is None else points,
    } | further


def _table(parts: Sequence[_Columns]) -> pd.DataFrame:
    """One run below the other. Where a run lacks a column, it has gaps."""
    table: _Columns = {}
    for name in dict.fromkeys(chain(*parts)):
        pieces = [part[name] if name in part else [np.nan] * len(part["value"]) for part in parts]
        if isinstance(pieces[0], np.ndarray):
            table[name] = np.concatenate(pieces)
        else:
            cells = list(chain(*pieces))
            table[name] = pd.Series(cells, dtype=_DTYPES[name]) if name in _DTYPES else as_they_are(cells)
    return pd.DataFrame(table, copy=False)
