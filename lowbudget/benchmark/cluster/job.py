"""One evaluation as a cluster job, and the folder through which it answers whichever command is there."""

import io
import json
import os
import pickle
import signal
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from lowbudget.benchmark.cluster.relay import Sender
from lowbudget.components.spec import RunSpec, digest
from lowbudget.core.errors import LowBudgetError
from lowbudget.core.measurement import Measurement
from lowbudget.core.residuals import Residuals
from lowbudget.core.trial import Trial
from lowbudget.store.files import unique_name, write_whole
from lowbudget.store.runs import Store
from lowbudget.store.submissions import Submitted
from lowbudget.system.processes import user_environment


@dataclass(frozen=True)
class Mailbox:
    """The files of one evaluation. All but `result` start with the number of an attempt.

    `1.sent` names the job that was submitted, `1.began` the one that began, and `1.refused` says why that
    would not evaluate. `relay.py` has the files of its steps.
    """

    folder: Path

    def _names(self) -> list[str]:
        """Listing a folder makes a shared file system look again, as asking for one file may not."""
        return [path.name for path in self.folder.iterdir()] if self.folder.is_dir() else []

    def result(self) -> Measurement | None:
        if "result" not in self._names():
            return None
        made = Measurement(**json.loads((self.folder / "result").read_bytes()))
        if made.residuals:
            made.residuals = Residuals.of(np.load(self.folder / "residuals.npy"))
        return made

    def put_result(self, made: Measurement) -> None:
        if made.residuals:
            np.save(data := io.BytesIO(), np.asarray(made.residuals.vector))
            write_whole(self.folder / "residuals.npy", data.getvalue())
        fields = msgspec.structs.asdict(made) | {"residuals": bool(made.residuals) or None}
        write_whole(self.folder / "result", json.dumps(fields).encode())  # NaN stays

    def last_attempt(self) -> int:
        numbers = [name.partition(".")[0] for name in self._names()]
        return max((int(number) for number in numbers if number.isdecimal()), default=1)

    def note_sent(self, attempt: int, job: Submitted) -> None:
        write_whole(self.folder / f"{attempt}.sent", msgspec.json.encode(job))

    def claim(self, attempt: int, job: Submitted) -> bool:
        """Whether this job is the one to evaluate.

        A command that is killed just as it submits leaves a job of which the next command knows nothing.
        """
        own = self.folder / f".{job.task_id}"
        write_whole(own, msgspec.json.encode(job))
        with suppress(FileExistsError):
            (self.folder / f"{attempt}.began").symlink_to(own.name)
        return (self.folder / f"{attempt}.began").readlink().name == own.name

    def jobs(self, attempt: int) -> list[Submitted]:
        names = [name for name in (f"{attempt}.began", f"{attempt}.sent") if name in self._names()]
        return [msgspec.json.decode((self.folder / name).read_bytes(), type=Submitted) for name in names]

    def refuse(self, attempt: int, reason: str) -> None:
        write_whole(self.folder / f"{attempt}.refused", reason.encode(errors="replace"))

    def refusal(self, attempt: int) -> str:
        name = f"{attempt}.refused"
        return (self.folder / name).read_text() if name in self._names() else ""


@dataclass(frozen=True)
class Mailboxes:
    """Those of a run. Every command finds the same one for a trial, while the function is the same."""

    spec: RunSpec
    store: Store

    @property
    def _folder(self) -> Path:
        name = self.spec.journal.stem if self.spec.journal else self.spec.run_id
        return _folder_of_all(self.store) / name

    def of(self, trial: Trial) -> Mailbox:
        """A check has no id, and is never answered by an earlier one."""
        name = (
            f"{trial.id}-{digest([self.spec.problem.version, trial.params])}" if trial.id else unique_name()
        )
        return Mailbox(self._folder / name)

    def unanswered(self) -> list[Submitted]:
        return unanswered(self.store, self._folder.name)


def _folder_of_all(store: Store) -> Path:
    return store.root.absolute() / "cluster" / "evaluations"


def unanswered(store: Store, run: str = "*") -> list[Submitted]:
    """The jobs that have left no result yet, of one run's folder or of all."""
    mailboxes = map(Mailbox, sorted(_folder_of_all(store).glob(f"{run}/*")))
    jobs = {job.task_id: job for box in mailboxes if not box.result() for job in box.jobs(box.last_attempt())}
    return list(jobs.values())


@dataclass
class Job:
    mailbox: Mailbox
    attempt: int
    call: bytes
    """Pickled apart, since a user's classes can be imported only once `path` is in force."""
    path: list[str]
    cluster: str
    steps: int | None = None

    @property
    def prefix(self) -> str:
        return f"{self.mailbox.folder}/{self.attempt}."

    def described(self, job_id: str, log: Path) -> Submitted:
        return Submitted(job_id, self.prefix, str(log.parent), [], self.cluster)

    def __call__(self) -> None:
        import submitit

        # submitit would carry on after SIGTERM, and take a program that SLURM has ended for one that failed.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.signal(signal.SIGUSR2, signal.SIG_IGN)
        job = submitit.JobEnvironment()
        if job.global_rank or self.mailbox.result():
            return
        if not self.mailbox.claim(self.attempt, self.described(job.job_id, job.paths.stderr)):
            return
        for name in os.environ.keys() - user_environment().keys():  # the job may use all of its cores
            del os.environ[name]
        sys.path.extend(entry for entry in self.path if entry not in sys.path)
        try:
            self.mailbox.put_result(pickle.loads(self.call)(Sender(self.prefix, self.steps)))
        except LowBudgetError as error:
            self.mailbox.refuse(self.attempt, str(error))
