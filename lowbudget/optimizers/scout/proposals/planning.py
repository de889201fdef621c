"""Scout's plan for any history: which kind of step makes the next point."""

import math

import numpy as np

from lowbudget.components.contracts import Proposal
from lowbudget.core.history import History, Trial
from lowbudget.core.objective import View
from lowbudget.optimizers.scout.local.ball import next_radius
from lowbudget.optimizers.scout.proposals import memo
from lowbudget.optimizers.scout.proposals.cube import Cube
from lowbudget.optimizers.scout.proposals.evidence import Known
from lowbudget.optimizers.scout.proposals.fit_plan import fit_proposal
from lowbudget.optimizers.scout.proposals.front_step import FrontSearch
from lowbudget.optimizers.scout.proposals.global_step import GlobalSearch, lengths_in
from lowbudget.optimizers.scout.proposals.local_step import LocalSearch
from lowbudget.optimizers.scout.proposals.neighbourhood import Neighbourhood
from lowbudget.optimizers.scout.proposals.spreading import spread

_OPENING_SHARE = 6
"""One evaluation in so many, at most, is spread before the models begin."""
_SHORT_OPENING_SHARE = 2
"""The same where bad trials are stopped early, and so cost less."""
_EACH_BRANCH, _BRANCHES_SHARE = 2, 3
"""With conditions, so many points are spread for each, up to one evaluation in so many."""
_FIRST_ODDS, _LAST_ODDS = 0.1, 12.0
"""Of a local step against a global one, as the budget is spent."""
_DISCOURAGEMENT = 0.8
"""What each local step that has failed from the best point leaves of those odds."""
_FIRST_GAIN, _LAST_GAIN = 1e-2, 1e-12
"""What a local step must promise, as a share of how far the first losses lie above the best."""
_OPTIMISM, _CONSTRAINED_OPTIMISM = 0.8, 0.4
"""Standard deviations off the loss in a local step."""
_BOLDER = 1.3
"""Their factor for each local step that is still pending."""
_FIRST_RADIUS = 0.2
_MAX_LOCAL_DIM = 200
"""A local model's cost grows with the cube of the ranges."""


def next_proposal(view: View, rng: np.random.Generator) -> Proposal:
    history, cube = view.history, Cube(view)
    evidence = Known(view, cube, rng)
    if history.goal.residuals and (fitted := fit_proposal(view, cube, evidence, rng)):
        return fitted
    share = _SHORT_OPENING_SHARE if history.goal.steps else _OPENING_SHARE
    planned = max(3, min(view.budget // share, 2 * cube.count + 2))
    branches = len({tuple(each.items()) for each in history.space.needs.values()})
    planned = max(planned, min(view.budget // _BRANCHES_SHARE, _EACH_BRANCH * branches))
    if len(evidence.points) + len(evidence.pending) < planned or not evidence.tells_points_apart:
        planned = max(planned, min(view.parallel, view.budget))
        return Proposal(cube.outside(spread(cube, evidence, planned, history.spent, rng)))
    fits = memo.latest_fits(history)
    if history.goal.further_targets:
        point = FrontSearch(cube, evidence, fits, history).best_point(_progress(view), rng)
        return Proposal(cube.outside(point), memo.written(fits))
    if local := _local_proposal(view, cube, evidence, fits, rng):
        return local
    search = GlobalSearch(cube, evidence, fits)
    # Only a point that was evaluated can be recommended, so under noise the last one is the model's best.
    point = (
        search.surest_point(rng)
        if view.noisy and view.remaining == 1
        else search.best_point(_progress(view), rng)
    )
    return Proposal(cube.outside(point), memo.written(fits))


def _local_proposal(
    view: View, cube: Cube, evidence: Known, fits: memo.Fits, rng: np.random.Generator
) -> Proposal | None:
    """A local step, if it is the turn of one and it promises enough. A batch always tries one."""
    history = view.history
    if view.noisy or not 0 < cube.ranges <= _MAX_LOCAL_DIM or not cube.movable(evidence.points[0]).any():
        return None
    waiting = sum(memo.local_step(trial) is not None for trial in history.pending.values())
    radius, failures = _trust_region(history, cube)
    odds = _FIRST_ODDS * (_LAST_ODDS / _FIRST_ODDS) ** _progress(view) * _DISCOURAGEMENT**failures
    if (waiting or not history.pending) and rng.random() > odds / (1 + odds):
        return None
    if (near := Neighbourhood(cube, evidence, lengths_in(fits, cube), fits)).is_flat:
        return None
    optimism = (_CONSTRAINED_OPTIMISM if evidence.excesses else _OPTIMISM) * _BOLDER ** min(waiting, 8)
    step = LocalSearch(near, cube, evidence, optimism, rng).step(radius)
    point = step.point if cube.allows(step.point) else cube.moved_in(step.point)
    if not (step.gain > _least_gain(view, evidence) and evidence.is_new(point)):
        return None
    local = memo.LocalStep(evidence.trials[0].id, step.radius, step.length)
    return Proposal(cube.outside(point), memo.written(fits, local))


def recommended(view: View) -> Trial | None:
    """The evaluated point with the best mean. With constraints on outputs, lowbudget's own rule is safer."""
    cube = Cube(view)
    evidence = Known(view, cube, np.random.default_rng(0))
    if evidence.on_outputs or not (evidence.feasible.any() and evidence.tells_points_apart):
        return None
    order = GlobalSearch(cube, evidence, memo.latest_fits(view.history)).order
    return next((each for at in order if (each := view.history[evidence.trials[at].id]).feasible), None)


def _progress(view: View) -> float:
    """The share of the work that is done. Earlier data counts, since it has done some of the exploring."""
    history = view.history
    work = (
        history.spent + sum(each.origin == "data" for each in history) if history.goal.steps else len(history)
    )
    return work / (work + view.remaining)


def _least_gain(view: View, evidence: Known) -> float:
    """Polishing waits for the end of the budget, except along a constraint, where it takes many steps."""
    if not evidence.feasible.any():
        return -math.inf
    progress = 1.0 if evidence.on_outputs else _progress(view)
    first = np.argsort([trial.id for trial in evidence.trials])[:12]
    gap = float(np.median(np.abs(evidence.losses[first] - evidence.losses[0])))
    return gap * _FIRST_GAIN * (_LAST_GAIN / _FIRST_GAIN) ** (progress**2)


def _trust_region(history: History, cube: Cube) -> tuple[float, int]:
    """The trust region grows if one of the last centre's local steps beat it, and shrinks if not.

    This gives its radius, and how many local steps have failed from the best point.
    """

    def rank(trial: Trial) -> tuple[float, float]:
        return (
            (trial.violation, history.sign * trial.value) if trial.state == "done" else (math.inf, math.inf)
        )

    steps: list[tuple[Trial, memo.LocalStep]] = []
    for trial in reversed(history.told):
        if (step := memo.local_step(trial)) and step.centre in history:
            if steps and step.centre != steps[0][1].centre:
                break
            steps.append((trial, step))
    if not steps:
        return _FIRST_RADIUS, 0
    before, best = rank(history[steps[0][1].centre]), min(steps, key=lambda pair: rank(pair[0]))
    trial, step = best if rank(best[0]) < before else steps[0]
    radius = next_radius(
        step.radius, step.length, (rank(trial) > before) - (rank(trial) < before), cube.ranges
    )
    return min(radius, math.sqrt(cube.count)), len(steps) if history[step.centre] is history.leader else 0
