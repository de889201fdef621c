"""The vector of a fit's residuals, in a form that stays small however many there are."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lowbudget.core.errors import EvaluationError
from lowbudget.core.limits import MAX_RESIDUALS
from lowbudget.core.space import Array

MAX_IN_A_CELL = 100
"""A table has the residuals only if there are no more."""
_MAX_SHORT, _SKETCH = 1000, 400
_NO_NUMBER = re.compile(r"[+-]?(nan|inf(inity)?)", re.IGNORECASE)


@dataclass(eq=False)
class Residuals:
    count: int
    short: Array
    """The vector or, if that is long, a sketch with the same sum of squares. Optimizers see only this."""
    long: Array | None = None
    """The vector behind a sketch. It is kept only for the best trials."""

    @classmethod
    def of(cls, vector: Array) -> Self:
        if len(vector) <= _MAX_SHORT:
            return cls(len(vector), vector)
        # Sums with random signs keep lengths and angles nearly as they are (Charikar, Chen and
        # Farach-Colton 2002). Stored sketches rest on the numbers of RandomState, which never change.
        draws = np.random.RandomState(0).randint(0, 2 * _SKETCH, len(vector), np.int32)
        sketch = np.subtract(*np.bincount(draws, vector, 2 * _SKETCH).reshape(2, -1))
        size = math.hypot(*sketch)
        return cls(len(vector), sketch * (math.sqrt(sum_of_squares(vector)) / size if size else 1), vector)

    @property
    def vector(self) -> Array | None:
        return self.short if len(self.short) == self.count else self.long

    @property
    def cell(self) -> list[float] | None:
        return self.short.tolist() if self.count <= MAX_IN_A_CELL else None

    def distance(self, other: "Residuals") -> float:
        return math.dist(self.short, other.short) if self.count == other.count else math.inf


def sum_of_squares(vector: Array) -> float:
    """Unlike a dot product, it does not depend on the number of threads."""
    with np.errstate(over="ignore"):
        return float(np.square(vector).sum())


def as_vector(returned: Any) -> Array:
    """A flat copy of any array of real numbers, with NaN for what is masked or `None`."""
    try:
        given = returned.tolist() if hasattr(returned, "detach") else returned  # a tensor
        array = np.asarray(given)
        is_real = array.ndim > 0 and array.dtype.kind in "fiuO"
        vector = array.astype(float).ravel() if is_real else None
    except (TypeError, ValueError, OverflowError):
        vector = None
    if vector is None:
        raise EvaluationError(
            f"the residuals must be a list of real numbers, not {returned!r:.200}. "
            "Give the differences from the data themselves, and not their sum of squares"
        )
    if len(vector) > MAX_RESIDUALS:
        raise EvaluationError(f"{len(vector):,} residuals are past the limit of {MAX_RESIDUALS:,}")
    if np.ma.is_masked(returned):
        vector[np.ma.getmaskarray(returned).ravel()] = math.nan
    return vector


def list_in(text: str) -> list[Any] | None:
    """The JSON list that a text is. It may spell NaN and the infinities as any language does."""
    try:
        found = json.loads(_NO_NUMBER.sub("NaN", text))
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, list) else None


def gap_in(vector: Array) -> str:
    """Why it is no result. If all of it is NaN, that is the function's way to say "not here"."""
    if not len(vector):
        return "the list of residuals is empty"
    if not len(gaps := np.flatnonzero(~np.isfinite(vector))) or len(gaps) == len(vector):
        return ""
    return f"residual {gaps[0] + 1:,} of {len(vector):,} is {vector[gaps[0]]}"
