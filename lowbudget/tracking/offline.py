"""Offline W&B runs, in the store's folder `wandb`. A run's folder is moved there only once it is whole."""

import os
import shutil
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from lowbudget.store.files import scratch_folder
from lowbudget.store.runs import Store
from lowbudget.tracking.copies import Copy

_LOCAL = ("logs", "tmp", "requirements.txt")


def missing(copies: Iterable[Copy], store: Store) -> list[Copy]:
    logged = _logged(store)
    return [copy for copy in copies if not any(name.endswith(ending(copy)) for name in logged[copy.key])]


def ending(copy: Copy) -> str:
    """A folder's name is offline-run-TIME-KEY-HISTORY-STAMP."""
    return f"-{copy.wandb_id}-{copy.stamp}"


def keep(made: Iterable[tuple[Copy, Path]], store: Store) -> None:
    """Take over the folders that the client has written, without what it notes of this machine."""
    folder, logged = store.root / "wandb", _logged(store)
    with scratch_folder(folder) as scratch:
        for copy, original in made:
            name = f"offline-run-{time.strftime('%Y%m%d_%H%M%S')}{ending(copy)}"
            shutil.copytree(original, scratch / name, ignore=shutil.ignore_patterns(*_LOCAL))
            for superseded in logged[copy.key]:
                shutil.rmtree(folder / superseded, ignore_errors=True)
            (scratch / name).rename(folder / name)


def _logged(store: Store) -> dict[str, list[str]]:
    folder, logged = store.root / "wandb", defaultdict(list)
    for name in os.listdir(folder) if folder.is_dir() else ():  # noqa: PTH208 (a Path for each is slow)
        if name.startswith("offline-run-"):
            logged[name.split("-", 3)[-1].rsplit("-", 2)[0]].append(name)
    return logged
