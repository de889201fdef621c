"""One W&B run from its `Content`. Logging it again under the same id adds only what is missing."""

import json
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import wandb

from lowbudget.tracking import refusals
from lowbudget.tracking.messages import AXIS, Content, Figure, Labels, Lines, Media, Project, Table

_RESULTS_ONLY: dict[str, Any] = {
    "console": "off",
    "disable_code": True,
    "disable_git": True,
    "host": "",
    "init_timeout": 86_400,  # `Client` decides how long to wait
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
_LOOK_SECONDS = 0.2
_CARRIERS = ("writer", "filestream", "runfiles", "file transfer")  # the parts of W&B that can lose data


def start(folder: str, project: Project) -> None:
    """Set up the runs to come, and start W&B's helper process."""
    wandb.setup(
        wandb.Settings(
            root_dir=folder, entity=project.entity, project=project.name, reinit="create_new", **_RESULTS_ONLY
        )
    )


def log(run_id: str, content: Content, labels: Labels) -> bool:
    """Returns False if the server has a deleted run of this id."""
    os.chdir(wandb.setup().settings.root_dir)  # W&B would add a config-defaults.yaml of the user's folder
    run = _begin(
        run_id,
        name=content.name,
        job_type=content.job_type,
        config=content.config,
        group=labels.group,
        tags=labels.tags or None,
        resume="allow",
        settings={"backup_sync_dir_fn": lambda _: None},  # makes `finish` wait until the run is on disk
    )
    if run is None:
        return False
    media = _log_media(run, content.media)
    _log_curve(run, content.history)
    run.summary.update(content.summary | media)
    settings = run.settings
    run.finish(exit_code=int(content.failed))
    _require_whole(Path(settings.log_internal))
    return True


def _begin(run_id: str, **options: Any) -> wandb.Run | None:
    """W&B would try a deleted run's id again and again, so that call is left to itself."""
    starter = ThreadPoolExecutor(1)
    started = starter.submit(wandb.init, id=run_id, **options)
    starter.shutdown(wait=False)
    while not wait([started], _LOOK_SECONDS).done:
        if refusals.was_deleted(Path.cwd(), run_id):
            return None
    return started.result()


def _log_curve(run: wandb.Run, history: list[dict[str, float]]) -> None:
    """Steps are explicit, since a resumed run drops those that it already has."""
    for metric in history[0] if history else ():
        is_axis = metric == AXIS
        run.define_metric(metric, step_metric=None if is_axis else AXIS, hidden=is_axis)
    for row in history:
        run.log(row, step=int(row[AXIS]), commit=True)


def _log_media(run: wandb.Run, media: dict[str, Media]) -> dict[str, Any]:
    """Returns what the summary must hold of them, also if this step is dropped."""
    logged = {key: _converted(run, key, item) for key, item in media.items()}
    if logged:
        run.log(logged, step=0, commit=True)
    return dict(
        (f"{key}_table", item.table) if isinstance(media[key], Lines) else (key, item)
        for key, item in logged.items()
    )


def _converted(run: wandb.Run, key: str, item: Media) -> Any:
    match item:
        case Table(columns, rows):
            table: Any = wandb.Table(columns=list(columns))
            table.data = rows  # the constructor's check of each cell is slow, and serves only artifacts
            table.bind_to_run(run, key, 0)  # a bound table is a file of the run, with no artifact beside it
            return table
        case Lines(title, table, x, y):
            return wandb.plot.line(_converted(run, f"{key}_table", table), x, y, "optimizer", title)
        case Figure():
            return _Plotly(item)


class _Plotly(wandb.Plotly):
    """Made from a figure's JSON, since importing Plotly takes as long as logging five runs."""

    def __init__(self, figure: Figure) -> None:
        super(wandb.Plotly, self).__init__()
        with tempfile.NamedTemporaryFile("w", suffix=".plotly.json", delete=False) as file:
            json.dump(figure.as_plotly(), file)
        self._set_file(file.name, is_tmp=True, extension=".plotly.json")


def _require_whole(log_file: Path) -> None:
    """When a server or a disk refuses a part of a run, `finish` returns as usual. Only this log tells."""
    log_file.with_name("room").write_bytes(b"0")  # on a full disk, not even the log would
    for entry in map(json.loads, log_file.read_text("utf-8").split("\n")[:-1]):  # it is still being written
        if entry["level"].startswith("ERROR") and entry["msg"].startswith(_CARRIERS):
            raise wandb.Error(f"a part of a run was refused ({entry['msg']})")
