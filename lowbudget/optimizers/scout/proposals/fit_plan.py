"""Scout's plan for a fit: Gauss-Newton steps in a trust region, and a new attempt once they gain no more."""

import math
from collections.abc import Iterable

import msgspec
import numpy as np

from lowbudget.components.contracts import Proposal
from lowbudget.core.history import Trial
from lowbudget.core.objective import View
from lowbudget.core.space import Array
from lowbudget.optimizers.scout.proposals.cube import Cube
from lowbudget.optimizers.scout.proposals.evidence import Evidence
from lowbudget.optimizers.scout.proposals.fit_step import Surroundings
from lowbudget.optimizers.scout.proposals.memo import FitStep, fit_step
from lowbudget.optimizers.scout.proposals.spreading import spread

_FIRST_RADIUS, _MAX_RADIUS = 0.3, 0.6
_LEAST_RADIUS, _NOISY_RADIUS = 1e-11, 0.1
_GOOD, _POOR = 0.7, 0.1
"""A step's gain, as a share of what was expected."""
_SPAN, _NEAR, _NEAR_SPAN = 0.02, 5.0, 0.1
"""After a poor step, the points within so many radii must spread so far in every direction."""
_ENOUGH, _ENOUGH_WITH_CHOICES, _ENOUGH_AT_LAST = 1e-4, 1e-2, 1e-13
"""An attempt ends if a step promises less than this share of the sum of squares."""
_ATTEMPT = 3
"""An attempt is worth making with so many evaluations for each variable."""
_MAX_TRIALS, _MAX_DIM = 600, 200


def fit_proposal(view: View, cube: Cube, evidence: Evidence, rng: np.random.Generator) -> Proposal | None:
    """`None` leaves the next point to the usual steps."""
    return _Plan(view, cube, evidence).proposal(rng) if 0 < cube.ranges <= _MAX_DIM else None


class _Plan:
    def __init__(self, view: View, cube: Cube, evidence: Evidence) -> None:
        self._view, self._cube, self._evidence = view, cube, evidence
        history, self._is_late = view.history, view.remaining < _ATTEMPT * (cube.ranges + 1)
        self._steps = [(trial, step) for trial in history if (step := fit_step(trial))]
        fits = [each for each in history if each.state == "done" and each.fit and np.isfinite(each.x).all()]
        inside = [each for each in fits if each.outside_values is None]
        self._attempt = self._steps[-1][1].attempt if self._steps else 0
        self._best = _best(inside)
        own = _best(each for each in inside if each.id >= self._attempt)
        # An attempt that has not come near the best by then gives way to polishing that.
        self._is_last = view.remaining <= cube.ranges + 2
        self._centre = self._best if self._is_last else own
        self._trials = list(
            dict.fromkeys([*fits[-_MAX_TRIALS:], *(each for each in evidence.trials if each.fit)])
        )
        self._points = self._placed(self._trials)

    def _placed(self, trials: list[Trial]) -> Array:
        return self._cube.placed(self._view.points(trials)) if trials else np.empty((0, self._cube.dim))

    def proposal(self, rng: np.random.Generator) -> Proposal | None:
        history, leader = self._view.history, self._view.history.leader
        if self._centre:
            return self._from(self._centre) or self._new_attempt(rng)
        waiting = [each for each in history.pending.values() if each.id >= self._attempt]
        # Until a trial has residuals, the probes go around one that will, or that has only a value.
        if (
            around := leader
            if leader and not self._attempt and not history.spent
            else next(iter(waiting), None)
        ) is None:
            return None
        near = Surroundings(self._cube, self._evidence, self._placed([around])[0], _FIRST_RADIUS)
        return self._probe(near, near.blind(self._evidence.pending, math.inf, _SPAN), around, _FIRST_RADIUS)

    def _from(self, centre: Trial) -> Proposal | None:
        view, cube, evidence = self._view, self._cube, self._evidence
        radius, was_poor, misses = self._trust_region(centre)
        place, everyone = self._placed([centre])[0], np.vstack([self._points, evidence.pending])
        if radius < _LEAST_RADIUS or not (near := Surroundings(cube, evidence, place, radius)).dim:
            return None
        blind = near.blind(everyone, math.inf, _SPAN)
        if was_poor and not len(blind) and view.remaining > 2:
            blind = near.blind(everyone, _NEAR, _NEAR_SPAN)
        if view.remaining > 1 and (probe := self._probe(near, blind, centre, radius)):
            return probe
        if evidence.pending.size and len(near.blind(self._points, math.inf, _SPAN)) and view.remaining > 1:
            return None
        waiting = [trial for trial, step in self._steps if trial.state == "pending" and step.gain is not None]
        for factor in (1, 2.5, 0.4)[: 1 + 2 * bool(waiting)]:
            reach = min(factor * radius, 1.0)
            step = Surroundings(cube, evidence, place, reach).step(centre, self._trials, self._points, misses)
            if (
                step
                and (centre.violation or step.gain > self._least_gain(centre))
                and evidence.is_new(step.point)
            ):
                return self._made(
                    step.point, FitStep(self._attempt, centre.id, reach, step.length * reach, step.gain)
                )
        if waiting:  # Probes around a step that is pending are ready if that turns out well.
            near = Surroundings(cube, evidence, self._placed(waiting[:1])[0], radius)
            return self._probe(near, near.blind(everyone, 1.0, _NEAR_SPAN), centre, radius)
        return self._probe(near, near.blind(everyone, 2 * _NEAR, _NEAR_SPAN), centre, radius)

    def _probe(self, near: Surroundings, blind: Array, centre: Trial, radius: float) -> Proposal | None:
        point = near.probe(blind) if len(blind) else None
        return None if point is None else self._made(point, FitStep(self._attempt, centre.id, radius))

    def _made(self, point: Array, step: FitStep) -> Proposal:
        return Proposal(self._cube.outside(point), {"fit": msgspec.to_builtins(step)})

    def _least_gain(self, centre: Trial) -> float:
        """An attempt that lags behind the best must promise to catch up."""
        enough = _ENOUGH_WITH_CHOICES if self._cube.choices or self._cube.space.needs else _ENOUGH
        lag = centre.value - self._best.value if self._best else 0.0
        return (_ENOUGH_AT_LAST if self._is_late else enough) * centre.value + 0.02 * max(lag, 0.0)

    def _trust_region(self, centre: Trial) -> tuple[float, bool, int]:
        """Its radius, whether the last step was poor, and how many in a row have broken a constraint."""
        history = self._view.history
        told = [
            pair for pair in self._steps if pair[0].state in ("done", "failed") and pair[1].centre in history
        ]
        attempt = max((step.attempt for _, step in told if step.attempt <= centre.id), default=0)
        if (
            not (told := [(trial, step) for trial, step in told if step.attempt == attempt])
            or attempt < self._attempt <= centre.id
        ):
            return _FIRST_RADIUS, False, 0
        moves = [(trial, step) for trial, step in told if step.gain is not None]
        misses = next((at for at, (trial, _) in enumerate(moves[::-1]) if not trial.violation), len(moves))
        rivals = [pair for pair in moves[-self._view.parallel :] if pair[1].centre == told[-1][1].centre]
        trial, step = told[-1]
        if len(rivals) > 1 or (rivals and self._view.parallel > 1):
            trial, step = min(rivals, key=lambda pair: _rank(pair[0]))
        radius, before, was_poor = step.radius, history[step.centre], False
        if step.gain is None:
            radius *= 0.7 if trial.state == "failed" else 1
        elif _rank(trial) >= _rank(before) or (
            not before.violation and before.value - trial.value < _POOR * step.gain
        ):
            radius, was_poor = min(radius, max(step.length, radius / 5)) / 2, True
        elif before.violation or before.value - trial.value > _GOOD * step.gain:
            radius = max(radius / 2, 2 * step.length)
        else:
            radius = max(radius / 2, step.length)
        return min(max(radius, _NOISY_RADIUS * self._view.noisy), _MAX_RADIUS), was_poor, min(misses, 20)

    def _new_attempt(self, rng: np.random.Generator) -> Proposal | None:
        """First the usual steps have their turn. Under noise they keep it, since they can average."""
        view, history = self._view, self._view.history
        idle = history.last_id - (self._steps[-1][0].id if self._steps else 0)
        if self._is_late and self._best and self._centre is not self._best:
            return self._from(self._best)
        if self._is_late or view.noisy or history.pending or idle < 1 + len(self._cube.choices) * 2:
            return None
        point = spread(self._cube, self._evidence, len(history), 0, rng)
        return self._made(point, FitStep(history.last_id + 1, history.last_id + 1, _FIRST_RADIUS))


def _rank(trial: Trial) -> tuple[float, float]:
    return (trial.violation, trial.value) if trial.state == "done" else (math.inf, math.inf)


def _best(trials: Iterable[Trial]) -> Trial | None:
    return min(trials, key=_rank, default=None)
