"""One task of a cluster job: a pack of runs, carried out by local workers on its node."""

import os
import pickle
import signal
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

import submitit

from lowbudget.benchmark.settings import RunSettings
from lowbudget.benchmark.sweep.listener import Listener
from lowbudget.benchmark.sweep.local import run_locally
from lowbudget.benchmark.sweep.signals import noting
from lowbudget.components.spec import RunSpec, describe_record
from lowbudget.core.record import Record
from lowbudget.store.runs import Place, Store

Around = Callable[[Listener], AbstractContextManager[Listener]]
"""Surrounds the runs of a process, and gives the listener for them."""

_WARNING_SECONDS = 2.0  # in a pre-emption, SLURM's SIGUSR2 can follow its SIGTERM


@dataclass
class Task:
    prefix: str
    """Starts the names of this task's files, so that after a requeue it need read no others."""
    specs: bytes
    """Pickled apart, since a user's classes can be imported only once `path` is in force."""
    path: list[str]
    store: Store
    processes: int
    """They share the runs out by their rank."""
    workers: int
    settings: RunSettings
    around: bytes
    """An `Around`, pickled as `specs` is."""

    def __call__(self) -> None:
        sys.path.extend(entry for entry in self.path if entry not in sys.path)
        job = submitit.JobEnvironment()
        specs: list[RunSpec] = pickle.loads(self.specs)[job.global_rank :: self.processes]
        stored = self.store.read(self.prefix).records
        missing = [spec for spec in specs if spec.run_id not in stored]
        with noting(signal.SIGUSR2) as stop, pickle.loads(self.around)(_Log()) as listener:
            run_locally(missing, self.store, self.workers, self.settings, listener, stop, self.prefix)
            if stop == [signal.SIGTERM]:
                time.sleep(_WARNING_SECONDS)
        if signal.SIGUSR2 in stop:
            _requeue(job)
        elif stop:
            sys.exit(f"Stopped by {signal.Signals(stop[0]).name}. The finished runs are stored.")

    def checkpoint(self) -> submitit.helpers.DelayedSubmission:
        """The store is the checkpoint."""
        return submitit.helpers.DelayedSubmission(self)


def _requeue(job: submitit.JobEnvironment) -> None:
    """Have submitit requeue the task, if it may.

    It leaves that to rank 0, which may have done its share and gone. So the first process to get here
    stands in for rank 0. The others end quietly, since some sites kill a job at its first bad exit.
    """
    if job.cluster == "slurm":
        try:
            (job.paths.folder / f"{job.job_id}_requeue_{os.environ.get('SLURM_RESTART_COUNT', 0)}").mkdir()
        except FileExistsError:
            return
        os.environ["SLURM_PROCID"] = "0"
    signal.raise_signal(signal.SIGUSR2)


class _Log(Listener):
    """Writes to the task's log file."""

    def finished(self, record: Record, place: Place) -> None:
        self.say(f"{record.status}: {describe_record(record)} {record.error or ''}")
