"""A copy of a worker's progress in memory that outlives the worker."""

import math
from typing import Any

import numpy as np

from lowbudget.components.spec import RunSpec
from lowbudget.core.history import History
from lowbudget.core.measurement import Measurement
from lowbudget.core.trial import Trial

_COUNT, _OPTIMUM, _IS_EVALUATING, _HEADER = range(4)


def bytes_for(spec: RunSpec) -> int:
    return 8 * (_HEADER + sum(_sizes(spec)))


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
        data, sizes = np.frombuffer(buffer, count=bytes_for(spec) // 8), _sizes(spec)
        _, _, steps, outputs, points = np.split(data[_HEADER:], np.cumsum(sizes[:-1]))
        self._spec, self._with_points, self._slot = spec, spec.with_points, 0
        self._numbers: Any = data.data  # a memoryview sets one number much faster than an array does
        self._seconds_at = _HEADER + sizes[0]
        self._steps = steps
        """Those that each trial reported, negated if it was stopped. Empty if the problem has none."""
        self._names = _outputs(spec)
        self._outputs = outputs.reshape(sizes[0], len(self._names))
        # A row is an index and a point. Two for the best are written in turn, so a kill spoils only one.
        self._rows = points.reshape(-1, spec.dim + 1)
        self._points = self._rows[:, 1:]

    def clear(self) -> None:
        """Forget what an earlier run left in the buffer."""
        self._numbers[_COUNT], self.is_evaluating, self.optimum = 0.0, False, None
        self._rows[:2, 0] = -1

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
        numbers[_HEADER + index], numbers[self._seconds_at + index] = trial.value, seconds
        numbers[_COUNT] = index + 1.0

    def history(self, errors: dict[int, str]) -> History:
        """`errors` has the causes of the failed evaluations, by index."""
        problem, numbers = self._spec.problem.component, self._numbers
        history, nowhere = History(problem.space, problem.goal), np.empty(0)
        kept = {int(row[0]): row[1:] for row in self._rows[:2]}
        for index in range(int(numbers[_COUNT])):
            x = self._points[index] if self._with_points else kept.get(index, nowhere)
            outputs = dict(zip(self._names, self._outputs[index].tolist(), strict=True)) or None
            made = Measurement(
                numbers[_HEADER + index], numbers[self._seconds_at + index], outputs, errors.get(index, "")
            )
            if len(self._steps):
                made.steps, made.is_stopped = int(abs(self._steps[index])), bool(self._steps[index] < 0)
            history.put(Trial(index + 1, x.copy(), problem.space, state="done", measurement=made))
        return history

    @property
    def optimum(self) -> float | None:
        return None if math.isnan(self._numbers[_OPTIMUM]) else self._numbers[_OPTIMUM]

    @optimum.setter
    def optimum(self, value: float | None) -> None:
        self._numbers[_OPTIMUM] = math.nan if value is None else float(value)

    @property
    def is_evaluating(self) -> bool:
        """Whether a user's function is running in the worker itself, so that a crash is that function's."""
        return bool(self._numbers[_IS_EVALUATING])

    @is_evaluating.setter
    def is_evaluating(self, value: bool) -> None:
        self._numbers[_IS_EVALUATING] = float(value)
