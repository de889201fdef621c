"""Scout's plan for any history: which step makes the next point. A step that has none gives `None`."""

import numpy as np

from lowbudget.components.contracts import Proposal
from lowbudget.core.objective import View
from lowbudget.core.trial import Trial
from lowbudget.optimizers.scout.fit.plan import fit_proposal
from lowbudget.optimizers.scout.memo import Step, written
from lowbudget.optimizers.scout.situation import Situation
from lowbudget.optimizers.scout.steps.axes import line_step
from lowbudget.optimizers.scout.steps.descending import local_step
from lowbudget.optimizers.scout.steps.front_step import FrontSearch
from lowbudget.optimizers.scout.steps.global_step import GlobalSearch
from lowbudget.optimizers.scout.steps.ladder import ladder_step
from lowbudget.optimizers.scout.steps.spreading import spread_step
from lowbudget.optimizers.scout.steps.walk import walk_step

_FIRST_ODDS, _LAST_ODDS = 0.25, 8.0
"""In full doubt, those of a step nearby against one afar, as the budget is spent."""
_DISCOURAGEMENT = 0.8
"""What each local step that has failed from the best point leaves of those odds."""
_SETTLED = 0.04
"""A descent with a shorter radius has found its dip. It then waits for a look at the rest of the box."""
_SETTLED_CHANCE, _TRIES = 0.8, 10
"""That of a global step then, until so many in a row have failed."""
_RESERVE = 1.2
"""Times (D + 1)(D + 2), the evaluations that finishing a descent in D ranges may need."""


def next_proposal(view: View, rng: np.random.Generator) -> Proposal:
    now = Situation(view, rng)
    proposal = fit_proposal(view, now.cube, now.evidence, rng) if now.goal.residuals else ladder_step(now)
    if proposal:
        return proposal
    if proposal := _repeat(now):
        return proposal
    if _is_turn_nearby(now) and (proposal := walk_step(now) or line_step(now) or local_step(now)):
        return proposal
    return spread_step(now) or _global_step(now)


def recommended(view: View) -> Trial | None:
    """The point with the best mean, of those that noise alone can have kept from the best reading.

    With constraints on outputs, lowbudget's own rule is safer.
    """
    now = Situation(view, np.random.default_rng(0))
    evidence = now.evidence
    if evidence.on_outputs or not (evidence.feasible.any() and evidence.tells_points_apart):
        return None
    order = GlobalSearch(now.cube, evidence, now.fits).order
    order = order[evidence.losses[order] - evidence.losses[0] <= now.noise.reach]
    return next((each for at in order if (each := view.history[evidence.trials[at].id]).feasible), None)


def _can_descend(now: Situation) -> bool:
    """Several objectives leave no best point to step from."""
    return bool(now.ledger.trials and now.cube.ranges and not now.goal.further_targets)


def _repeat(now: Situation) -> Proposal | None:
    ledger = now.ledger
    if not (now.view.noisy and _can_descend(now)) or ledger.best is None:
        return None
    if not now.noise.needs_measuring(now.descent.failures):
        return None
    step = Step("repeat", centre=ledger.trials[ledger.best].id)
    return Proposal(ledger.points[ledger.best].copy(), written(step))


def _is_turn_nearby(now: Situation) -> bool:
    """A batch always has a step nearby, unless noise would hide what it gains."""
    if not _can_descend(now) or (now.view.noisy and not now.noise.is_slight):
        return False
    descent = now.descent
    if now.ledger.pending and descent.has_begun and not descent.waiting:
        return True
    odds = _FIRST_ODDS * (_LAST_ODDS / _FIRST_ODDS) ** now.progress * _DISCOURAGEMENT**descent.failures
    return now.rng.random() >= max(now.doubt / (1 + odds), _SETTLED_CHANCE if _should_look_around(now) else 0)


def _should_look_around(now: Situation) -> bool:
    ledger, descent, dim = now.ledger, now.descent, now.cube.ranges
    has_settled = descent.leads and descent.radius < _SETTLED
    if not has_settled or now.view.remaining <= _RESERVE * (dim + 1) * (dim + 2):
        return False
    tried = ledger.of_kind["global"][-_TRIES:]
    return len(tried) < _TRIES or any(map(ledger.has_gained, tried))


def _global_step(now: Situation) -> Proposal:
    view, cube, evidence = now.view, now.cube, now.evidence
    if now.goal.further_targets:
        point = FrontSearch(cube, evidence, now.fits, view.history).best_point(now.progress, now.rng)
    elif view.noisy and view.remaining == 1:  # Only a point that was evaluated can be recommended.
        point = GlobalSearch(cube, evidence, now.fits).surest_point(now.rng)
    else:
        point = GlobalSearch(cube, evidence, now.fits).best_point(now.progress, now.rng)
    return now.made(point, Step("global", centre=now.ledger.trials[evidence.rows[0]].id))
