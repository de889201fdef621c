"""Rounds of trials as jobs of any launcher.

A launcher gives a round's values all at once, and none if it is killed or one job dies. So each job also
leaves its value in a file, a receipt, which stays until the campaign has that value.
"""

import functools
import logging
import time
from collections.abc import Callable, Iterable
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

from lowbudget.components.environment import concealed
from lowbudget.core.errors import StoreError, describe
from lowbudget.core.history import History, Trial
from lowbudget.core.measurement import Measurement, as_number, failure
from lowbudget.core.space import Array
from lowbudget.integrations.hydra.overrides import Overrides
from lowbudget.store.files import write_whole
from lowbudget.usercode.fingerprint import short_hash
from lowbudget.watching.files import noting_files

log = logging.getLogger("lowbudget")


class TrialJobs:
    def __init__(
        self, sweeper: Sweeper, task: TaskFunction, overrides: Overrides, history: History, receipts: Path
    ) -> None:
        self._sweeper, self._overrides, self._history, self._receipts = sweeper, overrides, history, receipts
        self._launcher = Plugins.instance().instantiate_launcher(
            cast(HydraContext, sweeper.hydra_context),
            _leaving_a_receipt(task, receipts),
            cast(DictConfig, sweeper.config),
        )
        self._launched = history.last_id
        """A sweep that goes on in the same folder must not write over the folders of earlier jobs."""
        self._made: dict[Path, Measurement] = {}
        self._options: dict[str, str] = {}
        """The files of the swept config groups, which are a part of the function once they were used."""

    def launch(self, trials: list[Trial]) -> list[Trial]:
        """Run those that have no value yet. Gives every pending trial that has one then."""
        self._collect()
        if due := [trial for trial in trials if self._receipt(trial.x) not in self._made]:
            self._run(due)
        return [trial for trial in self._history.pending.values() if self._receipt(trial.x) in self._made]

    def measurement(self, x: Array, _index: int) -> Measurement:
        made = self._made[self._receipt(x)]
        return msgspec.structs.replace(made, files=(made.files or {}) | self._options)

    def forget(self, trial: Trial) -> None:
        """Call it once the campaign has the trial's value."""
        receipt = self._receipt(trial.x)
        if not any(self._receipt(each.x) == receipt for each in self._history.pending.values()):
            del self._made[receipt]
            receipt.unlink(missing_ok=True)

    def _run(self, trials: list[Trial]) -> None:
        batch = [self._overrides.of_job(trial.params) for trial in trials]
        with noting_files() as opened:
            self._sweeper.validate_batch_is_legal(batch)
        chosen = tuple(self._overrides.files_of(trial.params) for trial in trials)
        self._options |= {name: "read" for name in opened if any(map(name.endswith, chosen))}
        first, self._launched = self._launched, self._launched + len(batch)
        receipts = list(map(self._receipt, (trial.x for trial in trials)))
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
                _measured(returned, noted.seconds), files=noted.files
            )

    def _collect(self) -> None:
        for trial in self._history.pending.values():
            if (receipt := self._receipt(trial.x)) not in self._made and receipt.exists():
                self._made[receipt] = msgspec.msgpack.decode(receipt.read_bytes(), type=Measurement)

    def _receipt(self, x: Array) -> Path:
        space = self._history.space
        return self._receipts / _name(self._overrides.of_job(space.named(space.values(x))))


def _name(overrides: Iterable[str]) -> str:
    """A job knows which trial it is only by its overrides, among which Hydra's own are not."""
    own = [line for line in overrides if not line.lstrip("+~").startswith(("hydra.", "hydra/"))]
    return short_hash(repr(own).encode())


def _leaving_a_receipt(task: TaskFunction, folder: Path) -> Callable[[Any], Any]:
    @functools.wraps(task)
    def job(config: Any) -> Any:
        hydra, here, began = HydraConfig.get(), Path.cwd(), time.perf_counter()
        receipt, outputs = folder / _name(hydra.overrides.task), Path(hydra.runtime.output_dir).resolve()
        try:
            with noting_files() as opened:
                returned = task(config)
        except Exception as error:  # Not `SystemExit`, by which submitit ends a job that it has requeued.
            _write(receipt, _failure(error, time.perf_counter() - began))
            raise
        made = _understood(returned, time.perf_counter() - began)
        paths = {(here / name).resolve(): use for name, use in opened.items()}
        made.files = {str(path): use for path, use in paths.items() if not path.is_relative_to(outputs)}
        _write(receipt, made)
        return returned

    return job


def _write(receipt: Path, made: Measurement) -> None:
    with suppress(StoreError):  # On a machine without the sweep's folders, the launcher brings the value.
        write_whole(receipt, msgspec.msgpack.encode(made))


def _failure(error: BaseException, seconds: float = 0.0) -> Measurement:
    made = failure(error, seconds)
    return msgspec.structs.replace(made, error=concealed(made.error), traceback=concealed(made.traceback))


def _measured(job: JobReturn, seconds: float) -> Measurement:
    try:
        returned = job.return_value
    except Exception as error:
        return _failure(error, seconds)
    return _understood(returned, seconds)


def _understood(returned: object, seconds: float) -> Measurement:
    if (value := as_number(returned)) is None:
        return Measurement(
            seconds=seconds, error=concealed(f"the job returned {returned!r:.200}, and not one number")
        )
    return Measurement(value, seconds)
