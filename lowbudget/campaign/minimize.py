"""`lowbudget.minimize`: one campaign on the caller's function."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import Any

from lowbudget.campaign.display import Caller
from lowbudget.campaign.result import Result
from lowbudget.campaign.running import Memory, run_campaign
from lowbudget.campaign.spec import DEFAULT_OPTIMIZER, UNSET, CampaignSpec
from lowbudget.core import limits
from lowbudget.core.errors import UsageError
from lowbudget.core.goal import Goal
from lowbudget.core.measurement import Measure, measure
from lowbudget.core.space import Space
from lowbudget.evaluators.base import Evaluator, InThisThread
from lowbudget.evaluators.executors import OnExecutor
from lowbudget.evaluators.portable import Portable
from lowbudget.evaluators.workers import Workers
from lowbudget.problems.function import call, require_callable
from lowbudget.tables import earlier_data
from lowbudget.usercode.generators import Generators
from lowbudget.usercode.hints import Dependencies
from lowbudget.usercode.reads import with_its_files


def minimize(
    f: Callable[..., Any],
    bounds: Any = None,
    *,
    variables: Mapping[str, Any] | None = None,
    dim: int | None = None,
    x0: Any = None,
    budget: int | str = UNSET,
    time_limit: float | str | None = None,
    optimizer: str | Callable[..., object] = DEFAULT_OPTIMIZER,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
    objective: str | Mapping[str, str] | None = None,
    maximize: bool = False,
    constraints: Sequence[str] = (),
    noisy: bool = False,
    residuals: bool = False,
    steps: int | None = None,
    min_steps: int | None = None,
    parallel: int | None = None,
    executor: Executor | None = None,
    evaluation_timeout: float | str | None = None,
    data: Any = None,
    journal: str | Path | None = None,
    reuse: bool = False,
    callback: Callable[..., object] | None = None,
    verbose: bool | None = None,
    max_errors: int | None = limits.MAX_ERRORS,
) -> Result:
    """Search for the point at which `f` is smallest, with `budget` evaluations.

    Args:
        f: Returns a number, or a dict of outputs. NaN, an infinity or an exception is a failed
            evaluation, which costs one unit of the budget.
        bounds: A (lower, upper) pair for each variable, as a list or as a dict by name, or SciPy's
            `Bounds`. `f` is then called with one NumPy vector.
        variables: In place of `bounds`: a `Float`, an `Int`, a `Choice` or a pair for each name. `f` is
            then called with a keyword for each.
        dim: The number of variables of an unbounded problem, whose natural step should be about 1.
        x0: The start, as a list or as a dict of some variables, or several starts. They are evaluated first.
        budget: A number of evaluations, or so many for each variable, as in `"10d"`. With a journal it
            is the total so far, so raise it to go on.
        time_limit: Start nothing after so many seconds, or after a time such as `"2h"`. It too is the total
            so far, without pauses. Alone, it lifts the default budget.
        optimizer: A name from `lowbudget list`, or a function `search(objective, rng, **options)`.
        options: The optimizer's options.
        seed: The same seed gives the same points.
        objective: The output to optimize, if `f` returns several. A dict such as
            `{"gain": "max", "power": "min"}` states several objectives, and the result then has a `front`.
        maximize: Look for the largest value instead.
        constraints: Inequalities such as `"power <= 5"`. Those on variables alone may also be linear
            equalities, or compare choices, and be joined by `and`, `or` and `not`.
        noisy: Whether a point gives another value each time. Without it, no point is paid for twice.
        residuals: Whether `f` returns a vector, such as a model less its data, whose sum of squares is to
            be small. If `f` returns a dict, `objective` names the vector.
        steps: How often `f` calls `lowbudget.progress`, so that a bad trial can be stopped early. It then
            costs only its share of one evaluation.
        min_steps: The first step at which a trial can be stopped.
        parallel: How many evaluations to keep in flight, each in a process of its own. What `f`
            changes there, such as a list of calls, is not seen in your process.
        executor: Any `concurrent.futures.Executor`, to evaluate in place of those processes.
        evaluation_timeout: End an evaluation after this time, as a failure. `f` then runs in another process.
        data: Evaluations that were made elsewhere, as a file or a DataFrame. They cost no budget.
        journal: A file that keeps each evaluation. Repeating the call goes on from it, after
            evaluating the best point once more to check that `f` is the same.
        reuse: Skip that check, and keep the journal's evaluations although `f` has changed.
        callback: Called with each new `Trial` or, if it takes two arguments, with the point and its value,
            which is NaN for a trial that was stopped. It can raise `StopIteration` to end the run.
        verbose: `True` prints each evaluation, and `False` nothing. By default, a terminal or a notebook
            shows a progress bar.
        max_errors: After so many failures in a row, find out whether `f` works at all. `None` lifts that.

    It leaves your random state, logging and thread counts as they were, and may be called in several
    threads. An optimizer from a library has NumPy's global generator to itself while it thinks, so a
    function that runs in another thread meanwhile should have a generator of its own.

    Raises:
        UsageError: The call is wrong. Nothing has been evaluated.
        KeyboardInterrupt: You pressed Ctrl-C. Its attribute `result` holds the evaluations so far, as does
            that of an error which ends the run, such as your callback's.

    Example:
        >>> result = lowbudget.minimize(lambda x: (x[0] - 1) ** 2 + (x[1] - 2) ** 2, [(0, 5)] * 2, budget=30)
        >>> result.x.round(1)
        array([1., 2.])
    """
    if not callable(f):
        raise UsageError(f"f must be a function, not {f!r}.")
    if budget is None and time_limit is None:
        raise UsageError("minimize needs a budget or a time_limit. Only a Campaign can do without one.")
    if max_errors is not None:
        limits.whole_number("max_errors", max_errors, 1, limits.MAX_BUDGET)
    caller = Caller(verbose, callback)
    space = Space.from_user(bounds, dim, x0, variables)
    goal = Goal.from_user(space, objective, maximize, constraints, noisy, steps, min_steps, residuals)
    require_callable(f, "f", space)
    room = 1 if parallel is None else parallel
    spec = CampaignSpec.from_user(space, goal, optimizer, options, budget, seed, room, time_limit)
    memory = Memory(earlier_data.read(data, space, goal), journal, reuse, Dependencies(f))
    evaluator = _evaluator(f, spec, executor, evaluation_timeout, notes_files=journal is not None)
    if executor and parallel is None:
        warnings.warn("The executor gets one evaluation at a time. For more, add parallel=N.", stacklevel=2)
    return run_campaign(spec, evaluator, caller, memory, max_errors)


def _evaluator(
    f: Callable[..., Any], spec: CampaignSpec, executor: object, timeout: object, notes_files: bool
) -> Evaluator:
    is_only_timed = spec.goal.needs_only_seconds(spec.space.keys)
    evaluate: Measure = partial(
        measure, partial(call, f, spec.space, may_be_silent=is_only_timed), goal=spec.goal
    )
    evaluate, steps = partial(with_its_files, evaluate) if notes_files else evaluate, spec.goal.steps
    if executor is None and timeout is None and spec.parallel == 1:
        return InThisThread(evaluate, steps, is_exposed=True)
    generators = Generators(f, spec.seed, noisy=True) if spec.goal.noisy else None
    portable = Portable(evaluate, f, generators)
    if executor is None:
        seconds = None if timeout is None else limits.seconds("evaluation_timeout", timeout)
        return Workers(portable, steps, spec.parallel, seconds)
    if not isinstance(executor, Executor):
        raise UsageError(f"executor must be a concurrent.futures.Executor, not {executor!r:.80}.")
    if timeout is not None:
        raise UsageError(
            "An executor's evaluations cannot be ended. Leave out executor, or evaluation_timeout."
        )
    return OnExecutor(executor, portable, steps, spec.parallel, is_exposed=True)
