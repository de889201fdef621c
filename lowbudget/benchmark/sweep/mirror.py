"""A copy of a worker's progress in memory that outlives the worker."""

import ctypes
import math
import time
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from lowbudget.components.spec import RunSpec
from lowbudget.core.history import History
from lowbudget.core.measurement import Measurement
from lowbudget.core.trial import Trial


class State(ctypes.Structure):
    """The head of the memory. It is all zeros until a run has begun."""

    _fields_ = (
        ("began", ctypes.c_double),  # when imports were over, by the monotonic clock
        ("threads", ctypes.c_int64),
        ("optimum", ctypes.c_double),  # NaN if it is not known
        ("count", ctypes.c_int64),
        ("is_evaluating", ctypes.c_bool),  # a user's function, in the worker itself, so a crash is its own
    )


def bytes_for(spec: RunSpec) -> int:
    return ctypes.sizeof(State) + 8 * sum(_sizes(spec))


def _sizes(spec: RunSpec) -> tuple[int, int, int, int, int]:
    """The numbers for the values, the seconds, the steps, the outputs and the points.

    A user's problem has a journal. With steps, the budget can pay for a trial at each of them.
    """
    problem = spec.problem.component
    count = 0 if problem.expensive else spec.budget * (problem.goal.steps or 1)
    steps, points = count if problem.goal.steps else 0, count if spec.with_points else 2
    return count, count, steps, count * len(_outputs(spec)), points * (spec.dim + 1)


def _outputs(spec: RunSpec) -> list[str]:
    """Those that decide a trial's value, and whether it is feasible."""
    problem = spec.problem.component
    return [] if problem.expensive else problem.goal.needed_outputs(problem.space.keys)


class Mirror:
    """An evaluation counts only once it is wholly written, so the sweep can read it after any kill."""

    def __init__(self, spec: RunSpec, buffer: memoryview) -> None:
        self.state, sizes = State.from_buffer(buffer), _sizes(spec)
        data = np.frombuffer(buffer, float, sum(sizes), ctypes.sizeof(State))
        _, _, steps, outputs, points = (data[start:end] for start, end in pairwise([0, *accumulate(sizes)]))
        self._spec, self._with_points, self._slot = spec, spec.with_points, 0
        self._numbers: Any = data.data  # a memoryview sets one number much faster than an array does
        self._seconds_at = sizes[0]
        self._steps = steps
        """Those that each trial reported, negated if it was stopped. Empty if the problem has none."""
        self._names = _outputs(spec)
        self._outputs = outputs.reshape(sizes[0], len(self._names))
        # A row is an index and a point. Two for the best are written in turn, so a kill spoils only one.
        self._rows = points.reshape(-1, spec.dim + 1)
        self._points = self._rows[:, 1:]

    def begin(self, optimum: float | None, threads: int = 1) -> None:
        self._rows[:2, 0] = -1  # An earlier run has left its own.
        self.state.optimum = math.nan if optimum is None else optimum
        self.state.threads, self.state.began = threads, time.monotonic()

    def append(self, trial: Trial, seconds: float, is_best: bool) -> None:
        index, numbers = trial.index, self._numbers
        if self._with_points:
            self._points[index] = trial.x
        elif is_best:
            self._slot = 1 - self._slot
            self._rows[self._slot, 0], self._points[self._slot] = index, trial.x
        if self._names:
            outputs = trial.outputs
            self._outputs[index] = [outputs.get(name, math.nan) for name in self._names]
        if len(self._steps) and (made := trial.measurement):
            self._steps[index] = -made.steps if made.is_stopped else made.steps
        numbers[index], numbers[self._seconds_at + index] = trial.value, seconds
        self.state.count = index + 1

    def history(self, errors: dict[int, str]) -> History:
        """`errors` has the causes of the failed evaluations, by index."""
        problem, numbers = self._spec.problem.component, self._numbers
        history, nowhere = History(problem.space, problem.goal), np.empty(0)
        kept = {int(row[0]): row[1:] for row in self._rows[:2]}
        for index in range(self.state.count):
            x = self._points[index] if self._with_points else kept.get(index, nowhere)
            outputs = dict(zip(self._names, self._outputs[index].tolist(), strict=True)) or None
            made = Measurement(
                numbers[index], numbers[self._seconds_at + index], outputs, errors.get(index, "")
            )
            if len(self._steps):
                made.steps, made.is_stopped = int(abs(self._steps[index])), bool(self._steps[index] < 0)
            history.put(Trial(index + 1, x.copy(), problem.space, state="done", measurement=made))
        return history

    @property
    def optimum(self) -> float | None:
        return None if math.isnan(self.state.optimum) or not self.state.began else self.state.optimum
