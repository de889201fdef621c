"""Runs through submitit: pack, submit, and follow the results as they reach the store."""

import pickle
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import submitit

from lowbudget.core.errors import LowBudgetError
from lowbudget.core.record import Record
from lowbudget.core.spec import RunSpec
from lowbudget.core.wording import counted
from lowbudget.execution.cluster import packing, slurm
from lowbudget.execution.cluster.launcher import Launcher
from lowbudget.execution.cluster.task import Task
from lowbudget.execution.run import RunSettings
from lowbudget.execution.sweep.listener import Listener
from lowbudget.execution.sweep.plan import Plan
from lowbudget.store import submissions
from lowbudget.store.files import unique_name
from lowbudget.store.runs import Follower, Place, Store
from lowbudget.store.submissions import Submitted

_SILENT_SECONDS = 600.0  # for so long SLURM may fail to answer
_SETTLE_SECONDS = 3.0  # a shared file system shows a task's last runs late
_SHOWN_TASKS = 5


class ClusterSweep:
    def __init__(
        self, launcher: Launcher, store: Store, settings: RunSettings, listener: Listener, stop: Sequence[int]
    ) -> None:
        self._launcher, self._settings, self._listener, self._stop = launcher, settings, listener, stop
        self._store = Store(store.root.absolute())
        self._tasks: list[Submitted] = []
        self._jobs: list[submitit.Job[None]] = []
        self._follower = Follower(self._store)
        self._awaited: set[str] = set()
        self._reasons: set[str] = set()

    def run(self, plan: Plan, cores: int) -> None:
        """Returns when every run is stored, every task has ended, or `stop` has a signal."""
        self._awaited = {spec.run_id for spec in plan.missing}
        on_slurm = self._launcher.cluster == "slurm"
        queued = self._adopt_queued() if on_slurm else set()
        new = [
            (spec, cost.seconds)
            for spec, cost in zip(plan.missing, plan.costs, strict=True)
            if spec.run_id in self._awaited and spec.run_id not in queued
        ]
        try:
            if new:
                self._submit([spec for spec, _ in new], [seconds for _, seconds in new], cores)
            if on_slurm:
                self._listener.say(
                    f"The tasks go on if this command ends. To cancel them: {self._cancel_command()}"
                )
            self._follow(self._live_on_slurm if on_slurm else self._live_here)
        finally:
            if not on_slurm:
                for job in self._jobs:
                    job.cancel()
                while self._live_here():
                    time.sleep(0.02)
        if self._stop and on_slurm:
            self._listener.say(f"The tasks go on. To cancel them: {self._cancel_command()}")
        elif not self._stop:
            self._name_dead_tasks()

    def _adopt_queued(self) -> set[str]:
        """Follow the live tasks of an earlier command, and return the runs that they have yet to make."""
        self._tasks = [task for task, _ in slurm.live(self._unfinished(submissions.read(self._store)))]
        queued = {run_id for task in self._tasks for run_id in task.run_ids}
        for record, place in self._follower.news(tuple(task.prefix for task in self._tasks)):
            if record.status == "done" and not self._settings.force:
                self._arrived(record, place)
            else:  # its task will not make it again
                queued.discard(record.run_id)
        if queued := queued & self._awaited:
            self._listener.say(
                f"{counted(len(queued), 'run')} already in SLURM's queue, and not submitted again."
            )
        return queued

    def _submit(self, specs: list[RunSpec], seconds: list[float], cores: int) -> None:
        launcher = self._launcher
        workers = launcher.workers * launcher.processes
        if launcher.cluster == "slurm":
            count = packing.task_count(
                seconds, launcher.limit, workers, launcher.options["array_parallelism"]
            )
        else:  # submitit starts all local jobs at once
            count = max(1, cores // workers)
        packs = [[specs[index] for index in pack] for pack in packing.pack(seconds, launcher.limit, count)]
        name = unique_name()
        tasks = [
            Task(
                pickle.dumps(pack),
                sys.path,
                self._store,
                f"{name}-{number}-",
                launcher.workers,
                self._settings,
            )
            for number, pack in enumerate(packs)
        ]
        waiting = iter(zip(tasks, packs, strict=True))
        for jobs in launcher.submit(tasks):
            array = [
                Submitted(job.job_id, task.prefix, _log_of(job), [spec.run_id for spec in pack])
                for job, (task, pack) in zip(jobs, waiting, strict=False)
            ]
            self._jobs += jobs
            self._tasks += array
            if launcher.cluster == "slurm":
                submissions.save(self._store, array)
        self._listener.say(f"Submitted {counted(len(specs), 'run')} in {counted(len(tasks), 'task')}.")

    def _cancel_command(self) -> str:
        return "scancel " + " ".join(dict.fromkeys(task.job_id for task in self._tasks))

    def _live_here(self) -> bool:
        return not all(job.done() for job in self._jobs)

    def _live_on_slurm(self) -> bool:
        live = slurm.live(self._unfinished(self._tasks))
        for reason in {reason for _, reason in live} - self._reasons:
            self._reasons.add(reason)
            if slurm.needs_help(reason):
                self._listener.warn(f"SLURM holds a task back ({reason}), and will not start it as it is.")
        return bool(live)

    def _unfinished(self, tasks: list[Submitted]) -> list[Submitted]:
        return [task for task in tasks if not self._awaited.isdisjoint(task.run_ids)]

    def _follow(self, any_live: Callable[[], bool]) -> None:
        began = answered = time.monotonic()
        while self._collect() and not self._stop:
            try:
                if not any_live():
                    break
                answered = time.monotonic()
            except LowBudgetError:
                if time.monotonic() - answered > _SILENT_SECONDS:
                    raise
            # A long sweep asks the scheduler less and less often.
            self._pause(min(30.0, 0.5 + (time.monotonic() - began) / 30))
        if self._awaited and not self._stop:
            self._pause(_SETTLE_SECONDS)
        self._collect()

    def _pause(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end and not self._stop:
            self._listener.progressed([])
            time.sleep(0.1)

    def _collect(self) -> bool:
        """Report the runs that have arrived. Returns whether any are still awaited."""
        for record, place in self._follower.news(tuple(task.prefix for task in self._tasks)):
            self._arrived(record, place)
        return bool(self._awaited)

    def _arrived(self, record: Record, place: Place) -> None:
        if record.run_id in self._awaited:
            self._awaited.remove(record.run_id)
            self._listener.finished(record, place)

    def _name_dead_tasks(self) -> None:
        dead = [
            (task, left) for task in self._tasks if (left := len(self._awaited.intersection(task.run_ids)))
        ]
        for task, left in dead[:_SHOWN_TASKS]:
            self._listener.warn(
                f"Task {task.task_id} ended with {counted(left, 'run')} left. Its log: {task.log}"
            )
        if len(dead) > _SHOWN_TASKS:
            self._listener.warn(f"So did {counted(len(dead) - _SHOWN_TASKS, 'more task')}.")
        if dead:
            self._listener.say("If a task ran out of time, raise hydra.launcher.timeout_min.")


def _log_of(job: submitit.Job[None]) -> str:
    return str(Path(job.paths.stderr).parent)
