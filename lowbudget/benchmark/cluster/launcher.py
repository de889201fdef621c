"""The options of Hydra's submitit launchers, and submitting an array of tasks with them."""

import contextlib
import os
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

from lowbudget.benchmark.cluster import slurm
from lowbudget.core import limits
from lowbudget.core.errors import LowBudgetError, UsageError
from lowbudget.system.streams import without_stderr

if TYPE_CHECKING:
    import submitit

# submitit takes these as they are, and all other options with the cluster's name before them.
_SHARED = (
    "name",
    "timeout_min",
    "mem_gb",
    "nodes",
    "cpus_per_task",
    "gpus_per_node",
    "tasks_per_node",
    "stderr_to_stdout",
)
_COUNTS = ("timeout_min", "nodes", "tasks_per_node", "cpus_per_task", "array_parallelism", "max_queued")
_LIKELY_KEYS = {"account": "Invalid account", "qos": "Invalid qos", "partition": "partition"}
"""By the words in sbatch's refusal."""


class Work(Protocol):
    """What one task of an array does."""

    @property
    def prefix(self) -> str:
        """A name that no other task has."""

    def __call__(self) -> None: ...


class NoRoomError(LowBudgetError):
    """SLURM takes no array of this size now. The message is its name for the cause."""

    def for_good(self) -> UsageError:
        return UsageError(f"{_not_accepted(self.__cause__ or self)}. {slurm.advice_on(str(self))}")


@dataclass(frozen=True)
class Launcher:
    cluster: Literal["slurm", "local"]
    options: Mapping[str, Any]
    """The keys of `hydra.launcher`."""

    def __post_init__(self) -> None:
        for key in _COUNTS:
            if self.options.get(key) is not None:
                limits.whole_number(f"hydra.launcher.{key}", self.options[key], 1, 10**9)
        if self.cluster == "local" and "max_queued" in self.options:
            raise UsageError("hydra.launcher.max_queued needs hydra/launcher=submitit_slurm.")
        if "," in self.destination or self.destination == "all":
            raise UsageError(
                f"clusters={self.destination} lets SLURM choose, and submitit does not tell where a job "
                "went. Name one cluster."
            )
        if not self._uses_srun and self.options["nodes"] > 1:
            raise UsageError("hydra.launcher.use_srun=false reaches only one node. Leave nodes at 1.")
        if not self._uses_srun and self._requeues and self.options.get("teardown"):
            raise UsageError(
                "hydra.launcher.teardown cannot follow a task that requeues itself with use_srun=false. "
                "Leave out teardown, max_num_timeout or use_srun."
            )

    @property
    def limit(self) -> float:
        """The time limit of a task, in seconds."""
        return 60.0 * self.options["timeout_min"]

    @property
    def processes(self) -> int:
        """The processes of a task. Without srun, nothing would start a second one."""
        return self.options["nodes"] * self.options["tasks_per_node"] if self._uses_srun else 1

    @property
    def workers(self) -> int:
        """The workers of each of a task's processes."""
        cores = self.options["cpus_per_task"] or 1
        return cores if self._uses_srun else cores * self.options["tasks_per_node"]

    @property
    def parallelism(self) -> int:
        """The most tasks that run at once on SLURM."""
        return min(self.options["array_parallelism"], self.options.get("max_queued") or sys.maxsize)

    @property
    def destination(self) -> str:
        """The cluster to which sbatch sends a job, if the user names one. Variables beat the script."""
        if self.cluster == "local":
            return ""
        named = [os.environ.get("SBATCH_CLUSTERS"), os.environ.get("SLURM_CLUSTERS")]
        named += [self.options["additional_parameters"].get(key) for key in ("clusters", "cluster")]
        return str(next(filter(None, named), ""))

    @property
    def _uses_srun(self) -> bool:
        return self.options.get("use_srun", True)

    @property
    def _requeues(self) -> int:
        return self.options.get("max_num_timeout", 0)

    def check(self) -> None:
        if self.cluster == "slurm" and not slurm.is_available():
            raise UsageError("hydra/launcher=submitit_slurm needs SLURM, but sbatch is not on this machine.")

    def submit(self, tasks: Sequence[Work], after: Sequence[str] = ()) -> list["submitit.Job[None]"]:
        """Submit one array, which starts when the jobs `after` have ended."""
        import submitit

        options = self._for_slurm(after) if self.cluster == "slurm" else dict(self.options)
        folder = options.pop("submitit_folder")
        built = {f"slurm_{key}": options.pop(key) for key in ("max_num_timeout", "python") if key in options}
        named = {key if key in _SHARED else f"{self.cluster}_{key}": value for key, value in options.items()}
        try:
            # submitit echoes sbatch's errors, and its local controllers would print a traceback on Ctrl-C.
            with without_stderr(), slurm.outside_allocation():
                executor = submitit.AutoExecutor(folder, self.cluster, **built)
                executor.update_parameters(**named)
                return executor.submit_array(tasks)
        except submitit.core.utils.FailedJobError as error:
            _remove_drafts(error, tasks)
            if cause := slurm.lack_of_room(str(error)):
                raise NoRoomError(cause) from error
            raise _not_accepted(error) from error
        except (NameError, ValueError) as error:
            raise _not_accepted(error) from error
        except OSError as error:
            raise LowBudgetError(f"Cannot write to {folder}: {error.strerror}.") from error

    def _for_slurm(self, after: Sequence[str]) -> dict[str, Any]:
        options = {key: value for key, value in self.options.items() if key != "max_queued"}
        flags = options["additional_parameters"] = dict(options["additional_parameters"])
        # The warning of the time limit serves only to requeue, and must not eat a short limit.
        delay = min(options["signal_delay_s"], int(self.limit / 4)) if self._requeues else 0
        options["signal_delay_s"] = delay
        if after:
            own = flags.get("dependency") or options.get("dependency")
            flags["dependency"] = ",".join(filter(None, [own, ":".join(["afterany", *after])]))
        if self._uses_srun:
            # From SLURM 22.05 to 23.11, srun does not inherit the cores. And a site's WaitTime would have
            # it kill a task's other processes once the first has done its share.
            cores = [f"--cpus-per-task={self.workers}"] if options["cpus_per_task"] else []
            options["srun_args"] = [*cores, "--wait=0", *(options.get("srun_args") or ())]
        elif self._requeues:
            # SLURM warns only srun's processes, or else the script's own, so Python takes the script's place.
            flags.setdefault("signal", f"B:USR2@{delay}")
            options["python"] = f"exec {options.get('python') or shlex.quote(sys.executable)}"
        return options


def _not_accepted(error: BaseException) -> UsageError:
    words = "; ".join(str(error).strip().splitlines()[:2])
    key = next((key for key, sign in _LIKELY_KEYS.items() if sign in words), None)
    return UsageError(f"The job was not accepted: {words}" + f". Look at hydra.launcher.{key}." * bool(key))


def _remove_drafts(refusal: Exception, tasks: Sequence[Work]) -> None:
    """submitit leaves the script of a refused array behind, and beside it a pickle for each task."""
    script = Path(refusal.__cause__.cmd[-1])  # type: ignore[union-attr]
    script.unlink(missing_ok=True)
    ours = re.compile("|".join(re.escape(task.prefix) for task in tasks).encode())
    for draft in script.parent.glob("*.pkl"):
        with contextlib.suppress(FileNotFoundError):  # it was another command's
            if ours.search(draft.read_bytes()):
                draft.unlink()
