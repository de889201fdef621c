"""`scout` as a method of `scipy.optimize.minimize`."""

import inspect
import math
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, NonlinearConstraint, OptimizeResult, OptimizeWarning
from scipy.sparse import csr_array

from lowbudget.campaign.engine import Engine
from lowbudget.campaign.running import Audience, Memory, run_campaign
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.core import limits
from lowbudget.core.constraints import Constraint, Equality
from lowbudget.core.errors import EvaluationError, UsageError
from lowbudget.core.goal import Goal
from lowbudget.core.measurement import as_number, measure
from lowbudget.core.region import Region
from lowbudget.core.space import Array, Space
from lowbudget.core.terms import Term, weighted_sum
from lowbudget.core.trial import Trial
from lowbudget.core.variables import is_number
from lowbudget.core.wording import evaluation_line
from lowbudget.evaluators.base import InThisThread

_SPENT, _FAILED, _INFEASIBLE, _STOPPED = 0, 1, 2, 99
"""Values of `status`. The last is SciPy's own for a callback that ends the run."""


def scout(
    fun: Callable[..., Any],
    x0: Any,
    args: tuple[Any, ...] = (),
    *,
    bounds: Any = None,
    constraints: Any = (),
    callback: Callable[..., object] | None = None,
    maxfev: float | None = None,
    maxfun: float | None = None,
    maxiter: float | None = None,
    seed: Any = 0,
    rng: Any = None,
    disp: bool = False,
    **unused: Any,
) -> OptimizeResult:
    """A `method` for `scipy.optimize.minimize`, which evaluates the points of `lowbudget.minimize`.

    An exception in your function counts as a failed evaluation, as NaN does. `jac`, `hess`, `tol` and
    other options get an `OptimizeWarning`, since `scout` has no use for them.

    Args:
        bounds: Pairs or a `Bounds`, whose ends may be `None` or infinite. No point outside is evaluated.
        constraints: Your function is never called where a `LinearConstraint` is broken, or a
            `NonlinearConstraint` with `keep_feasible=True`, which is called often and should be cheap.
            Any other inequality is called once for each point, so it may be costly. An equality must be
            a `LinearConstraint`, on variables with two finite bounds.
        callback: Gets the best point so far after each evaluation, in either of SciPy's forms.
        maxfev: The evaluations to spend, all of which are made. The default is ten for each variable, which
            an infinite one gets too, since `scout` has no test of convergence.
        maxfun: The same, as some of SciPy's methods call it.
        maxiter: The same, since an iteration is one evaluation. The least of the three counts.
        seed: The same seed gives the same points. It may be a NumPy generator, or `None` for new points.
        rng: The same, by SciPy's newer name.
        disp: Print each evaluation.

    Returns:
        An `OptimizeResult` with `x`, `fun`, `nfev`, `nit`, `message`, and the largest violation `maxcv`.
        Its `status` is 0 for success, 1 if the function gave no valid value or stopped working, 2 if no
        point was feasible (`x` is then the nearest miss), and 99 if the callback raised `StopIteration`.

    Example:
        >>> from scipy.optimize import minimize
        >>> from lowbudget.integrations.scipy import scout
        >>> minimize(lambda x: (x[0] - 1) ** 2, x0=[3], bounds=[(0, 5)], method=scout).x.round(1)
        array([1.])
    """
    if ignored := [name for name, value in unused.items() if value is not None]:
        warnings.warn(f"scout does not use {', '.join(ignored)}.", OptimizeWarning, stacklevel=3)
    given = {
        key: n for key, n in {"maxfev": maxfev, "maxfun": maxfun, "maxiter": maxiter}.items() if n is not None
    }
    budgets = [_count(key, n) for key, n in given.items() if n != math.inf]
    seed = _seed(seed if rng is None else rng)
    space = _space(bounds, np.asarray(x0, float))
    rows = [row for number, each in enumerate(_listed(constraints)) for row in _rows(each, number, space)]
    kept = tuple(each for row in rows if row.is_kept for each in row.on_variables(space))
    paid = [row for row in rows if not row.is_kept]
    goal = Goal("fun", on_variables=kept, on_outputs=tuple(each for row in paid for each in row.on_output()))
    budget = min(budgets, default="10d")
    spec = CampaignSpec.from_user(_with_allowed_start(space, kept), goal, "scout", None, budget, seed)

    def outputs(x: Array, _index: int) -> dict[str, float]:
        if (value := as_number(returned := fun(x.copy(), *args))) is None:
            raise EvaluationError(f"the value {returned!r:.200} is not one number")
        return {"fun": value} | {row.name: row.value(*x.tolist()) for row in paid}

    progress = _Progress(paid, callback, disp)
    result = run_campaign(spec, InThisThread(partial(measure, outputs), None), progress, Memory())
    is_infeasible = progress.engine.history.best is None and progress.engine.history.nearest_miss is not None
    status = _STOPPED if progress.stopped else _SPENT if result.success else _FAILED
    status = _INFEASIBLE if status == _FAILED and is_infeasible else status
    message = result.message
    if given and not budgets and status == _SPENT:
        message += " With no finite limit, it is ten evaluations for each variable. Give maxfev for more."
    return OptimizeResult(progress.so_far(), success=status == _SPENT, status=status, message=message)


def _count(key: str, limit: Any) -> int:
    """SciPy's methods take any number as a limit, and seldom reach it."""
    if is_number(limit) and limit > limits.MAX_BUDGET:
        raise UsageError(
            f"{key}={limit} is past the limit of {limits.MAX_BUDGET:,}. scout makes every evaluation that it "
            "may, so give the number that you can afford."
        )
    is_fraction = isinstance(limit, float) and math.isfinite(limit)
    return limits.whole_number(key, math.floor(limit) if is_fraction else limit, 1, limits.MAX_BUDGET)


def _seed(given: Any) -> Any:
    """A whole number stays as it is, so that the points are those of `lowbudget.minimize`."""
    if is_number(given):
        return given
    try:
        generator = given if isinstance(given, np.random.RandomState) else np.random.default_rng(given)
        return int(generator.random() * limits.MAX_SEED)
    except (TypeError, ValueError):
        raise UsageError(
            f"seed must be a whole number, a NumPy generator or None, not {given!r:.80}."
        ) from None


@dataclass(frozen=True)
class _Row:
    """One component of a constraint: `low <= value(*x) <= high`."""

    name: str
    value: Callable[..., float]
    low: float
    high: float
    is_kept: bool
    """Whether `fun` is never called where it is broken."""
    weights: tuple[float, ...] = ()
    """Those of a linear one, which is judged in decimals."""

    def on_variables(self, space: Space) -> Iterator[Constraint]:
        term = weighted_sum(self.weights, space.keys) if self.weights else (self.value, *space.keys)
        if self.low < self.high:
            return self._sides(term, space.keys)
        sides = Constraint(f"{self.name} == {self.low:g}", term, self.low, False, space.keys)
        return iter([Equality.of(sides, has_reals=True)])

    def on_output(self) -> Iterator[Constraint]:
        return self._sides(self.name, (self.name,))

    def _sides(self, term: Term, names: tuple[str, ...]) -> Iterator[Constraint]:
        if self.low > -math.inf:
            yield Constraint(f"{self.name} >= {self.low:g}", self.low, term, False, names)
        if self.high < math.inf:
            yield Constraint(f"{self.name} <= {self.high:g}", term, self.high, False, names)

    def violation(self, trial: Trial) -> float:
        value = trial.outputs[self.name]
        return 0.0 if self.low <= value <= self.high else abs(value - min(max(value, self.low), self.high))


def _listed(constraints: Any) -> Sequence[Any]:
    is_single = isinstance(constraints, Mapping | LinearConstraint | NonlinearConstraint)
    return [constraints] if is_single else list(() if constraints is None else constraints)


def _rows(given: Any, number: int, space: Space) -> Iterator[_Row]:
    label = f"constraints[{number}]"
    function, low, high, is_kept = _parts(given, label, space.dim)

    @lru_cache(maxsize=1)  # One call serves all its rows.
    def values(*x: float) -> list[float]:
        return np.ravel(function(np.array(x))).astype(float).tolist()

    def value(index: int, *x: float) -> float:
        return values(*x)[index]

    size = len(values(*space.x0 or ()))
    try:
        ends = [np.broadcast_to(np.asarray(each, float), size).tolist() for each in (low, high, is_kept)]
    except ValueError:
        raise UsageError(f"{label} gives {size} values, which its lb and ub do not fit.") from None
    for index, (least, most, is_row_kept) in enumerate(zip(*ends, strict=True)):
        if least == most and not isinstance(given, LinearConstraint):
            raise UsageError(
                f"{label} is an equality, which a search can keep only as a LinearConstraint. Work one "
                "variable out from the others in your function, or allow a tolerance between lb and ub."
            )
        if not least <= most or math.inf in (least, -most):
            raise UsageError(f"{label} can never hold: lb is {least}, and ub is {most}.")
        name = f"{label}[{index}]" if size > 1 else label
        weights = (
            tuple(csr_array(given.A)[[index]].toarray()[0].tolist())
            if isinstance(given, LinearConstraint)
            else ()
        )
        yield _Row(name, partial(value, index), least, most, bool(is_row_kept), weights)


def _parts(given: Any, label: str, dim: int) -> tuple[Callable[[Array], Any], Any, Any, Any]:
    """Its function, its two ends, and whether it is kept at every point. A linear one is free to test."""
    if isinstance(given, LinearConstraint):
        if given.A.shape[1] != dim:
            raise UsageError(f"{label} has {given.A.shape[1]} columns, but x0 has {dim} values.")
        return given.A.dot, given.lb, given.ub, True
    if isinstance(given, NonlinearConstraint):
        return given.fun, given.lb, given.ub, given.keep_feasible
    kind = str(given.get("type")).lower() if isinstance(given, Mapping) and "fun" in given else None
    if kind not in ("ineq", "eq"):
        raise UsageError(
            f"{label} must be a LinearConstraint, a NonlinearConstraint, or a dict with a 'fun' and the "
            f"'type' 'ineq', not {given!r:.80}."
        )
    return lambda x: given["fun"](x, *given.get("args", ())), 0.0, 0.0 if kind == "eq" else math.inf, False


def _space(bounds: Any, x0: Array) -> Space:
    """As SciPy's own methods do, it takes one pair for all variables, and a start outside the bounds."""
    if bounds is None:
        return Space.from_user(x0=x0)
    if not isinstance(bounds, Bounds):
        try:
            ends = np.array([(low, high) for low, high in bounds], float).T  # `None` becomes NaN
        except (TypeError, ValueError):
            raise UsageError(f"bounds must be Bounds or (min, max) pairs, not {bounds!r:.80}.") from None
        bounds = Bounds(*np.where(np.isnan(ends), [[-math.inf], [math.inf]], ends))
    if len(bounds.lb) not in (1, len(x0)):
        raise UsageError(f"x0 has {len(x0)} values, but there are bounds for {len(bounds.lb)}.")
    start = x0.clip(bounds.lb, bounds.ub)
    space = Space.from_user(bounds, x0=start)
    if (start != x0).any():
        warnings.warn("x0 lies outside the bounds, and was moved onto them.", OptimizeWarning, stacklevel=4)
    return space


def _with_allowed_start(space: Space, kept: tuple[Constraint, ...]) -> Space:
    start = space.named(space.x0 or ())
    if not any(constraint.violation(start) for constraint in kept):
        return space
    region = Region.of(replace(space, x0=None), kept)
    allowed = region.locate(region.encoding.from_problem(np.array(space.x0)))
    return replace(space, x0=tuple(allowed.tolist()))


@dataclass
class _Progress(Audience):
    """Shows the best point so far in SciPy's terms."""

    rows: list[_Row]
    callback: Callable[..., object] | None
    disp: bool
    calls: int = 0
    stopped: bool = False

    def started(self, engine: Engine) -> None:
        self.engine = engine

    def so_far(self) -> OptimizeResult:
        history = self.engine.history
        x, value, maxcv = history.space.x0, math.nan, math.nan
        if leader := history.leader:
            x, value = tuple(leader.x), leader.value
            maxcv = float(np.max([0.0, *(row.violation(leader) for row in self.rows)]))
        return OptimizeResult(x=np.array(x), fun=value, maxcv=maxcv, nfev=self.calls, nit=self.calls)

    def told(self, trial: Trial) -> None:
        self.calls += 1
        if self.disp:
            spec = self.engine.spec
            print(evaluation_line(trial, spec.budget.evaluations or 0, spec.goal.constraints), flush=True)
        if self.callback is None:
            return
        try:
            if set(inspect.signature(self.callback).parameters) == {"intermediate_result"}:
                self.callback(intermediate_result=self.so_far())
            else:
                self.callback(self.so_far().x)
        except StopIteration:
            self.stopped = True
            raise
