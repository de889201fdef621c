"""W&B's client, and how long it is waited for. Only the process that `cli.tracker` starts imports this.

The client cannot give a call up. So each runs in a thread, and ending the process ends those that hang.
"""

import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from datetime import datetime
from http import HTTPStatus
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import wandb

from lowbudget.tracking import server
from lowbudget.tracking.messages import (
    AXIS,
    STAMP,
    Content,
    Figure,
    Labels,
    Lines,
    Media,
    Project,
    Table,
    shortened,
)
from lowbudget.tracking.options import DEFAULT_PROJECT, WandbOptions
from lowbudget.tracking.replies import TrackingError

T = TypeVar("T")

_RESULTS_ONLY: dict[str, Any] = {
    "console": "off",
    "disable_code": True,
    "disable_git": True,
    "host": "",
    "ignore_globs": ("requirements.txt",),
    "init_timeout": 86_400,  # `Client` decides how long to wait
    "label_disable": True,
    "save_code": False,
    "symlink": False,
    # W&B documents these two, but may change them. A client that lacks one refuses to start.
    "x_disable_meta": True,  # else paths and the machine's details go into each run's config
    "x_disable_stats": True,
}
_AT_ONCE = 8  # a run spends its time waiting for the server
_LOOK_SECONDS = 0.2
_SECONDS_EARNED = 2.0
_SLOW_START_SECONDS = 2.0


class Client:
    """It writes only to the folder `scratch`."""

    def __init__(self, scratch: Path, options: WandbOptions, say: Callable[[str], None]) -> None:
        project = options.project or DEFAULT_PROJECT
        settings = {"root_dir": str(scratch), "entity": options.entity, "project": project, **_RESULTS_ONLY}
        wandb.setup(wandb.Settings(reinit="create_new", **settings))
        os.chdir(scratch)  # W&B would add a config-defaults.yaml of the user's folder
        self._scratch, self._options, self.say = scratch, options, say
        self._credit, self._grace = options.timeout, options.max_wait
        self.has_time: Callable[[], bool] = lambda: False
        """For as long as this holds, nobody is waiting, and so there is no time limit."""
        self.is_hurried = True
        """If true, the limits hold for all answers together, plus a little for each."""

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        return next(self.map(function, [(None, arguments)]))[1]

    def map(
        self, function: Callable[..., Any], calls: Iterable[tuple[T, tuple[object, ...]]]
    ) -> Iterator[tuple[T, Any]]:
        """Each call's tag and its result, as they end. After an error, those that have begun are awaited."""
        threads, calls, errors = ThreadPoolExecutor(_AT_ONCE), iter(calls), list[BaseException]()
        running: dict[Future[Any], T] = {}
        while True:
            for tag, arguments in islice(calls, 0 if errors else _AT_ONCE - len(running)):
                running[threads.submit(function, *arguments)] = tag
            if not running:
                break
            ended = self._first_of(running)
            tag = running.pop(ended)
            if error := ended.exception():
                errors.append(error)
            else:
                yield tag, ended.result()
        if errors:
            raise errors[0]

    def _first_of(self, running: Iterable[Future[Any]]) -> Future[Any]:
        def ends(seconds: float) -> Future[Any] | None:
            return next(iter(wait(running, min(seconds, 86_400), FIRST_COMPLETED).done), None)

        timeout, max_wait = self._options.timeout, self._options.max_wait
        due = time.monotonic() + timeout
        while self.has_time():
            if ended := ends(_LOOK_SECONDS):
                return ended
            if self._options.mode == "online" and time.monotonic() > due:
                self.say("W&B is behind: the server does not answer. The runs go on.")
        began = time.monotonic()
        if ended := ends(min(self._credit, timeout)):
            self._credit += (_SECONDS_EARNED - (time.monotonic() - began)) * self.is_hurried
            return ended
        if time.time() - _last_rate_limit(self._scratch) > timeout + max_wait:
            raise TrackingError(f"the server did not answer within wandb.timeout={timeout:g} seconds")
        self.say(f"W&B's rate limit asks for a wait. Waiting up to wandb.max_wait={max_wait:g} seconds.")
        if not (ended := ends(self._grace)):
            raise TrackingError(f"its rate limit did not lift within wandb.max_wait={max_wait:g} seconds")
        self._grace -= (time.monotonic() - began) * self.is_hurried
        return ended

    def end(self) -> None:
        """Only now is all that was logged offline on the disk."""
        wandb.teardown()
        # The client keeps quiet about a full disk. If one more byte than it wrote fits, nothing was cut off.
        largest = max((path.stat().st_size for path in self._scratch.glob("wandb/*/*.wandb")), default=0)
        (self._scratch / "room").write_bytes(bytes(largest + 1))


def _last_rate_limit(folder: Path) -> float:
    """When the client was last told to wait, in seconds since 1970, or 0.

    It waits in silence, and only its logs tell. If they change, a rate limit passes for a silent server.
    """
    times = [0.0]
    for path in folder.glob("**/*.log"):
        with suppress(OSError, ValueError, KeyError):  # it is still being written
            for line in path.read_bytes().splitlines():
                entry = json.loads(line) if b"retrying HTTP error" in line else {}
                if entry.get("status") == HTTPStatus.TOO_MANY_REQUESTS:
                    times.append(datetime.fromisoformat(entry["time"]).timestamp())
    return max(times)


def log(
    run_id: str, stamp: str, content: Content, labels: Labels, online: Project | None = None
) -> Path | None:
    """Gives the run's folder, or `None` if the server has a deleted run of this id.

    Logging it again under the same id adds only what is missing.
    """
    starter = ThreadPoolExecutor(1)
    started = starter.submit(
        wandb.init,
        id=run_id,
        name=shortened(content.name),
        job_type=content.job_type,
        config=content.config,
        group=labels.group and shortened(labels.group),
        tags=labels.tags or None,
        resume="allow",
    )
    # The client would try a deleted run's id again and again.
    if online and not wait([started], _SLOW_START_SECONDS).done and server.was_deleted(online, run_id):
        return None
    run = started.result()
    files = dict(_as_file(run, key, item) for key, item in content.media.items())
    if files:
        shown = {key: _shown(files, key, item) for key, item in content.media.items()}
        run.log(shown, step=0, commit=True)
    for metric in content.history[0] if content.history else ():
        run.define_metric(metric, step_metric=None if metric == AXIS else AXIS, hidden=metric == AXIS)
    for row in content.history:  # steps are explicit, since a resumed run drops those that it already has
        run.log(row, step=int(row[AXIS]), commit=True)
    run.summary.update(content.summary | files | {STAMP: stamp})  # the files, in case their step is dropped
    folder = Path(run.dir).parent
    run.finish(exit_code=int(content.failed))
    return folder


def _as_file(run: wandb.Run, key: str, item: Media) -> tuple[str, Any]:
    match item:
        case Table(columns, rows):
            table: Any = wandb.Table(list(columns), list(rows), allow_mixed_types=True)
            # W&B's reference leaves this method out, but nothing else keeps a table in the run's folder.
            # It would become an artifact, and `wandb sync` of a folder that has been moved would fail.
            table.bind_to_run(run, key, 0)
            return key, table
        case Lines(_, table, _, _):
            return _as_file(run, f"{key}_table", table)
        case Figure(_, trace, layout):
            from plotly import graph_objects

            return key, wandb.Plotly(graph_objects.Figure([trace], layout | {"template": {}}))


def _shown(files: dict[str, Any], key: str, item: Media) -> Any:
    if isinstance(item, Lines):
        return wandb.plot.line(files[f"{key}_table"], item.x, item.y, "optimizer", item.title)
    return files[key]
