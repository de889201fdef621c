"""What one proposal leaves for the next: the survey's fits, and the size of a local step.

A memo may be one of other variables or of another optimizer. What does not fit counts as absent.
"""

from contextlib import suppress
from typing import Annotated, Any

import msgspec

from lowbudget.core.history import History, Trial

Fits = dict[str, list[float]]
"""The parameters of each of the survey's models, by its name."""


class LocalStep(msgspec.Struct, frozen=True):
    centre: int
    """The id of the trial that it started from."""
    radius: Annotated[float, msgspec.Meta(gt=0)]
    length: Annotated[float, msgspec.Meta(ge=0)]


class _Memo(msgspec.Struct, omit_defaults=True):
    fits: Fits
    local: LocalStep | None = None


def written(fits: Fits, local: LocalStep | None = None) -> Any:
    return msgspec.to_builtins(_Memo(fits, local))


def latest_fits(history: History) -> Fits:
    memo = next(filter(None, map(_read, reversed(list(history)))), None)
    return memo.fits if memo else {}


def local_step(trial: Trial) -> LocalStep | None:
    memo = _read(trial)
    return memo.local if memo else None


def _read(trial: Trial) -> _Memo | None:
    with suppress(msgspec.ValidationError):
        return msgspec.convert(trial.memo, _Memo | None)
    return None
