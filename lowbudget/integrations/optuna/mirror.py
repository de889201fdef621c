"""A campaign that follows a study. The study is the truth, and the campaign can be made again from it."""

import math
from dataclasses import dataclass
from typing import Any, Self, cast

import msgspec
from optuna.distributions import FloatDistribution
from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from lowbudget.campaign.engine import Engine, horizon, note_report
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.core.goal import Goal
from lowbudget.core.history import Trial
from lowbudget.core.limits import MAX_STEPS
from lowbudget.core.measurement import Measurement
from lowbudget.core.space import Space
from lowbudget.core.steps import stopped_at
from lowbudget.integrations.optuna.conditions import Condition, conditions_in
from lowbudget.integrations.optuna.distributions import RECENT, Distributions, centre, values_of, variable_of
from lowbudget.integrations.optuna.notes import Proposed, was_interrupted
from lowbudget.integrations.optuna.pruner import most_steps, reports_of


@dataclass(frozen=True)
class Setting:
    """All that a campaign is made from, besides the trials."""

    study: tuple[object, ...]
    space: Distributions
    conditions: dict[str, Condition]
    first: dict[str, Any]
    """The first trial's values."""
    constraints: tuple[str, ...]
    directions: tuple[str, ...]
    steps: int | None
    """The reports of a whole trial, if there are pruned ones whose reports can be learnt from."""
    noisy: bool
    seed: int

    @classmethod
    def of(
        cls, study: Study, trials: list[FrozenTrial], space: Distributions, seed: int, noisy: bool
    ) -> Self:
        complete = [trial for trial in trials if trial.state == TrialState.COMPLETE]
        pruned = [trial for trial in trials if trial.state == TrialState.PRUNED]
        others = (
            trial.distributions[name] for trial in complete[-RECENT:] for name in trial.params.keys() - space
        )
        is_endless = any(isinstance(each, FloatDistribution) and not each.step for each in space.values())
        return cls(
            study=(study.study_name, trials[0].datetime_start),
            space=space,
            conditions=conditions_in(trials, space),
            first=values_of(trials[0], space),
            constraints=tuple(sorted({name for trial in complete for name in trial.constraints})),
            directions=tuple(each.name for each in study.directions),
            steps=min(most_steps(complete or pruned), MAX_STEPS) or None if most_steps(pruned) else None,
            # With other parameters at work, a point's value varies. A few choices, though, are better
            # tried once each and then left to TPE, which also picks the parameters that depend on them.
            noisy=noisy or (is_endless and any(not each.single() for each in others)),
            seed=seed,
        )

    def our_space(self) -> Space:
        """Optuna's names may be any text, so ours stand in for them."""
        keys = {name: f"x{index}" for index, name in enumerate(self.space)}
        variables: dict[str, Any] = {}
        for name, distribution in self.space.items():
            when = {keys[parent]: values for parent, values in self.conditions.get(name, {}).items()}
            variables[keys[name]] = variable_of(distribution, when)
        first = [self.first.get(name) for name in self.space]
        pairs = zip(variables.values(), first, strict=True)
        can_start = not self.conditions and all(each.allows(each.number(value)) for each, value in pairs)
        is_own = can_start and first != list(map(centre, self.space.values()))
        return Space.from_user(variables=variables, x0=first if is_own else None)


class StudyMirror:
    """A trial's id is its number plus one, so that the optimizer's memos hold in every process."""

    def __init__(self, setting: Setting, budget: int | None) -> None:
        self.setting, self._budget, self._finished, self._is_used_up = setting, budget, set[int](), False
        self._outputs = {f"c{index}": name for index, name in enumerate(setting.constraints)}
        self._centres = {name: centre(each) for name, each in setting.space.items()}
        space, constraints = setting.our_space(), [f"{output} <= 0" for output in self._outputs]
        self._targets = {f"v{index}": direction for index, direction in enumerate(setting.directions)}
        goal = Goal.from_user(space, self._targets, False, constraints, setting.noisy, setting.steps)
        self._engine = Engine(CampaignSpec.from_user(space, goal, "scout", None, None, setting.seed))

    def params_for(self, study: Study, trials: list[FrozenTrial], trial: FrozenTrial) -> dict[str, Any]:
        """The parameters of a trial that has just begun. Empty if every point has been tried."""
        history, space = self._engine.history, self.setting.space
        for each in trials:
            if each.number not in self._finished and each.state != TrialState.WAITING:
                self._follow(study, each)
        # Another process may be choosing for an earlier trial just now. It would choose the same point.
        for each in trials[: trial.number + 1]:
            if each.state == TrialState.RUNNING and each.number + 1 not in history and not self._is_used_up:
                self._propose(each.number + 1)
        if trial.number + 1 not in history:
            return {}
        chosen = history[trial.number + 1]
        pairs = zip(space, cast(list[float | None], chosen.values), strict=True)
        values = {name: value for name, value in pairs if value is not None}
        Proposed(values, chosen.origin, chosen.memo).write(study, trial)
        return {name: space[name].to_external_repr(value) for name, value in values.items()}

    def _propose(self, trial_id: int) -> None:
        """The engine would end a noisy campaign with repeats, which Optuna's best trial ignores."""
        engine, count = self._engine, len(self._engine.history)
        budget = self._budget if self._budget and count < self._budget else horizon(count)
        if (trial := engine.search.next_trial(budget)) is None:
            self._is_used_up = True
            return
        engine.begin(trial)
        if trial.id != trial_id:
            engine.refund([trial.id])
            engine.put([msgspec.structs.replace(trial, id=trial_id)])

    def _follow(self, study: Study, trial: FrozenTrial) -> None:
        engine, trial_id, note = self._engine, trial.number + 1, Proposed.read(trial)
        if is_finished := trial.state.is_finished():
            self._finished.add(trial.number)
        unasked = self._centres if is_finished or note.values or not trial.number else {}
        space, known = engine.spec.space, unasked | note.values | values_of(trial, self.setting.space)
        values = [known.get(name) for name in self.setting.space]
        x = space.point(values)
        if any(map(math.isnan, x)) or was_interrupted(trial):
            engine.refund([trial_id] if is_finished and trial_id in engine.history else [])
            self._is_used_up &= not is_finished
            return
        given = values if space.outside(x) else None
        followed = Trial(trial_id, x, space, note.origin, note.memo, outside_values=given)
        if is_finished:
            reports = reports_of(study, trial) if self.setting.steps else []
            for step, report in enumerate(reports, 1):
                note_report(followed, step, report)
            engine.record(followed, self._measurement(trial, reports))
        elif trial_id not in engine.history or engine.history[trial_id].values != followed.values:
            engine.refund([trial_id] if trial_id in engine.history else [])
            engine.put([followed])

    def _measurement(self, trial: FrozenTrial, reports: list[float]) -> Measurement:
        """A study's budget counts trials, so a pruned one pays for all the steps."""
        constraints, steps = trial.constraints, self.setting.steps
        known = {output: constraints[name] for output, name in self._outputs.items() if name in constraints}
        if trial.state == TrialState.COMPLETE:
            values = dict(zip(self._targets, trial.values, strict=True))
            return Measurement(outputs=values | dict.fromkeys(self._outputs, 0.0) | known)
        if trial.state == TrialState.PRUNED and steps and reports:
            return stopped_at(steps, dict.fromkeys(self._targets, reports[-1]) | known)
        return Measurement(error=trial.state.name)
