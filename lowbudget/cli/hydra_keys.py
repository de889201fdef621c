"""Hydra's own keys. Each works as Hydra's docs say, or is refused with what to use in its place."""

from collections.abc import Mapping
from typing import Any

from lowbudget.cli.composer import leaves
from lowbudget.core.errors import UsageError, unknown

_WORKING = (
    "callbacks",
    "env",
    "job.env_copy",
    "job.env_set",
    "job.name",
    "launcher",
    "mode",
    "searchpath",
    "sweeper.params",
)
_STORE = "All runs share one folder, so that none is made twice. Name it with store=."
_LOGGING = "lowbudget sets up no logging for runs. Call logging.basicConfig in your own module."
_FILLED = "Hydra fills it in."
_ADVICE = {
    "run": _STORE,
    "output": _STORE,
    "sweep.dir": f"{_STORE} hydra.launcher.submitit_folder moves a cluster's logs.",
    "sweep": _STORE,
    "output_subdir": "Each run's config is stored with the run, and --cfg job prints it.",
    "job.chdir": "Runs start in the working folder, and their results go to the folder that store= names.",
    "job.config": _STORE,
    "job.config_name": _FILLED,
    "job.id": _FILLED,
    "job.num": _FILLED,
    "job.override_dirname": _FILLED,
    "overrides": _FILLED,
    "runtime": _FILLED,
    "job_logging": _LOGGING,
    "hydra_logging": _LOGGING,
    "verbose": _LOGGING,
    "help": "--help is lowbudget's own.",
    "hydra_help": "--help is lowbudget's own.",
    "sweeper.max_batch_size": "Use workers=, or hydra.launcher.array_parallelism= on SLURM.",
    "sweeper": "A sweep is the grid of its values, as in optimizer.n_init=5,10,20.",
}
# These ask for what happens anyway.
_ALREADY_SO = {
    "job.chdir": ("false",),
    "verbose": ("false",),
    "output_subdir": ("null", "none"),
    "sweeper": ("basic",),
    "job_logging": ("disabled", "none"),
    "hydra_logging": ("disabled", "none"),
}


def matters(key: str, value: object) -> bool:
    """Whether to hand on a key such as `hydra.job.name` or `hydra/launcher`. Raises if it cannot work."""
    path = key[len("hydra.") :]
    if any(_is_within(path, working) for working in _WORKING):
        return True
    if str(value).lower() in _ALREADY_SO.get(path, ()):
        return False
    for refused, advice in _ADVICE.items():
        if _is_within(path, refused):
            raise UsageError(f"{key} is not supported. {advice}")
    raise unknown("key", key, [f"hydra.{working}" for working in _WORKING])


def check_composed(composed: Mapping[str, Any], usual: Mapping[str, Any]) -> None:
    """Refuse what the user's files have changed under `hydra`, as the command line's keys are."""
    for group, choice in composed["runtime"]["choices"].items():
        if group.startswith("hydra/") and choice != usual["runtime"]["choices"].get(group):
            matters(group, choice)
    before = dict(leaves(usual, "hydra."))
    for key, value in leaves(composed, "hydra."):
        is_filled_in = key.startswith(("hydra.runtime.", "hydra.overrides.", "hydra.job.override_dirname"))
        is_logging = key.startswith(("hydra.job_logging", "hydra.hydra_logging")) and _is_silenced(
            composed, key
        )
        if not is_filled_in and not is_logging and value != before.get(key, ...):
            matters(key, value)


def _is_silenced(composed: Mapping[str, Any], key: str) -> bool:
    group = key.split(".")[1]
    return composed["runtime"]["choices"].get(f"hydra/{group}") in _ALREADY_SO[group]


def _is_within(path: str, parent: str) -> bool:
    return path == parent or path.startswith((f"{parent}.", f"{parent}@"))
