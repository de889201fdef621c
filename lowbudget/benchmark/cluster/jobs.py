"""An evaluator that makes each evaluation a job, and takes up the jobs that an earlier command has left."""

import pickle
import shutil
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import submitit

from lowbudget.benchmark.cluster import slurm
from lowbudget.benchmark.cluster.feeder import Feeder
from lowbudget.benchmark.cluster.job import Job, Mailboxes
from lowbudget.benchmark.cluster.launcher import Launcher
from lowbudget.benchmark.cluster.relay import Receiver
from lowbudget.benchmark.settings import Observer
from lowbudget.core.errors import LowBudgetError
from lowbudget.core.measurement import Measurement
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial
from lowbudget.evaluators.base import Recorder
from lowbudget.evaluators.executors import Concurrent


@dataclass(eq=False)
class _Awaited:
    job: Job
    is_sent: bool
    is_inherited: bool
    """Whether an earlier command sent its job, and this one has not seen that alive."""
    receiver: Receiver
    future: Future[Measurement] = field(default_factory=Future)
    gone_since: float | None = None
    losses: int = 0


class Jobs(Concurrent):
    def __init__(
        self,
        launcher: Launcher,
        mailboxes: Mailboxes,
        measure: Callable[[Array, int, Recorder], Measurement],
        room: int,
        observer: Observer,
    ) -> None:
        super().__init__(room)
        self._launcher, self._mailboxes, self._measure = launcher, mailboxes, measure
        self._say, self._warn = observer.say, observer.warn
        self._awaited: list[_Awaited] = []
        self._answered: list[Path] = []
        self._local: dict[str, submitit.Job[None]] = {}
        self._told: set[str] = set()
        self._changed = self._heard = time.monotonic()
        self._next_look = 0.0
        self._closing, self._turn = threading.Event(), threading.Lock()
        self._thread = threading.Thread(target=self._tend, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        """SLURM's jobs go on. After an error, a result may not be in the journal yet, and stays."""
        self._closing.set()
        self._thread.join()
        for job in self._local.values():
            job.cancel()
        for folder in self._answered if error[0] is None else ():
            shutil.rmtree(folder, ignore_errors=True)

    def start(self, trial: Trial, recorder: Recorder) -> Future[Measurement]:
        mailbox, call = self._mailboxes.of(trial), pickle.dumps(partial(self._measure, trial.x, trial.index))
        steps = self._mailboxes.spec.problem.component.goal.steps
        job = Job(mailbox, mailbox.last_attempt(), call, list(sys.path), self._launcher.destination, steps)
        is_sent = bool(mailbox.jobs(job.attempt))
        if is_sent:
            self._once(self._say, "An earlier command's jobs are collected, and not submitted again.")
        awaited = _Awaited(job, is_sent, is_sent, Receiver(trial, recorder))
        awaited.future.set_running_or_notify_cancel()
        with self._turn:
            self._awaited.append(awaited)
            self._changed, self._next_look = time.monotonic(), 0.0
        return awaited.future

    def _tend(self) -> None:
        while not self._closing.wait(min(2.0, 0.05 + self._quiet_seconds() / 100)):
            try:
                self._step()
            except BaseException as error:  # it is raised in the thread that waits
                for each in list(self._awaited):
                    self._remove(each).set_exception(error)

    def _quiet_seconds(self) -> float:
        return time.monotonic() - self._changed

    def _step(self) -> None:
        for each in list(self._awaited):
            made = each.job.mailbox.result()
            if each.job.steps:
                each.receiver.pass_on(each.job.prefix)
            if made:
                self._answer(each, made)
        with self._turn:
            if not self._awaited or time.monotonic() < self._next_look:
                return
            # While nothing happens, the scheduler is asked less and less often.
            self._next_look = time.monotonic() + min(30.0, 1 + self._quiet_seconds() / 30)
            awaited = list(self._awaited)
        try:
            self._look_after([each for each in awaited if each.is_sent])
            self._send([each for each in awaited if not each.is_sent])
            self._heard = time.monotonic()
        except slurm.NoAnswerError as error:
            self._once(self._say, f"Waiting for SLURM, since {error}")
            if time.monotonic() - self._heard > slurm.SILENT_SECONDS:
                raise

    @cached_property
    def _feeder(self) -> Feeder:
        return Feeder(self._launcher)

    def _send(self, unsent: list[_Awaited]) -> None:
        if not unsent:
            return
        jobs, is_local = [each.job for each in unsent], self._launcher.cluster == "local"
        for array in [self._launcher.submit(jobs)] if is_local else self._feeder.feed(jobs):
            for sent in array:
                each = unsent.pop(0)
                job = each.job
                job.mailbox.note_sent(job.attempt, job.described(sent.job_id, sent.paths.stderr))
                each.is_sent = True
                if is_local:
                    self._local[sent.job_id] = sent
        if unsent:
            self._once(self._say, f"The queue is full ({self._feeder.limit}). Evaluations wait for room.")

    def _look_after(self, sent: list[_Awaited]) -> None:
        jobs = {each: each.job.mailbox.jobs(each.job.attempt) for each in sent}
        if self._launcher.cluster == "local":
            self._local = {job_id: job for job_id, job in self._local.items() if not job.done()}
        live = set(self._local)
        queued = [job for some in jobs.values() for job in some if self._launcher.cluster == "slurm"]
        for job, reason in slurm.listed(queued):
            if warning := slurm.obstacle(job, reason):
                self._once(self._warn, warning, key=reason)
            if reason != slurm.NEVER_STARTS:
                live.add(job.task_id)
        for each, some in jobs.items():
            if any(job.task_id in live for job in some):
                each.gone_since, each.is_inherited = None, False
            elif each.gone_since is None:
                each.gone_since = time.monotonic()
            elif time.monotonic() - each.gone_since > slurm.SETTLE_SECONDS and not each.job.mailbox.result():
                self._make_up_for(each)

    def _make_up_for(self, lost: _Awaited) -> None:
        """A job that was cancelled or pre-empted says nothing of its point. Several in a row do."""
        job = lost.job
        ended = job.mailbox.jobs(job.attempt)[0]
        if not lost.is_inherited and (refusal := job.mailbox.refusal(job.attempt)):
            raise LowBudgetError(refusal)
        lost.losses += not lost.is_inherited
        if lost.losses > max(1, self._launcher.options.get("max_num_timeout", 0)):
            error = (
                f"Its job ended {lost.losses} times without a result. If it ran out of time or memory, raise "
                f"hydra.launcher.timeout_min or mem_gb. The last log: {ended.log}"
            )
            self._answer(lost, Measurement(error=error))
            return
        self._say(f"Job {ended.task_id} ended without a result, and is submitted again. Its log: {ended.log}")
        job.attempt += 1
        lost.is_sent, lost.is_inherited, lost.gone_since = False, False, None

    def _answer(self, awaited: _Awaited, made: Measurement) -> None:
        self._answered.append(awaited.job.mailbox.folder)
        self._remove(awaited).set_result(made)

    def _remove(self, awaited: _Awaited) -> Future[Measurement]:
        with self._turn:
            self._awaited.remove(awaited)
        return awaited.future

    def _once(self, tell: Callable[[str], None], text: str, key: str = "") -> None:
        if (key or text) not in self._told:
            self._told.add(key or text)
            tell(text)
