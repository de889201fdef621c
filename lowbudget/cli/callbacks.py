"""What Hydra does around its jobs: `hydra.callbacks`, `hydra.job.env_set` and `env_copy`."""

import copy
import logging
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import hydra
import msgspec
from hydra.core.hydra_config import HydraConfig
from hydra.core.utils import JobReturn, JobStatus, env_override, setup_globals
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict, read_write

from lowbudget.benchmark.run import run
from lowbudget.benchmark.sweep.listener import Listener
from lowbudget.cli import terminal
from lowbudget.cli.composer import explained, literal, plain
from lowbudget.cli.environment import job_variables
from lowbudget.components.environment import filled
from lowbudget.components.spec import RunSpec
from lowbudget.core.errors import LowBudgetError, UsageError, describe
from lowbudget.core.record import Record
from lowbudget.store.runs import Place


def environment_of(root: DictConfig) -> dict[str, str]:
    """Hydra has put the variables of `env_copy` among those of `env_set`."""
    return plain(root.hydra.job.env_set, resolve=True)


@dataclass
class Callbacks:
    """It goes to a cluster's tasks too, where it sets the variables and calls the jobs' callbacks."""

    root: DictConfig
    environment: Mapping[str, str]
    folder: Path
    """It has an `output_dir` for each run."""
    instances: list[Any]

    @classmethod
    def of(cls, root: DictConfig, specs: Sequence[RunSpec], folder: Path) -> Self:
        if root.hydra.mode == RunMode.RUN and len(specs) > 1:
            raise UsageError("--run and hydra.mode=RUN ask for one run, but these are several. Use -m.")
        with explained(), read_write(root.hydra):
            root.hydra.mode = root.hydra.mode or (RunMode.MULTIRUN if len(specs) > 1 else RunMode.RUN)
            instances = list(map(hydra.utils.instantiate, root.hydra.callbacks.values()))
        for name, instance in zip(root.hydra.callbacks, instances, strict=True):
            if OmegaConf.is_config(instance):
                raise UsageError(f"hydra.callbacks.{name} needs a _target_, which names its class.")
        return cls(root, job_variables(root), folder.absolute(), instances)

    def begin(self) -> None:
        self._notify(f"on_{self.root.hydra.mode.name.lower()}_start", config=self.root, config_name="config")

    def end(self, specs: Sequence[RunSpec], records: Sequence[Record]) -> None:
        if self.root.hydra.mode == RunMode.MULTIRUN:
            self._notify("on_multirun_end", config=self.root, config_name="config")
        elif self.instances and records:
            returned = _job_return(self._config_of(specs[0]), records[0])
            self._notify("on_run_end", config=self.root, config_name="config", job_return=returned)

    @contextmanager
    def __call__(self, listener: Listener) -> Iterator[Listener]:
        with env_override(filled(dict(self.environment))):
            yield _Notifying(self, listener) if self.instances else listener

    def start_job(self, spec: RunSpec) -> DictConfig:
        setup_globals()  # a task's process has none of Hydra's resolvers yet
        config = self._config_of(spec)
        Path(config.hydra.runtime.output_dir).mkdir(parents=True, exist_ok=True)
        HydraConfig.instance().set_config(config)
        self._notify("on_job_start", config=config, task_function=run)
        return config

    def end_job(self, config: DictConfig, record: Record) -> None:
        HydraConfig.instance().set_config(config)
        self._notify("on_job_end", config=config, job_return=_job_return(config, record))
        with suppress(OSError):  # a callback has written to it
            Path(config.hydra.runtime.output_dir).rmdir()

    def _config_of(self, spec: RunSpec) -> DictConfig:
        config = copy.deepcopy(self.root)
        with read_write(config.hydra), open_dict(config):
            config.optimizer, config.problem = literal(spec.optimizer.config), literal(spec.problem.config)
            config.budget, config.seed = spec.budget, spec.seed
            config.hydra.job.id, config.hydra.job.num = spec.run_id, spec.number
            config.hydra.runtime.output_dir = literal(str(self.folder / spec.run_id))
        return config

    def _notify(self, event: str, **arguments: Any) -> None:
        """As in Hydra, the last to hear of a start is the first to hear of its end, and errors only warn."""
        for callback in self.instances[:: -1 if event.endswith("_end") else 1]:
            logging.basicConfig(level=logging.INFO, stream=sys.stdout, format="%(message)s")
            try:
                if method := getattr(callback, event, None):
                    method(**arguments)
            except Exception as error:  # a user's code
                terminal.warn(f"{type(callback).__name__}.{event} raised {describe(error)}")


class _Notifying(Listener):
    """Passes all on to a listener, and tells the callbacks of each run."""

    def __init__(self, callbacks: Callbacks, listener: Listener) -> None:
        self._callbacks, self._listener = callbacks, listener
        self._configs: dict[str, DictConfig] = {}

    def started(self, spec: RunSpec) -> None:
        self._listener.started(spec)
        self._configs[spec.run_id] = self._callbacks.start_job(spec)

    def finished(self, record: Record, place: Place) -> None:
        self._listener.finished(record, place)
        self._callbacks.end_job(self._configs.pop(record.run_id), record)

    def progressed(self) -> None:
        self._listener.progressed()

    def say(self, text: str) -> None:
        self._listener.say(text)

    def warn(self, text: str) -> None:
        self._listener.warn(text)


def _job_return(config: DictConfig, record: Record) -> JobReturn:
    is_done = record.status == "done"
    returned = JobReturn(
        overrides=plain(config.hydra.overrides.task, resolve=True),
        cfg=OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"]),
        hydra_cfg=OmegaConf.masked_copy(config, "hydra"),
        working_dir=os.getcwd(),  # noqa: PTH109
        task_name=config.hydra.job.name,
        status=JobStatus.COMPLETED if is_done else JobStatus.FAILED,
    )
    returned.return_value = msgspec.structs.asdict(record) if is_done else LowBudgetError(record.error)
    return returned
