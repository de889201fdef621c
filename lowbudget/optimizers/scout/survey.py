"""The global step: a Gaussian process for each output, and the point of most expected improvement."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import erfcx, log_ndtr

from lowbudget.core.space import Array
from lowbudget.optimizers.gp.fitting import Prior
from lowbudget.optimizers.gp.posterior import Posterior
from lowbudget.optimizers.scout.cube import Cube
from lowbudget.optimizers.scout.evidence import Evidence
from lowbudget.optimizers.scout.memo import noted, recalled
from lowbudget.optimizers.scout.warping import warp

_WARM_STEPS, _COLD_STEPS = 4, 20
_UNIFORM, _NEARBY, _ELITE = 150, 250, 4
_REFINEMENTS = (0.1, 0.03, 0.01)
_MAX_PENDING = 200


class Survey:
    """The models of the whole cube. A pending point is believed to give what they predict."""

    def __init__(self, cube: Cube, evidence: Evidence, memo: Mapping[str, Any]) -> None:
        self._cube, self._evidence, self._earlier = cube, evidence, memo
        self._prior = Prior.of(cube.variables, evidence.noisy)
        self.memo: dict[str, Any] = {}
        points, failed = evidence.points, evidence.failed
        waiting = evidence.pending[-_MAX_PENDING:]
        loss = self._fitted("loss", points, self._warped_losses())
        self._limits: list[tuple[Posterior, float]] = []
        """Models, each with the value that it must not exceed."""
        for number, excess in enumerate(evidence.on_outputs):
            excess = np.arcsinh(excess / (3 * np.median(np.abs(excess)) or 1.0))
            self._add_limit(f"constraint {number}", points, excess, waiting)
        if len(failed):
            outcomes = np.repeat([-1.0, 1.0], [len(points), len(failed)])
            self._add_limit("failure", np.vstack([points, failed]), outcomes, waiting[:0])
        self._loss = _believing(loss, np.vstack([waiting, failed]))
        means = loss.predict(points)[0]
        self._order = np.lexsort((means, ~evidence.feasible)) if evidence.noisy else np.arange(len(points))
        hopes = loss.predict(waiting)[0][self._log_chance(waiting) > math.log(0.5)]
        self._target = float(np.r_[means[evidence.feasible], hopes].min(initial=math.inf))

    def _warped_losses(self) -> Array:
        """The losses under the warp that the last fit explains best."""
        points, losses = self._evidence.points, self._evidence.losses
        if not np.ptp(losses):
            return np.zeros_like(losses)
        warps = warp(losses - losses.min())
        sizes = warps.values.std(axis=1)
        rows = (warps.values - warps.values.mean(axis=1)[:, None]) / sizes[:, None]
        start = recalled(self._earlier, "loss", self._prior.centre).clip(
            self._prior.least, self._prior.greatest
        )
        posterior = Posterior(points, rows[0], self._prior.hyperparameters(start))
        misfits = np.einsum("ij,ji->i", rows, posterior.solve(rows.T)) * sizes**2
        return rows[(warps.log_jacobians - len(points) / 2 * np.log(misfits)).argmax()]

    def _fitted(self, name: str, points: Array, values: Array) -> Posterior:
        prior = self._prior
        start = recalled(self._earlier, name, prior.centre)
        parameters = prior.fitted(
            points, values, start, _COLD_STEPS if start is prior.centre else _WARM_STEPS
        )
        self.memo[name] = noted(parameters)
        return Posterior(points, values, prior.hyperparameters(parameters))

    def _add_limit(self, name: str, points: Array, excess: Array, waiting: Array) -> None:
        size = float(excess.std()) or abs(excess[0]) or 1.0
        model = self._fitted(name, points, (excess - excess.mean()) / size)
        self._limits.append((_believing(model, waiting), -excess.mean() / size))

    def _log_chance(self, points: Array) -> Array:
        """That an evaluation succeeds and keeps every constraint."""
        total = np.zeros(len(points))
        for model, limit in self._limits:
            mean, deviation = model.predict(points)
            total += log_ndtr((limit - mean) / np.maximum(deviation, 1e-9))
        return total

    def scores(self, points: Array) -> Array:
        """The logarithm of the expected improvement. Until a point is feasible, that of the chance of one."""
        scores = self._log_chance(points)
        if self._target < math.inf:
            mean, deviation = self._loss.predict(points)
            deviation = np.maximum(deviation, 1e-9)
            scores += np.log(deviation) + _log_improvement((self._target - mean) / deviation)
        return scores

    def best_point(self, rng: np.random.Generator) -> Array:
        """Score candidates anywhere and near the best points, and then ever nearer the best candidates."""
        cube = self._cube
        near = self._mutants(self._evidence.points[self._order[:_ELITE]], _NEARBY, 0.4, rng)
        elite = self._elite(cube.rounded(np.vstack([rng.random((_UNIFORM, cube.dim)), near])))
        for scale in _REFINEMENTS:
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


def _believing(model: Posterior, points: Array) -> Posterior:
    """The model after it has seen its own mean at `points` (Ginsbourger et al., 2010)."""
    if not len(points):
        return model
    values = np.r_[model.residuals + model.prior.mean, model.predict(points)[0]]
    return Posterior(np.vstack([model.points, points]), values, model.prior)


def _log_improvement(z: Array) -> Array:
    """log E max(z + N(0, 1), 0), in a form that does not underflow (Ament et al., 2023)."""
    low = z.clip(-1e6, 5)
    ratio = math.sqrt(math.pi / 2) * erfcx(-low / math.sqrt(2))
    return np.log1p(low * ratio) - low**2 / 2 - math.log(2 * math.pi) / 2 + np.log(np.maximum(z / 5, 1))
