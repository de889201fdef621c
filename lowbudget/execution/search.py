"""One optimizer spending one budget, with restarts."""

import time
import traceback
from collections.abc import Sequence
from contextlib import closing, nullcontext
from functools import cache
from typing import Any, NamedTuple

from lowbudget.core.component import Optimizer
from lowbudget.core.errors import describe
from lowbudget.core.frame import Frame
from lowbudget.core.measurement import Measure
from lowbudget.core.objective import MAX_ERRORS, Objective, Observer, Stop
from lowbudget.core.seeds import Stream, generator
from lowbudget.core.space import Space
from lowbudget.core.trace import Trace
from lowbudget.execution.isolation import Isolation
from lowbudget.store.journal import Journal

STOPPED_EARLY = "the optimizer stopped early"
"""The cause of a restart that no exception led to."""

_MAX_IDLE_ATTEMPTS = 3


class Ending(NamedTuple):
    """How a search ended. It failed if there is an error."""

    optimizer_seconds: float
    error: str = ""
    traceback: str = ""


def prepare(optimizer: Optimizer) -> None:
    """Import all that the optimizer needs, so that no clock counts it."""
    # Some libraries warn, or draw random numbers, as they are imported.
    with _for_imports().inside():
        for library in optimizer.libraries:
            library.load()
        optimizer.prepare()


@cache
def _for_imports() -> Isolation:
    return Isolation(0, python_random=True)


def search(
    optimizer: Optimizer,
    space: Space,
    measure: Measure,
    trace: Trace,
    seed: int,
    *,
    deterministic: bool = False,
    noisy: bool = False,
    latest_tie_wins: bool = False,
    max_errors: int | None = MAX_ERRORS,
    pools: Sequence[Any] = (),
    observe: Observer | None = None,
    journal: Journal | None = None,
) -> Ending:
    """Fill `trace`. `pools` are the threadpoolctl controllers to hold at one thread for the optimizer.

    A `journal` replays what it holds and records the rest, and is closed at the end.
    """
    isolation = Isolation(seed, optimizer.uses_python_random, pools)
    objective = Objective(
        Frame(space, optimizer.box_only),
        isolation.outside(journal.around(measure) if journal else measure),
        trace,
        start_given=space.start_given,
        deterministic=deterministic,
        noisy=noisy,
        latest_tie_wins=latest_tie_wins,
        max_errors=max_errors,
        observe=observe and isolation.outside(observe),
    )
    with closing(journal) if journal else nullcontext():
        with isolation.inside():
            began = time.perf_counter()
            error, details = _spend(optimizer, objective, trace, seed)
            seconds = time.perf_counter() - began - objective.waited
        if objective.interruption:
            raise objective.interruption
        if trace.count and trace.best() is None:
            error, details = _without_value(trace)
        if journal:
            journal.conclude(succeeded=not error)
    return Ending(seconds, error, details)


def _spend(optimizer: Optimizer, objective: Objective, trace: Trace, seed: int) -> tuple[str, str]:
    """Restart the optimizer until the budget is gone. Returns an error and its traceback, or none."""
    idle = 0
    while True:
        before = objective.remaining
        cause, details = STOPPED_EARLY, ""
        try:
            optimizer.minimize(objective, generator(seed, Stream.OPTIMIZER, trace.restarts))
        except Stop:
            pass
        except (Exception, SystemExit) as error:
            cause, details = describe(error), traceback.format_exc()
        if not objective.remaining:
            return "", ""
        idle = idle + 1 if objective.remaining == before else 0
        if idle == _MAX_IDLE_ATTEMPTS:
            return f"The optimizer evaluated nothing in {idle} attempts in a row: {cause}", details
        trace.note("restart", cause, details)


def _without_value(trace: Trace) -> tuple[str, str]:
    first = next(note for note in trace.notes if note.kind == "failure")
    return f"No valid value in {trace.count} evaluations. The first error: {first.text}", first.traceback
