"""What a point must keep: inequalities such as `power <= 5`, equalities, and rules that join them."""

import math
import operator
import sys
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Self

from lowbudget.core.terms import ROUNDING, Term, compared, weights_in, without
from lowbudget.core.variables import key_of

_HOLDS, _BROKEN = -1.0, 1.0
"""The excess where there is no measure of it."""


@dataclass(frozen=True)
class Constraint:
    """`lesser <= greater`, or `<` if it is `strict`."""

    text: str
    lesser: Term
    greater: Term
    strict: bool
    names: tuple[str, ...]
    tolerance: float = 0.0
    """The excess that is forgiven. Only a benchmark has any."""
    optional: frozenset[str] = frozenset()
    """Those of its variables that may be off, and are then missing from the values."""

    def _terms(self, values: Mapping[str, Any]) -> tuple[Term, Term] | None:
        if not (self.optional and (off := self.optional - values.keys())):
            return self.lesser, self.greater
        lesser, greater = without(self.lesser, off), without(self.greater, off)
        return None if lesser is None or greater is None else (lesser, greater)

    def applies(self, values: Mapping[str, Any]) -> bool:
        """If not, it holds. That is so where it names a variable that is off, other than in a sum."""
        return self._terms(values) is not None

    def sides(self, values: Mapping[str, Any]) -> tuple[float, float]:
        """What `lesser` and `greater` come to. NaN if either has no value."""
        return compared(*terms, values)[:2] if (terms := self._terms(values)) else (math.nan, math.nan)

    def excess(self, values: Mapping[str, Any]) -> float:
        """How far it is broken, as a share of its limit, and negative if it holds. NaN if it has no value."""
        return self._as_share(compared(*terms, values)[2]) if (terms := self._terms(values)) else _HOLDS

    def _as_share(self, gap: float) -> float:
        limits = [abs(side) for side in (self.lesser, self.greater) if isinstance(side, float) and side]
        return gap / limits[0] or gap if limits else gap

    def violation(self, values: Mapping[str, Any]) -> float:
        """Zero exactly if it holds as written, or within its tolerance."""
        excess = self.excess(values) - self.tolerance
        if excess < 0 or (excess == 0 and not self.strict):
            return 0.0
        return math.inf if math.isnan(excess) else max(excess, sys.float_info.min)


@dataclass(frozen=True, kw_only=True)
class Equality(Constraint):
    """The two sides are equal or, if it is `strict`, they differ."""

    weights: tuple[tuple[str, Fraction], ...] = ()
    """If it is linear, the factor of each variable in a sum that must come to `total`."""
    total: Fraction = field(default_factory=Fraction)
    has_reals: bool = False
    """If so, it allows for the last digits of a float, since thirds have no decimal."""
    unless: Constraint | None = None

    @classmethod
    def of(cls, sides: Constraint, has_reals: bool) -> Self:
        weights = {} if sides.strict else weights_in((operator.sub, sides.lesser, sides.greater)) or {}
        return cls(
            **vars(sides),
            weights=tuple((name, each) for name, each in weights.items() if name and each),
            total=-weights.get("", Fraction()),
            has_reals=has_reals,
        )

    def applies(self, values: Mapping[str, Any]) -> bool:
        return super().applies(values) and not (self.unless and not self.unless.violation(values))

    def excess(self, values: Mapping[str, Any]) -> float:
        if not (self.applies(values) and (terms := self._terms(values))):
            return _HOLDS
        if self.has_reals:
            with suppress(TypeError, ValueError, OverflowError):  # as for a row outside the choices
                parts = [float(weight) * values.get(name, 0) for name, weight in self.weights]
                if abs(math.fsum(parts) - self.total) < ROUNDING * sum(map(abs, parts)):
                    return _HOLDS
        gap = abs(compared(*terms, values)[2])
        if self.strict:
            return _HOLDS if gap > 0 else _BROKEN
        return self._as_share(gap) if gap else _HOLDS


@dataclass(frozen=True, kw_only=True)
class Match(Constraint):
    """A choice has a value, or the same one as a second choice. If it is `strict`, it has not."""

    key: Hashable = None

    def excess(self, values: Mapping[str, Any]) -> float:
        if not self.applies(values):
            return _HOLDS
        keys = [*(key_of(values[name]) for name in self.names), self.key]
        return _HOLDS if (keys[0] == keys[1]) != self.strict else _BROKEN


@dataclass(frozen=True, kw_only=True)
class Rule(Constraint):
    """Any of its parts holds, or all of them."""

    parts: tuple[Constraint, ...]
    needs_all: bool

    def excess(self, values: Mapping[str, Any]) -> float:
        excesses = [part.violation(values) or part.excess(values) for part in self.parts]
        if self.needs_all:
            return max(excesses)
        # A solver can follow only a part that has a measure.
        measured = [
            each for each, part in zip(excesses, self.parts, strict=True) if not isinstance(part, Match)
        ]
        return min(measured if measured and min(excesses) > 0 else excesses)
