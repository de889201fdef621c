"""Which rows of a table are evaluations that a history has already, even if a spreadsheet rounded them."""

import math
from collections import defaultdict
from collections.abc import Container, Sequence
from decimal import Decimal

import numpy as np

from lowbudget.core.history import History
from lowbudget.core.measurement import Measurement, as_number
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial
from lowbudget.core.variables import Choice

_LEAST_DIGITS = 3
"""A column with fewer is taken as exact: 20 in a table is another experiment than 20.3."""
_FAILED = np.finfo(float).max


def without_repeats(rows: Sequence[Trial]) -> tuple[list[Trial], list[Trial]]:
    """The first of all rows that are equal in their point and their result, and the others."""
    first: dict[str, Trial] = {}
    for row in rows:
        first.setdefault(repr((row.values, row.measurement and row.measurement.value, row.outputs)), row)
    ids = {row.id for row in first.values()}
    return list(first.values()), [row for row in rows if row.id not in ids]


def already_in(history: History, rows: Sequence[Trial], besides: Container[int]) -> dict[int, Trial]:
    """By a row's id, the trial that it is. Each trial answers for one row, so replicates still count."""
    if not (told := [trial for trial in history.told if trial.id not in besides]):
        return {}
    ours, theirs = _numbers(told, history), _numbers(rows, history)
    unused = defaultdict(list)
    for at in reversed(range(len(told))):
        unused[_texts(told[at]), ours[at].tobytes()].append(at)
    found: dict[int, int] = {}
    for at, row in enumerate(rows):
        if equal := unused.get((_texts(row), theirs[at].tobytes())):
            found[at] = equal.pop()
    rest = np.array([at for each in unused.values() for at in each], int)
    if len(rest) and len(found) < len(rows):
        rest = rest[np.argsort(ours[rest, -1], kind="stable")]
        values, is_free, slack = ours[rest, -1], np.ones(len(rest), bool), _rounding(theirs, history)
        for at in (at for at in range(len(rows)) if at not in found):
            value, margin = theirs[at, -1], slack[at, -1]
            near = np.arange(
                values.searchsorted(value - margin), values.searchsorted(value + margin, "right")
            )
            near = near[is_free[near] & ~(abs(ours[rest[near]] - theirs[at]) > slack[at]).any(axis=1)]
            for each in [each for each in near if _texts(told[rest[each]]) == _texts(rows[at])][:1]:
                found[at], is_free[each] = rest[each], False
    return {rows[at].id: told[found[at]] for at in sorted(found)}


def _texts(trial: Trial) -> str:
    """The choices that have no number, because the space lacks them."""
    pairs = zip(trial.outside_values or (), trial.x, strict=False)
    return repr([value for value, number in pairs if math.isnan(number)])


def _numbers(trials: Sequence[Trial], history: History) -> Array:
    """A row for each trial: its point, the other outputs that the goal names, and last its objective.

    Another output that it lacks is NaN, which differs from no number: the goal may have named it only since.
    """
    name = history.goal.objective
    others = [each for each in history.goal.needed_outputs(history.space.keys) if each != name]

    def results(made: Measurement | None) -> list[float]:
        if made is None or made.error:
            return [math.nan] * len(others) + [_FAILED]
        outputs = history.timed(made).outputs or {}
        numbers = [as_number(each) for key, each in outputs.items() if name in (key, None)]
        value = next((each for each in numbers if each is not None), made.value)
        further = [_finite(as_number(outputs[each])) if each in outputs else math.nan for each in others]
        return [*further, _finite(value)]

    points = np.nan_to_num(np.array([trial.x for trial in trials]), nan=-1.0)
    return np.hstack([points, [results(trial.measurement) for trial in trials]]) + 0.0


def _finite(number: float | None) -> float:
    return number if number is not None and math.isfinite(number) else _FAILED


def _rounding(numbers: Array, history: History) -> Array:
    """How far each number may be from what it was rounded from, going by the digits of its column."""
    slack = np.zeros_like(numbers)
    is_real = [not isinstance(each, Choice) and not each.step for each in history.space.variables]
    for at in np.flatnonzero(is_real + [True] * (numbers.shape[1] - len(is_real))):
        valid = numbers[:, at] < _FAILED
        column = [Decimal(repr(each)).normalize() for each in numbers[valid, at].tolist()]
        decimals = max([0, *(-int(each.as_tuple().exponent) for each in column)])
        digits = max([0, *(len(each.as_tuple().digits) for each in column)])
        if max(digits, decimals + 1) >= _LEAST_DIGITS:
            last = np.array([_last_place(each, decimals, digits) for each in column], float)
            slack[valid, at] = 0.5000001 * 10**last + 1e-14 * abs(numbers[valid, at])
    return slack


def _last_place(number: Decimal, decimals: int, digits: int) -> int:
    """As a power of ten. A short number has lost its last zeros, so its column speaks for it."""
    own = number.as_tuple()
    if len(own.digits) > _LEAST_DIGITS:
        return min(int(own.exponent), max(0, number.adjusted() - digits + 1))
    return max(-decimals, number.adjusted() - max(min(digits, 6), _LEAST_DIGITS) + 1) if number else -decimals
