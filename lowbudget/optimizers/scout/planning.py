"""Scout's plan for any history: which kind of step makes the next point."""

import math

import numpy as np

from lowbudget.core.component import Proposal
from lowbudget.core.history import History, Trial
from lowbudget.core.objective import View
from lowbudget.optimizers.scout import memo
from lowbudget.optimizers.scout.cube import Cube
from lowbudget.optimizers.scout.descent import next_radius
from lowbudget.optimizers.scout.evidence import Evidence
from lowbudget.optimizers.scout.refinement import Refinement
from lowbudget.optimizers.scout.spreading import spread
from lowbudget.optimizers.scout.survey import Survey, lengths_in

_FIRST_ODDS, _LAST_ODDS = 0.5, 4.0
"""Of a local step against a global one, as the budget is spent."""
_FIRST_GAIN, _LAST_GAIN = 1e-2, 1e-6
"""What a local step must promise, as a share of how far the first losses lie above the best."""
_FIRST_RADIUS = 0.2
_MAX_LOCAL_DIM = 200
"""A local model's cost grows with the cube of the coordinates."""


def next_proposal(view: View, rng: np.random.Generator) -> Proposal:
    history, cube = view.history, Cube(view)
    evidence = Evidence(view, cube, rng)
    planned = max(3, min(view.budget // 5, 2 * cube.count + 2))
    if len(evidence.points) + len(evidence.pending) < planned or not evidence.tells_points_apart:
        return Proposal(cube.outside(spread(cube, evidence, planned, history.spent, rng)))
    fits = memo.latest_fits(history)
    # Under noise, only the models know which point is the best.
    survey = Survey(cube, evidence, fits) if view.noisy else None
    if 0 < cube.ranges <= cube.dim <= _MAX_LOCAL_DIM and rng.random() < _local_share(view):
        centre, fits = (survey.leader, survey.fits) if survey else (0, fits)
        refinement = Refinement(cube, evidence, centre, lengths_in(fits, cube))
        step = refinement.step(_radius(history, cube), _waiting(history), rng)
        if step and step.gain > _least_gain(view, evidence):
            point = step.point if cube.allows(step.point) else cube.moved_in(step.point)
            if evidence.is_new(point):
                local = memo.LocalStep(evidence.trials[centre].id, step.radius, step.length)
                return Proposal(cube.outside(point), memo.written(fits, local))
    survey = survey or Survey(cube, evidence, fits)
    return Proposal(cube.outside(survey.best_point(rng)), memo.written(survey.fits))


def _waiting(history: History) -> int:
    return sum(memo.local_step(trial) is not None for trial in history.pending.values())


def _local_share(view: View) -> float:
    """A batch has at least one local step."""
    if view.history.pending and not _waiting(view.history):
        return 1.0
    odds = _FIRST_ODDS * (_LAST_ODDS / _FIRST_ODDS) ** (view.history.spent / view.budget)
    return odds / (1 + odds)


def _least_gain(view: View, evidence: Evidence) -> float:
    """Polishing waits for the end of the budget, except along a constraint, where it takes many steps."""
    if view.noisy or not evidence.feasible.any():
        return -math.inf
    progress = 1.0 if evidence.on_outputs else view.history.spent / view.budget
    first = np.argsort([trial.id for trial in evidence.trials])[:12]
    gap = float(np.median(np.abs(evidence.losses[first] - evidence.losses[0])))
    return gap * _FIRST_GAIN * (_LAST_GAIN / _FIRST_GAIN) ** (progress**2)


def _radius(history: History, cube: Cube) -> float:
    """The trust region grows if the last local step beat its centre, and shrinks if not."""

    def rank(trial: Trial) -> tuple[float, float]:
        return (
            (trial.violation, history.sign * trial.value) if trial.state == "done" else (math.inf, math.inf)
        )

    for trial in reversed(history.told):
        if (step := memo.local_step(trial)) and step.centre in history:
            after, before = rank(trial), rank(history[step.centre])
            radius = next_radius(step.radius, step.length, (after > before) - (after < before), cube.ranges)
            return min(radius, math.sqrt(cube.count))
    return _FIRST_RADIUS
