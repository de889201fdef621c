"""Questions for SLURM that submitit does not ask. None needs accounting, which some sites lack."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable

from lowbudget.core.errors import LowBudgetError
from lowbudget.store.submissions import Submitted

_NEVER_STARTS = {"DependencyNeverSatisfied", "launch failed requeued held"}


def is_available() -> bool:
    return all(map(shutil.which, ("sbatch", "srun", "squeue", "scontrol")))


def max_array_size() -> int:
    """The most tasks that one array may have."""
    config = _ask("scontrol", "show", "config")
    limits = re.findall(r"(?:^MaxArraySize\s*=\s*|\bmax_array_tasks=)(\d+)", config, re.MULTILINE)
    return max(1, min(map(int, limits), default=1))


def live(tasks: Iterable[Submitted]) -> list[tuple[Submitted, str]]:
    """Those of the tasks that are running or may yet run, each with SLURM's reason for its wait."""
    listing = _ask("squeue", "--noheader", "--array", f"--user={os.getuid()}", "--format=%i|%r")
    listed = dict(line.strip().split("|", 1) for line in listing.splitlines() if "|" in line)
    reasons = {task_id: reason for task_id, reason in listed.items() if reason not in _NEVER_STARTS}
    return [(task, reasons[task.task_id]) for task in tasks if task.task_id in reasons]


def needs_help(reason: str) -> bool:
    """Whether a task that waits for this reason asks for more than it may have, or is held."""
    return bool(re.search(r"^Partition|PerJob|^JobHeld|^Invalid|^BadConstraints", reason))


def _ask(*command: str) -> str:
    # A user's SQUEUE_PARTITION or SQUEUE_STATES would hide tasks that are alive.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SQUEUE_")}
    try:
        return subprocess.run(
            command, capture_output=True, text=True, check=True, timeout=60, env=environment
        ).stdout
    except subprocess.CalledProcessError as error:
        raise LowBudgetError(f"{command[0]} failed: {error.stderr.strip()}") from error
    except subprocess.TimeoutExpired as error:
        raise LowBudgetError(f"{command[0]} did not answer within a minute.") from error
