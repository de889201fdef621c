"""What a page is told of a campaign. The campaign chooses the design, so page and terminal agree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import msgspec
import numpy as np

from lowbudget.core.evaluations import Evaluations
from lowbudget.core.goal import SECONDS, Goal
from lowbudget.core.recommendation import Recommendation
from lowbudget.core.space import Array, Space
from lowbudget.core.trial import Trial
from lowbudget.core.variables import is_number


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
    recommended: Recommendation | None
    nearest_miss: Recommendation | None
    remark: str
    """Why there is no recommendation, or why it may not be what the user wants."""
    about: About
    front: Sequence[Recommendation] = ()
    """With several objectives, it takes the place of the recommended design."""
    is_part: bool = False
    """Whether it stands for one of several objectives. It then recommends the front's best in that one."""

    def by_objective(self) -> list[Self]:
        return list(map(self._only, range(len(self.goal.targets)))) if self.goal.further_targets else [self]

    def _only(self, place: int) -> Self:
        name, maximize = self.goal.targets[place]

        def valued(trial: Trial) -> Trial:
            value = (trial.value, *trial.further_values)[place] if trial.state == "done" else np.nan
            return msgspec.structs.replace(trial, value=value)

        def seen(design: Recommendation) -> Recommendation:
            return replace(design, trial=valued(design.trial), value=design.outputs[str(name)])

        told = list(map(valued, self.evaluations.told))
        values = np.array([trial.value for trial in told])
        return replace(
            self,
            goal=replace(self.goal, objective=name, maximize=maximize, further_targets=()),
            evaluations=self.evaluations._replace(told=told, values=values, improved_at=[]),
            recommended=(max if maximize else min)(
                map(seen, self.front), key=lambda each: each.value, default=None
            ),
            nearest_miss=self.nearest_miss and seen(self.nearest_miss),
            is_part=True,
        )

    @property
    def sign(self) -> int:
        """A value times this is a loss."""
        return -1 if self.goal.maximize else 1

    @property
    def shown(self) -> Recommendation | None:
        """The recommended design or, without one, the nearest miss."""
        return self.recommended or self.nearest_miss

    @cached_property
    def ids(self) -> list[int]:
        """Those of the recommended design's trials, or the front's. Under noise a design may have several."""
        chosen = [each.trial for each in ([self.recommended] if self.recommended else self.front)]
        ids, points = {each.id for each in chosen}, {tuple(each.x) for each in chosen}
        return [
            trial.id
            for trial in self.evaluations.told
            if trial.id in ids or (self.goal.noisy and trial.state == "done" and tuple(trial.x) in points)
        ]

    @property
    def residuals(self) -> Array | None:
        best = self.recommended
        return (
            best.residuals(self.evaluations.told, self.goal.noisy) if best and self.goal.residuals else None
        )

    @property
    def objective(self) -> str:
        """Its name. If the goal has none, it is the only output that is a number."""
        if self.goal.residuals:
            return self.goal.objective or "sum of squares"
        outputs = self.shown.outputs if self.shown else {}
        numbers = [name for name in outputs if is_number(outputs[name]) and name != SECONDS]
        return self.goal.objective or next(iter(numbers), "value")
