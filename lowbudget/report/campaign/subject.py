"""What a page is told of a campaign. The campaign chooses the design, so page and terminal agree."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from lowbudget.core.evaluations import Evaluations
from lowbudget.core.goal import Goal
from lowbudget.core.history import Trial
from lowbudget.core.space import Space
from lowbudget.core.variables import is_number


class Design(NamedTuple):
    trial: Trial
    value: float
    outputs: dict[str, Any]
    error: float | None = None
    """The standard error of the value, if that is an estimate."""


class About(NamedTuple):
    """What a history does not say."""

    name: str = ""
    optimizer: str = ""
    seed: int | None = None
    budget: int | None = None
    state: str = ""
    """A sentence or two on whether it has ended."""


@dataclass(frozen=True)
class Subject:
    """A campaign at one moment."""

    space: Space
    goal: Goal
    evaluations: Evaluations
    pending: list[Trial]
    recommended: Design | None
    nearest_miss: Trial | None
    remark: str
    """Why there is no recommendation, or why it may not be what the user wants."""
    about: About

    @property
    def shown(self) -> Design | None:
        """The recommended design or, without one, the nearest miss."""
        miss = self.nearest_miss
        return self.recommended or (Design(miss, miss.value, miss.outputs) if miss else None)

    @property
    def places(self) -> list[int]:
        """The evaluations of the recommended design, counted from 1. Under noise there may be several."""
        if (best := self.recommended) is None:
            return []
        return [
            place
            for place, trial in enumerate(self.evaluations.told, 1)
            if trial.id == best.trial.id
            or (best.error is not None and trial.state == "done" and (trial.x == best.trial.x).all())
        ]

    @property
    def objective(self) -> str:
        """Its name. If the goal has none, it is the only output that is a number."""
        outputs = self.shown.outputs if self.shown else {}
        return self.goal.objective or next((name for name in outputs if is_number(outputs[name])), "value")
