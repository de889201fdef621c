"""The keys of a sweep that decide how it runs, and not what its results are."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from lowbudget.core import limits
from lowbudget.core.errors import UsageError
from lowbudget.core.options import Seconds, convert
from lowbudget.core.processes import usable_cores
from lowbudget.execution.cluster.launcher import Launcher
from lowbudget.execution.run import RunSettings
from lowbudget.store.files import unique_name
from lowbudget.store.runs import Store

_MAX_WORKERS = 4096


@dataclass(frozen=True)
class Settings:
    store: Store
    workers: int
    dry_run: bool
    run: RunSettings
    launcher: Launcher | None
    wandb: Mapping[str, Any]

    @classmethod
    def of(cls, config: Mapping[str, Any], launcher: Mapping[str, Any]) -> Self:
        """From the resolved top-level keys, and those of `hydra.launcher`."""
        if config["store"] in (None, ""):
            raise UsageError("store must name a folder.")
        store = Store.at(str(config["store"]))
        workers, errors = config["workers"], config["max_errors"]
        timeout = convert("timeout", config["timeout"], Seconds)
        run = RunSettings(
            timeout=None if timeout is None else limits.positive_number("timeout", timeout),
            max_errors=None
            if errors is None
            else limits.whole_number("max_errors", errors, 1, limits.MAX_BUDGET),
            journals=store.journals,
            force=unique_name() if convert("force", config["force"], bool) else "",
        )
        return cls(
            store,
            usable_cores() if workers is None else limits.whole_number("workers", workers, 1, _MAX_WORKERS),
            convert("dry_run", config["dry_run"], bool),
            run,
            _launcher(dict(launcher)),
            config["wandb"],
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
