"""A history's evaluations in the plain form that is stored, and that tables are made from."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from lowbudget.core.history import History, Trial
from lowbudget.core.record import Note
from lowbudget.core.space import Array

_MAX_NOTES = 1000


class Evaluations(NamedTuple):
    """Each evaluation has its place among those that were told, counted from 1."""

    told: list[Trial]
    values: Array
    improved_at: list[int]
    notes: list[Note]
    columns: dict[str, list[Any]]
    """What the numbers of a point and its value cannot say."""

    @classmethod
    def of(cls, history: History, restarts: list[Note]) -> Self:
        told = history.told
        values = np.array([trial.value for trial in told])
        places = {trial.id: place for place, trial in enumerate(told, 1)}
        failed = [told[index] for index in np.flatnonzero(~np.isfinite(values))[:_MAX_NOTES]]
        first_of_kind = {trial.error: trial.id for trial in reversed(failed)}.values()
        notes = [
            Note("failure", places[trial.id], trial.error, trial.made.traceback * (trial.id in first_of_kind))
            for trial in failed
            if trial.made
        ]
        notes = sorted(notes + restarts[:_MAX_NOTES], key=lambda note: note.evaluation)[:_MAX_NOTES]
        return cls(
            told, values, [places[trial.id] for trial in history.improvements], notes, _columns(history, told)
        )


def _columns(history: History, told: list[Trial]) -> dict[str, list[Any]]:
    space, columns = history.space, {}
    if not space.is_plain:
        rows = [trial.values for trial in told]
        columns = {f"x.{name}": [row[index] for row in rows] for index, name in enumerate(space.names)}
    outputs = [trial.made.outputs for trial in told if trial.made and trial.made.outputs]
    for name in dict.fromkeys(name for each in outputs for name in each):
        columns[f"y.{name}"] = [trial.outputs.get(name, math.nan) for trial in told]
    if history.goal.constraints or any(trial.given for trial in told):
        columns["feasible"] = [trial.feasible for trial in told]
    if any(trial.origin in ("data", "check", "confirmation") for trial in told):
        columns["origin"] = [
            trial.origin if trial.origin in ("data", "check", "confirmation") else "optimizer"
            for trial in told
        ]
    return columns
