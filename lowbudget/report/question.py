"""The problem that `advise` is asked about: its features, and the keys that would run it."""

import shlex
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from lowbudget.core.constraints import Equality
from lowbudget.core.goal import Goal
from lowbudget.core.space import Space
from lowbudget.core.suite import Advising, Feature
from lowbudget.core.variables import Choice, Int, Variable
from lowbudget.problems.programs.placeholders import as_override, as_text

PROGRAM = ("problem=command", "problem.command=./simulate")
"""Stands for a problem that was described, but not named."""

_BOUNDS_SPELLED_OUT = 40


class Question(NamedTuple):
    """A problem as its user has described it."""

    space: Space
    goal: Goal
    keys: tuple[str, ...]
    """The words of a command line that state it."""
    placeholders: tuple[str, ...] = ()
    """What the user has yet to put into those."""

    @classmethod
    def of_program(cls, space: Space, goal: Goal, keys: Iterable[str]) -> Self:
        """For a problem whose function is not known. Constraints on outputs need an objective beside them."""
        unnamed = bool(goal.on_outputs) and not goal.objective
        places = [f"--{name}={{{name}}}" for name in space.keys if space.needs]
        words = (
            PROGRAM[0],
            " ".join([PROGRAM[1], *places]),
            *keys,
            *["problem.objective=loss"] * unnamed,
        )
        return cls(space, goal, words, ("program", *["objective"] * unnamed))

    @classmethod
    def of_dimension(cls, dim: int, goal: Goal, keys: Iterable[str], advising: Advising) -> Self:
        """A number of variables alone stands for a box, unless the kind that was named has open ends."""
        if "open ends" not in advising.features:
            bounds = ["[0,1]"] * dim if dim <= _BOUNDS_SPELLED_OUT else ["[0,1]", "..."]
            box = cls.of_program(Space.box(dim, 1), goal, [f"problem.bounds=[{','.join(bounds)}]", *keys])
            return box._replace(placeholders=(*box.placeholders, "bounds"))
        if advising.example and goal == Goal():
            return cls(Space.unbounded(dim), goal, tuple(advising.example.split()), ("problem",))
        return cls.of_program(Space.unbounded(dim), goal, [f"problem.dim={dim}", *keys])

    @property
    def features(self) -> list[Feature]:
        variables = [self.space.variables[index] for index in self.space.free]
        equalities = sum(isinstance(each, Equality) and bool(each.weights) for each in self.goal.on_variables)
        has: dict[Feature, object] = {
            "conflicting objectives": self.goal.further_targets,
            "residuals": self.goal.residuals,
            "early stopping": self.goal.steps,
            "equalities": equalities,
            "conditions": self.space.needs,
            "constraints": len(self.goal.constraints) > equalities,
            "noise": self.goal.noisy,
            "choices": any(isinstance(each, Choice) for each in variables),
            "integers": any(not isinstance(each, Choice) and each.step for each in variables),
            "open ends": not self.space.bounded,
        }
        return [feature for feature in has if has[feature]]

    def command(self, optimizer: str, budget: int, parallel: int) -> str:
        rounds = [f"parallel={parallel}"] * (parallel > 1)
        return shlex.join(["lowbudget", f"optimizer={optimizer}", *self.keys, *rounds, f"budget={budget}"])


def goal_keys(goal: Goal) -> list[str]:
    """The keys that state a goal."""
    stated = goal.described()
    directions = ",".join(f"{name}:{way}" for name, way in (goal.directions or {}).items())
    texts: Mapping[str, Any] = stated | {
        "objective": f"{{{directions}}}" if directions else goal.objective and as_override(goal.objective),
        "constraints": stated["constraints"] and f"[{','.join(stated['constraints'])}]",
    }
    return [f"problem.{key}={as_text(text)}" for key, text in texts.items() if text]


def space_keys(space: Space) -> list[str]:
    """The keys that state a space."""
    ranges = [_declared(each) for each in space.variables]
    named = ",".join(f"{name}:{text}" for name, text in zip(space.keys, ranges, strict=True))
    if space.scale is not None:
        keys = [f"problem.dim={space.dim}"]
    elif space.by_name or not space.is_plain:
        keys = [f"problem.variables={{{named}}}"]
    else:
        keys = [f"problem.bounds={{{named}}}" if space.names else f"problem.bounds=[{','.join(ranges)}]"]
    starts = [space.values(np.array(start)) for start in space.starts]
    return [*keys, f"problem.x0={as_override(starts if len(starts) > 1 else starts[0])}"] if starts else keys


def _declared(variable: Variable) -> str:
    conditions = ",".join(f"{name}:{as_override(values)}" for name, values in variable.when)
    when = f",when={{{conditions}}}" if conditions else ""
    if isinstance(variable, Choice):
        values = ",".join(map(as_override, variable.values))
        return f"choice({values}{',ordered=true' * variable.ordered}{when})"
    low, high, log, step = variable.described()[1:5]
    whole = isinstance(variable, Int)
    ends = ",".join(as_override(int(end) if whole and end is not None else end) for end in (low, high))
    keywords = "" if step is None or (whole and step == 1) else f",step={int(step) if whole else step}"
    keywords += when
    if whole:
        return f"int({ends}{',log=true' * log}{keywords})"
    return f"{'log' if log else 'float'}({ends}{keywords})" if log or keywords else f"[{ends}]"
