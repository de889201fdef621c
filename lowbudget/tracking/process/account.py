"""The user's key, and what is asked of the server apart from logging."""

import wandb
from wandb.sdk import wandb_setup
from wandb.sdk.lib import wbauth

from lowbudget.tracking.messages import Project


def find_key() -> tuple[str, bool]:
    """The server, and whether there is a key for it. Unlike `wandb.login`, this writes nothing."""
    server = wandb_setup.singleton().settings.base_url
    return server, wbauth.authenticate_session(host=server, source="lowbudget", prompt=False) is not None


def sign_in(entity: str | None) -> tuple[str, str | None]:
    """The server and the entity, by default the key's own."""
    api = wandb.Api()
    return api.settings["base_url"], entity or api.settings["entity"] or api.default_entity


def delete(project: Project, run_id: str) -> None:
    """Delete a run, unless the server does not have it."""
    for run in wandb.Api().runs(f"{project.entity}/{project.name}", filters={"name": run_id}):
        if run.id == run_id:
            run.delete()
