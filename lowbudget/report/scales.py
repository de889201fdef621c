"""An axis of a figure: its range, its ticks and their labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib import ticker
from numpy.typing import ArrayLike

_MARGIN = 0.05
_HUGE = 1e300  # larger numbers would overflow in the arithmetic of ticks


@dataclass(frozen=True, eq=False)
class Scale:
    limits: tuple[float, float]
    """At the left or lower end first."""
    locator: ticker.Locator
    label: Callable[[float], str]
    log: bool = False
    upright: bool = False
    """Whether labels are turned by a right angle."""
    bold: float | None = None
    """The tick whose label stands out."""

    @cached_property
    def ticks(self) -> dict[float, str]:
        low, high = sorted(self.limits)
        found = np.asarray(self.locator.tick_values(low, high), float)
        return {tick: self.label(tick) for tick in found[(low <= found) & (found <= high)].tolist()}

    @property
    def formatter(self) -> ticker.Formatter:
        return ticker.FuncFormatter(lambda tick, _: self.label(tick))

    def fractions(self, values: ArrayLike) -> list[float]:
        """How far along the axis each value lies."""
        along = np.append(self.limits, values)
        start, end, *rest = (np.log10(along) if self.log else along).tolist()
        return [(each - start) / (end - start) for each in rest]


def numbers(values: ArrayLike, log: bool, ticks: ArrayLike | None = None, upright: bool = False) -> Scale:
    """An axis that holds the values, with plain numbers as labels even if it is logarithmic."""
    low, high = limits = _limits(values, log)
    locator: ticker.Locator
    if ticks is not None:
        locator = ticker.FixedLocator(np.asarray(ticks).tolist())
    elif not log or high / 5 < low:
        locator = ticker.MaxNLocator(4 if log else 5, steps=[1, 2, 2.5, 5, 10])
    else:
        leading = (1, 2, 5) if high / 20 < low else (1, 3) if high / 300 < low else (1,)
        locator = ticker.LogLocator(subs=leading, numticks=6)
    # Losses can differ in a late digit only.
    digits = max(6, 3 + int(np.log10(max(abs(low), abs(high)) / (high - low))))
    return Scale(
        limits, locator, lambda tick: f"{tick:z.{digits}g}".replace("-", "\N{MINUS SIGN}"), log, upright
    )


def percentages(shares: ArrayLike, from_zero: bool = False) -> Scale:
    low, high = _limits(np.append(shares, [0] * from_zero), log=False)
    if from_zero:
        low, high = 0, high if np.nan_to_num(shares).any() else 1
    locator = ticker.MaxNLocator(5, steps=[1, 2, 5, 10])
    return Scale((low, high), locator, lambda share: f"{100 * share:z.4g}%")


def names(
    labels: Sequence[str], bold: int | None, downward: bool, every: int = 1, upright: bool = False
) -> Scale:
    """An axis with a label at each of the places 0, 1, ..., or at `every` so many."""
    limits = (len(labels) - 0.5, -0.5) if downward else (-0.5, len(labels) - 0.5)
    locator = ticker.FixedLocator(range(every - 1, len(labels), every))
    return Scale(
        limits, locator, lambda place: labels[round(place) % len(labels)], upright=upright, bold=bold
    )


def _limits(values: ArrayLike, log: bool) -> tuple[float, float]:
    values = np.ravel(values)
    values = np.clip(values[np.isfinite(values) & (values > 0 if log else True)], -_HUGE, _HUGE)
    along = np.log10(values) if log else values
    low, high = (along.min(), along.max()) if len(along) else (0, 1)
    margin = _MARGIN * (high - low if high - low > 1e-12 * abs(high) else max(abs(high), 1))
    ends = np.array([low - margin, high + margin])
    low, high = 10 ** np.clip(ends, -305, 305) if log else ends
    return float(low), float(high)
