"""The global step: a Gaussian process for each output, and the point of most expected improvement."""

import math

import numpy as np
from scipy.special import erfcx, log_ndtr

from lowbudget.core.space import Array
from lowbudget.optimizers.gp.additive import Prior, Process
from lowbudget.optimizers.scout.cube import Cube
from lowbudget.optimizers.scout.evidence import Evidence
from lowbudget.optimizers.scout.memo import Fits
from lowbudget.optimizers.scout.warping import warp

_WARM_STEPS, _COLD_STEPS = 4, 20
_UNIFORM, _NEARBY, _ELITE = 150, 250, 4
_NARROWING = (0.1, 0.03, 0.01)
_MAX_PENDING = 200
_MARGIN = 0.05
"""A smaller improvement, in standard deviations of the losses, is left to the local step."""


def lengths_in(fits: Fits, cube: Cube) -> Array:
    """The loss's length scale along each coordinate, as it was last fitted."""
    prior = Prior(cube.variables, cube.ranges, noisy=False)
    return np.exp(_recalled(fits, "loss", prior)[cube.variables])


def _recalled(fits: Fits, name: str, prior: Prior) -> Array:
    found = fits.get(name, [])
    return prior.allowed(np.array(found)) if len(found) == len(prior.centre) else prior.centre


class Survey:
    """The models of the whole cube. A pending point is believed to give what they predict."""

    def __init__(self, cube: Cube, evidence: Evidence, earlier: Fits) -> None:
        self._cube, self._evidence, self._earlier = cube, evidence, earlier
        self._prior = Prior(cube.variables, cube.ranges, evidence.noisy)
        self.fits: Fits = {}
        points, failed, waiting = evidence.points, evidence.failed, evidence.pending[-_MAX_PENDING:]
        self._limits: list[tuple[Process, float]] = []
        """Models, each with the value that it must not exceed."""
        for number, excess in enumerate(evidence.on_outputs):
            excess = np.arcsinh(excess / (3 * np.median(np.abs(excess)) or 1.0))
            model, limit = self._limit(f"constraint {number}", points, excess)
            self._limits.append((model.believing(waiting), limit))
        if len(failed):
            outcomes = np.repeat([-1.0, 1.0], [len(points), len(failed)])
            self._limits.append(self._limit("failure", np.vstack([points, failed]), outcomes))
        loss = self._fitted("loss", points, self._warped_losses())
        self._loss = loss.believing(np.vstack([waiting, failed]))
        means = loss.predict(points)[0]
        self._order = np.lexsort((means, ~evidence.feasible)) if evidence.noisy else np.arange(len(points))
        self.leader = int(self._order[0])
        """The index of the best point, which under noise is the one with the best mean."""
        likely = waiting[self._log_chance(waiting, self._prior.features(waiting)) > math.log(0.5)]
        best = float(np.append(means[evidence.feasible], loss.predict(likely)[0]).min(initial=math.inf))
        self._target = best - (0.0 if evidence.noisy or evidence.on_outputs else _MARGIN)

    def _warped_losses(self) -> Array:
        """The standardized losses, under the warp that the last fit explains best."""
        prior, points, losses = self._prior, self._evidence.points, self._evidence.losses
        if not np.ptp(losses):
            return np.zeros_like(losses)
        warps = warp(losses - losses.min())
        sizes = warps.values.std(axis=1)
        rows = (warps.values - warps.values.mean(axis=1)[:, None]) / sizes[:, None]
        last = Process(
            prior, _recalled(self._earlier, "loss", prior), points, rows[0], prior.features(points)
        )
        return rows[(warps.log_jacobians - len(points) / 2 * np.log(last.misfits(rows) * sizes**2)).argmax()]

    def _fitted(self, name: str, points: Array, values: Array) -> Process:
        start = _recalled(self._earlier, name, self._prior)
        model = self._prior.fitted(
            points, values, start, _COLD_STEPS if start is self._prior.centre else _WARM_STEPS
        )
        self.fits[name] = model.parameters.round(3).tolist()
        return model

    def _limit(self, name: str, points: Array, excess: Array) -> tuple[Process, float]:
        size = float(excess.std() if np.ptp(excess) else abs(excess[0])) or 1.0
        return self._fitted(name, points, (excess - excess.mean()) / size), -excess.mean() / size

    def _log_chance(self, points: Array, features: Array) -> Array:
        """That an evaluation succeeds and keeps every constraint."""
        total = np.zeros(len(points))
        for model, limit in self._limits:
            mean, deviation = model.predict(points, features)
            total += log_ndtr((limit - mean) / deviation)
        return total

    def scores(self, points: Array) -> Array:
        """The logarithm of the expected improvement. Until a point is feasible, that of the chance of one."""
        features = self._prior.features(points)
        scores = self._log_chance(points, features)
        if self._target < math.inf:
            mean, deviation = self._loss.predict(points, features)
            scores += np.log(deviation) + _log_improvement((self._target - mean) / deviation)
        return scores

    def best_point(self, rng: np.random.Generator) -> Array:
        """Score candidates anywhere and near the best points, and then ever nearer the best candidates."""
        cube = self._cube
        near = self._mutants(self._evidence.points[self._order[:_ELITE]], _NEARBY, 0.4, rng)
        elite = self._elite(cube.rounded(np.vstack([rng.random((_UNIFORM, cube.dim)), near])))
        for scale in _NARROWING:
            elite = self._elite(np.vstack([elite, cube.rounded(self._mutants(elite, 100, scale, rng))]))
        return elite[0]

    def _mutants(self, parents: Array, count: int, scale: float, rng: np.random.Generator) -> Array:
        """Steps of many lengths up to `scale`, each in a random share of the variables."""
        cube = self._cube
        mutants = parents[(len(parents) * rng.random(count) ** 2).astype(int)]
        moved = rng.random((count, cube.count)) < cube.count ** -rng.random((count, 1))
        moved[np.arange(count), rng.integers(cube.count, size=count)] = True
        lengths = np.tile(scale * 0.05 ** rng.random((count, 1)), cube.dim)
        # Shorter steps would never change a choice or an integer.
        coarse = [steps.axis for steps in cube.steps]
        lengths[:, coarse] = np.maximum(lengths[:, coarse], 0.3 * rng.random((count, 1)) ** 2)
        lengths[:, cube.ranges :] = 0.5
        return mutants + moved[:, cube.variables] * lengths * rng.standard_normal(mutants.shape)

    def _elite(self, candidates: Array) -> Array:
        """The best few that may be proposed or, if none may, the best."""
        cube, elite = self._cube, []
        ranked = candidates[np.argsort(-self.scores(candidates), kind="stable")]
        if not cube.allows(ranked[0]):
            ranked = np.vstack([cube.moved_in(ranked[0]), ranked])
            ranked = ranked[np.argsort(-self.scores(ranked), kind="stable")]
        for candidate in {each.tobytes(): each for each in ranked}.values():
            if cube.allows(candidate) and self._evidence.is_new(candidate):
                elite.append(candidate)
            if len(elite) == _ELITE:
                break
        return np.array(elite) if elite else ranked[:1]


def _log_improvement(z: Array) -> Array:
    """log E max(z + N(0, 1), 0), in a form that does not underflow (Ament et al., 2023)."""
    low = z.clip(-1e6, 5)
    ratio = math.sqrt(math.pi / 2) * erfcx(-low / math.sqrt(2))
    return np.log1p(low * ratio) - low**2 / 2 - math.log(2 * math.pi) / 2 + np.log(np.maximum(z / 5, 1))
