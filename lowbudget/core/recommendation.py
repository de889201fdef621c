"""The design that a campaign puts forward, and how sure that is."""

import math
from dataclasses import dataclass, field
from typing import Any, Self

from lowbudget.core.history import Trial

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

    @classmethod
    def as_read(cls, trial: Trial) -> Self:
        return cls(trial, trial.value, trial.outputs)
