"""The keys of a sweep that decide how it runs, and not what its results are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from lowbudget.benchmark.cluster.launcher import Launcher
from lowbudget.benchmark.settings import RunSettings
from lowbudget.components.options import Seconds, convert
from lowbudget.components.spec import RunSpec
from lowbudget.core import limits
from lowbudget.core.errors import UsageError
from lowbudget.store.runs import Store
from lowbudget.system.processes import usable_cores

_MAX_WORKERS = 4096


@dataclass(frozen=True)
class Settings:
    store: Store
    workers: int | None
    """`None` unless the user has asked for a number."""
    parallel: int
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
        run = RunSettings(
            timeout=convert("timeout", config["timeout"], Seconds),
            max_errors=None
            if errors is None
            else limits.whole_number("max_errors", errors, 1, limits.MAX_BUDGET),
            store=Store(store.root.absolute()),
            force=convert("force", config["force"], bool),
            reuse=convert("reuse", config["reuse"], bool),
            launcher=_launcher(dict(launcher)),
        )
        if run.force and run.reuse:
            raise UsageError("force=true starts anew, and reuse=true goes on. Give one of them.")
        return cls(
            store,
            None if workers is None else limits.whole_number("workers", workers, 1, _MAX_WORKERS),
            limits.whole_number("parallel", config["parallel"], 1, limits.MAX_PARALLEL),
            convert("dry_run", config["dry_run"], bool),
            run,
            run.launcher,
            config["wandb"],
        )

    def workers_for(self, specs: Sequence[RunSpec]) -> int:
        """Runs on a user's problem share the working folder, so they take turns unless the user says so."""
        takes_turns = not self.launcher and any(spec.problem.component.expensive for spec in specs)
        return self.workers or (1 if takes_turns else usable_cores())

    def for_runs(self, specs: Sequence[RunSpec], config_dirs: Sequence[str]) -> Self:
        """With what only the runs decide."""
        data = {spec.problem.component.earlier_data for spec in specs}
        ours = [str(self.store.root), *config_dirs, *filter(None, data)]
        run = self.run._replace(
            apart=len(specs) > 1 and bool(self.launcher or self.workers_for(specs) > 1),
            no_inputs=tuple(Path(path).expanduser().absolute() for path in ours),
        )
        return replace(self, run=run)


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
