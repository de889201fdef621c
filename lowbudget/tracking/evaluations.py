"""The evaluations of a run on a user's problem, as a table and as W&B runs of their own.

W&B's parallel coordinates and parameter importance compare runs: a config against a summary.
"""

import math
from typing import Any, NamedTuple

from lowbudget.core.record import Design, StoredRun
from lowbudget.store.privacy import public_values
from lowbudget.tracking.messages import MAX_ROWS, Content, Table, metric_name


class Evaluation(NamedTuple):
    variables: dict[str, Any]
    """By `x_NAME`: W&B's filters would read a dot as nesting."""
    results: dict[str, Any]
    """Its number, its value, each output by `y_NAME`, and whether it is feasible."""

    def content(self, config: dict[str, Any]) -> Content:
        name = f"evaluation {self.results['evaluation']}"
        failed = self.results.keys().isdisjoint(("value", "last_report"))
        return Content(name, "evaluation", config | self.variables, self.results, [], {}, failed)


def evaluation_of(result: StoredRun, index: int) -> Evaluation:
    record, value = result.record, float(result.values[index])
    row = {name: cells[index] for name, cells in result.details.columns.items()}
    names = record.variables or map(str, range(record.dim))
    point = [] if result.points is None else result.points[index].tolist()
    variables = dict(zip(names, point, strict=False)) | _after("x.", row)
    variables = {name: each if _is_known(each) else None for name, each in variables.items()}  # NaN is off
    outputs = {name: each for name, each in _after("y.", row).items() if _is_known(each)}
    results: dict[str, Any] = {"evaluation": index + 1}
    if row.get("state") == "stopped":  # W&B would rank it among the results.
        results["last_report"], outputs = value, {}
    elif math.isfinite(value):
        results["value"] = value
    results |= {name: row[name] for name in ("feasible", "front", "origin", "state", "steps") if name in row}
    return Evaluation(_flat("x", variables), results | _flat("y", outputs))


def table_of(result: StoredRun) -> Table:
    evaluations = (evaluation_of(result, index) for index in range(min(len(result.values), MAX_ROWS)))
    return _table([{"evaluation": None} | each.variables | each.results for each in evaluations])


def front_table(front: list[Design]) -> Table:
    parts = ((each.id, _flat("x", each.x), _flat("y", each.y), _flat("error", each.errors)) for each in front)
    return _table([{"id": number} | x | y | errors for number, x, y, errors in parts][:MAX_ROWS])


def _table(rows: list[dict[str, Any]]) -> Table:
    columns = list(dict.fromkeys(name for row in rows for name in row))
    return Table(columns, [[row.get(name) for name in columns] for row in rows])


def _after(prefix: str, row: dict[str, Any]) -> dict[str, Any]:
    return {name.removeprefix(prefix): cell for name, cell in row.items() if name.startswith(prefix)}


def _is_known(output: Any) -> bool:
    return output is not None and not (isinstance(output, float) and not math.isfinite(output))


def _flat(letter: str, values: dict[str, Any]) -> dict[str, Any]:
    return {metric_name(f"{letter}_{name}"): each for name, each in public_values(values).items()}
