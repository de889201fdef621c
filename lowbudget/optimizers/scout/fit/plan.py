"""Scout's plan for a fit: Gauss-Newton steps in a trust region, and a new attempt once they gain no more."""

import math

import msgspec
import numpy as np

from lowbudget.components.contracts import Proposal
from lowbudget.core.objective import View
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial
from lowbudget.optimizers.scout.cube import Cube
from lowbudget.optimizers.scout.evidence import Known
from lowbudget.optimizers.scout.fit.region import FIRST_RADIUS, FitRegion, region_of
from lowbudget.optimizers.scout.fit.step import Surroundings
from lowbudget.optimizers.scout.ledger import rank_of
from lowbudget.optimizers.scout.memo import FitStep, fit_step
from lowbudget.optimizers.scout.steps.spreading import spread

_LEAST_RADIUS = 1e-11
_SPAN, _NEAR = 0.02, 8.0
"""The points must spread so far in every direction. After a poor step, those within so many radii must."""
_WIDE_SPAN = 0.1
"""The same where no step is left to make."""
_ENOUGH, _ENOUGH_WITH_CHOICES, _ENOUGH_AT_LAST = 1e-6, 1e-2, 1e-13
"""An attempt ends if a step promises less than this share of the sum of squares."""
_CATCHING_UP = 0.02
_SETTLED = 0.3
"""Other choices are tried once a step promises less than this share."""
_ATTEMPT = 3
"""An attempt is worth making with so many evaluations for each variable."""
_MAX_TRIALS, _MAX_DIM = 600, 200


def fit_proposal(view: View, cube: Cube, evidence: Known, rng: np.random.Generator) -> Proposal | None:
    """`None` leaves the next point to the usual steps."""
    return _Plan(view, cube, evidence).proposal(rng) if 0 < cube.ranges <= _MAX_DIM else None


class _Plan:
    def __init__(self, view: View, cube: Cube, evidence: Known) -> None:
        self._view, self._cube, self._evidence, history = view, cube, evidence, view.history
        self._is_late = view.remaining < _ATTEMPT * (cube.ranges + 1)
        self._steps = [(trial, step) for trial in history if (step := fit_step(trial))]
        self._attempt = self._steps[-1][1].attempt if self._steps else 0
        done = (each for each in history if each.state == "done" and each.fit)
        fits = [each for each in done if each.outside_values is None or np.isfinite(each.x).all()]
        inside = [each for each in fits if each.outside_values is None]
        self._best = min(inside, key=rank_of, default=None)
        own = min((each for each in inside if each.id >= self._attempt), key=rank_of, default=None)
        # An attempt that has not caught up by the end gives way to polishing the best.
        self._centre = self._best if view.remaining <= cube.ranges + 2 else own
        good = (each for each in [*evidence.trials, own] if each and each.fit)
        self._trials = list(dict.fromkeys([*fits[-_MAX_TRIALS:], *good]))
        self._points = self._placed(self._trials)
        self._everyone = np.vstack([self._points, evidence.pending])

    def proposal(self, rng: np.random.Generator) -> Proposal | None:
        if self._is_at_a_wall():
            return None
        if self._centre:
            return self._from(self._centre) or self._new_attempt(rng)
        # Until a trial has residuals, the probes go around one that has only a value, or that is pending.
        history = self._view.history
        waiting = (each for each in history.pending.values() if each.id >= self._attempt)
        if not (around := (None if history.spent else history.leader) or next(waiting, None)):
            return None
        near = self._around(around, FIRST_RADIUS)
        return self._probe(near, near.blind(self._evidence.pending, math.inf, _SPAN), around)

    def _is_at_a_wall(self) -> bool:
        """Only the usual steps learn where evaluations fail, so after two failures they get a turn."""
        moves = [trial for trial, step in self._steps if step.gain is not None][-2:]
        is_latest = len(moves) == 2 and moves[-1].id == self._view.history.last_id
        return is_latest and all(trial.state == "failed" for trial in moves)

    def _from(self, centre: Trial) -> Proposal | None:
        region = region_of(self._view, self._steps, centre)
        if region.radius < _LEAST_RADIUS or not (near := self._around(centre, region.radius)).dim:
            return None
        if self._twins(centre) and (swap := self._swap(near, centre)):
            return swap
        if self._view.remaining > 1:
            blind = near.blind(self._everyone, math.inf, _SPAN)
            if region.was_poor and not len(blind) and self._view.remaining > 2:
                blind = near.blind(self._everyone, _NEAR, _SPAN)
            if probe := self._probe(near, blind, centre):
                return probe
        return self._move(near, centre, region)

    def _move(self, near: Surroundings, centre: Trial, region: FitRegion) -> Proposal | None:
        """While a step is pending, longer and shorter ones are tried, and then probes around it."""
        waiting = [trial for trial, step in self._steps if trial.state == "pending" and step.gain is not None]
        for factor in (1, 2.5, 0.4) if waiting else (1,):
            radius = min(factor * region.radius, 1.0)
            steps = self._around(centre, radius).steps(
                [centre, *self._twins(centre)], self._trials, self._points, region.misses
            )
            step = max(steps, key=lambda each: each.gain, default=None)
            if (not step or step.gain < _SETTLED * centre.value) and (swap := self._swap(near, centre)):
                return swap
            if step and (centre.violation or step.gain > self._least_gain(centre)):
                return self._made(step.point, centre.id, radius, step.length, step.gain)
        near = self._around(waiting[0], region.radius) if waiting else near
        return self._probe(near, near.blind(self._everyone, 1 if waiting else _NEAR, _WIDE_SPAN), centre)

    def _probe(self, near: Surroundings, blind: Array, centre: Trial) -> Proposal | None:
        point = near.probe(blind) if len(blind) else None
        return None if point is None else self._made(point, centre.id, near.radius)

    def _swap(self, near: Surroundings, centre: Trial) -> Proposal | None:
        """The centre with another value of one choice, if the budget lets all be tried and followed up."""
        swaps, view = near.swaps(np.vstack([self._everyone, self._evidence.failed])), self._view
        if not 0 < len(swaps) <= min(view.budget / 4, view.remaining - 1):
            return None
        return self._made(swaps[0], centre.id, near.radius)

    def _twins(self, centre: Trial) -> list[Trial]:
        """The trials that differ from it only in choices."""
        if not self._cube.choices:
            return []
        gaps = np.abs(self._points - self._placed([centre]))
        ranges, choices = gaps[:, : self._cube.ranges].max(axis=1), gaps[:, self._cube.ranges :].max(axis=1)
        return [self._trials[at] for at in np.flatnonzero((ranges < 1e-12) & (choices > 1e-12))]

    def _least_gain(self, centre: Trial) -> float:
        """An attempt that lags behind the best must promise to catch up."""
        enough = _ENOUGH_WITH_CHOICES if self._cube.choices or self._cube.space.needs else _ENOUGH
        lag = max(centre.value - self._best.value, 0.0) if self._best else 0.0
        return (_ENOUGH_AT_LAST if self._is_late else enough) * centre.value + _CATCHING_UP * lag

    def _new_attempt(self, rng: np.random.Generator) -> Proposal | None:
        """First the usual steps have their turn. Under noise they keep it, since they can average."""
        view, history = self._view, self._view.history
        if self._is_late and self._best and self._centre is not self._best:
            return self._from(self._best)
        idle = history.last_id - (self._steps[-1][0].id if self._steps else 0)
        if self._is_late or view.noisy or idle <= 2 * len(self._cube.choices):
            return None
        point, first = spread(self._cube, self._evidence, len(history), 0, rng), history.last_id + 1
        self._attempt = first
        return self._made(point, first, FIRST_RADIUS) if self._evidence.is_new(point) else None

    def _placed(self, trials: list[Trial]) -> Array:
        return self._cube.placed(self._view.points(trials)) if trials else np.empty((0, self._cube.dim))

    def _around(self, trial: Trial, radius: float) -> Surroundings:
        return Surroundings(self._cube, self._evidence, self._placed([trial])[0], radius)

    def _made(
        self, point: Array, centre: int, radius: float, length: float = 0.0, gain: float | None = None
    ) -> Proposal:
        step = FitStep(self._attempt, len(self._view.history.told), centre, radius, length, gain)
        return Proposal(self._cube.outside(point), {"fit": msgspec.to_builtins(step)})
