"""What one proposal leaves for the next: the fits of its models, and the size of a local step.

A memo may be one of other variables or of another optimizer. What does not fit counts as absent.
"""

from contextlib import suppress
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np

from lowbudget.core.history import History, Trial
from lowbudget.core.space import Array

_DIGITS = 3
_Part = TypeVar("_Part")


class Fits(dict[str, list[float]]):
    """The parameters of each model, by its name."""

    def recalled(self, name: str) -> Array:
        found = np.array(self.get(name, ()))
        return found if np.isfinite(found).all() else found[:0]

    def keep(self, name: str, *parameters: Array | float) -> None:
        self[name] = np.concatenate(parameters, axis=None, dtype=float).round(_DIGITS).tolist()


class LocalStep(msgspec.Struct, frozen=True):
    centre: int
    """The id of the trial that it started from."""
    radius: Annotated[float, msgspec.Meta(gt=0)]
    length: Annotated[float, msgspec.Meta(ge=0)]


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


def written(fits: Fits, local: LocalStep | None = None) -> dict[str, Any]:
    return {"fits": dict(fits)} | ({"local": msgspec.to_builtins(local)} if local else {})


def latest_fits(history: History) -> Fits:
    found = (_read(trial, "fits", dict[str, list[float]]) for trial in reversed(list(history)))
    return Fits(next(filter(None, found), {}))


def local_step(trial: Trial) -> LocalStep | None:
    return _read(trial, "local", LocalStep)


def fit_step(trial: Trial) -> FitStep | None:
    return _read(trial, "fit", FitStep)


def _read(trial: Trial, key: str, kind: type[_Part]) -> _Part | None:
    if isinstance(trial.memo, dict) and key in trial.memo:
        with suppress(msgspec.ValidationError):
            return msgspec.convert(trial.memo[key], kind)
    return None
