"""What a W&B server is asked, through the client's public API."""

import time
from collections.abc import Mapping
from pathlib import Path

import wandb

from lowbudget.core.errors import UsageError
from lowbudget.tracking.messages import STAMP, Project

PAGE = 50
"""The runs that one answer holds."""


def require_key() -> None:
    """This makes no connection."""
    try:
        wandb.login(verify=False)
    except wandb.errors.UsageError:
        server = wandb.setup().settings.base_url
        raise UsageError(
            f"There is no W&B key for {server}. Run `wandb login`, or set WANDB_API_KEY."
        ) from None


def sign_in(entity: str | None) -> tuple[str, str | None]:
    """The server and the entity, by default the key's own."""
    api = wandb.Api()
    return api.settings["base_url"], entity or api.settings["entity"] or api.default_entity


def delete(project: Project, run_id: str) -> None:
    """Delete a run, unless the server does not have it."""
    for run in _runs(project, [run_id]):
        run.delete()


def was_deleted(project: Project, run_id: str) -> bool:
    """Only the server's refusal to create a run tells that. So ask only about a run that is to be logged."""
    try:
        wandb.Api().create_run(run_id=run_id, project=project.name, entity=project.entity)
    except Exception as error:  # of no public type
        return "created and deleted" in str(error)
    return False


def whole(project: Project, logged: Mapping[str, tuple[str, Path]], patience: float) -> set[str]:
    """The ids that the server shows whole within so many seconds. `logged` has their stamps and folders.

    The client ends a run without an error even if a part of it was refused, so only reading back tells.
    """
    found, pause, due = set[str](), 0.5, time.monotonic() + patience
    while lacking := sorted(logged.keys() - found):
        found |= {run.id for run in _runs(project, lacking) if _is_whole(run, *logged[run.id])}
        if len(found) < len(logged):
            if time.monotonic() + pause > due:
                break
            time.sleep(pause)
            pause *= 2
    return found


def _is_whole(run: wandb.apis.public.Run, stamp: str, folder: Path) -> bool:
    """The history, the summary and the end travel in that order, in one stream. Files travel apart."""
    if run.state not in ("finished", "failed") or run.summary_metrics.get(STAMP) != stamp:
        return False
    files = folder / "files"
    media = {path.relative_to(files).as_posix() for path in files.glob("media/**/*.json")}
    return not media or media <= {file.name for file in run.files() if file.size}


def _runs(project: Project, run_ids: list[str]) -> list[wandb.apis.public.Run]:
    runs = wandb.Api().runs(project.path, filters={"name": {"$in": run_ids}}, per_page=PAGE, lazy=False)
    return [run for run in runs if run.id in run_ids]
