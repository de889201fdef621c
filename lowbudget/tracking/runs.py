"""A stored run as a W&B run."""

from typing import Any

import msgspec
import numpy as np

from lowbudget.core.evaluations import in_units
from lowbudget.core.record import Record, StoredRun
from lowbudget.store.privacy import Names, error_type, public_keys, public_options, public_values
from lowbudget.tracking import evaluations
from lowbudget.tracking.messages import AXIS, Content, Media

SETTINGS = (
    "run_id",
    "optimizer",
    "version",
    "suite",
    "problem",
    "variant",
    "dim",
    "instance",
    "budget",
    "seed",
    "parallel",
    "maximize",
    "handling",
    "neural_factor",
    "protocol",
    "scale",
)
RESULTS = (
    "status",
    "evaluations",
    "failed_evaluations",
    "inherited",
    "restarts",
    "feasible",
    "feasibility",
    "best",
    "front_size",
    "hypervolume",
    "standard_error",
    "regret",
    "loss",
    "test_loss",
    "optimizer_seconds",
    "objective_seconds",
)
"""With `SETTINGS`, the columns of `lowbudget.load` that are logged."""

_CURVE_POINTS = 200
_MAX_VARIABLES = 100
_MAX_OPTION_LENGTH = 1000


def content_of(result: StoredRun, names: Names) -> Content:
    run = result.record
    config = with_added_keys(_options(result) | settings_of(run, names), run)
    summary = _known(run, RESULTS)
    if kind := error_type(run.error):
        summary["error"] = kind
    if run.x and run.dim <= _MAX_VARIABLES:
        summary["x"] = public_values(dict(zip(run.variables, run.x, strict=True))) if run.variables else run.x
    if run.outputs:
        summary["y"] = public_values(run.outputs)
    media: dict[str, Media] = {"all_evaluations": evaluations.table_of(result)} if is_listed(result) else {}
    if run.front and is_listed(result):
        media["front"] = evaluations.front_table(run.front)
    name = f"{config['optimizer']} on {config['problem']}, {run.dim}-D, budget {run.budget}, seed {run.seed}"
    return Content(name, "run", config, summary, _curve(result), media, failed=run.status != "done")


def is_listed(result: StoredRun) -> bool:
    """Whether W&B gets each of its evaluations."""
    return result.details.own_problem and result.record.dim <= _MAX_VARIABLES and len(result.values) > 0


def settings_of(run: Record, names: Names) -> dict[str, Any]:
    named = {key: names.public(getattr(run, key)) for key in ("optimizer", "problem", "variant")}
    return _known(run, SETTINGS) | {"budget_per_dim": run.budget / run.dim} | named


def with_added_keys(config: dict[str, Any], run: Record) -> dict[str, Any]:
    added = {key.replace(".", "_"): value for key, value in public_keys(run.added or {}).items()}
    return config | {f"added_{key}" if key in config else key: value for key, value in added.items()}


def _known(run: Record, columns: tuple[str, ...]) -> dict[str, Any]:
    return {column: value for column in columns if (value := getattr(run, column)) is not None}


def _options(result: StoredRun) -> dict[str, Any]:
    """Flat, and without dots in the keys, which W&B's filters read as nesting."""
    flat = {}
    for group in ("optimizer", "problem"):
        config: Any = result.details.config.get(group, {})
        for key, value in public_options(config).items():
            plain = msgspec.json.encode(value).decode() if isinstance(value, list | dict) else value
            if key not in SETTINGS and value not in (None, []) and len(str(plain)) <= _MAX_OPTION_LENGTH:
                flat[f"{group}_{key}".replace(".", "_")] = plain
    return flat


def _curve(result: StoredRun) -> list[dict[str, float]]:
    """The feasible best so far. Runs of one budget have the same steps, so that W&B can group them."""
    run = result.record
    if not run.improved_at:
        return []
    spent = in_units(np.arange(run.evaluations) + 1, result.details.columns)
    last = max(run.budget, spent[-1])  # earlier data costs no budget
    steps = np.arange(1, last + 1)
    if last > _CURVE_POINTS:
        steps = np.geomspace(1, last, _CURVE_POINTS).round().astype(int)
    steps = steps.clip(run.improved_at[0], spent[-1])
    steps = steps[np.diff(steps, prepend=0) > 0]
    latest = np.searchsorted(run.improved_at, steps, "right") - 1
    columns = {AXIS: steps}
    if "best" in result.details.columns:
        columns["best"] = np.array(result.details.columns["best"])[np.searchsorted(spent, steps, "right") - 1]
    elif len(result.values) and not run.objectives:
        columns["best"] = result.values[np.array(run.improved_at)[latest] - 1]
    if run.regret is not None:
        columns["regret"] = np.array(run.improved_to)[latest]
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]
