"""Sharing runs out among a cluster's tasks."""

import heapq
import math
from collections.abc import Sequence

_FILL = 0.4  # of the time limit: an estimate can be out by a factor of two
_WORTHWHILE_SECONDS = 30.0  # a task costs seconds to schedule and to start
_MAX_TASKS = 5000  # half of SLURM's default MaxJobCount


def task_count(seconds: Sequence[float], limit: float, workers: int, parallelism: int) -> int:
    """Enough tasks that each fits the time limit, and up to `parallelism` while each is worth its start.

    A run of unknown cost, given as infinite, counts as a whole worker's share of a task.
    """
    share = _FILL * limit
    total = sum(min(cost, share) for cost in seconds) / workers
    count = max(math.ceil(total / share - 1e-9), min(parallelism, math.ceil(total / _WORTHWHILE_SECONDS)))
    return max(1, min(count, math.ceil(len(seconds) / workers), _MAX_TASKS))


def pack(seconds: Sequence[float], limit: float, tasks: int) -> list[list[int]]:
    """The indices of each task's runs. The longest run left always goes to the least loaded task."""
    packs: list[list[int]] = [[] for _ in range(tasks)]
    loads = [(0.0, task) for task in range(tasks)]
    for index in sorted(range(len(seconds)), key=lambda index: -seconds[index]):
        load, task = loads[0]
        heapq.heapreplace(loads, (load + min(seconds[index], limit), task))
        packs[task].append(index)
    return [indices for indices in packs if indices]
