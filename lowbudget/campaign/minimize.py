"""`lowbudget.minimize`: one campaign on the caller's function."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from lowbudget.campaign.campaign import Campaign
from lowbudget.campaign.continuing import open_journal, watcher_for
from lowbudget.campaign.evaluating import Evaluator
from lowbudget.campaign.processes import Portable, in_processes
from lowbudget.campaign.result import Result
from lowbudget.campaign.spec import DEFAULT_OPTIMIZER, CampaignSpec
from lowbudget.core import limits
from lowbudget.core.errors import UsageError
from lowbudget.core.goal import Goal
from lowbudget.core.history import Trial
from lowbudget.core.measurement import Measure, measure
from lowbudget.core.record import Ending
from lowbudget.core.space import Space
from lowbudget.core.wording import counted, evaluation_line, point_text
from lowbudget.problems.function import call, require_callable
from lowbudget.tables import earlier_data
from lowbudget.usercode import loading
from lowbudget.watching.files import with_its_files
from lowbudget.watching.reach import fingerprint_of
from lowbudget.watching.watcher import NotingItsChanges

Callback = Callable[[Any, float], object]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `minimize`. `result` holds the evaluations made until then."""

    def __init__(self, result: Result) -> None:
        best = (
            "none"
            if result.params is None
            else f"{result.fun} at {point_text(result.params.values(), result.names and list(result.params))}"
        )
        super().__init__(f"after {result.nfev} evaluations. The best so far: {best}")
        self.result = result


def minimize(
    f: Callable[..., Any],
    bounds: Any = None,
    *,
    variables: Mapping[str, Any] | None = None,
    dim: int | None = None,
    x0: Any = None,
    budget: int | str = "10d",
    optimizer: str | Callable[..., object] = DEFAULT_OPTIMIZER,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
    objective: str | None = None,
    maximize: bool = False,
    constraints: Sequence[str] = (),
    noisy: bool = False,
    parallel: int = 1,
    executor: Executor | None = None,
    data: Any = None,
    journal: str | Path | None = None,
    reuse: bool = False,
    callback: Callback | None = None,
    verbose: bool = False,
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
        optimizer: A name from `lowbudget list`, or a function `search(objective, rng, **options)`.
        options: The optimizer's options.
        seed: The same seed gives the same points.
        objective: The output to optimize, if `f` returns several.
        maximize: Look for the largest value instead.
        constraints: Inequalities such as `"power <= 5"`. Those on variables alone may also be linear
            equalities, or compare choices, and be joined by `and`, `or` and `not`.
        noisy: Whether a point gives another value each time. Without it, no point is paid for twice.
        parallel: How many evaluations to keep in flight, each in a process of its own. What `f`
            changes there, such as a list of calls, is not seen in your process.
        executor: Any `concurrent.futures.Executor`, to evaluate in place of those processes.
        data: Evaluations that were made elsewhere, as a file or a DataFrame. They cost no budget.
        journal: A file that keeps each evaluation. Repeating the call goes on from it.
        reuse: Keep the journal's evaluations although `f` has changed.
        callback: Called with each new point and its value. With `variables`, the point is a dict. It can
            raise `StopIteration` to end the run.
        verbose: Print each evaluation.
        max_errors: After so many failures in a row, find out whether `f` works at all. `None` lifts that.

    It leaves your random state, logging and thread counts as they were, and may be called in several
    threads. An optimizer from a library has NumPy's global generator to itself while it thinks, so a
    function that runs in another thread meanwhile should have a generator of its own.

    Raises:
        UsageError: The call is wrong. Nothing has been evaluated.
        KeyboardInterrupt: You pressed Ctrl-C. Its attribute `result` holds the evaluations so far.

    Example:
        >>> result = lowbudget.minimize(lambda x: (x[0] - 1) ** 2 + (x[1] - 2) ** 2, [(0, 5)] * 2, budget=30)
        >>> result.x.round(1)
        array([1., 2.])
    """
    if not callable(f):
        raise UsageError(f"f must be a function, not {f!r}.")
    if not (callback is None or callable(callback)):
        raise UsageError(f"callback must be a function of a point and its value, not {callback!r:.80}.")
    if budget is None:
        raise UsageError("minimize needs a budget. Only a Campaign can do without one.")
    if not isinstance(executor, Executor | None):
        raise UsageError(f"executor must be a concurrent.futures.Executor, not {executor!r:.80}.")
    if max_errors is not None:
        limits.whole_number("max_errors", max_errors, 1, limits.MAX_BUDGET)
    space = Space.from_user(bounds, dim, x0, variables)
    goal = Goal.from_user(space, objective, maximize, constraints, noisy)
    require_callable(f, "f", space)
    spec = CampaignSpec.from_user(space, goal, optimizer, options, budget, seed, parallel)
    rows = earlier_data.read(data, space, goal)
    with ExitStack() as stack:
        evaluate: Measure = partial(measure, partial(call, f, space))
        evaluate = partial(with_its_files, evaluate) if journal else evaluate
        if executor or spec.parallel > 1:
            evaluate = NotingItsChanges(evaluate, f) if journal else evaluate
            evaluate = portable = Portable(evaluate, loading.own_module(f))
            if executor is None:
                evaluate, executor = stack.enter_context(in_processes(portable, spec.parallel))
        opened = stack.enter_context(open_journal(journal, spec, f, reuse))
        campaign = Campaign.of(spec, opened)
        earlier_data.warn_of(campaign.take_over(rows))
        observe = partial(_observe, spec, callback, verbose) if callback or verbose else None
        watcher = watcher_for(opened, reuse, values=lambda: fingerprint_of(f).values) if opened else None
        return run(Evaluator(campaign, evaluate, executor, max_errors, watcher, observe), verbose)


def run(evaluator: Evaluator, verbose: bool) -> Result:
    """Spend the budget. Ctrl-C raises `Interrupted`, with the result so far."""
    campaign = evaluator.campaign
    paid, has_work = len(campaign.history.told), bool(campaign.remaining or campaign.history.pending)
    if verbose and paid:
        print(f"Going on from {counted(paid, 'evaluation')}, which are not paid for again.", flush=True)
    try:
        ending = evaluator.run()
    except KeyboardInterrupt:
        raise Interrupted(campaign.result(Ending("failed", "Interrupted."))) from None
    result = campaign.result(
        ending if has_work else Ending("done", "The budget is spent. Raise it to go on.")
    )
    campaign.conclude(ending, evaluator.refunds)
    return result


def _observe(spec: CampaignSpec, callback: Callback | None, verbose: bool, trial: Trial) -> None:
    if verbose:
        print(evaluation_line(trial, spec.budget or 0, spec.goal.constraints), flush=True)
    if callback:
        callback(trial.params if spec.space.by_name else trial.x.copy(), trial.value)
