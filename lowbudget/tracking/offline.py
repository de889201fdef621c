"""Offline W&B runs, in the store's folder `wandb`. A run's folder is moved there only once it is whole."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from lowbudget.store.runs import Store
from lowbudget.tracking.client import client
from lowbudget.tracking.copies import DEFAULT_PROJECT, Copy
from lowbudget.tracking.messages import Project
from lowbudget.tracking.options import Options

_TIMEOUT = 120.0  # no server is involved, so this only ends a client that hangs


def missing(copies: Iterable[Copy], store: Store) -> list[Copy]:
    folders = _folders(store)
    return [copy for copy in copies if not any(_is_of(folder, copy) for folder in folders[copy.key])]


def log(copies: Sequence[Copy], store: Store, options: Options) -> None:
    earlier = _folders(store)
    with client(store.root / "wandb", online=False, timeout=_TIMEOUT) as wandb:
        first = copies[0].content()  # while the client starts: a comparison comes first, and is slow
        wandb.call("start", str(wandb.scratch), Project(options.entity, options.project or DEFAULT_PROJECT))
        calls = (
            (copy, (copy.wandb_id, first if copy is copies[0] else copy.content(), copy.labels, False))
            for copy in copies
        )
        for copy, made in wandb.map("log", calls):
            folder = Path(made)
            for private in ("logs", "tmp"):  # W&B's debug logs are full of paths
                shutil.rmtree(folder / private, ignore_errors=True)
            folder.rename(store.root / "wandb" / f"{folder.name}-{copy.stamp}")
            for superseded in earlier[copy.key]:
                shutil.rmtree(superseded, ignore_errors=True)


def _folders(store: Store) -> dict[str, list[Path]]:
    """By key. A folder's name is offline-run-TIME-KEY-HASH-STAMP."""
    found = defaultdict(list)
    for folder in (store.root / "wandb").glob("offline-run-*-*-*-*"):
        found["-".join(folder.name.split("-")[3:-2])].append(folder)
    return found


def _is_of(folder: Path, copy: Copy) -> bool:
    return folder.name.endswith(f"-{copy.stamp}")
