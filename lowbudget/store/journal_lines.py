"""The lines of a journal, as JSON with a checksum. docs/store.md describes the format."""

import math
import re
import zlib
from typing import Any, Self

import msgspec

from lowbudget.components.spec import RunSpec
from lowbudget.core.goal import Goal
from lowbudget.core.history import Origin, State, Trial
from lowbudget.core.measurement import Measurement
from lowbudget.core.space import Space
from lowbudget.core.variables import Value
from lowbudget.store.files import FORMAT
from lowbudget.usercode.fingerprint import Fingerprint

HEADER = b'{"lowbudget_journal":%d}\n' % FORMAT
_CHECKSUM = re.compile(rb'(.*),"crc":(\d{1,10})\}\s*')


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
    budget: int | None
    seed: int
    optimizer: str
    """Its name without its options."""
    recipe: str = ""
    """A hash of the optimizer's options, and of the user's code in it."""
    config: dict[str, Any] | None = None
    """The optimizer's config, from which it can be built again."""
    by_position: bool = False
    """Whether the function takes its variables in their order, whatever they are called."""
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
            budget=run.budget,
            seed=run.seed,
            optimizer=run.optimizer.base_name,
            recipe=run.optimizer.recipe,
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

    def space_and_goal(self) -> tuple[Space, Goal]:
        space = Space.from_description(self.space)
        return space, Goal.from_user(space, **self.goal)


class FunctionLine(_Line, tag="function"):
    """News of what the values depend on."""

    fingerprint: Fingerprint


class Complete(_Line, tag="complete"):
    """The run has reached its end."""


class Refund(_Line, tag="refund"):
    """These trials count as never asked for."""

    ids: list[int]


class TrialLine(_Line, tag="trial", kw_only=True):
    """The whole state of a trial. It replaces any earlier line with its id."""

    id: int
    x: dict[str, Value] | list[Value]
    state: State = "pending"
    origin: Origin = "loop"
    memo: Any = None
    value: str | None = None  # as text, since JSON has no NaN and no infinity
    outputs: dict[str, Any] | None = None
    special: dict[str, str] = {}
    """The outputs that are NaN or infinite."""
    seconds: float = 0.0
    error: str = ""

    @classmethod
    def of(cls, trial: Trial) -> Self:
        x = trial.params if trial.space.names else trial.values
        line = cls(id=trial.id, x=x, state=trial.state, origin=trial.origin, memo=trial.memo)
        if made := trial.measurement:
            line.outputs, line.seconds, line.error = made.outputs, made.seconds, made.error
            if made.outputs is None:
                line.value = repr(made.value)
            else:
                floats = {name: each for name, each in made.outputs.items() if isinstance(each, float)}
                line.special = {name: repr(each) for name, each in floats.items() if not math.isfinite(each)}
        return line

    @property
    def is_told(self) -> bool:
        return self.state in ("done", "failed")

    def fits(self, space: Space) -> bool:
        """Whether it has the variables of the space. Without names on both sides, they go by position."""
        by_name = isinstance(self.x, dict) and space.names
        if not (by_name and isinstance(self.x, dict)):
            return len(self.x) == space.dim
        return (
            space.named([self.x.get(name) for name in space.names]).keys() <= self.x.keys() <= {*space.names}
        )

    def trial(self, space: Space) -> Trial:
        values = self.x if isinstance(self.x, list) else [self.x.get(name) for name in space.names or self.x]
        x, made = space.point(values), None
        if self.is_told:
            special = {name: float(text) for name, text in self.special.items()}
            outputs = None if self.outputs is None else self.outputs | special
            made = Measurement(float(self.value or "nan"), self.seconds, outputs, self.error)
        given = values if space.outside(x) else None
        return Trial(self.id, x, space, self.origin, self.memo, self.state, made, given)


Line = SettingsLine | FunctionLine | Complete | Refund | TrialLine
_DECODER = msgspec.json.Decoder(Line)


def encode(line: Line) -> bytes:
    text = msgspec.json.encode(line, enc_hook=str)
    return b'%s,"crc":%d}\n' % (text[:-1], zlib.crc32(text))


def verified(text: bytes) -> bytes | None:
    """A line without its checksum, or `None` if it is damaged."""
    found = _CHECKSUM.fullmatch(text)
    return found[1] + b"}" if found and zlib.crc32(found[1] + b"}") == int(found[2]) else None


def decode(text: bytes) -> Line | bytes:
    """A damaged line is returned as it is."""
    whole = verified(text)
    return _DECODER.decode(whole) if whole else text
