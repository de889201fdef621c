"""A campaign that follows a study. The study is the truth, and the campaign can be made again from it."""

import math
from dataclasses import dataclass
from typing import Any, Self, cast

import msgspec
from optuna.distributions import FloatDistribution
from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from lowbudget.campaign.engine import Engine, horizon
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.core.goal import Goal
from lowbudget.core.limits import MAX_STEPS
from lowbudget.core.measurement import Measurement
from lowbudget.core.region import Region
from lowbudget.core.seeds import Stream, generator
from lowbudget.core.space import Space
from lowbudget.core.steps import note_report, stopped_at
from lowbudget.core.trial import Trial
from lowbudget.integrations.optuna.conditions import Condition, conditions_in, is_whole
from lowbudget.integrations.optuna.distributions import RECENT, Distributions, centre, values_of, variable_of
from lowbudget.integrations.optuna.notes import Proposed, was_interrupted
from lowbudget.integrations.optuna.pruner import most_steps, reports_of

_MAX_TWINS = 5
"""So many proposals in a row are answered from an earlier trial, before a random point is taken."""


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
        steps = most_steps(pruned) and most_steps(complete or pruned)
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
            steps=min(steps, MAX_STEPS) or None,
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
        self._sparing: list[tuple[dict[str, Any], Measurement]] = []
        """Of the trials that left a variable unused although no condition says so, what they did use."""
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
        engine = self._engine
        if (trial := self._new_trial()) is None:
            self._is_used_up = True
            return
        engine.begin(trial)
        if trial.id != trial_id:
            engine.refund([trial.id])
            engine.put([msgspec.structs.replace(trial, id=trial_id)])

    def _new_trial(self) -> Trial | None:
        """`Engine.propose` would end a noisy campaign with repeats, which Optuna's best trial ignores."""
        engine, history, twins = self._engine, self._engine.history, list[int]()
        count, space = len(history), history.space
        budget = self._budget if self._budget and count < self._budget else horizon(count)
        for _ in range(_MAX_TWINS):
            trial = engine.search.next_trial(budget + len(twins))
            if trial is None or (known := self._known_result(trial)) is None:
                break
            twins.append(engine.record(trial, known).id)
        else:
            points = Region.of(space, ()).candidates(generator(self.setting.seed, Stream.UNSEEN, count))
            unseen = (Trial(history.last_id + 1, x, space, "proposal") for x in points if not history.at(x))
            trial = next((each for each in unseen if self._known_result(each) is None), None)
        engine.refund(twins)
        return trial

    def _known_result(self, trial: Trial) -> Measurement | None:
        """That of a trial from which it differs only in values that the function did not ask for."""
        values = dict(zip(self.setting.space, trial.values, strict=True)).items()
        return next((made for asked, made in self._sparing if asked.items() <= values), None)

    def _follow(self, study: Study, trial: FrozenTrial) -> None:
        engine, trial_id, note = self._engine, trial.number + 1, Proposed.read(trial)
        if is_finished := trial.state.is_finished():
            self._finished.add(trial.number)
        unasked = self._centres if is_finished or note.values or not trial.number else {}
        asked = values_of(trial, self.setting.space)
        space, known = engine.spec.space, unasked | note.values | asked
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
            engine.record(followed, made := self._measurement(trial, reports))
            if is_whole(trial) and len(asked) < len(followed.params) and not self.setting.noisy:
                self._sparing.append((asked, made))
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
