"""What the tables of programs have that a person's do not: ours, Optuna's, Ax's and W&B's."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import msgspec

from lowbudget.core.errors import UsageError
from lowbudget.core.space import Space
from lowbudget.tables.sheets import Row, Sheet, plain_name

STATE_COLUMNS = ("trial_status", "state", "status")
FAILED = {"fail", "failed"}
UNFINISHED = {
    *("pruned", "running", "waiting"),
    *("abandoned", "candidate", "dispatched", "early_stopped", "staged", "stale"),
    *("crashed", "killed", "pending", "preempted", "preempting", "stopped"),
}
"""The states of Optuna, Ax and W&B in which a trial's value, if it has one, is not its result."""
STATES = {"complete", "completed", "finished", *FAILED, *UNFINISHED}
BOOKKEEPING = {
    *("id", "index", "number", "run", "trial", "unnamed:_0", "trial_index", "arm_name", "is_feasible"),
    *("name", "user", "tags", "sweep", "created", "runtime", "date", "reason", "status_reason"),
    *("note", "notes", "comment", "comments", "remark", "remarks"),
}
"""Columns that never hold the result."""
NO_RESULTS = ("x.", "params_", "user_attrs_", "system_attrs_", "config.", "summary._", "_")
"""How the names of more such columns begin."""


def state_in(cell: Any) -> str:
    return plain_name(cell).removeprefix("trialstate.").removeprefix("trialstatus.")


def spread(sheet: Sheet, space: Space) -> Sheet:
    """With a column for each value of a cell that holds several."""
    added = dict([*_points(sheet, space), *_entries(sheet, "config"), *_entries(sheet, "summary")])
    rows = [
        Row(row.number, [*row.cells, *(column[at] for column in added.values())])
        for at, row in enumerate(sheet.rows)
    ]
    return replace(sheet, header=[*sheet.header, *added], rows=rows)


def _points(sheet: Sheet, space: Space) -> Iterator[tuple[str, list[Any]]]:
    """Our tables hold a point whose variables have no names as a list, in the column `x`."""
    if "x" in space.keys or any(name.startswith("x.") for name in sheet.header):
        return
    points = [each if isinstance(each, list | tuple) else () for each in _parsed(sheet, "x")]
    for row, point in zip(sheet.rows, points, strict=False):
        if point and len(point) != space.dim:
            raise UsageError(f"{sheet.place(row)}: x has {len(point)} values, for {space.dim} variables.")
    for at, name in enumerate(space.keys if any(points) else ()):
        yield f"x.{name}", [point[at] if point else None for point in points]


def _entries(sheet: Sheet, name: str) -> Iterator[tuple[str, list[Any]]]:
    """W&B's API gives a run's `config` and its `summary` as dicts."""
    dicts = [each if isinstance(each, dict) else {} for each in _parsed(sheet, name)]
    for key in dict.fromkeys(key for each in dicts for key in each):
        yield f"{name}.{key}", [each.get(key) for each in dicts]


def _parsed(sheet: Sheet, name: str) -> list[Any]:
    return [_literal(row.cells[sheet.header.index(name)]) for row in sheet.rows if name in sheet.header]


def _literal(cell: Any) -> Any:
    """Of Python, or of JSON."""
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        with suppress(ValueError, SyntaxError, TypeError):
            return ast.literal_eval(cell)
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(cell)
    return cell
