"""The global step: a Gaussian process for each output, and the point of most expected improvement."""

import math

import numpy as np
from scipy.special import erfcx, log_ndtr

from lowbudget.core.space import Array
from lowbudget.optimizers.gp.bowl import Assumptions, Prior, Process, TrainingSet
from lowbudget.optimizers.scout.cube import Cube
from lowbudget.optimizers.scout.evidence import Known
from lowbudget.optimizers.scout.memo import Fits
from lowbudget.optimizers.scout.steps.candidates import best_candidate
from lowbudget.optimizers.scout.warping import warp, warp_noisy

_ASSUMED = Assumptions(length=(math.log(0.3), 0.9), roughness=(-4.0, 1.3))
_WARM_STEPS, _COLD_STEPS = 4, 15
_REFIT = 1.1
"""A model is fitted again when its points have grown by this factor."""
_LOOSEST = 2.0
"""Bad losses are fitted more loosely than good ones, up to so many standard deviations from the mean."""
_GUESSED = 20
"""So many times more loosely still, if a trial was stopped at once."""
_OFF = 0.75
"""About this share of the variables with a condition are off, and add nothing to distances."""
_MAX_PENDING = 200
_BOWL = (0.35, 0.4)
"""Losses are expected to rise towards the bounds, until the values show otherwise."""
_FIRST_MARGIN, _LAST_MARGIN = 0.45, 0.02
"""A smaller improvement, in standard deviations of the losses, is left to the local step."""
_NOISY_MARGIN = 1.6
"""The same in standard deviations of the noise. It keeps points apart, which tells more than repeats do."""
_CAUTION = 0.2
"""Standard deviations onto the loss of the surest point."""
_SOFTNESS = 1.5
"""A constraint is warped by asinh, which is straight up to so many typical excesses."""


def lengths_in(fits: Fits, cube: Cube) -> Array:
    """The loss's length scale along each coordinate, as it was last fitted."""
    logs = fits.recalled("loss")[1 : 1 + cube.count]
    return np.exp(logs[cube.variables].clip(-9, 9)) if len(logs) == cube.count else np.full(cube.dim, 0.5)


def _last_fit(fits: Fits, name: str, prior: Prior) -> tuple[float, Array]:
    """The number of points that a model was fitted to, which is zero if it never was, and its parameters."""
    found = fits.recalled(name)
    return (found[0], prior.allowed(found[1:])) if len(found) == 1 + len(prior.centre) else (0, prior.centre)


def _is_due(fitted_to: float, count: int) -> bool:
    return not count / _REFIT < fitted_to <= count


class Models:
    """The models of the whole cube. A pending point is believed to give what they predict."""

    roughness = _ASSUMED.roughness

    def __init__(self, cube: Cube, evidence: Known, fits: Fits) -> None:
        self._cube, self._evidence, self._fits = cube, evidence, fits
        shorter = math.log(1 - _OFF * len(cube.space.needs) / cube.space.dim) / 2
        length = _ASSUMED.length[0] + shorter, _ASSUMED.length[1]
        self._assumed = _ASSUMED._replace(length=length, roughness=self.roughness)
        self._prior = Prior(cube.variables, cube.ranges, evidence.noisy, self._assumed._replace(bowl=_BOWL))
        points, failed, waiting = evidence.points, evidence.failed, evidence.pending[-_MAX_PENDING:]
        self._waiting = waiting
        self._limits: list[tuple[Process, float]] = []
        """Models, each with the value that it must not exceed."""
        for number, excess in evidence.binding.items():
            excess = np.arcsinh(excess / (_SOFTNESS * np.median(np.abs(excess)) or 1.0))
            model, limit = self._limit(f"constraint {number}", points, excess)
            self._limits.append((model.believing(waiting), limit))
        if len(failed):
            outcomes = np.repeat([-1.0, 1.0], [len(points), len(failed)])
            self._limits.append(self._limit("failure", np.vstack([points, failed]), outcomes))

    def _log_chance(self, points: Array) -> Array:
        """That of a value that keeps every constraint."""
        log_chance = np.zeros(len(points))
        for model, limit in self._limits:
            mean, deviation = model.predict(points)
            log_chance += log_ndtr((limit - mean) / deviation)
        return log_chance

    def _warped(self, name: str, losses: Array) -> Process:
        """The model of the standardized losses, under the warp that the last fit explains best."""
        points, prior = self._evidence.points, self._prior
        data = TrainingSet(points, np.zeros_like(losses), np.ones_like(losses))
        if np.ptp(losses):
            warps = warp(losses - losses.min())
            sizes = warps.values.std(axis=1)
            rows = (warps.values - warps.values.mean(axis=1)[:, None]) / sizes[:, None]
            last = Process(prior, _last_fit(self._fits, name, prior)[1], data)
            distances = last.distances(rows)
            likelihoods = warps.log_jacobians - len(points) / 2 * np.log(distances * sizes**2)
            data = data._replace(values=rows[likelihoods.argmax()])
            looseness = np.exp(data.values.clip(-_LOOSEST, _LOOSEST))
            data = data._replace(noises=looseness * (1 + _GUESSED * self._evidence.unseen))
        return self._fitted(name, self._prior, data)

    def _fitted(self, name: str, prior: Prior, data: TrainingSet) -> Process:
        (fitted_to, start), count = _last_fit(self._fits, name, prior), len(data.points)
        if not _is_due(fitted_to, count):
            return Process(prior, start, data)
        model = prior.fitted(data, start, _WARM_STEPS if fitted_to else _COLD_STEPS)
        self._fits.keep(name, count, model.parameters)
        return model

    def _limit(self, name: str, points: Array, excess: Array) -> tuple[Process, float]:
        size = float(excess.std() if np.ptp(excess) else abs(excess[0])) or 1.0
        data = TrainingSet(points, (excess - excess.mean()) / size, np.ones_like(excess))
        prior = Prior(self._cube.variables, self._cube.ranges, self._evidence.noisy, self._assumed)
        return self._fitted(name, prior, data), -excess.mean() / size


class GlobalSearch(Models):
    """For one objective."""

    def __init__(self, cube: Cube, evidence: Known, fits: Fits) -> None:
        super().__init__(cube, evidence, fits)
        points, failed, waiting, losses = evidence.points, evidence.failed, self._waiting, evidence.losses
        loss = self._noisy_loss() if evidence.noisy and np.ptp(losses) else self._warped("loss", losses)
        self._loss = loss.believing(np.vstack([waiting, failed]))
        means = loss.means
        self.order = np.lexsort((means, ~evidence.feasible)) if evidence.noisy else np.arange(len(points))
        """The indices of the points, the best first. Under noise, that is the one with the best mean."""
        self._least = float(means[evidence.feasible].min(initial=math.inf))
        if len(waiting):
            log_chances, means, _ = self._predict(waiting)
            self._least = float(means[log_chances > math.log(0.5)].min(initial=self._least))

    def best_point(self, progress: float, rng: np.random.Generator) -> Array:
        """That of most expected improvement. Until a point is feasible, the one most likely to be so."""
        margin = _FIRST_MARGIN * (_LAST_MARGIN / _FIRST_MARGIN) ** progress * (not self._evidence.binding)
        target = self._least - (_NOISY_MARGIN * self._loss.noise**0.5 if self._evidence.noisy else margin)

        def score(points: Array) -> Array:
            log_chance, mean, deviation = self._predict(points)
            if target == math.inf:
                return log_chance
            return log_chance + np.log(deviation) + log_improvement((target - mean) / deviation)

        return best_candidate(score, self._evidence.points[self.order], self._cube, self._evidence, rng)

    def surest_point(self, rng: np.random.Generator) -> Array:
        def score(points: Array) -> Array:
            log_chance, mean, deviation = self._predict(points)
            return log_chance - mean - _CAUTION * deviation

        return best_candidate(score, self._evidence.points[self.order], self._cube, self._evidence, rng)

    def _predict(self, points: Array) -> tuple[Array, Array, Array]:
        """The log chance of a value that keeps every constraint, and the loss's mean and its deviation."""
        return self._log_chance(points), *self._loss.predict(points)

    def _noisy_loss(self) -> Process:
        """The model with even noise, or that with noise that grows with the loss, if it is more likely."""
        points, losses, found = self._evidence.points, self._evidence.losses, {}
        is_due = _is_due(_last_fit(self._fits, "loss", self._prior)[0], len(points))
        for grows in (False, True) if is_due else (bool(self._fits.recalled("noise grows").any()),):
            values, noises, log_jacobian = warp_noisy(losses - losses.min(), grows)
            data = TrainingSet(points, values, noises)
            model = self._fitted("loss with growing noise" if grows else "loss", self._prior, data)
            found[log_jacobian - model.misfit] = grows, model
        grows, model = found[max(found)]
        self._fits.keep("noise grows", grows)
        return model


def log_improvement(z: Array) -> Array:
    """log E max(z + N(0, 1), 0), in a form that does not underflow (Ament et al., 2023)."""
    low = np.minimum(np.maximum(z, -1e6), 5)
    ratio = math.sqrt(math.pi / 2) * erfcx(-low / math.sqrt(2))
    return np.log((1 + low * ratio) * np.maximum(z / 5, 1)) - low**2 / 2 - math.log(2 * math.pi) / 2
