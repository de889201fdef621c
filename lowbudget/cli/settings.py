"""From a composed config to how its runs are carried out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lowbudget.benchmark import keys
from lowbudget.benchmark.cluster.launcher import Launcher
from lowbudget.benchmark.settings import RunSettings
from lowbudget.components.spec import RunSpec
from lowbudget.core.errors import UsageError
from lowbudget.store.runs import Store


def settings_of(config: Mapping[str, Any], launcher: Mapping[str, Any]) -> tuple[Store, RunSettings]:
    """From the resolved top-level keys, and those of `hydra.launcher`. The store is named as it was typed."""
    if config["store"] in (None, ""):
        raise UsageError("store must name a folder.")
    store = Store.at(str(config["store"]))
    absolute = Store(store.root.absolute())
    return store, RunSettings(**keys.checked(config), store=absolute, launcher=_launcher(dict(launcher)))


def for_runs(settings: RunSettings, specs: Sequence[RunSpec], ours: Sequence[str]) -> RunSettings:
    """With what only the runs decide. `ours` are the folders of the store and of the configs."""
    data = {spec.problem.component.earlier_data for spec in specs}
    return replace(
        settings,
        apart=len(specs) > 1 and bool(settings.launcher or settings.workers_for(specs) > 1),
        no_inputs=tuple(Path(path).expanduser().absolute() for path in (*ours, *filter(None, data))),
    )


def _launcher(options: dict[str, Any]) -> Launcher | None:
    match options.pop("_target_").rpartition(".")[2]:
        case "BasicLauncher":
            return None
        case "SlurmLauncher":
            return Launcher("slurm", options)
        case "LocalLauncher":
            return Launcher("local", options)
        case other:
            raise UsageError(
                f"{other} is not supported. Use hydra/launcher=submitit_slurm or submitit_local."
            )
