"""How much of the changes in a model's value each variable causes, and each pair of them together."""

from itertools import combinations
from typing import NamedTuple, Self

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


class Samples(NamedTuple):
    """Two sets of designs, spread evenly over the region."""

    region: Region
    points: Array
    others: Array

    @classmethod
    def of(cls, region: Region, rng: np.random.Generator) -> Self:
        shares = qmc.Sobol(2 * len(region.ranges), seed=rng).random(_SAMPLES)
        points, others = np.tile(region.centre.x, (2, _SAMPLES, 1))
        for at, each in enumerate(region.ranges):
            points[:, each.place], others[:, each.place] = each.numbers(shares[:, 2 * at : 2 * at + 2].T)
        points, others = region.changed(points, {}), region.changed(others, {})
        rows = _counted(region, points)
        return cls(region, points[rows], others[rows])

    def redrawn(self, *ranges: Range) -> Array:
        return self.region.changed(self.points, {each: self.others[:, each.place] for each in ranges})

    def importances(self, models: list[Emulator]) -> Array:
        """A row for each model. Jansen (1999): the mean squared change when one variable is drawn again."""
        before, columns = _means(models, self.points), []
        for points in map(self.redrawn, self.region.ranges):
            columns.append(((_means(models, points) - before)[:, _counted(self.region, points)] ** 2).mean(1))
        totals = np.column_stack(columns)
        return totals / np.maximum(totals.sum(axis=1, keepdims=True), np.finfo(float).tiny)

    def interactions(self, models: list[Emulator], ranked: list[Range]) -> list[Interaction]:
        """Of the most important variables, the largest first. Parts of one mixture never change apart."""
        found = [
            Interaction(pair[0].name, pair[1].name, share)
            for pair in combinations(ranked[:_MAX_PARTNERS], 2)
            if not any(set(pair) <= set(parts) for parts in self.region.sums)
            and (share := float(self._interaction(models[:1], *pair)[0])) > _LEAST_INTERACTION
            and self._interaction(models[1:], *pair).min() > _LEAST_INTERACTION
        ]
        return sorted(found, key=lambda each: -each.share)

    def _interaction(self, models: list[Emulator], first: Range, second: Range) -> Array:
        """Liu and Owen (2006): how far the effect of changing both is from the sum of changing each."""
        corners = [self.points, self.redrawn(first), self.redrawn(second), self.redrawn(first, second)]
        rows = _counted(self.region, *corners)
        neither, one, other, both = (_means(models, each[rows]) for each in corners)
        variances = np.maximum(neither.var(axis=1), np.finfo(float).tiny)
        return np.minimum(((both - one - other + neither) ** 2).mean(axis=1) / 4 / variances, 1)


def _means(models: list[Emulator], points: Array) -> Array:
    return np.array([each.predict(points)[0] for each in models])


def _counted(region: Region, *sets: Array) -> Flags:
    """Designs that break a constraint on the variables are never tried. They count only if few are left."""
    allowed = np.all([region.allows(each) for each in sets], axis=0)
    return allowed | (allowed.sum() < _LEAST_SAMPLES)
