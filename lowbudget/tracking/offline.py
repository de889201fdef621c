"""Offline W&B runs, in the store's folder `wandb`. A run's folder is moved there only once it is whole."""

import os
import shutil
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from lowbudget.store.files import scratch_folder
from lowbudget.store.runs import Store
from lowbudget.tracking.copies import DEFAULT_PROJECT, Copy
from lowbudget.tracking.messages import Project
from lowbudget.tracking.options import Options
from lowbudget.tracking.run_files import files_of


def log(copies: Iterable[Copy], store: Store, options: Options) -> None:
    """Those that are missing. A folder's name is offline-run-TIME-KEY-HISTORY-STAMP."""
    folder, logged = store.root / "wandb", defaultdict(list)
    for name in os.listdir(folder) if folder.is_dir() else ():  # noqa: PTH208 (a Path for each is slow)
        if name.startswith("offline-run-"):
            logged[name.split("-", 3)[-1].rsplit("-", 2)[0]].append(name)
    missing = [copy for copy in copies if not any(name.endswith(_ending(copy)) for name in logged[copy.key])]
    if not missing:
        return
    project = Project(options.entity, options.project or DEFAULT_PROJECT)
    with scratch_folder(folder) as scratch:
        for copy in missing:
            made = scratch / f"offline-run-{time.strftime('%Y%m%d_%H%M%S')}{_ending(copy)}"
            _write(made, files_of(copy.wandb_id, copy.content(), copy.labels, project))
            for superseded in logged[copy.key]:
                shutil.rmtree(folder / superseded, ignore_errors=True)
            made.rename(folder / made.name)


def _ending(copy: Copy) -> str:
    return f"-{copy.wandb_id}-{copy.stamp}"


def _write(folder: Path, files: dict[str, bytes]) -> None:
    (folder / "files").mkdir(parents=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
