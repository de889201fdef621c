"""What one proposal leaves for the next: which step made it, and the fits of the models that it changed.

A memo may be one of other variables or of another optimizer. What does not fit counts as absent.
"""

from contextlib import suppress
from typing import Annotated, Any, Literal, TypeVar

import msgspec
import numpy as np

from lowbudget.core.space import Array
from lowbudget.core.trial import Trial

Kind = Literal[
    "spread", "repeat", "nudge", "far", "leap", "restart", "walk", "mix", "line", "local", "global"
]

_DIGITS = 5
_Part = TypeVar("_Part")
_Size = Annotated[float, msgspec.Meta(ge=0)]


class Fits:
    """The parameters of each model, by its name."""

    def __init__(self, earlier: dict[str, list[float]]) -> None:
        self._earlier = earlier
        self.changed: dict[str, list[float]] = {}

    def recalled(self, name: str) -> Array:
        found = np.array(self.changed.get(name, self._earlier.get(name, ())))
        return found if np.isfinite(found).all() else found[:0]

    def keep(self, name: str, *parameters: Array | float) -> None:
        self.changed[name] = np.concatenate(parameters, axis=None, dtype=float).round(_DIGITS).tolist()


class Step(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: Kind
    attempt: int = 0
    """The id of the restart that it follows from, or zero before the first."""
    centre: int = 0
    """The id of the trial that it started from."""
    axis: Annotated[int, msgspec.Meta(ge=0)] = 0
    radius: _Size = 0.0
    length: _Size = 0.0
    spread: _Size = 0.0
    """How far the losses of the centre's neighbours typically lay above the least."""
    width: _Size = 0.0
    """How far those neighbours typically lay from it."""


class FitStep(msgspec.Struct, frozen=True):
    attempt: int
    """The id from which on trials belong to its attempt."""
    round: int
    """How many trials had been told."""
    centre: int
    radius: Annotated[float, msgspec.Meta(gt=0)]
    length: float = 0.0
    gain: float | None = None
    """What was expected of it. `None` for a probe."""


def written(step: Step, fits: Fits | None = None) -> dict[str, Any]:
    return {"step": msgspec.to_builtins(step)} | ({"fits": fits.changed} if fits and fits.changed else {})


def fits_of(trial: Trial) -> dict[str, list[float]]:
    return _read(trial, "fits", dict[str, list[float]]) or {}


def step_of(trial: Trial) -> Step | None:
    return _read(trial, "step", Step)


def fit_step(trial: Trial) -> FitStep | None:
    return _read(trial, "fit", FitStep)


def _read(trial: Trial, key: str, kind: type[_Part]) -> _Part | None:
    if isinstance(trial.memo, dict) and key in trial.memo:
        with suppress(msgspec.ValidationError):
            return msgspec.convert(trial.memo[key], kind)
    return None
