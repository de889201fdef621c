"""What an optimizer sees of a problem: the only place that counts, bounds and records evaluations."""

import math
import time
from collections import Counter
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from lowbudget.core.frame import Frame
from lowbudget.core.measurement import Measure, Measurement
from lowbudget.core.space import Array
from lowbudget.core.trace import Trace

MAX_ERRORS = 10
"""By default, this many identical exceptions before any valid value end a run."""

# The stand-in while no valid value has been seen: bad, yet below the 5e20 at which nevergrad clips.
_BLIND_STAND_IN = 1e18
# Optimizers square values, so larger ones are compressed, in a way that keeps their order.
_HUGE = 1e100

Observer = Callable[[Array, Measurement], None]
"""Is shown each evaluation once that is recorded."""


class Stop(BaseException):
    """Ends an optimizer from inside its own loop. It is no `Exception`, so no library swallows it."""


class Objective:
    """The function to minimize, with its search space and its budget.

    A box is [-5, 5] in each variable, and points outside it are clipped. An unbounded problem has
    infinite bounds and a natural step of 1. A failed evaluation returns a finite stand-in that is
    worse than every value seen. A call beyond the budget ends the optimizer.
    """

    def __init__(
        self,
        frame: Frame,
        measure: Measure,
        trace: Trace,
        *,
        start_given: bool = False,
        deterministic: bool = False,
        noisy: bool = False,
        latest_tie_wins: bool = False,
        max_errors: int | None = MAX_ERRORS,
        observe: Observer | None = None,
    ) -> None:
        self._frame, self._measure, self._trace, self._observe = frame, measure, trace, observe
        self._start_given, self._latest_tie_wins, self._max_errors = start_given, latest_tie_wins, max_errors
        self._deterministic, self._noisy = deterministic, noisy
        self._shape = (frame.dim,)
        self._used, self._limit = 0, trace.budget
        self._best, self._worst = math.inf, -math.inf
        self._errors: Counter[str] = Counter()
        self.last_failed = False
        """Whether the latest value was a stand-in, for optimizers that model failures themselves."""
        self.interruption: BaseException | None = None
        """What ended the run from outside, such as Ctrl-C. The optimizer only ever sees `Stop`."""
        self.waited = 0.0
        """Seconds that the optimizer has spent waiting for values."""

    @property
    def dim(self) -> int:
        return self._frame.dim

    @property
    def bounded(self) -> bool:
        return self._frame.mapping != "none"

    @property
    def lower(self) -> Array:
        return self._frame.lower.copy()

    @property
    def upper(self) -> Array:
        return self._frame.upper.copy()

    @property
    def x0(self) -> Array:
        """The start: the centre, unless the user gave a point."""
        return self._frame.x0.copy()

    @property
    def start_given(self) -> bool:
        """Whether `x0` is the user's own. It is then evaluated first, asked for or not."""
        return self._start_given

    @property
    def deterministic(self) -> bool:
        """Whether a point is known to give the same value every time."""
        return self._deterministic

    @property
    def noisy(self) -> bool:
        """Whether it is known not to. Of a user's function, neither is known."""
        return self._noisy

    @property
    def budget(self) -> int:
        """The evaluations of the whole run. After a restart, plan with `remaining`."""
        return self._trace.budget

    @property
    def remaining(self) -> int:
        return self._limit - self._used

    @property
    def restarts(self) -> int:
        """How often the optimizer has been restarted in this run."""
        return self._trace.restarts

    def __call__(self, point: ArrayLike) -> float:
        if self._used >= self._limit:
            raise Stop
        z = np.asarray(point, dtype=float)
        if z.shape != self._shape:
            if z.size != self.dim:
                raise ValueError(f"a point must have {self.dim} coordinates, but its shape is {z.shape}")
            z = z.reshape(self._shape)
        x = self._frame.to_problem(z)
        if not math.isfinite(sum(x.tolist())) and not np.isfinite(x).all():  # the first is quicker
            raise ValueError("a point must have finite coordinates")
        if self._start_given and self._used == 0:
            value = self._evaluate(self._frame.to_problem(self._frame.x0))
            return value if np.allclose(z, self._frame.x0, rtol=0, atol=1e-12) else self(z)
        return self._evaluate(x)

    def _evaluate(self, x: Array) -> float:
        began = time.perf_counter()
        try:
            measurement = self._measure(x, self._used)
            loss = self._record(x, measurement)
            if self._observe:
                self._observe(x, measurement)
        except BaseException as error:
            self.interruption, self._limit = error, self._used
            raise Stop from None
        self.waited += time.perf_counter() - began
        return self._stand_in() if self.last_failed else _compressed(loss)

    def _record(self, x: Array, measurement: Measurement) -> float:
        loss = self._trace.sign * measurement.value
        self.last_failed = not math.isfinite(loss)
        is_best = not self.last_failed and (
            loss <= self._best if self._latest_tie_wins else loss < self._best
        )
        self._trace.append(self._used, x, measurement.value, measurement.seconds, is_best)
        self._used += 1
        if is_best:
            self._best = loss
        if self.last_failed:
            self._note_failure(measurement)
        elif loss > self._worst:
            self._worst = loss
        return loss

    def _note_failure(self, measurement: Measurement) -> None:
        self._errors[measurement.kind] += 1
        repeats = self._errors[measurement.kind]
        self._trace.note("failure", measurement.error, measurement.traceback if repeats == 1 else "")
        if measurement.kind and repeats == self._max_errors and self._best == math.inf:
            self._limit = self._used

    def _stand_in(self) -> float:
        if self._best == math.inf:
            return _BLIND_STAND_IN
        best, worst = _compressed(self._best), _compressed(self._worst)
        return worst + ((worst - best) / 2 or abs(worst) or 1.0)


def _compressed(loss: float) -> float:
    if -_HUGE <= loss <= _HUGE:
        return loss
    return math.copysign(_HUGE * (1 + math.log(abs(loss) / _HUGE)), loss)
