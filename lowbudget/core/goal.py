"""What makes one evaluation better than another."""

import math
import operator
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple, Self

from lowbudget.core import limits
from lowbudget.core.constraints import Constraint
from lowbudget.core.errors import UsageError, unknown
from lowbudget.core.parsing import read_constraints
from lowbudget.core.space import Space
from lowbudget.core.terms import weights_in
from lowbudget.core.variables import is_number

SECONDS = "seconds"
_IS_MAXIMIZED = {"min": False, "minimize": False, "max": True, "maximize": True}


class Target(NamedTuple):
    name: str | None
    """The output. `None` if there is only one."""
    maximize: bool

    @property
    def sign(self) -> float:
        """The factor that makes a loss of its value."""
        return -1.0 if self.maximize else 1.0


@dataclass(frozen=True)
class Goal:
    objective: str | None = None
    """The output to optimize, if there are several. With `maximize`, it is the first of the `targets`."""
    maximize: bool = False
    on_variables: tuple[Constraint, ...] = ()
    """The constraints that can be tested without an evaluation."""
    on_outputs: tuple[Constraint, ...] = ()
    noisy: bool = False
    """Whether a point is known to give another value each time."""
    deterministic: bool = False
    """Whether it is known not to. Of a user's function, often neither is known."""
    latest_tie_wins: bool = False
    benchmark: bool = False
    """If true, a point that is repeated is charged again, and the function is taken to work."""
    further_targets: tuple[Target, ...] = ()
    steps: int | None = None
    """How often a whole evaluation reports its progress, if it does."""
    min_steps: int = 1
    """The first step at which a trial can be stopped."""
    residuals: bool = False
    """Whether the objective is a vector, whose sum of squares is to be small."""

    @classmethod
    def from_user(
        cls,
        space: Space,
        objective: Any = None,
        maximize: Any = False,
        constraints: Any = (),
        noisy: Any = False,
        steps: Any = None,
        min_steps: Any = None,
        residuals: Any = False,
    ) -> Self:
        for key, value in {"maximize": maximize, "noisy": noisy, "residuals": residuals}.items():
            if value not in (True, False):
                raise UsageError(f"{key} must be true or false, not {value!r}.")
        free, paid = read_constraints(constraints, space)
        first, *further = _targets(objective, bool(maximize))
        stepping = _stepping(steps, min_steps)
        goal = cls(*first, free, paid, bool(noisy), further_targets=tuple(further), **stepping)
        if residuals:
            _require_a_fit(goal)
        return replace(goal, residuals=bool(residuals))

    def described(self) -> dict[str, Any]:
        """As JSON: the keywords of `from_user`."""
        texts = list(dict.fromkeys(constraint.text for constraint in self.constraints))
        further: dict[str, Any] = {"residuals": True} if self.residuals else {}
        further |= {"steps": self.steps, "min_steps": self.min_steps} if self.steps else {}
        return {
            "objective": self.directions or self.objective,
            "maximize": self.maximize and not self.further_targets,
            "constraints": texts,
            "noisy": self.noisy,
        } | further

    @property
    def targets(self) -> tuple[Target, ...]:
        return (Target(self.objective, self.maximize), *self.further_targets)

    @property
    def directions(self) -> dict[str, str] | None:
        """Those of several objectives, as the user states them."""
        targets = self.targets if self.further_targets else ()
        return {str(name): "max" if is_max else "min" for name, is_max in targets} or None

    @property
    def worst_losses(self) -> list[float]:
        """For each target, the most that a constraint such as `power <= 8` allows. Infinite without one."""
        found = dict.fromkeys(self.targets, math.inf)
        for each, target in product(self.on_outputs, self.targets):
            if type(each) is Constraint and each.names == (target.name,):
                weights = weights_in((operator.sub, each.lesser, each.greater))
                if weights and (slope := weights[each.names[0]] * int(target.sign)) > 0:
                    found[target] = min(found[target], float(-weights.get("", 0) / slope))
        return list(found.values())

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        return self.on_variables + self.on_outputs

    def constrained_outputs(self, variables: tuple[str, ...]) -> list[str]:
        return [name for each in self.on_outputs for name in each.names if name not in variables]

    def needed_outputs(self, variables: tuple[str, ...]) -> list[str]:
        """Those that it names, the objectives first."""
        objectives = [target.name for target in self.targets if target.name]
        return list(dict.fromkeys([*objectives, *self.constrained_outputs(variables)]))

    def needs_seconds(self, variables: tuple[str, ...]) -> bool:
        """Whether it names `seconds`, which is an evaluation's time unless that gives such an output."""
        return SECONDS not in variables and SECONDS in self.needed_outputs(variables)

    def needs_only_seconds(self, variables: tuple[str, ...]) -> bool:
        return self.objective == SECONDS not in variables and self.needed_outputs(variables) == [SECONDS]

    def reported(self, report: float | dict[str, Any]) -> list[float]:
        """The value of each target in a report, or NaN. It need not have the outputs in constraints."""
        if not isinstance(report, dict):
            return [report] + [math.nan] * len(self.further_targets)
        numbers = {name: float(value) for name, value in report.items() if is_number(value)}
        alone = next(iter(numbers.values())) if len(numbers) == 1 else math.nan
        return [numbers.get(name, math.nan) if name else alone for name, _ in self.targets]

    def require_reported(self, report: float | dict[str, Any]) -> None:
        """A report by names must have a target, or it would be taken for NaN."""
        if isinstance(report, dict) and not any(
            name in report if name else len(report) == 1 for name, _ in self.targets
        ):
            wanted = f"'{self.objective}'" if self.objective else "one number, or set objective"
            raise UsageError(f"A step's report has {', '.join(report) or 'no number'}. It needs {wanted}.")

    def value_of(self, outputs: Mapping[str, Any] | None, variables: tuple[str, ...]) -> Any:
        """The objective's output. `None` stands for a plain number. Raises if a name is not there."""
        if missing := [name for name in self.needed_outputs(variables) if name not in (outputs or ())]:
            if outputs is None:
                near = unknown("variable or output", missing[0], variables)
                given = "vector" if self.residuals else "number"
                raise UsageError(f"{near} The function gave only one {given}, and no outputs by name.")
            is_target = missing[0] in dict(self.targets)
            raise unknown("output", missing[0], outputs if is_target else [*outputs, *variables])
        if outputs is None:
            return None
        if self.objective:
            return outputs[self.objective]
        if self.residuals and outputs.keys() != {"value", SECONDS}:
            raise UsageError(f"Set objective to the output that has the residuals: {', '.join(outputs)}.")
        numbers = [name for name, value in outputs.items() if is_number(value) or len(outputs) == 1]
        numbers = [name for name in numbers if name != SECONDS] or numbers
        if len(numbers) != 1:
            raise UsageError(
                f"Set objective to the output to optimize: {', '.join(outputs) or 'there is none'}."
            )
        return outputs[numbers[0]]


def _targets(objective: object, maximize: bool) -> list[Target]:
    if objective is None or isinstance(objective, str):
        return [Target(objective, maximize)]
    if not (isinstance(objective, Mapping) and objective):
        raise UsageError(
            "objective must be the name of one output, or a dict of outputs and their directions such as "
            f"{{gain: max, power: min}}, not {objective!r:.80}."
        )
    if maximize:
        raise UsageError("objective already says which outputs to maximize, so leave out maximize.")
    if len(objective) > limits.MAX_OBJECTIVES:
        raise UsageError(
            f"There are {len(objective)} objectives, and the limit is {limits.MAX_OBJECTIVES}. "
            "State the others as constraints."
        )
    for name, direction in objective.items():
        if not (isinstance(name, str) and name):
            raise UsageError(f"An objective must be the name of an output, not {name!r:.80}.")
        if not (isinstance(direction, str) and direction.lower() in _IS_MAXIMIZED):
            raise UsageError(
                f"The direction of the objective {name} must be min or max, not {direction!r:.80}."
            )
    return [Target(name, _IS_MAXIMIZED[direction.lower()]) for name, direction in objective.items()]


def _require_a_fit(goal: Goal) -> None:
    if goal.further_targets:
        raise UsageError("residuals does not go with several objectives. Name only the vector as objective.")
    if goal.steps:
        raise UsageError("residuals does not go with steps: a fit cannot be stopped early.")
    if goal.maximize:
        raise UsageError("residuals does not go with maximize: their sum of squares is always minimized.")


def _stepping(steps: object, min_steps: object) -> dict[str, Any]:
    if steps is None:
        if min_steps is not None:
            raise UsageError(
                "min_steps needs steps, which says how often an evaluation reports its progress."
            )
        return {}
    whole = limits.whole_number("steps", steps, 1, limits.MAX_STEPS)
    least = limits.whole_number("min_steps", 1 if min_steps is None else min_steps, 1, limits.MAX_STEPS)
    if least > whole:
        raise UsageError(f"min_steps={least} is above steps={whole}, so no trial could ever be stopped.")
    return {"steps": whole, "min_steps": least}
