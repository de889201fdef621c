"""Rounds of trials as jobs of any launcher.

A launcher gives a round's values all at once, and none if it is killed or one job dies. So each job also
leaves its value in a file, a receipt, which stays until the campaign has that value.
"""

import functools
import hashlib
import logging
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import msgspec
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.core.utils import JobReturn
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig

from lowbudget.components.concealment import concealed
from lowbudget.core.errors import StoreError, describe
from lowbudget.core.measurement import Measurement, as_number, failure
from lowbudget.core.trial import Trial
from lowbudget.evaluators.base import Evaluator, Event, Recorder
from lowbudget.integrations.hydra.overrides import Overrides
from lowbudget.store.files import write_whole
from lowbudget.usercode.reads import noting_files

log = logging.getLogger("lowbudget")


class TrialJobs(Evaluator):
    def __init__(
        self,
        sweeper: Sweeper,
        task: TaskFunction,
        overrides: Overrides,
        room: int,
        receipts: Path,
        names: list[str],
    ) -> None:
        """`names` are those of the objectives, if there are several."""
        self._names = names
        self._sweeper, self._overrides, self._receipts = sweeper, overrides, receipts
        config = cast(DictConfig, sweeper.config)
        self._launcher = Plugins.instance().instantiate_launcher(
            cast(HydraContext, sweeper.hydra_context), _leaving_a_receipt(task, receipts, names), config
        )
        self.room = self._size = room
        self.is_exposed = type(self._launcher).__name__ == "BasicLauncher"
        numbers = [int(path.name) for path in Path(config.hydra.sweep.dir).iterdir() if path.name.isdecimal()]
        self._launched = max(numbers, default=-1) + 1
        """A sweep that goes on in the same folder must not write over the folders of earlier jobs."""
        self._round: list[Trial] = []
        self._waiting: dict[int, tuple[Trial, Recorder]] = {}
        self._made: dict[Path, Measurement] = {}
        self._validated: set[tuple[str, ...]] = set()
        self._options: dict[str, bool] = {}
        """The files of the swept config groups, which are a part of the function once they were used."""

    def submit(self, trial: Trial, recorder: Recorder) -> None:
        self._waiting[trial.id] = trial, recorder
        self._round.append(trial)
        self.room -= 1
        if trial.origin == "check":
            self._receipt(trial).unlink(missing_ok=True)

    def events(self) -> list[Event]:
        """Trials that a round has left without a value may yet report, so they are launched again last."""
        trials = self._round or [trial for trial, _ in self._waiting.values()][: self._size]
        self._round, self.room = [], self._size
        self._collect()
        # Repeats of one point would share a receipt, so a round has only one of them.
        if due := {self._receipt(each): each for each in trials if self._receipt(each) not in self._made}:
            self._run(list(due.values()))
        waiting = list(self._waiting.values())
        return [
            self._take(trial, recorder) for trial, recorder in waiting if self._receipt(trial) in self._made
        ]

    def _take(self, trial: Trial, recorder: Recorder) -> Event:
        del self._waiting[trial.id]
        made = self._made.pop(receipt := self._receipt(trial))
        made.files = (made.files or {}) | self._options
        recorder.finished(trial, made)
        receipt.unlink(missing_ok=True)
        return trial, made

    def _run(self, trials: list[Trial]) -> None:
        batch = [self._overrides.of_job(trial.params) for trial in trials]
        self._validate(trials)
        first = max(self._launched, trials[0].id - 1)
        self._launched = first + len(batch)
        receipts = list(map(self._receipt, trials))
        try:
            returns = self._launcher.launch(batch, initial_job_idx=first)
        except (Exception, SystemExit) as error:
            # Launchers wait for their jobs in order. Later ones may still be running, and stay pending.
            self._collect()
            if lost := next((receipt for receipt in receipts if receipt not in self._made), None):
                self._made[lost] = _failure(error)
            else:
                log.warning(f"The launcher failed after its jobs had ended: {describe(error)}")
            return
        self._collect()
        for receipt, returned in zip(receipts, returns, strict=True):
            noted = self._made.get(receipt, Measurement())
            self._made[receipt] = msgspec.structs.replace(
                _measured(returned, noted.seconds, self._names), files=noted.files
            )

    def _validate(self, trials: list[Trial]) -> None:
        """Composing a config costs as much as an empty job, so it is done once for each set of choices."""
        for trial in trials:
            if (choices := self._overrides.choices_of(trial.params)) not in self._validated:
                with noting_files() as opened:
                    self._sweeper.validate_batch_is_legal([self._overrides.of_job(trial.params)])
                self._validated.add(choices)
                files = self._overrides.files_of(trial.params)
                self._options |= {name: False for name in opened if name.endswith(files)}

    def _collect(self) -> None:
        for receipt in (self._receipt(trial) for trial, _ in self._waiting.values()):
            if receipt not in self._made and receipt.exists():
                self._made[receipt] = Measurement(**msgspec.msgpack.decode(receipt.read_bytes()))

    def _receipt(self, trial: Trial) -> Path:
        return self._receipts / _name(self._overrides.of_job(trial.params))


def _name(overrides: Iterable[str]) -> str:
    """A job knows which trial it is only by its overrides, among which Hydra's own are not."""
    own = [line for line in overrides if not line.lstrip("+~").startswith(("hydra.", "hydra/"))]
    return hashlib.sha256(repr(own).encode()).hexdigest()[:16]


def _leaving_a_receipt(task: TaskFunction, folder: Path, names: list[str]) -> Callable[[Any], Any]:
    @functools.wraps(task)
    def job(config: Any) -> Any:
        hydra, began = HydraConfig.get(), time.perf_counter()
        receipt, outputs = folder / _name(hydra.overrides.task), Path(hydra.runtime.output_dir).resolve()
        try:
            with noting_files() as opened:
                returned = task(config)
        except Exception as error:  # Not `SystemExit`, by which submitit ends a job that it has requeued.
            _write(receipt, _failure(error, time.perf_counter() - began))
            raise
        made = _understood(returned, time.perf_counter() - began, names)
        made.files = {
            name: use for name, use in opened.items() if not Path(name).resolve().is_relative_to(outputs)
        }
        _write(receipt, made)
        return returned

    return job


def _write(receipt: Path, made: Measurement) -> None:
    with suppress(StoreError):  # On a machine without the sweep's folders, the launcher brings the value.
        write_whole(receipt, msgspec.msgpack.encode(made))


def _failure(error: BaseException, seconds: float = 0.0) -> Measurement:
    made = failure(error, seconds)
    return msgspec.structs.replace(made, error=concealed(made.error), traceback=concealed(made.traceback))


def _measured(job: JobReturn, seconds: float, names: list[str]) -> Measurement:
    try:
        returned = job.return_value
    except Exception as error:
        return _failure(error, seconds)
    return _understood(returned, seconds, names)


def _understood(returned: object, seconds: float, names: list[str]) -> Measurement:
    listed = returned.tolist() if hasattr(returned, "tolist") else returned
    if names and isinstance(listed, Sequence) and len(listed) == len(names):
        if None not in (values := list(map(as_number, listed))):
            return Measurement(seconds=seconds, outputs=dict(zip(names, values, strict=True)))
    elif not names and (value := as_number(returned)) is not None:
        return Measurement(value, seconds)
    wanted = f"{len(names)} numbers, one for each direction" if names else "one number"
    error = concealed(f"the job returned {returned!r:.200}, and not {wanted}")
    return Measurement(seconds=seconds, error=error, is_misfit=returned is not None)
