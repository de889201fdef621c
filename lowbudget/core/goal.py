"""What makes one evaluation better than another."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from lowbudget.core.constraints import Constraint
from lowbudget.core.errors import UsageError, unknown
from lowbudget.core.parsing import read_constraints
from lowbudget.core.space import Space
from lowbudget.core.variables import is_number


@dataclass(frozen=True)
class Goal:
    objective: str | None = None
    """The output to optimize, if there are several."""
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

    @classmethod
    def from_user(
        cls,
        space: Space,
        objective: Any = None,
        maximize: Any = False,
        constraints: Any = (),
        noisy: Any = False,
    ) -> Self:
        if objective is not None and not isinstance(objective, str):
            raise UsageError(f"objective must be the name of one output, not {objective!r}.")
        for key, value in {"maximize": maximize, "noisy": noisy}.items():
            if value not in (True, False):
                raise UsageError(f"{key} must be true or false, not {value!r}.")
        free, paid = read_constraints(constraints, space)
        return cls(objective, bool(maximize), free, paid, bool(noisy))

    def described(self) -> dict[str, Any]:
        """As JSON: the keywords of `from_user`."""
        texts = list(dict.fromkeys(constraint.text for constraint in self.constraints))
        return {
            "objective": self.objective,
            "maximize": self.maximize,
            "constraints": texts,
            "noisy": self.noisy,
        }

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        return self.on_variables + self.on_outputs

    def constrained_outputs(self, variables: tuple[str, ...]) -> list[str]:
        return [name for each in self.on_outputs for name in each.names if name not in variables]

    def value_of(self, outputs: Mapping[str, Any] | None, variables: tuple[str, ...]) -> Any:
        """The objective's output. `None` stands for a plain number. Raises if a name is not there."""
        named = self.constrained_outputs(variables)
        wanted = [self.objective, *named] if self.objective else named
        if missing := [name for name in wanted if name not in (outputs or ())]:
            if outputs is None:
                near = unknown("variable or output", missing[0], variables)
                raise UsageError(f"{near} The function gave only one number, and no outputs by name.")
            raise unknown(
                "output", missing[0], outputs if missing[0] == self.objective else [*outputs, *variables]
            )
        if outputs is None:
            return None
        if self.objective:
            return outputs[self.objective]
        numbers = [name for name, value in outputs.items() if is_number(value) or len(outputs) == 1]
        if len(numbers) != 1:
            raise UsageError(
                f"Set objective to the output to optimize: {', '.join(outputs) or 'there is none'}."
            )
        return outputs[numbers[0]]
