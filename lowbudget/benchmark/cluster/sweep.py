"""Runs through submitit: pack, submit, and follow the results as they reach the store."""

import pickle
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TypeVar

import submitit

from lowbudget.benchmark.cluster import packing, slurm
from lowbudget.benchmark.cluster.feeder import Feeder
from lowbudget.benchmark.cluster.launcher import Launcher
from lowbudget.benchmark.cluster.task import Around, Task
from lowbudget.benchmark.settings import RunSettings
from lowbudget.benchmark.sweep.listener import Listener
from lowbudget.benchmark.sweep.plan import Plan
from lowbudget.components.spec import RunSpec
from lowbudget.core.errors import LowBudgetError, UsageError
from lowbudget.core.record import Record
from lowbudget.core.wording import counted
from lowbudget.store import submissions
from lowbudget.store.files import unique_name
from lowbudget.store.runs import Follower, Place, Store
from lowbudget.store.submissions import Submitted

T = TypeVar("T")

_SHOWN_TASKS = 5


class ClusterSweep:
    def __init__(
        self,
        launcher: Launcher,
        store: Store,
        settings: RunSettings,
        listener: Listener,
        stop: Sequence[int],
        around: Around = nullcontext,
    ) -> None:
        self._around = pickle.dumps(around)
        self._launcher, self._settings, self._listener, self._stop = launcher, settings, listener, stop
        self._store = Store(store.root.absolute())
        self._tasks: list[Submitted] = []
        self._unsent: list[tuple[Task, list[RunSpec]]] = []
        self._seen: set[str] = set()
        """The prefixes of all tasks in the store that we have sent, followed or found dead."""
        self._follower = Follower(self._store)
        self._awaited: set[str] = set()
        self._reasons: set[str] = set()

    def run(self, plan: Plan, cores: int) -> None:
        """Returns when every run is stored, every task has ended, or `stop` has a signal."""
        self._awaited = {spec.run_id for spec in plan.missing}
        in_flight = max(spec.parallel if spec.problem.component.expensive else 1 for spec in plan.missing)
        self._workers = max(1, self._launcher.workers // in_flight)  # each evaluation in flight has a core
        if self._launcher.cluster == "slurm":
            self._run_on_slurm(plan)
        else:
            self._run_here(plan, cores)
        if not self._stop:
            self._name_dead_tasks()

    def _run_here(self, plan: Plan, cores: int) -> None:
        # submitit starts all local jobs at once.
        count = max(1, cores // (self._launcher.workers * self._launcher.processes))
        self._pack(plan.missing, [cost.seconds for cost in plan.costs], count)
        jobs = self._launcher.submit([task for task, _ in self._unsent])
        try:
            self._announce(self._note_sent(jobs))
            self._follow(lambda: not all(job.done() for job in jobs))
        finally:
            for job in jobs:
                job.cancel()
            while not all(job.done() for job in jobs):
                time.sleep(0.02)

    def _run_on_slurm(self, plan: Plan) -> None:
        launcher = self._launcher
        earlier = submissions.read(self._store)
        self._seen = {task.prefix for task in earlier}
        answers = self._patiently(lambda: (slurm.live(self._unfinished(earlier)), Feeder(launcher)))
        if answers is None:
            return
        live, feeder = answers
        queued = self._adopt([task for task, _ in live])
        new = {
            spec: cost.seconds
            for spec, cost in zip(plan.missing, plan.costs, strict=True)
            if spec.run_id in self._awaited and spec.run_id not in queued
        }
        if new:
            seconds, workers = list(new.values()), self._workers * launcher.processes
            self._pack(
                list(new), seconds, packing.task_count(seconds, launcher.limit, workers, launcher.parallelism)
            )
            self._announce(self._patiently(lambda: self._feed(feeder)) or [])
        if self._tasks:
            cancel = slurm.cancel_command(self._tasks)
            self._listener.say(f"The tasks go on if this command ends. To cancel them: {cancel}")
        if self._unsent:
            self._listener.say(
                f"The queue is full ({feeder.limit}). This command submits "
                f"{counted(len(self._unsent), 'more task')} as it drains, so keep it running, or repeat it."
            )
        self._follow(lambda: self._tend(feeder))
        if self._stop and self._tasks:
            cancel = slurm.cancel_command(self._unfinished(self._tasks))
            self._listener.say(f"The tasks in the queue go on. To cancel them: {cancel}")

    def _patiently(self, ask: Callable[[], T]) -> T | None:
        """The answer of a controller that may be busy for minutes, or None if a signal comes first."""
        began, pause = time.monotonic(), 1.0
        while not self._stop:
            try:
                return ask()
            except slurm.NoAnswerError as error:
                if time.monotonic() - began > slurm.SILENT_SECONDS:
                    raise
                if pause == 1:
                    self._listener.say(f"Waiting for SLURM, since {error}")
            self._pause(pause)
            pause = min(30.0, 2 * pause)
        return None

    def _adopt(self, tasks: list[Submitted]) -> set[str]:
        """Follow the tasks of another command, and return the runs that they have yet to make."""
        self._tasks += tasks
        queued = {run_id for task in tasks for run_id in task.run_ids}
        for record, place in self._follower.news(tuple(task.prefix for task in tasks)):
            if record.status == "done" and not self._settings.force:
                self._arrived(record, place)
            else:  # its task will not make it again
                queued.discard(record.run_id)
        if queued := queued & self._awaited:
            self._listener.say(
                f"{counted(len(queued), 'run')} already in SLURM's queue, and not submitted again."
            )
        return queued

    def _pack(self, specs: list[RunSpec], seconds: list[float], count: int) -> None:
        packs = packing.pack(seconds, self._launcher.limit, count)
        self._set_unsent([specs[index] for index in pack] for pack in packs)

    def _set_unsent(self, packs: Iterable[list[RunSpec]]) -> None:
        name, launcher = unique_name(), self._launcher
        shared = (sys.path, self._store, launcher.processes, self._workers, self._settings, self._around)
        self._unsent = [
            (Task(f"{name}-{number}-", pickle.dumps(pack), *shared), pack)
            for number, pack in enumerate(packs)
            if pack
        ]

    def _feed(self, feeder: Feeder) -> list[Submitted]:
        """Submit what there is room for, but for the runs that a second command has submitted meanwhile."""
        if theirs := self._unfinished(submissions.read(self._store, but=self._seen)):
            self._seen.update(task.prefix for task in theirs)
            queued = self._adopt(theirs)
            left = self._awaited - queued
            self._set_unsent([spec for spec in pack if spec.run_id in left] for _, pack in self._unsent)
        sent: list[Submitted] = []
        try:
            for jobs in feeder.feed([task for task, _ in self._unsent]):
                sent += (array := self._note_sent(jobs))
                submissions.save(self._store, array)
        except UsageError as error:
            if not self._tasks:
                raise
            runs = counted(sum(len(pack) for _, pack in self._unsent), "run")
            self._listener.warn(f"{runs} could not be submitted, and the others go on. {error}")
            self._unsent = []
        return sent

    def _note_sent(self, jobs: list[submitit.Job[None]]) -> list[Submitted]:
        cluster = self._launcher.destination
        array = [
            Submitted(job.job_id, task.prefix, _log_of(job), [spec.run_id for spec in pack], cluster)
            for job, (task, pack) in zip(jobs, self._unsent, strict=False)
        ]
        del self._unsent[: len(jobs)]
        self._tasks += array
        self._seen.update(task.prefix for task in array)
        return array

    def _announce(self, sent: list[Submitted]) -> None:
        if runs := sum(len(task.run_ids) for task in sent):
            self._listener.say(f"Submitted {counted(runs, 'run')} in {counted(len(sent), 'task')}.")

    def _tend(self, feeder: Feeder) -> bool:
        """Feed the queue, and point out what is stuck in it. Returns whether a task may yet make a run."""
        if self._unsent:
            self._feed(feeder)
        listed = slurm.listed(self._unfinished(self._tasks))
        for task, reason in listed:
            if reason not in self._reasons and (warning := slurm.obstacle(task, reason)):
                self._listener.warn(warning)
            self._reasons.add(reason)
        return bool(self._unsent) or any(reason != slurm.NEVER_STARTS for _, reason in listed)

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
                if time.monotonic() - answered > slurm.SILENT_SECONDS:
                    raise
            # A long sweep asks the scheduler less and less often.
            self._pause(min(30.0, 0.5 + (time.monotonic() - began) / 30))
        if self._awaited and not self._stop:
            self._pause(slurm.SETTLE_SECONDS)
        self._collect()

    def _pause(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end and not self._stop:
            self._listener.progressed()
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
