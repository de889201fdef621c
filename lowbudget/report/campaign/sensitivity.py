"""How much of the changes in a model's value each variable causes, and each pair of them together."""

from functools import cache, lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.stats import qmc

from lowbudget.analysis.uncertainty import Flags
from lowbudget.core.space import Array
from lowbudget.report.campaign.model import Emulator, Range
from lowbudget.report.campaign.region import Region

_SAMPLES = 1024
_LEAST_SAMPLES = 64
_LEAST_INTERACTION = 0.03
"""A share of the variance. Each model must find so much."""
_MAX_PARTNERS = 8


class Interaction(NamedTuple):
    first: str
    second: str
    share: float
    """Of the variance."""


class Samples:
    """Two sets of designs, spread evenly over the region."""

    def __init__(self, region: Region, rng: np.random.Generator) -> None:
        shares = qmc.Sobol(2 * len(region.ranges), seed=rng).random(_SAMPLES)
        points, others = np.tile(region.centre.x, (2, _SAMPLES, 1))
        for at, each in enumerate(region.ranges):
            points[:, each.place], others[:, each.place] = each.numbers(shares[:, 2 * at : 2 * at + 2].T)
        points, others = region.changed(points, {}), region.changed(others, {})
        rows = _counted(region.allows(points))
        self.region, self.points, self._others = region, points[rows], others[rows]
        self._allowed, self._means = cache(self._allows), cache(self._predict)
        self._redrawn = lru_cache(maxsize=1)(self._redraw)

    def importances(self, models: list[Emulator]) -> Array:
        """A row for each model. Jansen (1999): the mean squared change when one variable is drawn again."""
        totals = np.array([[self._total(model, along) for model in models] for along in self.region.ranges]).T
        return totals / np.maximum(totals.sum(axis=1, keepdims=True), np.finfo(float).tiny)

    def interactions(self, models: list[Emulator], ranked: list[Range]) -> list[Interaction]:
        """Of the most important variables, the largest first. Parts of one mixture never change apart."""
        found = [
            Interaction(pair[0].name, pair[1].name, self._interaction(models[0], *pair))
            for pair in combinations(ranked[:_MAX_PARTNERS], 2)
            if not any(set(pair) <= set(parts) for parts in self.region.sums)
            and all(self._interaction(model, *pair) > _LEAST_INTERACTION for model in models)
        ]
        return sorted(found, key=lambda each: -each.share)

    def _total(self, model: Emulator, along: Range) -> float:
        change = self._means(model, along) - self._means(model)
        return float((change[_counted(self._allowed(along))] ** 2).mean())

    def _interaction(self, model: Emulator, first: Range, second: Range) -> float:
        """Liu and Owen (2006): how far the effect of changing both is from the sum of changing each."""
        corners = [(), (first,), (second,), (first, second)]
        rows = _counted(np.all([self._allowed(*each) for each in corners], axis=0))
        neither, one, other, both = (self._means(model, *each)[rows] for each in corners)
        variance = max(neither.var(), np.finfo(float).tiny)
        return float(min(((both - one - other + neither) ** 2).mean() / 4 / variance, 1))

    def _redraw(self, *ranges: Range) -> Array:
        """The first set, with these variables from the second."""
        return self.region.changed(self.points, {each: self._others[:, each.place] for each in ranges})

    def _allows(self, *ranges: Range) -> Flags:
        return self.region.allows(self._redrawn(*ranges))

    def _predict(self, model: Emulator, *ranges: Range) -> Array:
        return model.means(self._redrawn(*ranges))


def _counted(allowed: Flags) -> Flags:
    """Designs that break a constraint on the variables are never tried. They count only if few are left."""
    return allowed | (allowed.sum() < _LEAST_SAMPLES)
