"""What an optimizer sees of a problem: its coordinates, the budget, and the loss of each trial."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lowbudget.core.history import History
from lowbudget.core.limits import HUGE
from lowbudget.core.region import Region
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial

# The stand-in while no valid value has been seen: bad, yet below the 5e20 at which nevergrad clips.
_BLIND_STAND_IN = 1e18
# The least loss of a point while none is feasible, far above most objectives and far below the stand-in.
_BLIND_PENALTY = 1e12


class Stop(BaseException):
    """Ends an optimizer from inside its own loop. It is no `Exception`, so no library swallows it."""


class Outcome(NamedTuple):
    """A trial for an optimizer that handles constraints itself. All of its numbers are finite."""

    loss: float
    """The objective alone, with no penalty. Lower is better."""
    excess: Array
    """One number for each constraint, above zero if that is broken. Those on outputs come first."""


class View:
    """A history in an optimizer's coordinates.

    A box is [-5, 5] in each coordinate, and points outside it are clipped. An unbounded problem has
    infinite bounds and a natural step of 1.
    """

    def __init__(self, history: History, region: Region, budget: int, parallel: int = 1) -> None:
        self.history, self.region, self.encoding = history, region, region.encoding
        self.budget = budget
        """The evaluations of the whole run. After a restart, plan with `remaining`."""
        self.parallel = parallel
        """How many evaluations run at once, as far as that is known."""
        self._x0 = self.encoding.x0

    @property
    def dim(self) -> int:
        """The number of coordinates of a point."""
        return self.encoding.dim

    @property
    def bounded(self) -> bool:
        """Whether the problem is a box, which is then [-5, 5] in each coordinate."""
        return self.encoding.mapping != "none"

    @property
    def lower(self) -> Array:
        """The lower bounds, which are infinite without a box. A point outside is clipped."""
        return self.encoding.lower.copy()

    @property
    def upper(self) -> Array:
        """The upper bounds."""
        return self.encoding.upper.copy()

    @property
    def x0(self) -> Array:
        """The start, which is the centre unless the user gave a point."""
        return self._x0.copy()

    @property
    def deterministic(self) -> bool:
        """Whether a point is known to give the same value every time."""
        return self.history.goal.deterministic

    @property
    def noisy(self) -> bool:
        """Whether the user, or a benchmark, has said that it does not."""
        return self.history.goal.noisy

    @property
    def remaining(self) -> int:
        """The evaluations that are left."""
        return self.budget - self.history.spent

    def points(self, trials: Sequence[Trial]) -> Array:
        """A row for each trial. One that the space does not allow may lie outside the bounds."""
        return self.encoding.from_problem(
            np.reshape([trial.x for trial in trials], (-1, self.history.space.dim))
        )

    def is_on(self, point: ArrayLike) -> NDArray[np.bool_]:
        """For each coordinate, whether the conditions leave its variable on at a point."""
        return self.encoding.is_on(np.asarray(point, float).reshape(1, self.dim))[0]

    def repaired(self, point: ArrayLike) -> Array:
        """The point that would be evaluated in its place: on its steps, and within the known constraints."""
        return self.encoding.from_problem(self.region.locate(np.asarray(point, float).reshape(self.dim)))

    def loss(self, trial: Trial) -> float:
        """One finite number, lower being better.

        An infeasible trial ranks after all feasible ones, by its violation. A failed one gets a
        stand-in that is worse than both. A stopped one is no better than the worst that is feasible.
        """
        history = self.history
        if trial.state == "done" and not trial.violation:
            return _compressed(history.sign * trial.value)
        if trial.state == "stopped" and history.least < math.inf:
            return _compressed(max(history.worst, history.sign * trial.value))
        broken = math.log1p(min(trial.violation, HUGE)) if trial.state == "done" else None
        if history.best is None:
            return _BLIND_STAND_IN if broken is None else _BLIND_PENALTY * (1 + broken)
        best, worst = _compressed(history.least), _compressed(history.worst)
        return worst + _penalty(best, worst) * (1 if broken is None else 0.1 + 0.9 * broken / (1 + broken))

    def losses(self, trial: Trial) -> Array:
        """A finite number for each objective, feasible or not. A failed trial is worse than all others."""
        history = self.history
        done = [trial] if trial.state == "done" else [each for each in history if each.state == "done"]
        if not done:
            return np.full(len(history.goal.targets), _BLIND_STAND_IN)
        columns = [list(map(_compressed, column)) for column in history.losses(done).T.tolist()]
        is_worse = trial.state != "done"
        return np.array([max(each) + is_worse * _penalty(min(each), max(each)) for each in columns])

    def residuals(self, trial: Trial) -> Array | None:
        """Those of a fit. Over 1,000 are condensed to fewer, with the same sum of squares.

        It is `None` if the trial has failed, or has only a value.
        """
        has_them = self.history.goal.residuals and trial.state == "done"
        return trial.fit.short.copy() if has_them and trial.fit else None

    def outcome(self, trial: Trial, asked: Array | None = None) -> Outcome:
        """The loss and the constraints, apart. What a failed trial lacks is as bad as the worst seen.

        A point that breaks a constraint on the variables is moved before it is evaluated. Given the
        point that was `asked` for, those constraints are the ones of that point.
        """
        history, goal = self.history, self.history.goal
        if not goal.constraints:
            return Outcome(self.loss(trial), np.empty(0))
        excess = np.array(trial.excesses or [math.nan] * len(goal.constraints))
        if asked is not None and goal.on_variables:
            excess[len(goal.on_outputs) :] = self.region.excess(self.encoding.to_problem(asked))
        loss = _compressed(history.sign * trial.value) if trial.state == "done" else _BLIND_STAND_IN
        if trial.state != "done" or not np.isfinite(excess).all():
            done = [each for each in history if each.state == "done"]
            seen = np.reshape([each.excesses for each in done], (-1, len(excess)))
            worst = seen.max(axis=0, initial=0, where=np.isfinite(seen))
            stand_in = np.where(excess < 0, -1, np.where(worst > 0, worst, 1))
            excess = np.where(np.isfinite(excess), excess, stand_in)
            if trial.state != "done" and done:
                losses = [_compressed(history.sign * each.value) for each in done]
                loss = max(losses) + _penalty(min(losses), max(losses))
        return Outcome(loss, excess.clip(-HUGE, HUGE))


class Objective(View):
    """The function to minimize, for an optimizer that has a loop of its own.

    `objective(x)` gives the value at a point. A failed evaluation returns a finite stand-in that is worse
    than every value seen, and a call beyond the budget ends the optimizer. If your function returns or
    raises early, it is called again with a new `rng`. `history` has every trial so far.

    Example:
        >>> def search(objective, rng):
        ...     while objective.remaining:
        ...         objective(rng.uniform(objective.lower, objective.upper))
        >>> lowbudget.minimize(sum, [(0, 1)] * 2, optimizer=search, budget=10).nfev
        10
    """

    def __init__(self, view: View, ask: Callable[[Array], Trial], start: Trial | None = None) -> None:
        """`ask` gives the trial at a point. With a `start`, the run begins there on what is left."""
        budget = view.budget if start is None else view.remaining
        super().__init__(view.history, view.region, budget, view.parallel)
        self._ask, self._limit, self._shape = ask, view.budget, (self.dim,)
        given = start.x if start else None if len(self.history) else self.history.space.x0
        self._start = None if given is None else np.array(given)
        self._x0 = self._x0 if start is None else self.points([start])[0].clip(self.lower, self.upper)
        self.calls = 0
        self.restarts = 0
        """How often the optimizer has been restarted in this run."""
        self.last_failed = False
        """Whether the latest value was a stand-in, for optimizers that model failures themselves."""
        self.verdict: Callable[[Trial, int], bool] = lambda trial, step: False
        """Whether to stop a trial at a step, by the rule that the loop has given to `stop_by`."""

    @property
    def start_given(self) -> bool:
        """Whether `x0` is the user's own, or the best of earlier points. It is then evaluated first."""
        return self._start is not None

    @property
    def remaining(self) -> int:
        """The evaluations that are left."""
        return max(0, self._limit - self.history.spent)

    def stop_by(self, rule: Callable[[Trial, int], bool]) -> None:
        """For a loop whose own state alone can tell which trials to stop."""
        self.verdict = rule

    def close(self) -> None:
        """Leave no budget, so that the optimizer ends."""
        self._limit = 0

    def __call__(self, point: ArrayLike) -> float:
        return self.loss(self._told(point))

    def constrained(self, point: ArrayLike) -> Outcome:
        """Evaluate a point, and give its loss and its constraints apart."""
        return self.outcome(self._told(point), np.reshape(point, self._shape))

    def _told(self, point: ArrayLike) -> Trial:
        trial = self.submit(point)
        if trial.state == "pending":
            raise RuntimeError("the point has no value yet. To take batches, use objective.submit(point)")
        self.last_failed = trial.state == "failed"
        return trial

    def submit(self, point: ArrayLike) -> Trial:
        """The trial at a point. It may still be pending, but only if the optimizer takes batches.

        Its value then arrives in `history`, under its id, by the time that a later call returns.
        """
        if self.history.spent >= self._limit:
            raise Stop
        z = np.asarray(point, dtype=float)
        if z.shape != self._shape:
            if z.size != self.dim:
                raise ValueError(f"a point must have {self.dim} coordinates, but its shape is {z.shape}")
            z = z.reshape(self._shape)
        # Python's sum is quicker than NumPy's own test.
        if not math.isfinite(sum(z.tolist())) and not np.isfinite(z.clip(self.lower, self.upper)).all():
            raise ValueError("a point must have finite coordinates")
        if self._start is not None and np.allclose(z, self._x0, rtol=0, atol=1e-12 * (not self.calls)):
            return self._evaluate(self._start.copy())
        if self._start is not None and not self.calls:
            self._evaluate(self._start.copy())
            return self.submit(z)
        self.calls += 1
        return self._ask(self.region.locate(z))

    def _evaluate(self, x: Array) -> Trial:
        self.calls += 1
        return self._ask(x)


def _penalty(best: float, worst: float) -> float:
    return (worst - best) / 2 or abs(worst) or 1.0


def _compressed(loss: float) -> float:
    if -HUGE <= loss <= HUGE:
        return loss
    return math.copysign(HUGE * (1 + math.log(abs(loss) / HUGE)), loss)
