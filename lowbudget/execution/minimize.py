"""`lowbudget.minimize`: one run on the caller's function, in the caller's process."""

import pickle
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from lowbudget.core import catalog, limits, usercode
from lowbudget.core.component import Optimizer
from lowbudget.core.errors import UsageError
from lowbudget.core.measurement import Measurement, measure
from lowbudget.core.objective import MAX_ERRORS, Observer
from lowbudget.core.space import Array, Space
from lowbudget.core.spec import digest, shipped_optimizer, source_digest
from lowbudget.core.trace import Trace
from lowbudget.core.wording import evaluation_line, point_text
from lowbudget.execution.search import prepare, search
from lowbudget.optimizers.custom import Plain
from lowbudget.store.journal import Journal

DEFAULT_OPTIMIZER = "scout"

Callback = Callable[[Array, float], object]


@dataclass(frozen=True)
class Result:
    """The outcome of `minimize`. Values have the function's own sign, also when it was maximized."""

    x: Array | None
    """The best point, or `None` if no evaluation gave a valid value."""
    fun: float
    nfev: int
    success: bool
    message: str
    restarts: int
    names: tuple[str, ...]
    """The variables' names, if `bounds` was a dict."""
    xs: Array = field(repr=False)
    ys: Array = field(repr=False)
    """Every value. That of a failed evaluation is not finite."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `minimize`. `result` holds the evaluations made until then."""

    def __init__(self, result: Result) -> None:
        best = "none" if result.x is None else f"{result.fun} at {point_text(result.x, result.names)}"
        super().__init__(f"after {result.nfev} evaluations. The best so far: {best}")
        self.result = result


def minimize(
    f: Callable[[Array], Any],
    bounds: Any = None,
    *,
    dim: int | None = None,
    x0: Any = None,
    budget: int | str = "10d",
    optimizer: str | Callable[..., object] = DEFAULT_OPTIMIZER,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
    maximize: bool = False,
    callback: Callback | None = None,
    verbose: bool = False,
    journal: str | Path | None = None,
    max_errors: int | None = MAX_ERRORS,
) -> Result:
    """Minimize `f` with exactly `budget` evaluations.

    Args:
        f: Takes a NumPy vector and returns a number. NaN, an infinity or an exception is a failed
            evaluation, which costs one unit of the budget.
        bounds: A (lower, upper) pair for each variable, as a list or as a dict by name.
        dim: The number of variables of an unbounded problem, whose natural step should be about 1.
        x0: The start. It is evaluated first.
        budget: A number of evaluations, or so many for each variable, as in `"10d"`.
        optimizer: A name from `lowbudget list`, or a function `search(objective, rng, **options)`.
        options: The optimizer's options.
        seed: The same seed gives the same points.
        maximize: Look for the largest value instead.
        callback: Called with each point and its value. It can raise `StopIteration` to end the run.
        verbose: Print each evaluation.
        journal: A file that keeps each evaluation. Repeating the call after a kill replays it.
        max_errors: So many identical exceptions before any valid value end the run. `None` lifts that.
    """
    if not callable(f):
        raise UsageError(f"f must be a function, not {f!r}.")
    space = Space.from_user(bounds, dim, x0)
    evaluations = limits.evaluations(budget, space.dim)
    seed = limits.whole_number("seed", seed, 0, limits.MAX_SEED)
    if max_errors is not None:
        limits.whole_number("max_errors", max_errors, 1, limits.MAX_BUDGET)
    trace = Trace(space.dim, evaluations, maximize=maximize)
    with _keeping_spare_gaussian():
        chosen = _optimizer(optimizer, options or {})
        chosen.check(len(space.free), space.bounded, evaluations)
        prepare(chosen)
        log = None if journal is None else Journal(Path(journal).expanduser(), _fingerprint(f), warnings.warn)
        try:
            ending = search(
                chosen,
                space,
                partial(measure, lambda x, _: f(x)),
                trace,
                seed,
                max_errors=max_errors,
                pools=ThreadpoolController().lib_controllers,
                observe=_observer(trace, space, callback, verbose) if callback or verbose else None,
                journal=log,
            )
        except StopIteration:
            return _result(trace, space, "The callback stopped the run.", success=True)
        except KeyboardInterrupt:
            raise Interrupted(_result(trace, space, "Interrupted.", success=False)) from None
    return _result(trace, space, ending.error or "The budget is spent.", success=not ending.error)


def _optimizer(optimizer: str | Callable[..., object], options: Mapping[str, Any]) -> Optimizer:
    if callable(optimizer):
        return Plain(optimizer, options)
    name = catalog.find("optimizer", str(optimizer), catalog.names("optimizer"))
    return shipped_optimizer(name, **options).component


def _result(trace: Trace, space: Space, message: str, success: bool) -> Result:
    fun, x = trace.best() or (np.nan, None)
    xs = np.array(trace.points)
    return Result(
        x,
        fun,
        trace.count,
        success and x is not None,
        message,
        trace.restarts,
        space.names,
        xs,
        trace.values.copy(),
    )


def _observer(trace: Trace, space: Space, callback: Callback | None, verbose: bool) -> Observer:
    def observe(x: Array, made: Measurement) -> None:
        if verbose:
            print(
                evaluation_line(trace.count, trace.budget, x, space.names, made.value, made.error), flush=True
            )
        if callback:
            callback(x.copy(), made.value)

    return observe


def _fingerprint(f: Callable[..., object]) -> str:
    """Changes with the function's code, its source file, and the plain arguments of a `partial`."""
    file = usercode.defining_file(f)
    arguments = [*f.args, *chain(*sorted(f.keywords.items()))] if isinstance(f, partial) else []
    plain = [repr(value) for value in arguments if isinstance(value, str | float | int)]
    return digest([_meaning(usercode.code_of(f)), file and source_digest([file]), plain])


def _meaning(constant: object) -> object:
    """Code without its file name and line numbers, which differ each time a notebook is opened."""
    if isinstance(constant, CodeType):
        return [constant.co_code, constant.co_names, list(map(_meaning, constant.co_consts))]
    return sorted(map(repr, constant)) if isinstance(constant, frozenset) else repr(constant)


@contextmanager
def _keeping_spare_gaussian() -> Iterator[None]:
    """NumPy holds a spare Gaussian number globally, and drops it when `Isolation` swaps generators."""
    before: Any = np.random.get_state(legacy=False)
    try:
        yield
    finally:
        after: Any = np.random.get_state(legacy=False)
        if before["has_gauss"] and pickle.dumps(after["state"]) == pickle.dumps(before["state"]):
            np.random.set_state(before)
