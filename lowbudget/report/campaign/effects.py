"""Which variables matter, and how. A model speaks only if it predicts evaluations that it has not seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import qmc

from lowbudget.core.constraints import Equality
from lowbudget.core.goal import Goal
from lowbudget.core.history import Trial
from lowbudget.core.space import Array, Space
from lowbudget.core.variables import Choice
from lowbudget.core.wording import counted, design_text, listed
from lowbudget.report.campaign.model import Emulator, Range

FOLDS = 5
_DEGREES = (0, 2, 6)
"""Of the trends that compete."""
_MAX_VARIABLES = 100
_LEAST_POINTS = 10
_MAX_POINTS = 300
_SAMPLES = 1024
_LEAST_SAMPLES = 64
_SLICE_POINTS = 61
_BETTER = 0.8
"""The share of the evaluations that a second try keeps. A few very bad values can hide all else."""
_LEAST_R_SQUARED = 0.7
_MAX_INFLATION = 8
"""Of a variable's variance inflation factor."""
_MAX_UNKNOWN = 0.5
"""The share of the variance over all designs that may be the model's own uncertainty."""
_MAX_SPAN = 0.4
"""How far the folds' models may disagree on an importance."""


class Importance(NamedTuple):
    """A variable's total effect (Sobol, 2001), as a share of those of all. NaN if it never varied."""

    variable: str
    importance: float
    low: float
    high: float
    """The least and the most by any of the models, all but one of which lack a fold."""


class Slice(NamedTuple):
    """The model along one variable, in the user's units and sign."""

    numbers: Array
    means: Array
    lows: Array
    highs: Array
    is_infeasible: NDArray[np.bool_]
    failing: frozenset[float] = frozenset()
    """The numbers at which an evaluation is expected to fail."""


@dataclass(frozen=True)
class Effects:
    ranges: list[Range] = field(default_factory=list)
    why_unknown: str = ""
    """Why there are no importances and no slices."""
    importances: list[Importance] = field(default_factory=list)
    """The largest first."""
    slices: dict[str, Slice] = field(default_factory=dict)
    trials: list[Trial] = field(default_factory=list)
    """Those that the model was fitted to."""
    failed: list[Trial] = field(default_factory=list)
    r_squared: float = math.nan
    """The share of the variance of unseen evaluations that it predicts."""
    left_out: int = 0
    """The worst evaluations, if a model holds up only without them."""
    branch: str = ""
    """With conditions, the values of the variables that turn others on. All else holds only for those."""


class _Samples(NamedTuple):
    """Two sets of designs, spread evenly over the ranges."""

    points: Array
    others: Array
    counts: NDArray[np.bool_]
    """For each variable, the points that count when it is drawn again."""

    def redrawn(self, along: Range) -> Array:
        points = self.points.copy()
        points[:, along.place] = self.others[:, along.place]
        return points


class _Fit(NamedTuple):
    model: Emulator
    r_squared: float
    others: list[Emulator]
    """Each lacks one fold."""


def effects_of(space: Space, goal: Goal, trials: Sequence[Trial], centre: Trial | None) -> Effects:
    """The slices go through `centre`."""
    sign = -1.0 if goal.maximize else 1.0
    usable = _thinned([each for each in trials if each.state == "done" and each.outside_values is None], sign)
    if not usable or centre is None:
        return Effects(
            why_unknown="The data are too few to tell: no evaluation within the bounds has a value."
        )
    if len(space.free) > _MAX_VARIABLES:
        return Effects(why_unknown=f"Importances are worked out for up to {_MAX_VARIABLES} variables.")
    if centre not in usable:
        usable.append(centre)
    found = (_within_its_branch if space.needs else _best_effects)(space, goal, usable, centre)
    failed = [each for each in trials if each.state == "failed" and each.outside_values is None]
    own = [each for each in failed if (each.x == centre.x)[list(space.outer_first)].all()]
    return _with_failures(space, found, own[-_MAX_POINTS:], centre) if own else found


def _with_failures(space: Space, found: Effects, failed: list[Trial], centre: Trial) -> Effects:
    """A model of the values knows nothing of where there are none, so a second one learns that."""
    if not found.slices:
        return replace(found, failed=failed)
    points = np.array([each.x for each in (*found.trials, *failed)])
    outcomes = np.repeat([-1.0, 1.0], [len(found.trials), len(failed)])
    model, slices = Emulator.fitted(Range.all_of(space, points), points, outcomes), {}
    for along in found.ranges:
        numbers = found.slices[along.name].numbers
        is_failing = model.predict(_through(centre, along, numbers))[0] > 0
        failing = frozenset(numbers[is_failing].tolist()) - {centre.x[along.place]}
        slices[along.name] = found.slices[along.name]._replace(failing=failing)
    return replace(found, slices=slices, failed=failed)


def _through(centre: Trial, along: Range, numbers: Array) -> Array:
    points = np.tile(centre.x, (len(numbers), 1))
    points[:, along.place] = numbers
    return points


def tied_names(goal: Goal) -> list[str]:
    equalities = (each for each in goal.on_variables if isinstance(each, Equality) and not each.strict)
    return list(dict.fromkeys(name for each in equalities for name, _ in each.weights))


def _within_its_branch(space: Space, goal: Goal, trials: list[Trial], centre: Trial) -> Effects:
    """A variable has no effect where it is off, and no one number can say how much it has overall."""
    parents, params = space.outer_first, centre.params
    own = [each for each in trials if (each.x[parents] == centre.x[parents]).all()]
    found, fixed = _best_effects(space, goal, own, centre), [space.keys[at] for at in parents]
    return replace(
        found,
        importances=[each for each in found.importances if each.variable in params.keys() - fixed],
        branch=design_text({name: params[name] for name in fixed if name in params}),
    )


def _best_effects(space: Space, goal: Goal, usable: list[Trial], centre: Trial) -> Effects:
    sign = -1.0 if goal.maximize else 1.0
    whole = _effects(space, goal, usable, centre)
    limit = max(
        sorted(sign * each.value for each in usable)[int(_BETTER * (len(usable) - 1))], sign * centre.value
    )
    better = [each for each in usable if sign * each.value <= limit]
    if (
        whole.why_unknown
        and len(better) < len(usable)
        and not (part := _effects(space, goal, better, centre)).why_unknown
    ):
        return replace(part, left_out=len(usable) - len(better))
    return whole


def _effects(space: Space, goal: Goal, trials: list[Trial], centre: Trial) -> Effects:
    size = max(abs(each.value) for each in trials) or 1.0  # A penalty may be too large to square.
    points, values = np.array([each.x for each in trials]), np.array([each.value / size for each in trials])
    ranges, designs = Range.all_of(space, points), np.unique(points, axis=0, return_inverse=True)[1]
    unknown = Effects(ranges, trials=trials)
    if tied := [each.name for each in ranges if each.name in tied_names(goal)]:
        mixed = f"An equality ties {listed(tied)} together, so none of them has an effect of its own."
        return replace(unknown, why_unknown=mixed)
    if (count := int(designs.max()) + 1) < (needed := max(_LEAST_POINTS, len(ranges) + 2)):
        few = f"The data are too few to tell: {counted(count, 'design')} with a value, and it takes {needed}."
        return replace(unknown, why_unknown=few)
    if not np.ptp(values):
        return replace(
            unknown, why_unknown="Every evaluation gave the same value, so no variable shows an effect."
        )
    if tied := _moved_together(ranges, points):
        together = (
            f"The data cannot tell the effects of {listed(tied)} apart, since they were changed together."
        )
        return replace(unknown, why_unknown=together)
    rng = np.random.default_rng(0)
    folds = (rng.permutation(count) % FOLDS)[designs]  # Repeats of a design are left out together.
    samples = _samples(space, goal, ranges, centre, rng)
    fits = [_fit(ranges, points, values, folds, degree) for degree in _DEGREES]
    for model, r_squared, others in sorted(fits, key=lambda fit: -fit.r_squared):
        if (
            r_squared < _least_r_squared(count, goal.noisy)
            or _unknown_share(model, samples.points) > _MAX_UNKNOWN
        ):
            continue
        shares = np.array([_shares(each, samples) for each in (model, *others)])
        if np.ptp(shares, axis=0).max() <= _MAX_SPAN:
            limits = [Emulator.fitted(ranges, points, excess) for excess in _excesses(goal, trials)]
            slices = {each.name: _slice(space, goal, each, centre, model, limits, size) for each in ranges}
            return Effects(ranges, "", _ranked(space, ranges, shares), slices, trials, r_squared=r_squared)
    why_unknown = (
        f"The data are too few to tell: no model of these {len(trials):,} evaluations holds up when a part "
        "of them is left out. It takes more of them, or ones that are spread more widely."
    )
    return replace(unknown, why_unknown=why_unknown)


def _thinned(trials: list[Trial], sign: float) -> list[Trial]:
    """Of very many: the best, and others from all stages of the search."""
    if len(trials) <= _MAX_POINTS:
        return trials
    best = np.argsort([sign * each.value for each in trials])[: _MAX_POINTS // 6]
    spread = np.linspace(0, 1, _MAX_POINTS - len(best)) ** 2 * (len(trials) - 1)  # Early ones explore.
    return [trials[at] for at in np.union1d(best, spread.astype(int))]


def _moved_together(ranges: list[Range], points: Array) -> list[str]:
    """The variables that others predict, as along a narrow valley. No model knows what lies off it."""
    numeric = [each for each in ranges if not isinstance(each.variable, Choice)]
    if len(numeric) < 2:
        return []
    correlations = np.corrcoef([each.share(points[:, each.place]) for each in numeric])
    inflations = np.linalg.inv(correlations + 1e-9 * np.eye(len(numeric))).diagonal()
    tied = [
        each.name for each, inflation in zip(numeric, inflations, strict=True) if inflation > _MAX_INFLATION
    ]
    return tied if len(tied) > 1 else []


def _fit(ranges: list[Range], points: Array, values: Array, folds: NDArray[np.intp], degree: int) -> _Fit:
    """Each fold's model has hyperparameters of its own, since those can overfit a few points too."""
    others, misses = [], 0.0
    for is_out in (folds == fold for fold in range(FOLDS)):
        others.append(Emulator.fitted(ranges, points[~is_out], values[~is_out], degree))
        misses += float(((others[-1].predict(points[is_out])[0] - values[is_out]) ** 2).sum())
    r_squared = 1 - misses / (len(values) * float(values.var()))
    return _Fit(Emulator.fitted(ranges, points, values, degree), r_squared, others)


def _least_r_squared(designs: int, noisy: bool) -> float:
    """No model predicts noise, so with many noisy values one that predicts little can still be right."""
    return min(_LEAST_R_SQUARED, max(0.2, 20 / designs)) if noisy else _LEAST_R_SQUARED


def _unknown_share(model: Emulator, points: Array) -> float:
    means, errors = model.predict(points)
    return float((errors**2).mean() / (means.var() + (errors**2).mean()))


def _samples(
    space: Space, goal: Goal, ranges: list[Range], centre: Trial, rng: np.random.Generator
) -> _Samples:
    """Designs that break a constraint on the variables are never tried, so they do not count."""
    shares = qmc.Sobol(2 * len(ranges), seed=rng).random(_SAMPLES)
    points, others = np.tile(centre.x, (2, _SAMPLES, 1))
    for at, each in enumerate(ranges):
        points[:, each.place], others[:, each.place] = each.numbers(shares[:, 2 * at : 2 * at + 2].T)
    is_allowed = _is_allowed(space, goal, points)
    samples = _Samples(points, others, np.ones((len(ranges), _SAMPLES), bool))
    pairs = np.array([is_allowed & _is_allowed(space, goal, samples.redrawn(each)) for each in ranges])
    if pairs.sum(axis=1).min() < _LEAST_SAMPLES:
        return samples
    return _Samples(points[is_allowed], others[is_allowed], pairs[:, is_allowed])


def _is_allowed(space: Space, goal: Goal, points: Array) -> NDArray[np.bool_]:
    if not goal.on_variables:
        return np.ones(len(points), bool)
    designs = (space.named(space.values(point)) for point in points)
    return np.array([not any(each.violation(design) for each in goal.on_variables) for design in designs])


def _shares(model: Emulator, samples: _Samples) -> Array:
    """Jansen's (1999) estimate: the mean squared change when one variable alone is drawn again."""
    before = model.predict(samples.points)[0]
    totals = np.array(
        [
            ((model.predict(samples.redrawn(each))[0] - before)[counts] ** 2).mean()
            for each, counts in zip(model.ranges, samples.counts, strict=True)
        ]
    )
    return totals / (totals.sum() or 1.0)


def _ranked(space: Space, ranges: list[Range], shares: Array) -> list[Importance]:
    known = {
        each.name: Importance(each.name, float(own[0]), float(own.min()), float(own.max()))
        for each, own in zip(ranges, shares.T, strict=True)
    }
    unknown = [space.keys[place] for place in space.free if space.keys[place] not in known]
    ranked = sorted(known.values(), key=lambda each: -each.importance)
    return ranked + [Importance(name, math.nan, math.nan, math.nan) for name in unknown]


def _excesses(goal: Goal, trials: list[Trial]) -> list[Array]:
    """For each constraint on outputs, a number for each trial that is above zero where it is broken."""
    rows = [[each.excess(trial.outputs | trial.params) for trial in trials] for each in goal.on_outputs]
    return [np.arcsinh(np.nan_to_num(row, nan=1.0, posinf=1.0, neginf=-1.0)) for row in rows]


def _slice(
    space: Space,
    goal: Goal,
    along: Range,
    centre: Trial,
    model: Emulator,
    limits: list[Emulator],
    size: float,
) -> Slice:
    steps = max(_SLICE_POINTS, int(along.variable.count) * 2 if isinstance(along.variable, Choice) else 0)
    numbers = np.union1d(along.numbers(np.linspace(0, 1, steps)), centre.x[along.place])
    points = _through(centre, along, numbers)
    means, errors = model.predict(points)
    is_infeasible = ~_is_allowed(space, goal, points)
    for limit in limits:
        is_infeasible |= limit.predict(points)[0] > 0
    is_infeasible[numbers == centre.x[along.place]] = not centre.feasible
    with np.errstate(over="ignore"):
        return Slice(
            numbers, size * means, size * (means - 2 * errors), size * (means + 2 * errors), is_infeasible
        )
