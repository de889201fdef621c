"""A Gaussian process of a campaign's values, and the unit cube in which it sees the variables."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.polynomial.legendre import legvander
from sklearn.linear_model import BayesianRidge

from lowbudget.core.encoding import RADIUS, Encoding
from lowbudget.core.space import Array, Space
from lowbudget.core.variables import Choice, Float, Variable
from lowbudget.optimizers.gp.posterior import Posterior
from lowbudget.optimizers.gp.smoothing import most_probable

_REACH = 0.2
"""How far a range goes past the values that were tried, as a share of their span."""


class Range(NamedTuple):
    """The part of a variable's range that was tried, and a little more. No model knows what lies beyond."""

    place: int
    """In the space."""
    name: str
    variable: Variable
    low: float
    high: float

    @classmethod
    def all_of(cls, space: Space, points: Array) -> list[Self]:
        """Of the variables that were tried at more than one value."""
        found = []
        for place in np.flatnonzero(np.ptp(points, axis=0)).tolist():
            variable, low, high = space.variables[place], points[:, place].min(), points[:, place].max()
            if isinstance(variable, Choice):
                low, high = variable.low, variable.high
            elif variable.log:
                factor = (high / low) ** _REACH
                low, high = variable.nearest(float(low / factor)), variable.nearest(float(high * factor))
            else:
                reach = (high - low) * _REACH
                low, high = variable.nearest(float(low - reach)), variable.nearest(float(high + reach))
            found.append(cls(place, space.keys[place], variable, low, high))
        return found

    @property
    def is_log(self) -> bool:
        return not isinstance(self.variable, Choice) and self.variable.log

    @property
    def tried(self) -> Variable:
        is_choice = isinstance(self.variable, Choice)
        return Choice(*range(int(self.high) + 1)) if is_choice else Float(self.low, self.high, self.is_log)

    def share(self, numbers: Array) -> Array:
        """0 at the lower end and 1 at the upper."""
        scaled = np.log if self.is_log else np.asarray
        return (scaled(numbers) - scaled(self.low)) / (scaled(self.high) - scaled(self.low))

    def numbers(self, shares: Array) -> Array:
        """Values that the variable allows. Even shares give each of its steps or choices an even chance."""
        step = 1.0 if isinstance(self.variable, Choice) else self.variable.step or 0.0
        low, high = self.low - step / 2, self.high + step / 2
        if self.is_log:
            low = max(low, self.low / 2)
        numbers = low * (high / low) ** shares if self.is_log else low + shares * (high - low)
        if step:
            numbers = self.low + np.round((numbers - self.low) / step) * step
        return numbers.clip(self.low, self.high)


@dataclass(frozen=True, eq=False)
class Emulator:
    """Points are in the problem's own numbers, and predictions in the units of the values."""

    ranges: Sequence[Range]
    encoding: Encoding
    degree: int
    trend: BayesianRidge | None
    """A polynomial of that degree in each variable. The process then models only what that leaves."""
    process: Posterior
    centre: float
    scale: float

    @classmethod
    def fitted(cls, ranges: Sequence[Range], points: Array, values: Array, degree: int = 0) -> Self:
        encoding = Encoding(Space(tuple(each.tried for each in ranges)), box_only=False)
        centre, scale = float(values.mean()), float(values.std()) or 1.0
        cube, rest = _cube(ranges, encoding, points), (values - centre) / scale
        if trend := BayesianRidge().fit(_terms(cube, degree), rest) if degree else None:
            rest = rest - trend.predict(_terms(cube, degree))
        process = most_probable(cube, rest)
        return cls(ranges, encoding, degree, trend, process, centre, scale)

    def means(self, points: Array) -> Array:
        cube = _cube(self.ranges, self.encoding, points)
        trend = _terms(cube, self.degree) @ self.trend.coef_ + self.trend.intercept_ if self.trend else 0
        return self.centre + self.scale * (trend + self.process.means(cube))

    def errors(self, points: Array) -> Array:
        """The standard deviations of the means."""
        cube = _cube(self.ranges, self.encoding, points)
        variances = self.process.predict(cube)[1] ** 2
        if self.trend:
            terms = _terms(cube, self.degree) - self.trend.X_offset_
            variances += (terms @ self.trend.sigma_ * terms).sum(axis=1)
        return self.scale * np.sqrt(variances)


def _cube(ranges: Sequence[Range], encoding: Encoding, points: Array) -> Array:
    """A range goes from 0 to 1. A point's choice has 0.5, and the other choices have 0."""
    z = encoding.from_problem(points[:, [each.place for each in ranges]])
    return np.where(encoding.owners < len(encoding.ranges), z / (2 * RADIUS) + 0.5, (z > 0) / 2)


def _terms(cube: Array, degree: int) -> Array:
    """Legendre polynomials, of which the higher ones are expected to be smaller."""
    by_degree = np.moveaxis(legvander(2 * cube.T - 1, degree), -1, 0)[1:]  # as they lie in memory
    return (by_degree / np.arange(1, degree + 1)[:, None, None]).reshape(-1, len(cube)).T
