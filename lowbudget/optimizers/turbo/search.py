"""TuRBO's loop: regions bid with Thompson samples, and the lowest bid is evaluated."""

import math
from typing import NamedTuple

import numpy as np

from lowbudget.core.objective import Objective
from lowbudget.core.space import Array
from lowbudget.optimizers.gp.observations import Observations, initial_design
from lowbudget.optimizers.gp.posterior import Posterior
from lowbudget.optimizers.gp.sampling import exact, pathwise
from lowbudget.optimizers.turbo import Turbo
from lowbudget.optimizers.turbo.fitting import FULL_FIT, Fit
from lowbudget.optimizers.turbo.trust import Trust, sobol, uniform

_SAMPLERS = {"pathwise": pathwise, "exact": exact}
_FILLS = {"uniform": uniform, "sobol": sobol}
# One more point tells a large model little: past 200 points a warm fit moves at every second, and so on.
_POINTS_PER_PAUSE = 200


class Bid(NamedTuple):
    """The lowest candidate of one posterior sample, in the objective's own units."""

    value: float
    point: Array


class _Model(NamedTuple):
    posterior: Posterior
    centre: Array
    shift: float
    scale: float


class TrustRegion:
    """One trust region, with its own data and its own model."""

    def __init__(self, seen: Observations, options: Turbo) -> None:
        self.seen = seen
        self.trust = Trust(patience=max(4 if options.regions == 1 else 5, seen.points.shape[1]))
        self._options = options
        self._fit: Fit | None = None
        self._model: _Model | None = None
        self._bids: list[Bid] = []

    @property
    def alive(self) -> bool:
        return not self.trust.collapsed and self.seen.best < math.inf

    def bid(self, rng: np.random.Generator) -> Bid:
        """A new Thompson sample at every call."""
        if not self._bids:
            self._model = self._model or self._fitted()
            self._bids = self._draw(self._model, rng)
        return self._bids.pop()

    def evaluate(self, point: Array) -> None:
        best = self.seen.best
        self.trust.judge(self.seen.add(point), best)
        self._model, self._bids = None, []

    def _fitted(self) -> _Model:
        points, values = self.seen.points, self.seen.values
        shift, scale = float(np.median(values)), float(values.std()) or 1.0
        steps = self._options.fit_steps
        if self._fit is None or not self._options.warm_start:
            self._fit = Fit(points.shape[1])
            steps = FULL_FIT if self._options.warm_start else steps
        elif len(values) % math.ceil(len(values) / _POINTS_PER_PAUSE):
            steps = 0
        posterior = self._fit.advance(points, (values - shift) / scale, steps)
        return _Model(posterior, points[values.argmin()], shift, scale)

    def _draw(self, model: _Model, rng: np.random.Generator) -> list[Bid]:
        options, (posterior, centre, shift, scale) = self._options, model
        offsets = self.trust.candidates(centre, posterior.prior.lengths, _FILLS[options.candidates], rng)
        # One of m regions waits about m steps for its next point, and its model stands still until then.
        # Drawing those m samples together, on one set of candidates, costs little more than drawing one.
        count = options.regions if options.sampler == "pathwise" else 1
        draws = _SAMPLERS[options.sampler](posterior, centre, offsets, count, rng)
        points = (centre + offsets[draws.argmin(axis=1)]).clip(0, 1)
        lowest = draws.min(axis=1).tolist()
        return [Bid(shift + scale * value, point) for value, point in zip(lowest, points, strict=True)]


def search(objective: Objective, rng: np.random.Generator, options: Turbo) -> None:
    """Spend the budget. A region that collapses, or has no valid value, gives way to a new one."""
    regions: list[TrustRegion] = []
    while objective.remaining:
        if len(regions) < options.regions:
            region = TrustRegion(
                Observations(objective, initial_design(objective, options.n_init, rng)), options
            )
        else:
            bids = [region.bid(rng) for region in regions]
            winner = min(range(len(bids)), key=lambda index: bids[index].value)
            region = regions.pop(winner)
            region.evaluate(bids[winner].point)
        if region.alive:
            regions.append(region)
