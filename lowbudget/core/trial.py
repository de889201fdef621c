"""One point and what its evaluation gave."""

import math
from typing import Any, Literal

import msgspec

from lowbudget.core.goal import SECONDS
from lowbudget.core.measurement import Measurement
from lowbudget.core.residuals import Residuals
from lowbudget.core.space import Array, Space
from lowbudget.core.variables import Value

State = Literal["pending", "done", "failed", "stopped", "dropped"]
TOLD = ("done", "failed", "stopped")
"""The states of a trial that has a result."""
Origin = Literal["loop", "restart", "proposal", "data", "check", "confirmation"]
"""Who chose a point.

- `loop`: the optimizer's own loop. `restart`: the same, just after it began again from the best point.
- `proposal`: the optimizer, from the history.
- `data`: the user, who evaluated it elsewhere. It costs no budget.
- `check`, `confirmation`: lowbudget, which repeats a point to look for an outage, or to measure its noise.
"""


Report = float | dict[str, Any]
"""What a function would return if it ended at that step."""


class Trial(msgspec.Struct, gc=False, eq=False):
    """One point and, once it is told, what its evaluation gave.

    Attributes:
        id: Its number in the campaign, which `Campaign.tell` takes.
        params: The value of each variable, by name.
        x: The point as a vector of floats, with a choice as its position.
        state: `pending`, `done`, `failed`, `stopped` or `dropped`.
        value: The objective. It is not finite if the trial failed, and the last report if it was stopped.
        outputs: All that the function returned, if that was a dict.
        feasible: Whether it is done, and keeps every constraint.
        error: Why it failed.
        seconds: How long its evaluation took.
        reports: What it has reported to `lowbudget.progress`, by step.

    Example:
        >>> lowbudget.Campaign(variables={"minutes": (5, 60)}, x0={"minutes": 30}).ask()
        Trial(id=1, params={'minutes': 30.0}, state='pending')
    """

    id: int
    x: Array
    space: Space
    origin: Origin = "loop"
    memo: Any = None
    """What the optimizer noted when it proposed the point, as JSON."""
    state: State = "pending"
    measurement: Measurement | None = None
    outside_values: list[Value] | None = None
    """The values as they were evaluated, if the space does not allow them. It is then never the best."""
    reports: dict[int, Report] | None = None
    """What it has reported, by step. Of a long series only some are kept, and always the latest."""
    # The history works out the rest, from its goal.
    index: int = -1
    """The evaluations before it that count against the budget. It seeds the function."""
    value: float = math.nan
    further_values: tuple[float, ...] = ()
    """Those of the goal's further targets."""
    is_timed: bool = False
    """Whether its time stands among its outputs, because the goal names `seconds`."""
    error: str = ""
    violation: float = 0.0
    """Zero if it keeps every constraint."""
    excesses: tuple[float, ...] = ()
    """The `excess` of each constraint on the outputs, and then on the variables. Empty unless it is done."""

    @property
    def values(self) -> list[Value]:
        return self.space.values(self.x) if self.outside_values is None else list(self.outside_values)

    @property
    def params(self) -> dict[str, Value]:
        return self.space.named(self.values)

    @property
    def outputs(self) -> dict[str, Any]:
        own = dict(self.measurement.outputs or {}) if self.measurement else {}
        return own | {SECONDS: self.seconds} if self.is_timed else own

    @property
    def seconds(self) -> float:
        return self.measurement.seconds if self.measurement else 0.0

    @property
    def fit(self) -> Residuals | None:
        return self.measurement.residuals if self.measurement else None

    @property
    def feasible(self) -> bool:
        return self.state == "done" and not self.violation and self.outside_values is None

    def copy(self) -> "Trial":
        """One whose vector may be overwritten."""
        return msgspec.structs.replace(self, x=self.x.copy())

    def __repr__(self) -> str:
        value = f", value={self.value!r}" if self.state == "done" else ""
        return f"Trial(id={self.id}, params={self.params!r}, state={self.state!r}{value})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Trial) and self.id == other.id and repr(self) == repr(other)

    def __hash__(self) -> int:
        return self.id


def with_result(trial: Trial, made: Measurement) -> Trial:
    """The history works out whether it is done, has failed or was stopped."""
    return Trial(
        trial.id,
        trial.x,
        trial.space,
        trial.origin,
        trial.memo,
        "done",
        made,
        trial.outside_values,
        trial.reports,
        trial.index,
    )


def told_at(number: int, values: list[Value], made: Measurement, space: Space) -> Trial:
    """An evaluation at the user's own values, which are never clipped."""
    x = space.point(values)
    return Trial(number, x, space, "data", None, "done", made, values if space.outside(x) else None)
