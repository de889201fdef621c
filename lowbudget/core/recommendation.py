"""The design that a campaign puts forward, and how sure that is."""

import math
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from lowbudget.core.space import Array
from lowbudget.core.trial import Trial

SURE = 0.9
"""With less than this chance either way, it is too close to tell whether a constraint holds."""


@dataclass(frozen=True)
class Recommendation:
    trial: Trial
    value: float
    outputs: dict[str, Any]
    error: float | None = None
    """The standard error of the value, if that is an estimate. Nothing is one while the noise is unknown."""
    output_errors: dict[str, float] = field(default_factory=dict)
    chances: tuple[float, ...] = ()
    """That it keeps each constraint on outputs, if those are estimates."""
    feasibility: float | None = None
    """That it keeps them all."""
    noise: float = math.nan
    """The standard deviation of one value there."""

    def residuals(self, told: list[Trial], noisy: bool) -> Array | None:
        """Those of a fit. Under noise, they are the mean of the design's repeats."""
        own = [each for each in told if (each.x == self.trial.x).all()] if noisy else [self.trial]
        fits = (each.fit.vector for each in own if each.fit and each.state == "done")
        vectors = [each for each in fits if each is not None]
        return np.mean(vectors, axis=0) if vectors else None

    @classmethod
    def as_read(cls, trial: Trial) -> Self:
        return cls(trial, trial.value, trial.outputs)
