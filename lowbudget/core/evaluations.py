"""A history's evaluations in the plain form that is stored, and that tables are made from."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lowbudget.core.history import History, steps_paid
from lowbudget.core.measurement import Measurement
from lowbudget.core.recommendation import Recommendation
from lowbudget.core.record import Note
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial

MAX_NOTES = 1000
"""The failures and restarts of a run whose causes are stored."""


class Evaluations(NamedTuple):
    """Each evaluation has its place among those that were told, counted from 1."""

    told: list[Trial]
    values: Array
    improved_at: list[int]
    notes: list[Note]
    columns: dict[str, list[Any]]
    """What the numbers of a point and its value cannot say."""

    @classmethod
    def of(
        cls, history: History, restarts: list[Note], front: Sequence[Recommendation] | None = None
    ) -> Self:
        """With several objectives under noise, only the caller can know the `front`."""
        told, goal = history.told, history.goal
        columns = _columns(history, told)
        if goal.further_targets and not (goal.noisy and front is None):
            ids = {each.id for each in (history.front if front is None else [own.trial for own in front])}
            columns["front"] = [trial.id in ids for trial in told]
        values = np.array([trial.value for trial in told])
        places = {trial.id: place for place, trial in enumerate(told, 1)}
        failed = [told[index] for index in np.flatnonzero(~np.isfinite(values))[:MAX_NOTES]]
        first_of_kind = {trial.error: trial for trial in reversed(failed)}.values()
        tracebacks = {trial.id: trial.measurement.traceback for trial in first_of_kind if trial.measurement}
        notes = [
            Note("failure", places[trial.id], trial.error, tracebacks.get(trial.id, "")) for trial in failed
        ]
        notes = sorted(notes + restarts[:MAX_NOTES], key=lambda note: note.evaluation)[:MAX_NOTES]
        return cls(told, values, [places[trial.id] for trial in history.improvements], notes, columns)

    @property
    def results(self) -> Array:
        """The values, with NaN for a trial that was stopped, whose last report is no result."""
        return np.where([trial.state == "stopped" for trial in self.told], np.nan, self.values)


def in_units(places: NDArray[np.int64], columns: Mapping[str, list[Any]]) -> NDArray[np.int64]:
    """The whole evaluations that were spent by each place, so that stopped trials count only in part."""
    return np.ceil(np.array(columns["spent"])[places - 1]).astype(int) if "spent" in columns else places


def course_of(told: list[Trial]) -> dict[str, list[Any]]:
    """How each evaluation went. One that was not timed has no seconds."""
    return {
        "state": [trial.state for trial in told],
        "steps": [trial.measurement.steps if trial.measurement else 0 for trial in told],
        "seconds": [trial.seconds or math.nan for trial in told],
    }


def _columns(history: History, told: list[Trial]) -> dict[str, list[Any]]:
    space, columns = history.space, dict[str, list[Any]]()
    if not space.is_plain:
        rows = [trial.params for trial in told]
        columns = {f"x.{name}": [row.get(name, math.nan) for row in rows] for name in space.names}
    outputs = [
        each.outputs for each in told if each.is_timed or (each.measurement and each.measurement.outputs)
    ]
    for name in dict.fromkeys(name for each in outputs for name in each):
        columns[f"y.{name}"] = [trial.outputs.get(name, math.nan) for trial in told]
    if history.goal.residuals and any(cells := [trial.fit and trial.fit.cell for trial in told]):
        columns["residuals"] = cells
    if history.goal.constraints or any(trial.outside_values for trial in told):
        columns["feasible"] = [trial.feasible for trial in told]
    others = ("data", "check", "confirmation")
    origins = [trial.origin if trial.origin in others else "optimizer" for trial in told]
    if set(origins) - {"optimizer"}:
        columns["origin"] = origins
    if history.goal.steps or any(trial.state == "stopped" for trial in told):
        columns |= course_of(told)
    if whole := history.goal.steps:
        made = (trial.measurement or Measurement() for trial in told)
        columns["spent"] = (
            np.cumsum([steps_paid(whole, each.steps, each.error) for each in made]) / whole
        ).tolist()
    return columns
