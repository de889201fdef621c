"""Offline W&B runs, in the store's folder `wandb`. A run's folder is moved there only once it is whole."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from lowbudget.store.runs import Store
from lowbudget.tracking.client import Patience, client
from lowbudget.tracking.copies import DEFAULT_PROJECT, Copy
from lowbudget.tracking.messages import Project
from lowbudget.tracking.options import Options

_TIMEOUT = 120.0  # no server is involved, so this only ends a client that hangs
_AT_ONCE = 2


def missing(copies: Iterable[Copy], store: Store) -> list[Copy]:
    """A folder's name is offline-run-TIME-ID-STAMP."""
    logged = {folder.name.split("-", 3)[3] for folder in (store.root / "wandb").glob("offline-run-*-*")}
    return [copy for copy in copies if f"{copy.wandb_id}-{copy.stamp}" not in logged]


def log(copies: Sequence[Copy], store: Store, options: Options) -> None:
    with client(store.root / "wandb", online=False, patience=Patience(_TIMEOUT)) as wandb:
        first = copies[0].content()  # while the client starts: a comparison comes first, and is slow
        wandb.start(Project(options.entity, options.project or DEFAULT_PROJECT))
        calls = (
            (copy, (copy.wandb_id, first if copy is copies[0] else copy.content(), copy.labels, False))
            for copy in copies
        )
        for copy, made in wandb.map("log", calls, _AT_ONCE):
            _keep(Path(made), copy, store)


def _keep(made: Path, copy: Copy, store: Store) -> None:
    superseded = (store.root / "wandb").glob(f"offline-run-*-{copy.key}-*")
    for folder in (made / "logs", made / "tmp", *superseded):  # W&B's debug logs are full of paths
        shutil.rmtree(folder, ignore_errors=True)
    made.rename(store.root / "wandb" / f"{made.name}-{copy.stamp}")
