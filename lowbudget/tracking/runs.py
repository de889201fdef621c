"""A stored run as a W&B run."""

from typing import Any

import msgspec
import numpy as np

from lowbudget.core.record import Record, RunResult
from lowbudget.tracking.messages import Content
from lowbudget.tracking.privacy import Names, error_type, public_options

SETTINGS = (
    "run_id",
    "optimizer",
    "version",
    "problem",
    "variant",
    "dim",
    "instance",
    "budget",
    "seed",
    "maximize",
    "neural_factor",
    "protocol",
    "scale",
)
RESULTS = (
    "status",
    "evaluations",
    "failed_evaluations",
    "restarts",
    "best",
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


def content_of(result: RunResult, names: Names) -> Content:
    run = result.record
    config = _options(result) | _known(run, SETTINGS) | {"budget_per_dim": run.budget / run.dim}
    config |= {key: names.public(getattr(run, key)) for key in ("optimizer", "problem", "variant")}
    summary = _known(run, RESULTS)
    if kind := error_type(run.error):
        summary["error"] = kind
    if run.x and run.dim <= _MAX_VARIABLES:
        summary["x"] = dict(zip(run.variables, run.x, strict=True)) if run.variables else run.x
    name = f"{config['optimizer']} on {config['problem']}, {run.dim}-D, budget {run.budget}, seed {run.seed}"
    return Content(name, "run", config, summary, _curve(result), {}, failed=run.status != "done")


def _known(run: Record, columns: tuple[str, ...]) -> dict[str, Any]:
    return {column: value for column in columns if (value := getattr(run, column)) is not None}


def _options(result: RunResult) -> dict[str, Any]:
    """Flat, and without dots in the keys, which W&B's filters read as nesting."""
    flat = {}
    for group in ("optimizer", "problem"):
        config: Any = result.details.config.get(group, {})
        for key, value in public_options(config).items():
            plain = msgspec.json.encode(value).decode() if isinstance(value, list | dict) else value
            if key not in SETTINGS and value not in (None, []) and len(str(plain)) <= _MAX_OPTION_LENGTH:
                flat[f"{group}_{key}".replace(".", "_")] = plain
    return flat


def _curve(result: RunResult) -> list[dict[str, float]]:
    """The best so far. Runs of one budget have the same steps, so that W&B can group them exactly."""
    run = result.record
    if not run.improved_at:
        return []
    steps = np.arange(1, run.budget + 1)
    if run.budget > _CURVE_POINTS:
        steps = np.geomspace(1, run.budget, _CURVE_POINTS).round().astype(int)
    steps = np.unique(steps.clip(run.improved_at[0], run.evaluations))
    columns = {"evaluations": steps}
    if len(result.values):
        better = np.fmax if run.maximize else np.fmin
        valid = np.where(np.isfinite(result.values), result.values, np.nan)
        columns["best"] = better.accumulate(valid)[steps - 1]
    if run.regret is not None:
        columns["regret"] = np.array(run.improved_to)[np.searchsorted(run.improved_at, steps, "right") - 1]
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]
