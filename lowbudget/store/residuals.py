"""Long vectors of residuals. A journal has only sketches, and the best vectors lie beside it."""

import hashlib
import io
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from lowbudget.core.errors import StoreError
from lowbudget.core.history import History
from lowbudget.core.residuals import Residuals
from lowbudget.core.trial import Trial
from lowbudget.store.files import write_whole

_KEPT_NUMBERS, _LEAST_KEPT, _MOST_KEPT = 2_000_000, 2, 100


def save(journal: Path, residuals: Residuals | None) -> None:
    if residuals and residuals.long is not None and not (path := _path(journal, residuals)).exists():
        np.save(data := io.BytesIO(), residuals.long)
        with suppress(OSError, StoreError):  # A full disk may still have room for the journal's line.
            write_whole(path, data.getvalue())


def restore(journal: Path, trials: Iterable[Trial]) -> None:
    """A journal may have gone on from another in its folder, so those of all are looked at."""
    if lacking := [each.fit for each in trials if each.fit and each.fit.vector is None]:
        paths = {path.name: path for path in journal.parent.glob(".*.residuals/*.npy")}
        for residuals in lacking:
            with suppress(KeyError, OSError, ValueError, EOFError):
                residuals.long = np.load(paths[_path(journal, residuals).name])


def trim(history: History, journal: Path | None) -> None:
    """Forget all but those of the best trials and of the latest, which under noise repeats the choice."""
    trials = [each for each in history if each.fit and each.fit.long is not None]
    ranked = sorted(
        trials, key=lambda each: (not each.feasible, bool(each.error), each.violation, each.value)
    )
    vectors = [each.fit for each in [*trials[-1:], *ranked] if each.fit]
    if not vectors:
        return
    count = 1 + min(max(_KEPT_NUMBERS // vectors[-1].count, _LEAST_KEPT), _MOST_KEPT)
    kept = {each.short.tobytes() for each in vectors[:count]}
    for residuals in (each for each in vectors[count:] if each.short.tobytes() not in kept):
        residuals.long = None
        if journal:
            with suppress(OSError):  # as on Windows while a report reads it
                _path(journal, residuals).unlink()


def _path(journal: Path, residuals: Residuals) -> Path:
    name = hashlib.sha256(residuals.short.astype("<f8").tobytes()).hexdigest()[:16]
    return journal.with_name(f".{journal.name}.residuals") / f"{name}.npy"
