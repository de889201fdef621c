"""A run under watch: what an optimizer asks for and leaves behind, which an ordinary run forgives."""

import io
import logging
import os
import random
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, cast
from unittest.mock import patch

import numpy as np
from numpy.typing import ArrayLike

from lowbudget.campaign.adapter import STOPPED_EARLY
from lowbudget.campaign.engine import Engine
from lowbudget.campaign.loop import Loop
from lowbudget.campaign.search import FROM_THE_BEST
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.components.contracts import Optimizer, Proposal
from lowbudget.components.spec import check_run
from lowbudget.core.budget import Budget
from lowbudget.core.goal import Goal
from lowbudget.core.history import History
from lowbudget.core.measurement import Measurement, measure
from lowbudget.core.objective import Objective, Outcome, View
from lowbudget.core.record import Note
from lowbudget.core.space import Array, Space
from lowbudget.core.trial import Trial
from lowbudget.evaluators.base import InThisThread

Function = Callable[[Array, int], object]
"""Takes a point, and the number of evaluations before it."""

_ROUNDING = 1e-9
_OTHER_SEED = 987_654_321


@dataclass
class Probe:
    """What a watched run showed."""

    history: History
    budget: int
    restarts: list[Note] = field(default_factory=list)
    error: str = ""
    overspent: bool = False
    outside: float | None = None
    """The first coordinate that it asked for outside the box."""
    leftovers: list[str] = field(default_factory=list)
    asked: list[Array] = field(default_factory=list)
    """Its points in its own coordinates, before any rounding."""

    @property
    def points(self) -> Array:
        return np.array([trial.x for trial in self.history.told])

    @property
    def values(self) -> Array:
        return np.array([trial.value for trial in self.history.told])

    @property
    def crash(self) -> Note | None:
        """The first exception that the optimizer raised."""
        return next((note for note in self.restarts if note.text not in (STOPPED_EARLY, FROM_THE_BEST)), None)


def watch(
    optimizer: Optimizer,
    function: Function,
    space: Space,
    budget: int,
    seed: int,
    parallel: int = 1,
    goal: Goal | None = None,
    earlier: Sequence[tuple[Array, float]] = (),
) -> Probe:
    """Run the optimizer as on a benchmark, and note what it does. `earlier` has points and their values."""
    check_run(optimizer, "It", space, budget, parallel)
    watched = _WatchedOptimizer(optimizer)
    goal = replace(goal or Goal(), benchmark=True)
    campaign = Engine(
        CampaignSpec(space, goal, cast(Optimizer, watched), "It", Budget(budget), seed, parallel)
    )
    for number, (x, value) in enumerate(earlier, 1):
        campaign.put([Trial(number, x, space, "data", state="done", measurement=Measurement(value))])
    _ = campaign.search  # Its imports are not the optimizer's doing.
    watched.probe = probe = Probe(campaign.history, budget)
    output, before = io.StringIO(), _surroundings()
    with redirect_stdout(output), redirect_stderr(output), _writes().noting() as written:
        probe.error = (
            Loop(campaign, InThisThread(partial(measure, function, goal=goal), goal.steps, parallel))
            .run()
            .message
        )
    probe.restarts = campaign.restarts
    files = {f"the file {path}" for path in written if path.is_file() and "__pycache__" not in path.parts}
    probe.leftovers = sorted(files | (_surroundings() - before))
    if printed := output.getvalue().strip():
        probe.leftovers.append(f"the output {printed.splitlines()[0]!r:.60}")
    return probe


@contextmanager
def other_fixed_seeds() -> Iterator[None]:
    """Give another seed to each generator that is made or reseeded. Only a random method's points change."""
    default_rng = np.random.default_rng

    def reseeded(function: Callable[[int], object]) -> Callable[..., object]:
        return lambda *_args, **_keys: function(_OTHER_SEED)

    class Random(random.Random):
        def __init__(self, x: object = None) -> None:
            super().__init__(_OTHER_SEED)

    class RandomState(np.random.RandomState):
        def __init__(self, seed: object = None) -> None:
            super().__init__(_OTHER_SEED)

    with ExitStack() as stack:
        # A module that has imported the function by name holds its own reference.
        for module in list(sys.modules.values()):
            if getattr(module, "__dict__", {}).get("default_rng") is default_rng:
                stack.enter_context(patch.object(module, "default_rng", reseeded(default_rng)))
        stack.enter_context(patch.object(np.random, "RandomState", RandomState))
        stack.enter_context(patch.object(np.random, "seed", reseeded(np.random.seed)))
        stack.enter_context(patch.object(random, "Random", Random))
        stack.enter_context(patch.object(random, "seed", reseeded(random.seed)))
        yield


def _surroundings() -> set[str]:
    """The state that a run does not keep private. What is new afterwards was left behind."""
    return {
        f"the working folder {Path.cwd()}",
        *(f"the thread {thread.name}" for thread in threading.enumerate()),
        *(f"the environment variable {name}" for name in os.environ),
        *(f"the log handler {handler}" for handler in logging.root.handlers),
        f"the log level {logging.root.level}",
    }


class _Writes:
    """The files that this process opens for writing. A folder's listing would show other programs' too."""

    def __init__(self) -> None:
        self._paths: set[Path] | None = None
        sys.addaudithook(self._hear)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and self._paths is not None:
            path, _mode, flags = arguments
            if flags & (os.O_WRONLY | os.O_RDWR) and not isinstance(path, int):
                self._paths.add(Path(os.fsdecode(path)))

    @contextmanager
    def noting(self) -> Iterator[set[Path]]:
        self._paths = set()
        try:
            yield self._paths
        finally:
            self._paths = None


_writes = cache(_Writes)
"""An audit hook cannot be removed, so there is only ever one."""


class _WatchedOptimizer:
    probe: Probe

    def __init__(self, optimizer: Optimizer) -> None:
        self._optimizer = optimizer

    def __getattr__(self, name: str) -> Any:
        return getattr(self._optimizer, name)

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        self._optimizer.minimize(cast(Objective, _WatchedObjective(objective, self.probe)), rng)

    def propose(self, view: View, rng: np.random.Generator) -> Proposal:
        proposal = self._optimizer.propose(view, rng)
        _note_point(self.probe, view, proposal.point)
        return proposal


class _WatchedObjective:
    def __init__(self, objective: Objective, probe: Probe) -> None:
        self._objective, self._probe = objective, probe

    def __getattr__(self, name: str) -> Any:
        return getattr(self._objective, name)

    def __call__(self, point: ArrayLike) -> float:
        _note_point(self._probe, self._objective, point)
        return self._objective(point)

    def constrained(self, point: ArrayLike) -> Outcome:
        _note_point(self._probe, self._objective, point)
        return self._objective.constrained(point)

    def submit(self, point: ArrayLike) -> Trial:
        _note_point(self._probe, self._objective, point)
        return self._objective.submit(point)


def _note_point(probe: Probe, view: View, point: ArrayLike) -> None:
    probe.overspent |= probe.history.spent == probe.budget
    probe.asked.append(coordinates := np.array(point, dtype=float).ravel())
    beyond = coordinates[np.abs(coordinates) > view.upper[0] + _ROUNDING]
    if beyond.size and probe.outside is None:
        probe.outside = float(beyond[0])
