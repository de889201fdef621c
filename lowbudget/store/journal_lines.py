"""The lines of a journal. docs/store.md describes the format."""

import math
from typing import Any, Self

import msgspec
import numpy as np

from lowbudget.components.spec import RunSpec
from lowbudget.core.goal import Goal
from lowbudget.core.measurement import Measurement
from lowbudget.core.residuals import Residuals
from lowbudget.core.space import Space
from lowbudget.core.trial import TOLD, Origin, Report, State, Trial
from lowbudget.core.variables import Value
from lowbudget.usercode.hints import Hints


class _Line(msgspec.Struct, tag_field="line", omit_defaults=True, kw_only=True):
    pass


class Asked(msgspec.Struct):
    """What `lowbudget ask` remembers, so that later commands need not repeat it."""

    arguments: list[str]
    config_dirs: list[str]
    problem: dict[str, Any]
    """The resolved config."""
    optimizer: str
    """Its name with its options."""


class SettingsLine(_Line, tag="settings", kw_only=True):
    """What the trials after it were asked for under."""

    space: dict[str, Any]
    goal: dict[str, Any]
    budget: int | None = None
    seed: int
    optimizer: str
    """Its name without its options."""
    recipe: str = ""
    """A hash of the optimizer's options, and of the user's code in it."""
    config: dict[str, Any] | None = None
    """The optimizer's config, from which it can be built again."""
    by_position: bool = False
    """Whether the function takes its variables in their order, whatever they are called."""
    time_limit: float | None = None
    time: float = 0.0
    # Only a run in a store has the rest.
    run_id: str = ""
    own_id: str = ""
    problem: str = ""
    function: str = ""
    """Its target or its command, which a name of the user's own does not tell."""
    variant: str = ""
    version: str = ""
    """The problem's."""
    is_campaign: bool = False
    asked: Asked | None = None
    """Only a campaign that is evaluated by hand has it."""

    @classmethod
    def of_run(cls, run: RunSpec) -> Self:
        problem = run.problem.component
        return cls(
            space=problem.space.described(),
            goal=problem.goal.described(),
            budget=run.stated_budget,
            time_limit=run.time_limit,
            seed=run.seed,
            optimizer=run.optimizer.base_name,
            recipe=run.optimizer.recipe,
            config=run.optimizer.config,
            by_position=problem.by_position,
            run_id=run.run_id,
            own_id=run.own_id,
            problem=run.problem.name,
            function=problem.label,
            variant=run.problem.variant,
            version=run.problem.version,
            is_campaign=run.is_campaign,
        )

    def is_of_function(self, function: str, version: str) -> bool:
        return self.version == version and self.function in ("", function)

    def is_like(self, other: "SettingsLine | None") -> bool:
        """Whether they read the same once stored, but for their times."""
        stored = [
            msgspec.json.encode(msgspec.structs.replace(each, time=0.0), enc_hook=str)
            for each in (self, other or self)
        ]
        return other is not None and stored[0] == stored[1]

    def space_and_goal(self) -> tuple[Space, Goal]:
        space = Space.from_description(self.space)
        return space, Goal.from_user(space, **self.goal)


class HintsLine(_Line, tag="hints"):
    """News of what the values depend on."""

    hints: Hints


class Start(_Line, tag="start"):
    """The first line of a campaign that takes the place of another. Its `key` tells it from others."""

    key: str


class Complete(_Line, tag="complete"):
    """The run has reached its end."""


class Pause(_Line, tag="pause"):
    """The run was ended from outside, so the trials that were running did not end it."""


class Refund(_Line, tag="refund"):
    """These trials count as never asked for."""

    ids: list[int]


class ReportLine(_Line, tag="report"):
    """One step of a pending trial."""

    id: int
    step: int
    report: str | dict[str, str]

    @classmethod
    def of(cls, trial: Trial, step: int, report: Report) -> Self:
        texts = (
            {name: repr(each) for name, each in report.items()} if isinstance(report, dict) else repr(report)
        )
        return cls(trial.id, step, texts)

    @property
    def numbers(self) -> Report:
        texts = self.report
        return (
            {name: float(each) for name, each in texts.items()} if isinstance(texts, dict) else float(texts)
        )


class TrialLine(_Line, tag="trial", kw_only=True):
    """The whole state of a trial but for its reports. It replaces any earlier line with its id."""

    id: int
    x: dict[str, Value] | list[Value]
    state: State = "pending"
    apart: bool = False
    """Whether its result may be of another function. It then counts as pending."""
    origin: Origin = "loop"
    memo: Any = None
    value: str | None = None  # as text, since JSON has no NaN and no infinity
    outputs: dict[str, Any] | None = None
    special: dict[str, str] = {}
    """The outputs that are NaN or infinite."""
    residuals: list[float] | None = None
    sketched: int = 0
    """How many residuals there are, if the line has only a sketch of them."""
    seconds: float = 0.0
    error: str = ""
    steps: int = 0
    index: int = -1
    attempts: int = 0
    """How often it was begun in a process that it could crash, and did not come back."""
    clock: float = 0.0
    """The seconds that the campaign had run by then."""
    time: float = 0.0

    @classmethod
    def of(cls, trial: Trial, clock: float = 0.0, time: float = 0.0) -> Self:
        x = trial.params if trial.space.names else trial.values
        line = cls(
            id=trial.id, x=x, state=trial.state, origin=trial.origin, memo=trial.memo, index=trial.index
        )
        line.clock, line.time = round(clock, 3), round(time, 3)
        if made := trial.measurement:
            line.outputs, line.seconds, line.error, line.steps = (
                made.outputs,
                made.seconds,
                made.error,
                made.steps,
            )
            line.state = "stopped" if made.is_stopped and line.is_told else line.state
            if fit := made.residuals:
                line.residuals, line.sketched = fit.short.tolist(), fit.count * (fit.count > len(fit.short))
            if made.outputs is None:
                line.value = repr(made.value)
            else:
                floats = {name: each for name, each in made.outputs.items() if isinstance(each, float)}
                line.special = {name: repr(each) for name, each in floats.items() if not math.isfinite(each)}
        return line

    @property
    def is_told(self) -> bool:
        return self.state in TOLD and not self.apart

    @property
    def is_put_off(self) -> bool:
        """Whether it failed before any had worked. It costs no budget, and other points are tried first."""
        return self.state == "dropped" and (self.value, self.outputs) != (None, None)

    def fits(self, space: Space) -> bool:
        """Whether it has the variables of the space. Without names on both sides, they go by position."""
        if not (space.names and isinstance(self.x, dict)):
            return len(self.x) == space.dim
        return (
            space.named([self.x.get(name) for name in space.names]).keys() <= self.x.keys() <= {*space.names}
        )

    def trial(self, space: Space) -> Trial:
        values = self.x if isinstance(self.x, list) else [self.x.get(name) for name in space.names or self.x]
        x, state = space.point(values), "pending" if self.apart else self.state
        made = self.measurement if self.is_told or self.is_put_off else None
        outside = values if space.outside(x) else None
        return Trial(self.id, x, space, self.origin, self.memo, state, made, outside, index=self.index)

    @property
    def measurement(self) -> Measurement:
        special = {name: float(text) for name, text in self.special.items()}
        outputs = None if self.outputs is None else self.outputs | special
        made = Measurement(float(self.value or "nan"), self.seconds, outputs, self.error)
        made.steps, made.is_stopped = self.steps, self.state == "stopped"
        if self.residuals:
            made.residuals = Residuals(self.sketched or len(self.residuals), np.array(self.residuals))
        return made


Line = SettingsLine | HintsLine | Start | Complete | Pause | Refund | ReportLine | TrialLine
