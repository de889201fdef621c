"""TuRBO's search: regions bid with Thompson samples, and the lowest bid is evaluated."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from lowbudget.core.objective import Objective, Outcome
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial
from lowbudget.optimizers.asktell import Session, inherited
from lowbudget.optimizers.gp.observations import Observations, initial_design
from lowbudget.optimizers.gp.posterior import Posterior
from lowbudget.optimizers.gp.sampling import exact, pathwise
from lowbudget.optimizers.starts import start_is_due
from lowbudget.optimizers.turbo import Turbo
from lowbudget.optimizers.turbo.fitting import FULL_FIT, Fitter
from lowbudget.optimizers.turbo.trust import Trust, sobol, uniform

_SAMPLERS = {"pathwise": pathwise, "exact": exact}
_FILLS = {"uniform": uniform, "sobol": sobol}
# One more point tells a large model little: past 200 points a warm fit moves at every second, and so on.
_POINTS_PER_PAUSE = 200
# In many dimensions most steps fail, and a failure moves neither the box nor, by much, the model. So with
# `reuse_samples`, one model gives a batch of samples, which lasts until the box moves.
_POINTS_PER_SAMPLE, _MAX_SAMPLES = 10, 16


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

    def __init__(self, seen: Observations, options: Turbo, smooths: bool = False) -> None:
        """If it `smooths`, its centre is the point with the best mean, and not that with the best value."""
        self.seen = seen
        self.trust = Trust(patience=max(4 if options.regions == 1 else 5, seen.points.shape[1]))
        self._options, self._smooths = options, smooths
        self._fit: Fitter | None = None
        self._fitted_to = 0
        self._model: _Model | None = None
        self._bids: list[Bid] = []

    @property
    def alive(self) -> bool:
        return not self.trust.collapsed and self.seen.best < math.inf

    def bid(self, rng: np.random.Generator) -> Bid:
        """A new Thompson sample at every call, so pending points need no treatment."""
        if not self._bids:
            self._model = self._model or self._fitted()
            self._bids = self._draw(self._model, rng)
        return self._bids.pop()

    def add(self, batch: list[tuple[Array, float]], is_judged: bool = True) -> None:
        """Points with their values. As published, a batch is judged by the best of them."""
        box = self.trust.side, self.seen.best
        if is_judged:
            self.trust.judge(min(value for _, value in batch), self.seen.best, len(batch))
        for point, value in batch:
            self.seen.add(point, value)
        self._model = None
        if not (self._options.reuse_samples and is_judged and box == (self.trust.side, self.seen.best)):
            self._bids = []

    def _fitted(self) -> _Model:
        points, values = self.seen.points, self.seen.values
        shift, scale = float(np.median(values)), float(values.std()) or 1.0
        steps, pause = self._options.fit_steps, math.ceil(len(values) / _POINTS_PER_PAUSE)
        if self._fit is None or not self._options.warm_start:
            self._fit = Fitter(points.shape[1])
            steps = FULL_FIT if self._options.warm_start else steps
        else:
            steps *= min(len(values) // pause - self._fitted_to // pause, FULL_FIT)
        self._fitted_to = len(values)
        posterior = self._fit.advance(points, (values - shift) / scale, steps)
        heights = posterior.predict(points)[0] if self._smooths else values
        return _Model(posterior, points[heights.argmin()], shift, scale)

    def _draw(self, model: _Model, rng: np.random.Generator) -> list[Bid]:
        options, (posterior, centre, shift, scale) = self._options, model
        offsets = self.trust.candidates(centre, posterior.prior.lengths, _FILLS[options.candidates], rng)
        # One of m regions waits about m steps for its next point, and its model stands still until then.
        # Drawing those m samples together, on one set of candidates, costs little more than drawing one.
        count = options.regions if options.sampler == "pathwise" else 1
        if options.reuse_samples:
            count = min(math.ceil(len(posterior.points) / _POINTS_PER_SAMPLE), _MAX_SAMPLES)
        bids = []
        for draw in (draws := _SAMPLERS[options.sampler](posterior, centre, offsets, count, rng)):
            lowest = draw.argmin()
            bids.append(Bid(shift + scale * float(draw[lowest]), (centre + offsets[lowest]).clip(0, 1)))
            if options.reuse_samples:
                draws[:, lowest] = np.inf  # no point is evaluated twice
        return bids[::-1] if options.reuse_samples else bids


class _Ticket(NamedTuple):
    region: TrustRegion
    point: Array
    is_judged: bool
    """Whether it is a step of the search, and no part of a design."""


class Regions(Session):
    """A region that collapses, or has no valid value, gives way to a new one.

    Points that it did not ask for join the first region, and take the place of as many of its design.
    """

    reads_stand_ins = False

    def __init__(self, objective: Objective, rng: np.random.Generator, options: Turbo) -> None:
        self._objective, self._rng, self._options = objective, rng, options
        self._lower, self._width = objective.lower, objective.upper - objective.lower
        self._regions: list[TrustRegion] = []
        self._awaited: Counter[TrustRegion] = Counter()
        self._steps: dict[TrustRegion, list[tuple[Array, float]]] = {}
        """The steps that were told since the last point was asked for."""
        self._design: list[_Ticket] = []
        self._open_region(inherited(objective))

    def ask(self) -> tuple[_Ticket, Array]:
        while self._steps:
            region, batch = self._steps.popitem()
            region.add(batch)
        self._regions = [region for region in self._regions if region.alive or self._is_new(region)]
        if not self._design and len(self._regions) < self._options.regions:
            self._open_region()
        ticket = self._design.pop() if self._design else self._step()
        return ticket, self._lower + self._width * ticket.point

    def add(self, point: Array) -> _Ticket:
        return self._ticket(self._regions[0], (point - self._lower) / self._width)

    def tell(self, ticket: _Ticket, outcome: Outcome, trial: Trial) -> None:
        self.drop(ticket)
        told = ticket.point, outcome.loss if trial.state == "done" else math.inf
        if ticket.is_judged:
            self._steps.setdefault(ticket.region, []).append(told)
        else:
            ticket.region.add([told], is_judged=False)

    def drop(self, ticket: _Ticket) -> None:
        self._awaited[ticket.region] -= 1

    def _is_new(self, region: TrustRegion) -> bool:
        return self._awaited[region] > 0 and not region.trust.collapsed

    def _ticket(self, region: TrustRegion, point: Array, is_judged: bool = False) -> _Ticket:
        self._awaited[region] += 1
        return _Ticket(region, point, is_judged)

    def _open_region(self, known: int = 0) -> None:
        objective, options = self._objective, self._options
        # The paper on TuRBO smooths under noise. Its code, which the study ran on Gym, does not.
        smooths = objective.noisy and objective.history.space.bounded
        self._regions.append(region := TrustRegion(Observations(objective.dim), options, smooths))
        design = initial_design(objective, max(0, options.n_init - known), self._rng)
        self._design = [self._ticket(region, point) for point in design[int(start_is_due(objective)) :][::-1]]

    def _step(self) -> _Ticket:
        """The lowest bid or, while no value has come back, a random point."""
        bids = {region: region.bid(self._rng) for region in self._regions if region.alive}
        if not bids:
            return self._ticket(self._regions[-1], self._rng.random(self._objective.dim))
        winner = min(bids, key=lambda region: bids[region].value)
        self._regions.remove(winner)
        self._regions.append(winner)
        return self._ticket(winner, bids[winner].point, is_judged=True)
