"""A campaign that follows a study. The study is the truth, and the campaign can be made again from it.

Optuna gives samplers no public way to write to a trial, so this uses its storage as its own samplers do.
"""

import json
import math
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any, NamedTuple, Self, cast

import msgspec
from optuna.distributions import BaseDistribution, FloatDistribution
from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from lowbudget.campaign.engine import Engine
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.core.goal import Goal
from lowbudget.core.history import Origin, Trial
from lowbudget.core.measurement import Measurement
from lowbudget.core.space import Space
from lowbudget.integrations.optuna.distributions import centre, variable_of

_NOTE_KEY = "lowbudget:note:{}"
_MAX_LENGTH = 1000
"""Of one part of a note. A database holds 2,048 characters, and JSON may double their number."""


def trials_of(study: Study) -> list[FrozenTrial]:
    """All of them, as they are now. Under Hyperband, `get_trials` gives only those of one bracket."""
    return study._get_trials(deepcopy=False)


class Proposed(NamedTuple):
    """What a trial was proposed with. Optuna stores a parameter only once the function has asked for it."""

    values: dict[str, Any]
    origin: Origin
    memo: Any

    def write(self, study: Study, trial: FrozenTrial) -> None:
        text = json.dumps(self)
        for part, start in enumerate(range(0, len(text), _MAX_LENGTH)):
            key = _NOTE_KEY.format(part)
            study._storage.set_trial_system_attr(trial._trial_id, key, text[start : start + _MAX_LENGTH])

    @classmethod
    def read(cls, trial: FrozenTrial) -> Self:
        parts = takewhile(bool, (trial.system_attrs.get(_NOTE_KEY.format(part), "") for part in count()))
        try:
            return cls(*json.loads("".join(parts)))
        except json.JSONDecodeError:  # It has none, or another process is still writing it.
            return cls({}, "proposal" if trial.number else "loop", None)


@dataclass(frozen=True)
class Setting:
    """All that a campaign is made from, besides the trials."""

    study: tuple[object, ...]
    space: dict[str, BaseDistribution]
    first: dict[str, Any]
    """The first trial's values."""
    constraints: tuple[str, ...]
    maximize: bool
    noisy: bool
    seed: int
    budget: int | None

    @classmethod
    def of(
        cls,
        study: Study,
        trials: list[FrozenTrial],
        space: dict[str, BaseDistribution],
        seed: int,
        budget: int | None,
    ) -> Self:
        complete = [trial for trial in trials if trial.state == TrialState.COMPLETE]
        others = (trial.distributions[name] for trial in complete for name in trial.params.keys() - space)
        is_endless = any(isinstance(each, FloatDistribution) and not each.step for each in space.values())
        return cls(
            study=(study.study_name, trials[0].datetime_start),
            space=space,
            first=_values_of(trials[0], space),
            constraints=tuple(sorted({name for trial in complete for name in trial.constraints})),
            maximize=study.direction == StudyDirection.MAXIMIZE,
            # With other parameters at work, a point's value varies. A few choices, though, are better
            # tried once each and then left to TPE, which also picks the parameters that depend on them.
            noisy=is_endless and any(not each.single() for each in others),
            seed=seed,
            budget=budget if budget and len(trials) <= budget else None,
        )


class StudyMirror:
    """A trial's id is its number plus one, so that the optimizer's memos hold in every process."""

    def __init__(self, setting: Setting) -> None:
        self.setting, self._finished, self._is_used_up = setting, set[int](), False
        variables: list[Any] = list(map(variable_of, setting.space.values()))
        first = [setting.first.get(name) for name in setting.space]
        can_start = all(each.allows(each.number(value)) for each, value in zip(variables, first, strict=True))
        # Optuna's names may be any text, so they stay out of the constraints.
        self._outputs = {f"c{index}": name for index, name in enumerate(setting.constraints)}
        space = Space.from_user(
            variables={f"x{index}": variable for index, variable in enumerate(variables)},
            x0=first if can_start and first != list(map(centre, variables)) else None,
        )
        constraints = [f"{output} <= 0" for output in self._outputs]
        goal = Goal.from_user(space, "value", setting.maximize, constraints, setting.noisy)
        self._engine = Engine(
            CampaignSpec.from_user(space, goal, "scout", None, setting.budget, setting.seed)
        )

    def params_for(self, study: Study, trials: list[FrozenTrial], trial: FrozenTrial) -> dict[str, Any]:
        """The parameters of a trial that has just begun. Empty if every point has been tried."""
        history, space = self._engine.history, self.setting.space
        for each in trials:
            if each.number not in self._finished and each.state != TrialState.WAITING:
                self._follow(each)
        # Another process may be choosing for an earlier trial just now. It would choose the same point.
        for each in trials[: trial.number + 1]:
            if each.state == TrialState.RUNNING and each.number + 1 not in history and not self._is_used_up:
                self._propose(each.number + 1)
        if trial.number + 1 not in history:
            return {}
        chosen = history[trial.number + 1]
        values = dict(zip(space, cast(list[float], chosen.values), strict=True))
        Proposed(values, chosen.origin, chosen.memo).write(study, trial)
        return {name: space[name].to_external_repr(value) for name, value in values.items()}

    def _propose(self, trial_id: int) -> None:
        engine = self._engine
        if (trial := engine.propose()) is None:
            self._is_used_up = True
            return
        engine.begin(trial)
        if trial.id != trial_id:
            engine.refund([trial.id])
            engine.put([msgspec.structs.replace(trial, id=trial_id)])

    def _follow(self, trial: FrozenTrial) -> None:
        engine, trial_id, note = self._engine, trial.number + 1, Proposed.read(trial)
        space, known = engine.spec.space, note.values | _values_of(trial, self.setting.space)
        values = [known.get(name) for name in self.setting.space]
        x = space.point(values)
        if is_finished := trial.state.is_finished():
            self._finished.add(trial.number)
        if any(map(math.isnan, x)):
            engine.refund([trial_id] if is_finished and trial_id in engine.history else [])
            return
        given = values if space.outside(x) else None
        followed = Trial(trial_id, x, space, note.origin, note.memo, outside_values=given)
        if is_finished:
            engine.record(followed, self._measurement(trial))
        elif trial_id not in engine.history or engine.history[trial_id].values != followed.values:
            engine.refund([trial_id] if trial_id in engine.history else [])
            engine.put([followed])

    def _measurement(self, trial: FrozenTrial) -> Measurement:
        """A pruned trial's last report is not its value. As in TPE, it ranks after the complete ones."""
        if trial.state != TrialState.COMPLETE:
            return Measurement(error=trial.state.name)
        constraints = trial.constraints
        outputs = {output: constraints.get(name, 0.0) for output, name in self._outputs.items()}
        return Measurement(outputs={"value": trial.value, **outputs})


def _values_of(trial: FrozenTrial, space: dict[str, BaseDistribution]) -> dict[str, Any]:
    """As our variables have them. That of a choice which is no longer offered is `None`."""
    values: dict[str, Any] = {}
    for name in space.keys() & trial.params:
        try:
            values[name] = space[name].to_internal_repr(trial.params[name])
        except ValueError:
            values[name] = None
    return values
