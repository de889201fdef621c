"""The evaluations of one run, in memory that can outlive the process that makes them."""

import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from lowbudget.core.space import Array

MAX_POINT_NUMBERS = 250_000
"""A stored run keeps all its points if budget x dim is at most this (2 MB), else only the best."""

_MAX_NOTES = 1000
_MAX_NOTE_LENGTH = 4000
_COUNT, _RESTARTS, _SECONDS, _OPTIMUM, _HEADER = range(5)


class Note(NamedTuple):
    """Why an evaluation failed, or why the optimizer was restarted after one."""

    kind: Literal["failure", "restart"]
    evaluation: int
    text: str
    traceback: str = ""


def keeps_points(dim: int, budget: int) -> bool:
    return dim * budget <= MAX_POINT_NUMBERS


def buffer_size(dim: int, budget: int, with_points: bool) -> int:
    """The bytes that a trace needs."""
    return 8 * (_HEADER + 2 * (dim + 1) + budget + (budget * dim if with_points else 0))


class Trace:
    """Values and points in one flat buffer.

    An evaluation counts only once it is wholly written, so a supervisor that shares the buffer
    can read a killed worker's trace. `on_note` tells it of notes, which do not fit a buffer.
    """

    def __init__(
        self,
        dim: int,
        budget: int,
        *,
        with_points: bool = True,
        maximize: bool = False,
        buffer: memoryview | None = None,
        on_note: Callable[[Note], None] | None = None,
    ) -> None:
        size = buffer_size(dim, budget, with_points) // 8
        data = np.zeros(size) if buffer is None else np.frombuffer(buffer, count=size)
        self._values_at = values_at = _HEADER + 2 * (dim + 1)
        self._numbers: Any = data.data  # a memoryview sets one number much faster than an array does
        # Two slots of (index, point), written in turn: a kill can spoil only the newer one.
        self._best_slots = data[_HEADER:values_at].reshape(2, dim + 1)
        self._values = data[values_at : values_at + budget]
        self._points = data[values_at + budget :].reshape(budget, dim) if with_points else None
        self._on_note = on_note
        self._slot = 0
        self.budget = budget
        self.sign = -1.0 if maximize else 1.0
        self.notes: list[Note] = []
        if buffer is None:
            self.clear()

    def clear(self) -> None:
        """Forget what an earlier run left in the buffer."""
        self._numbers[_COUNT] = self._numbers[_RESTARTS] = self._numbers[_SECONDS] = 0
        self._best_slots[:, 0] = -1
        self.optimum = None

    def append(self, index: int, x: Array, value: float, seconds: float, is_best: bool) -> None:
        if is_best:
            self._slot = 1 - self._slot
            self._best_slots[self._slot, 0] = index
            self._best_slots[self._slot, 1:] = x
        if self._points is not None:
            self._points[index] = x
        self._numbers[self._values_at + index] = value
        self._numbers[_SECONDS] += seconds
        self._numbers[_COUNT] = index + 1

    def note(self, kind: Literal["failure", "restart"], text: str, traceback: str = "") -> None:
        """Record a failure of the latest evaluation, or a restart after it."""
        if kind == "restart":
            self._numbers[_RESTARTS] += 1
        if len(self.notes) < _MAX_NOTES:
            self.notes.append(Note(kind, self.count, text[:_MAX_NOTE_LENGTH], traceback[-_MAX_NOTE_LENGTH:]))
            if self._on_note:
                self._on_note(self.notes[-1])

    @property
    def count(self) -> int:
        return int(self._numbers[_COUNT])

    @property
    def restarts(self) -> int:
        return int(self._numbers[_RESTARTS])

    @property
    def objective_seconds(self) -> float:
        return float(self._numbers[_SECONDS])

    @property
    def optimum(self) -> float | None:
        """The problem's least value, where that is known."""
        value = float(self._numbers[_OPTIMUM])
        return None if math.isnan(value) else value

    @optimum.setter
    def optimum(self, value: float | None) -> None:
        self._numbers[_OPTIMUM] = math.nan if value is None else value

    @property
    def values(self) -> Array:
        """What the problem returned, in its own sign. A failed evaluation is not finite."""
        return self._values[: self.count]

    @property
    def points(self) -> Array | None:
        return None if self._points is None else self._points[: self.count]

    def best(self) -> tuple[float, Array] | None:
        """The best finite value and its point."""
        indices = self._best_slots[:, 0]
        whole = np.where(indices < self.count, indices, -1)
        slot = int(whole.argmax())
        if whole[slot] < 0:
            return None
        return float(self._values[int(whole[slot])]), self._best_slots[slot, 1:].copy()
