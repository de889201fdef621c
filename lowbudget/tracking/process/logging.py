"""One W&B run from its `Content`. Logging it again under the same id adds only what is missing."""

import json
from pathlib import Path
from typing import Any

import wandb

from lowbudget.tracking.messages import Content, Figure, Labels, Lines, Media, Project, Table

_RESULTS_ONLY: dict[str, Any] = {
    "console": "off",
    "disable_code": True,
    "disable_git": True,
    "host": "",
    "label_disable": True,
    "save_code": False,
    "symlink": False,
    "use_dot_wandb": False,
    "x_disable_machine_info": True,
    "x_disable_meta": True,
    "x_disable_stats": True,
    "x_disable_viewer": True,
    "x_save_requirements": False,
}
_UPLOADERS = ("filestream", "runfiles", "filetransfer")


def start(folder: str, project: Project) -> None:
    """Set up the runs to come, and start W&B's helper process."""
    wandb.setup(
        wandb.Settings(
            root_dir=folder, entity=project.entity, project=project.name, reinit="create_new", **_RESULTS_ONLY
        )
    )


def log(run_id: str, content: Content, labels: Labels, online: bool) -> str:
    """Returns the run's folder."""
    run = wandb.init(
        id=run_id,
        name=content.name,
        job_type=content.job_type,
        config=content.config,
        group=labels.group,
        tags=labels.tags or None,
        resume="allow" if online else None,
    )
    if content.history:
        run.define_metric("evaluations", hidden=True)
        for metric in content.history[0].keys() - {"evaluations"}:
            run.define_metric(metric, step_metric="evaluations")
    for row in content.history:
        run.log(row, step=int(row["evaluations"]))  # a resumed run drops the steps that it already has
    media = {key: _converted(run, key, item) for key, item in content.media.items()}
    if media:
        run.log(media, step=0, commit=True)
    # If that step was dropped, the summary would lack the media.
    files = dict(
        (item.spec.table_key, item.table) if hasattr(item, "spec") else (key, item)
        for key, item in media.items()
    )
    run.summary.update(content.summary | files)
    settings = run.settings
    run.finish(exit_code=int(content.failed))
    if online:
        _require_uploaded(Path(settings.log_internal))
    return settings.sync_dir


def _converted(run: wandb.Run, key: str, item: Media) -> Any:
    match item:
        case Table(columns, rows):
            table = wandb.Table(columns=list(columns))
            table.data = rows  # the constructor's check of each cell is slow, and serves only artifacts
            table.bind_to_run(run, key, 0)  # a bound table is a file of the run, with no artifact beside it
            return table
        case Lines(title, table, x, y):
            return wandb.plot.line(_converted(run, f"{key}_table", table), x, y, "optimizer", title)
        case Figure(trace, layout):
            from plotly import graph_objects

            # Validating would take longer than all else.
            return wandb.Plotly(graph_objects.Figure([trace], layout | {"template": {}}, _validate=False))


def _require_uploaded(log_file: Path) -> None:
    """When the server refuses a part of a run, `finish` returns as usual, and only this log tells."""
    for entry in map(json.loads, log_file.read_text().splitlines()):
        if entry["level"] == "ERROR" and entry["msg"].startswith(_UPLOADERS):
            raise wandb.Error(f"the server refused a part of a run ({entry['msg']})")
