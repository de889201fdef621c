"""Runs with several objectives are compared by the hypervolumes of their fronts, all at one point."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import msgspec
import numpy as np

from lowbudget.core.history import History
from lowbudget.core.pareto import growth, hypervolume
from lowbudget.core.record import Record
from lowbudget.core.space import Array

_BEYOND = 0.1
"""A share of the extent of all the fronts. Without it, their ends would count for nothing."""


class BestFront(NamedTuple):
    """The best known front of a benchmark, in losses."""

    ideal: list[float]
    """The least of each objective."""
    reference: list[float]
    volume: float
    """Its hypervolume up to `reference`."""

    def volumes(self, losses: Array) -> Array:
        """The hypervolume of the first row, of the first two, and so on."""
        reference = np.array(self.reference)
        gains = [
            hypervolume(row[None], reference) - hypervolume(np.maximum(losses[:at], row), reference)
            for at, row in enumerate(losses)
        ]
        return np.maximum(gains, 0).cumsum()

    def regrets(self, losses: Array) -> Array:
        """The share of `volume` that each of those misses. A row outside adds its distance, as in COCO."""
        outside = (losses - self.reference).clip(0) / np.subtract(self.reference, self.ideal)
        distances = np.minimum.accumulate(np.linalg.norm(outside, axis=1))
        return (1 - self.volumes(losses) / self.volume).clip(0) + distances


def score_against(best: BestFront, run: Record) -> None:
    """Fill in a run's hypervolume, its regret and its improvements."""
    run.limits = {
        name: sign * at for (name, sign), at in zip(_signs(run).items(), best.reference, strict=True)
    }
    if run.advances:
        rows = np.array(run.advances)
        _set_curve(run, rows[:, 0], best.regrets(rows[:, 1:]))
        run.hypervolume = hypervolume(rows[:, 1:], np.array(best.reference))
        run.regret = run.loss = run.improved_to[-1]


def with_hypervolumes(records: Iterable[Record]) -> list[Record]:
    """The runs on one problem share their reference point, so a further run can change each one's loss.

    Those that have a regret keep it.
    """
    records, problems = list(records), defaultdict[object, list[int]](list)
    for at, run in enumerate(records):
        if run.front and run.regret is None:
            problems[run.problem, run.variant, run.dim, run.problem_version].append(at)
    for places in problems.values():
        fronts = [_losses(records[at]) for at in places]
        signs, stated = _signs(first := records[places[0]]), first.limits or {}
        inferred = just_beyond(np.vstack(fronts)).tolist()
        point = {
            name: stated.get(name, sign * own)
            for (name, sign), own in zip(signs.items(), inferred, strict=True)
        }
        reference = np.array([sign * point[name] for name, sign in signs.items()])
        for at, losses in zip(places, fronts, strict=True):
            records[at] = _scored(records[at], hypervolume(losses, reference), reference)
            records[at].limits = point
    return records


def advances_of(history: History, units: list[int]) -> list[list[float]]:
    """For `Record.advances`. `units` has the evaluations that were spent by each trial."""
    told = history.told
    places = [at for at, trial in enumerate(told) if trial.feasible]
    front, found = np.empty((0, len(history.goal.targets))), []
    for at, row in zip(places, history.losses([told[at] for at in places]), strict=True):
        if not (front <= row).all(axis=1).any():
            front = np.vstack([front[(front < row).any(axis=1)], row])
            found.append([float(units[at]), *row.tolist()])
    return found


def _scored(run: Record, volume: float, reference: Array) -> Record:
    run = msgspec.structs.replace(run, hypervolume=volume, loss=-volume)
    if run.advances:
        rows = np.array(run.advances)
        _set_curve(run, rows[:, 0], -volume * growth(rows[:, 1:], reference))
    return run


def _set_curve(run: Record, evaluations: Array, losses: Array) -> None:
    is_gain = np.diff(losses, prepend=np.inf) < 0
    run.improved_at, run.improved_to = evaluations[is_gain].astype(int).tolist(), losses[is_gain].tolist()


def just_beyond(losses: Array) -> Array:
    worst, extent = losses.max(axis=0), np.ptp(losses, axis=0)
    return worst + _BEYOND * np.where(extent > 0, extent, np.where(worst, np.abs(worst), 1))


def _signs(run: Record) -> dict[str, float]:
    return {name: -1.0 if way == "max" else 1.0 for name, way in (run.objectives or {}).items()}


def _losses(run: Record) -> Array:
    signs = _signs(run).items()
    return np.array([[sign * each.y[name] for name, sign in signs] for each in run.front or ()], float)
