"""The local step, which descends from the best point of an attempt, and the restart when that is over."""

import math

import numpy as np

from lowbudget.components.contracts import Proposal
from lowbudget.optimizers.scout.cube import STEP
from lowbudget.optimizers.scout.evidence import Known
from lowbudget.optimizers.scout.local.neighbourhood import Neighbourhood
from lowbudget.optimizers.scout.local.search import LocalSearch
from lowbudget.optimizers.scout.memo import Step
from lowbudget.optimizers.scout.situation import Situation
from lowbudget.optimizers.scout.steps.global_step import lengths_in

_MAX_DIM = 400
"""A local model's cost grows with the cube of the ranges. More are searched by ever finer walks."""
_MAX_POINTS = 600
"""The neighbours are chosen among so many, so that a step's cost does not grow with the history."""
_LEAST_POINTS = 3
_FIRST_GAIN, _LAST_GAIN = 1e-2, 1e-12
"""In full doubt, what a step must promise, as a share of how far the first losses lie above the best."""
_ATTEMPT = 5
"""An attempt is worth making with so many evaluations for each range."""


def local_step(now: Situation) -> Proposal | None:
    cube, ledger, descent = now.cube, now.ledger, now.descent
    if descent.centre is None:
        return None if descent.leads or ledger.pending else _restart(now)
    if cube.ranges > _MAX_DIM:
        return _finer_walk(now)
    if descent.is_over:
        return _restart(now)
    evidence = Known(now.view, cube, now.rng, descent.rows, _MAX_POINTS)
    if len(evidence.points) < _LEAST_POINTS or not cube.movable(evidence.points[0]).any():
        return None if descent.leads or ledger.pending else _restart(now)
    if (near := Neighbourhood(cube, evidence, lengths_in(now.fits, cube), now.fits)).is_flat:
        return None if descent.leads and not descent.has_begun else _restart(now)
    search = LocalSearch(near, cube, evidence, descent, now.rng)
    move = search.step()
    point = move.point if cube.allows(move.point) else cube.moved_in(move.point)
    if not evidence.is_new(point):
        return None if ledger.pending or (descent.leads and cube.stepped.any()) else _restart(now)
    if now.doubt and descent.leads and search.gain(move) <= _least_gain(now, evidence):
        return None
    centre = ledger.trials[evidence.rows[0]].id
    sizes = move.radius, move.length, near.spread, move.width
    return now.made(point, Step("local", descent.attempt, centre, 0, *sizes))


def _least_gain(now: Situation, evidence: Known) -> float:
    """Polishing waits for the end of the budget, except along a constraint, where it takes many steps."""
    if not evidence.feasible.any():
        return -math.inf
    progress = 1.0 if evidence.binding else now.progress
    gap = float(np.median(np.abs(evidence.losses[evidence.rows.argsort()[:12]] - evidence.losses[0])))
    return now.doubt * gap * _FIRST_GAIN * (_LAST_GAIN / _FIRST_GAIN) ** (progress**2)


def _restart(now: Situation) -> Proposal | None:
    """As often near the best point as anywhere."""
    cube, evidence, rng = now.cube, now.evidence, now.rng
    if now.view.remaining < _ATTEMPT * (cube.ranges + 1) or not len(evidence.points):
        return None
    near = evidence.points[0] + STEP / 2 * cube.units * rng.standard_normal(cube.dim)
    point = cube.rounded((near if rng.random() < 0.5 else rng.random(cube.dim))[None])[0]
    step = Step("restart", now.view.history.last_id + 1, radius=STEP)
    return now.made(point, step) if evidence.is_new(point) else None


def _finer_walk(now: Situation) -> Proposal:
    """From next to the best point, with half the step of the last."""
    length = now.descent.first_step / 2 or STEP
    best = now.cube.placed(now.ledger.points[now.ledger.best or 0, None])
    point = now.cube.rounded(best + length / 100 * now.cube.units * now.rng.standard_normal(best.shape))[0]
    return now.made(point, Step("restart", now.view.history.last_id + 1, radius=length))
