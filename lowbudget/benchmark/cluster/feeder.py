"""Handing tasks to SLURM in arrays, as fast as a site's limits allow."""

import sys
import time
from collections import deque
from collections.abc import Collection, Iterator, Sequence

import submitit

from lowbudget.benchmark.cluster import slurm
from lowbudget.benchmark.cluster.launcher import Launcher, NoRoomError, Work

_RETRY_SECONDS = 60.0  # a limit that colleagues share can free up while our own queue stands still


class Feeder:
    """A site's limit on queued jobs cannot be read everywhere, so it is found from what sbatch refuses."""

    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        self._largest = slurm.max_array_size(launcher.destination)
        self._lanes = Lanes(launcher.options["array_parallelism"])
        self._ours: set[str] = set()
        self._capacity = sys.maxsize
        self._refused_at = 0.0
        self.limit = f"hydra.launcher.max_queued={launcher.options.get('max_queued')}"
        """What keeps tasks waiting, if any are."""

    def feed(self, tasks: Sequence[Work]) -> Iterator[list[submitit.Job[None]]]:
        """Submit as many of the first tasks as there is room for, and yield each array's jobs."""
        cluster = self._launcher.destination
        queued = set(slurm.queue(cluster))
        allowed = self._launcher.options.get("max_queued") or sys.maxsize
        room = self._capacity - len(queued)
        size = room if room > 0 else int(time.monotonic() > self._refused_at + _RETRY_SECONDS)
        sent, probe, refused, is_hopeless = 0, 1, False, False
        while size := min(size, len(tasks) - sent, self._largest, max(0, allowed - len(queued))):
            try:
                jobs = self._submit(tasks[sent : sent + size], queued)
            except NoRoomError as error:
                self.limit, self._refused_at, refused = str(error), time.monotonic(), True
                if size > 1 or self._ours & queued or not slurm.allows_no_job(str(error), cluster):
                    size, is_hopeless = size // 2, False
                elif is_hopeless:
                    raise error.for_good() from error
                else:  # A job may have ended since the refusal, so it takes a second one.
                    is_hopeless = True
                continue
            sent += size
            queued.update(job.job_id for job in jobs)
            yield jobs
            if not refused and len(queued) >= self._capacity:  # the limit may have risen
                size, probe = probe, 2 * probe
        if refused:
            self._capacity = len(queued)

    def _submit(self, tasks: Sequence[Work], queued: set[str]) -> list[submitit.Job[None]]:
        after = self._lanes.predecessors(len(tasks), self._ours & queued)
        jobs = self._launcher.submit(tasks, after)
        self._ours.update(job.job_id for job in jobs)
        self._lanes.add(jobs[0].job_id.partition("_")[0], len(tasks), after)
        return jobs


class Lanes:
    """SLURM holds one array to `array_parallelism`. To hold them all to it, later ones wait for earlier."""

    def __init__(self, parallelism: int) -> None:
        self._parallelism = parallelism
        self._last: dict[str, int] = {}
        """The arrays for which none waits, each with the most tasks that its lane runs at once."""

    def predecessors(self, size: int, queued: Collection[str]) -> list[str]:
        """The arrays for which a new one must wait. `queued` has the ids of our tasks that have not ended."""
        arrays = {task_id.partition("_")[0] for task_id in queued}
        self._last = {array: width for array, width in self._last.items() if array in arrays}
        if len(queued) + size <= self._parallelism:
            return []
        others, after = deque(self._last), []
        while others and sum(map(self._last.__getitem__, others)) + size > self._parallelism:
            after.append(others.popleft())
        return after

    def add(self, array: str, size: int, after: Sequence[str]) -> None:
        self._last[array] = max(min(size, self._parallelism), sum(map(self._last.pop, after)))
