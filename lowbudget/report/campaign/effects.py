"""Which variables matter, and how. A model speaks only if it predicts evaluations that it has not seen."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lowbudget.core.goal import Goal
from lowbudget.core.space import Array, Space
from lowbudget.core.trial import Trial
from lowbudget.core.variables import Choice
from lowbudget.core.wording import counted, design_text, listed
from lowbudget.report.campaign.model import Emulator, Range
from lowbudget.report.campaign.region import Region
from lowbudget.report.campaign.sensitivity import Interaction, Samples
from lowbudget.report.campaign.surrogate import Surrogate

FOLDS = 5
_DEGREES = (0, 2, 6)
"""Of the trends that compete."""
_MAX_VARIABLES = 100
_LEAST_POINTS = 10
_MAX_POINTS = 300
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
    importance: float = math.nan
    low: float = math.nan
    high: float = math.nan
    """The least and the most by any of the models, all but one of which lack a fold."""


@dataclass(frozen=True)
class Effects:
    ranges: list[Range] = field(default_factory=list)
    """The most important first."""
    why_unknown: str = ""
    """Why there is no model, and so no importances."""
    importances: list[Importance] = field(default_factory=list)
    interactions: list[Interaction] = field(default_factory=list)
    surrogate: Surrogate | None = None
    trials: list[Trial] = field(default_factory=list)
    """Those that the model was fitted to."""
    failed: list[Trial] = field(default_factory=list)
    r_squared: float = math.nan
    """The share of the variance of unseen evaluations that it predicts."""
    left_out: int = 0
    """The worst evaluations, if a model holds up only without them."""
    branch: str = ""
    """With conditions, the values of the variables that turn others on. All else holds only for those."""


def effects_of(space: Space, goal: Goal, trials: Sequence[Trial], centre: Trial | None) -> Effects:
    """A variable has no effect where it is off, so they are those within the branch of `centre`."""
    if len(space.free) > _MAX_VARIABLES:
        return Effects(why_unknown=f"Importances are worked out for up to {_MAX_VARIABLES} variables.")
    if centre is None:
        return Effects(
            why_unknown="The data are too few to tell: no evaluation within the bounds has a value."
        )
    sign, parents = -1.0 if goal.maximize else 1.0, space.outer_first
    own = [each for each in trials if each.outside_values is None and (each.x == centre.x)[parents].all()]
    done = _thinned([each for each in own if each.state == "done"], sign)
    done += [centre] * (centre not in done)
    failed = [each for each in own if each.state == "failed"][-_MAX_POINTS:]
    found = _effects(space, goal, done, failed, centre)
    limit = sorted(sign * each.value for each in done)[int(_BETTER * (len(done) - 1))]
    better = [each for each in done if sign * each.value <= max(limit, sign * centre.value)]
    if found.why_unknown and len(better) < len(done):
        part = _effects(space, goal, better, failed, centre)
        found = found if part.why_unknown else replace(part, left_out=len(done) - len(better))
    fixed = {name: centre.params[name] for at in parents if (name := space.keys[at]) in centre.params}
    importances = [each for each in found.importances if each.variable in centre.params.keys() - fixed]
    return replace(found, importances=importances, branch=design_text(fixed) if fixed else "")


def _effects(space: Space, goal: Goal, trials: list[Trial], failed: list[Trial], centre: Trial) -> Effects:
    size = max(abs(each.value) for each in trials) or 1.0  # A penalty may be too large to square.
    points, values = np.array([each.x for each in trials]), np.array([each.value / size for each in trials])
    ranges, designs = Range.all_of(space, points), np.unique(points, axis=0, return_inverse=True)[1]
    region, count = Region(space, goal, ranges, centre), int(designs.max()) + 1
    unknown = Effects(ranges, _obstacle(region, points, values, count), trials=trials, failed=failed)
    if unknown.why_unknown:
        return unknown
    rng = np.random.default_rng(0)
    folds = (rng.permutation(count) % FOLDS)[designs]  # Repeats of a design are left out together.
    samples = Samples(region, rng)
    least = _least_r_squared(count, goal.noisy)
    for r_squared, partial in _validated(ranges, points, values, folds, least):
        models = [Emulator.fitted(ranges, points, values, partial[0].degree), *partial]
        if (
            _unknown_share(models[0], samples.points) <= _MAX_UNKNOWN
            and np.ptp(shares := samples.importances(models), axis=0).max() <= _MAX_SPAN
        ):
            order = np.argsort(-shares[0], kind="stable")
            ranked = [ranges[at] for at in order]
            importances = _importances(space, ranked, shares[:, order])
            surrogate = Surrogate.of(region, models[0], size, trials, failed)
            interactions = samples.interactions(models, ranked)
            return Effects(ranked, "", importances, interactions, surrogate, trials, failed, r_squared)
    why_unknown = (
        f"The data are too few to tell: no model of these {len(trials):,} evaluations holds up when a part "
        "of them is left out. It takes more of them, or ones that are spread more widely."
    )
    return replace(unknown, why_unknown=why_unknown)


def _obstacle(region: Region, points: Array, values: Array, designs: int) -> str:
    """Why no model is worth trying, if so."""
    if region.tied:
        return f"An equality ties {listed(region.tied)} together, so none of them has an effect of its own."
    if designs < (needed := max(_LEAST_POINTS, len(region.ranges) + 2)):
        return (
            f"The data are too few to tell: {counted(designs, 'design')} with a value, and it takes {needed}."
        )
    if not np.ptp(values):
        return "Every evaluation gave the same value, so no variable shows an effect."
    rest = [max(parts, key=lambda each: points[:, each.place].std() * parts[each]) for parts in region.sums]
    if tied := _moved_together([each for each in region.ranges if each not in rest], points):
        return f"The data cannot tell the effects of {listed(tied)} apart, since they were changed together."
    return ""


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


def _validated(
    ranges: list[Range], points: Array, values: Array, folds: NDArray[np.intp], least: float
) -> Iterator[tuple[float, list[Emulator]]]:
    """For each trend that predicts enough, the best first: its R², and a model without each fold.

    Each model has hyperparameters of its own, since those can overfit a few points too. A fold can only
    add to a trend's misses, so the next is always fitted for the trend that has missed least so far.
    """
    misses = dict.fromkeys(_DEGREES, 0.0)
    models: dict[int, list[Emulator]] = {degree: [] for degree in _DEGREES}
    while misses and 1 - misses[degree := min(misses, key=misses.__getitem__)] >= least:
        if len(models[degree]) == FOLDS:
            yield 1 - misses.pop(degree), models[degree]
            continue
        is_out = folds == len(models[degree])
        models[degree].append(model := Emulator.fitted(ranges, points[~is_out], values[~is_out], degree))
        squares = (model.means(points[is_out]) - values[is_out]) ** 2
        misses[degree] += float(squares.sum() / (len(values) * values.var()))


def _least_r_squared(designs: int, noisy: bool) -> float:
    """No model predicts noise, so with many noisy values one that predicts little can still be right."""
    return min(_LEAST_R_SQUARED, max(0.2, 20 / designs)) if noisy else _LEAST_R_SQUARED


def _unknown_share(model: Emulator, points: Array) -> float:
    unknown = (model.errors(points) ** 2).mean()
    return float(unknown / (model.means(points).var() + unknown))


def _importances(space: Space, ranges: list[Range], shares: Array) -> list[Importance]:
    known = {
        each.name: Importance(each.name, float(own[0]), float(own.min()), float(own.max()))
        for each, own in zip(ranges, shares.T, strict=True)
    }
    return [
        *known.values(),
        *(Importance(space.keys[at]) for at in space.free if space.keys[at] not in known),
    ]
