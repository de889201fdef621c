"""The options of Hydra's submitit launchers, and submitting tasks with them."""

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from lowbudget.core import limits
from lowbudget.core.errors import LowBudgetError, UsageError
from lowbudget.execution.cluster import slurm

if TYPE_CHECKING:
    import submitit

    from lowbudget.execution.cluster.task import Task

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


@dataclass(frozen=True)
class Launcher:
    cluster: Literal["slurm", "local"]
    options: Mapping[str, Any]
    """The keys of `hydra.launcher`."""

    def __post_init__(self) -> None:
        for key in ("timeout_min", "nodes", "tasks_per_node", "cpus_per_task", "array_parallelism"):
            if self.options.get(key) is not None:
                limits.whole_number(f"hydra.launcher.{key}", self.options[key], 1, 10**9)

    @property
    def limit(self) -> float:
        """The time limit of a task, in seconds."""
        return 60.0 * self.options["timeout_min"]

    @property
    def workers(self) -> int:
        """The workers of each of a task's processes."""
        return self.options["cpus_per_task"] or 1

    @property
    def processes(self) -> int:
        return self.options["nodes"] * self.options["tasks_per_node"]

    def check(self) -> None:
        if self.cluster == "slurm" and not slurm.is_available():
            raise UsageError("hydra/launcher=submitit_slurm needs SLURM, but sbatch is not on this machine.")

    def submit(self, tasks: Sequence["Task"]) -> Iterator[list["submitit.Job[None]"]]:
        """Submit the tasks in as many arrays as `MaxArraySize` demands, and yield each array's jobs."""
        size = slurm.max_array_size() if self.cluster == "slurm" else len(tasks)
        # `array_parallelism` holds for one array. Beyond it, an array waits for an earlier one.
        lanes = max(1, self.options.get("array_parallelism", size) // size)
        arrays: list[str] = []
        for start in range(0, len(tasks), size):
            after = f"afterany:{arrays[-lanes]}" if len(arrays) >= lanes else None
            jobs = self._submit_array(tasks[start : start + size], after)
            arrays.append(jobs[0].job_id.partition("_")[0])
            yield jobs

    def _submit_array(self, tasks: Sequence["Task"], after: str | None) -> list["submitit.Job[None]"]:
        import submitit

        options = dict(self.options)
        folder, requeues = options.pop("submitit_folder"), options.pop("max_num_timeout", 0)
        # The warning of the time limit serves only to requeue, and must not eat a short limit.
        delay = min(options.get("signal_delay_s", 0), int(self.limit / 4)) if requeues else 0
        if self.cluster == "slurm":
            options |= {"signal_delay_s": delay} | ({"dependency": after} if after else {})
        named = {key if key in _SHARED else f"{self.cluster}_{key}": value for key, value in options.items()}
        try:
            with _without_stderr():
                executor = submitit.AutoExecutor(folder, self.cluster, slurm_max_num_timeout=requeues)
                executor.update_parameters(**named)
                return executor.submit_array(tasks)
        except (NameError, ValueError, submitit.core.utils.FailedJobError) as error:
            raise UsageError(
                f"The job was not accepted: {'; '.join(str(error).strip().splitlines()[:2])}"
            ) from error
        except OSError as error:
            raise LowBudgetError(f"Cannot write to {folder}: {error.strerror}.") from error


@contextlib.contextmanager
def _without_stderr() -> Iterator[None]:
    """submitit echoes sbatch's errors, and its local controllers would print a traceback on Ctrl-C."""
    original = os.dup(2)
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)
