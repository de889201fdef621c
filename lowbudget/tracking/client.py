"""W&B's client, and how long it is waited for. Only the process that `cli.live` starts imports this.

The client cannot give a call up. So each runs in a thread, and ending the process ends those that hang.
"""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import wandb

from lowbudget.core.errors import UsageError
from lowbudget.tracking import refusals
from lowbudget.tracking.messages import AXIS, Content, Figure, Labels, Lines, Media, Table, shortened
from lowbudget.tracking.options import DEFAULT_PROJECT, WandbOptions
from lowbudget.tracking.refusals import TrackingError

T = TypeVar("T")

_RESULTS_ONLY: dict[str, Any] = {
    "console": "off",
    "disable_code": True,
    "disable_git": True,
    "host": "",
    "init_timeout": 86_400,  # `Client` decides how long to wait
    "label_disable": True,
    "save_code": False,
    "symlink": False,
    "use_dot_wandb": False,
    # Nothing else keeps paths and the machine's details out. A client that drops one refuses to start.
    "x_disable_meta": True,
    "x_disable_stats": True,
    "x_save_requirements": False,
}
_AT_ONCE = 8  # a run spends its time waiting for the server
_LOOK_SECONDS = 0.2
_SECONDS_EARNED = 2.0


def require_key() -> None:
    """This makes no connection."""
    try:
        wandb.login(verify=False)
    except wandb.errors.UsageError:
        server = wandb.setup().settings.base_url
        raise UsageError(
            f"There is no W&B key for {server}. Run `wandb login`, or set WANDB_API_KEY."
        ) from None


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
        if time.time() - refusals.last_rate_limit(self._scratch) > timeout + max_wait:
            raise TrackingError(f"the server did not answer within wandb.timeout={timeout:g} seconds")
        self.say(f"W&B's rate limit asks for a wait. Waiting up to wandb.max_wait={max_wait:g} seconds.")
        if not (ended := ends(self._grace)):
            raise TrackingError(f"its rate limit did not lift within wandb.max_wait={max_wait:g} seconds")
        self._grace -= (time.monotonic() - began) * self.is_hurried
        return ended

    def end(self) -> None:
        """Only now is all that was logged offline on the disk."""
        wandb.teardown()


def sign_in(entity: str | None) -> tuple[str, str | None]:
    """The server and the entity, by default the key's own."""
    api = wandb.Api()
    return api.settings["base_url"], entity or api.settings["entity"] or api.default_entity


def delete(project: str, run_id: str) -> None:
    """Delete a run, unless the server does not have it. `project` has its entity before it."""
    for run in wandb.Api().runs(project, filters={"name": run_id}):
        if run.id == run_id:
            run.delete()


def log(run_id: str, content: Content, labels: Labels) -> Path | None:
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
    while not wait([started], _LOOK_SECONDS).done:  # W&B would try a deleted run's id again and again
        if refusals.was_deleted(Path.cwd(), run_id):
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
    run.summary.update(content.summary | files)  # which it must have also if their step is dropped
    settings = run.settings
    run.finish(exit_code=int(content.failed))
    refusals.require_whole(Path(settings.log_internal))
    return Path(settings.sync_dir)


def _as_file(run: wandb.Run, key: str, item: Media) -> tuple[str, Any]:
    match item:
        case Table(columns, rows):
            table: Any = wandb.Table(list(columns), list(rows), allow_mixed_types=True)
            # Else it becomes an artifact, which lies outside the run's folder, and `wandb sync` then fails.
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
