"""What submitit does not know of SLURM. No question needs accounting, which some sites lack."""

import os
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache

from lowbudget.core.errors import LowBudgetError
from lowbudget.store.submissions import Submitted

SILENT_SECONDS = 600.0
"""For so long SLURM may fail to answer."""
SETTLE_SECONDS = 3.0
"""A shared file system shows what a job has written this much later."""
NEVER_STARTS = "DependencyNeverSatisfied"
"""The one reason for a wait that nobody can lift."""

_PASSING = re.compile(r"Socket timed out|temporarily unavailable|Unable to contact|Zero Bytes")
_TOO_MANY_JOBS = re.compile(r"\w*Submit\w*(?:Limit|PerAccount)|Socket timed out|temporarily unavailable")
_HELD = re.compile(r"held|^JobHold", re.IGNORECASE)
_ASKS_AMISS = re.compile(
    r"^Partition|^Invalid|^QOSMin|PerJob|PerNode|NotAllowed|^BadConstraints|^MaxMemPerLimit"
    r"|^AccountingPolicy|^ReservationDeleted|^RequiresReservation"
)
_STOPPED = {"PartitionDown": "down", "PartitionInactive": "inactive"}
# SLURM's name for each cause that counts jobs, and that of its limit in `scontrol show assoc_mgr`.
_OWN_LIMITS = {"AssocMaxSubmitJobLimit": "MaxSubmitJobs", "QOSMaxSubmitJobPerUserLimit": "MaxSubmitJobsPU"}
_LIMITS = _OWN_LIMITS | {
    "AssocGrpSubmitJobsLimit": "GrpSubmitJobs",
    "QOSGrpSubmitJobsLimit": "GrpSubmitJobs",
    "MaxSubmitJobsPerAccount": "MaxSubmitJobsPA",
    "AssocMaxJobsLimit": "MaxJobs",
    "AssocGrpJobsLimit": "GrpJobs",
    "QOSGrpJobsLimit": "GrpJobs",
    "QOSMaxJobsPerUserLimit": "MaxJobsPU",
    "MaxJobsPerAccount": "MaxJobsPA",
}
# These say how to reach SLURM, or are the user's own choice. The others describe an allocation.
_NOT_OF_AN_ALLOCATION = (
    "SLURM_CLUSTERS",
    "SLURM_CONF",
    "SLURM_CONF_SERVER",
    "SLURM_JWT",
    "SUBMITIT_PREEMPT_SIGNAL",
)


class NoAnswerError(LowBudgetError):
    """SLURM is busy or restarting, and may answer later."""


def is_available() -> bool:
    return all(map(shutil.which, ("sbatch", "srun", "squeue", "scontrol")))


def max_array_size(cluster: str = "") -> int:
    """The most tasks that one array may have. With no `cluster`, it is this machine's own."""
    config = _ask("scontrol", *_flags(cluster), "show", "config")
    limits = re.findall(r"(?:^MaxArraySize\s*=\s*|\bmax_array_tasks=)(\d+)", config, re.MULTILINE)
    return max(1, min(map(int, limits), default=1))


def queue(cluster: str = "") -> dict[str, str]:
    """The id of each job and array task that the user has in the queue, and SLURM's reason for its wait."""
    options = ("--all", "--noheader", "--array", f"--user={os.getuid()}", "--format=%i|%r")
    listing = _ask("squeue", *_flags(cluster), *options)
    return dict(line.strip().split("|", 1) for line in listing.splitlines() if "|" in line)


def listed(tasks: Iterable[Submitted]) -> list[tuple[Submitted, str]]:
    """Those of the tasks that are in a queue, each with the reason for its wait."""
    tasks = list(tasks)
    queues = {cluster: queue(cluster) for cluster in {task.cluster for task in tasks}}
    return [
        (task, queues[task.cluster][task.task_id]) for task in tasks if task.task_id in queues[task.cluster]
    ]


def live(tasks: Iterable[Submitted]) -> list[tuple[Submitted, str]]:
    """Those of the listed tasks that are running or may yet run."""
    return [(task, reason) for task, reason in listed(tasks) if reason != NEVER_STARTS]


def obstacle(task: Submitted, reason: str) -> str | None:
    """A warning, if a task that waits for this reason will not start by itself."""
    held_back = f"SLURM holds a task back ({reason})"
    if _HELD.search(reason):
        release = " ".join(["scontrol", *_flags(task.cluster), "release", task.job_id])
        return f"{held_back} until it is released: {release}"
    if reason in _STOPPED:
        return (
            f"{held_back}, since its partition is {_STOPPED[reason]}. It waits until that is up again. "
            f"To use another, cancel it and set hydra.launcher.partition: {cancel_command([task])}"
        )
    if _holds_for_good(reason, task.cluster):
        return f"{held_back}. {advice_on(reason)} To cancel it: {cancel_command([task])}"
    if reason == NEVER_STARTS or _ASKS_AMISS.search(reason):
        return f"{held_back}, and will not start it as it is. To cancel it: {cancel_command([task])}"
    return None


def lack_of_room(refusal: str) -> str | None:
    """The cause, if sbatch's error says that it would take the same job when the queue is shorter."""
    found = _TOO_MANY_JOBS.search(refusal)
    return found[0] if found else None


def allows_no_job(cause: str, cluster: str) -> bool:
    """Whether a limit on jobs is met although there is no job whose end would lift it."""
    if cause not in _LIMITS:
        return False
    if cause in _OWN_LIMITS and not queue(cluster):
        return True
    try:
        listing = _ask("scontrol", *_flags(cluster), "show", "assoc_mgr")
    except (LowBudgetError, OSError):  # A site may hide its limits.
        return False
    # Each limit is followed by its use.
    pairs = re.findall(rf"\b{_LIMITS[cause]}=(\d+)\((\d+)\)", listing)
    return {int(limit) for limit, used in pairs if int(used) >= int(limit)} == {0}


_holds_for_good = cache(allows_no_job)
"""Each task in the queue has its reason, at each look."""


def advice_on(cause: str) -> str:
    """For a limit that allows no job."""
    first, second = ("qos", "account") if cause.startswith("QOS") else ("account", "qos")
    return (
        f"That limit allows no job at all. Your site may need hydra.launcher.{first}=NAME, or else "
        f"hydra.launcher.{second}=NAME."
    )


def cancel_command(tasks: Iterable[Submitted]) -> str:
    jobs: dict[str, dict[str, None]] = defaultdict(dict)
    for task in tasks:
        jobs[task.cluster][task.job_id] = None
    return "; ".join(" ".join(["scancel", *_flags(cluster), *ids]) for cluster, ids in jobs.items())


@contextmanager
def outside_allocation() -> Iterator[None]:
    """Hide the job that we run in, whose memory, tasks and bindings a new job's srun would take for its own.

    submitit's `clean_env` would also hide `SLURM_CONF`, and a user's `SBATCH_ACCOUNT`.
    """
    prefixes = ("SLURM_", "SLURMD_", "SRUN_", "SUBMITIT_") if "SLURM_JOB_ID" in os.environ else ()
    names = [name for name in os.environ if name.startswith(prefixes) and name not in _NOT_OF_AN_ALLOCATION]
    hidden = {name: os.environ.pop(name) for name in names}
    try:
        yield
    finally:
        os.environ.update(hidden)


def _flags(cluster: str) -> list[str]:
    return [f"--clusters={cluster}"] if cluster else []


def _ask(*command: str) -> str:
    # A user's SQUEUE_PARTITION, SQUEUE_STATES or SLURM_CLUSTERS would hide tasks that are alive.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("SQUEUE_", "SLURM_CLUSTERS"))
    }
    try:
        return subprocess.run(
            command, capture_output=True, text=True, check=True, timeout=60, env=environment
        ).stdout
    except subprocess.CalledProcessError as error:
        kind = NoAnswerError if _PASSING.search(error.stderr) else LowBudgetError
        raise kind(f"{command[0]} failed: {' '.join(error.stderr.split())}") from error
    except subprocess.TimeoutExpired as error:
        raise NoAnswerError(f"{command[0]} did not answer within a minute.") from error
