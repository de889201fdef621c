"""What a user's function and a user's command have in common."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from lowbudget.components.contracts import Problem
from lowbudget.components.options import Seconds
from lowbudget.components.spec import checked_name, digest
from lowbudget.components.suites import shipped_suites
from lowbudget.core.completion import with_whole_starts
from lowbudget.core.errors import UsageError
from lowbudget.core.goal import Goal
from lowbudget.core.parsing import read_constraints
from lowbudget.core.region import Region
from lowbudget.core.space import Space
from lowbudget.core.suite import OWN
from lowbudget.core.variables import from_description, is_description
from lowbudget.usercode import loading


@dataclass(frozen=True, kw_only=True)
class UserProblem(Problem):
    """The variables and the sign, as the user states them."""

    bounds: Any = None
    variables: Any = None
    """For each name, a pair, or a variable as `Variable.described` gives it."""
    dim: int | None = None
    x0: Any = None
    objective: str | dict[str, Any] | None = None
    maximize: bool = False
    constraints: tuple[str, ...] = ()
    noisy: bool = False
    residuals: bool = False
    steps: int | None = None
    min_steps: int | None = None
    timeout: Seconds = None
    """Seconds for one evaluation."""
    data: str | None = None
    watch: tuple[str, ...] = ()
    """More files on which the values depend. Runs are not reused once one has changed."""
    suite: str = OWN.name  # type: ignore[misc]
    optimum: float | None = None
    """The best value that is possible, in the problem's own sign."""

    expensive = shows_references = True
    reads_as_typed: ClassVar[tuple[str, ...]] = ("bounds", "objective", "constraints")
    keeps_references: ClassVar[tuple[str, ...]] = ("variables", "x0", "suite")

    def __post_init__(self) -> None:
        object.__setattr__(self, "suite", checked_name(self.suite))
        if self.suite.lower() in shipped_suites():
            raise UsageError(
                f"problem.suite={self.suite} is a suite of lowbudget's. Give yours another name."
            )
        if self.optimum is not None and not math.isfinite(self.optimum):
            raise UsageError(f"problem.optimum must be a finite number, not {self.optimum}.")

    @cached_property
    def space(self) -> Space:
        variables = self.variables
        if isinstance(variables, dict):
            variables = {
                name: from_description(each) if is_description(each) else each
                for name, each in variables.items()
            }
        space = Space.from_user(self.bounds, self.dim, self.x0, variables)
        return with_whole_starts(space, read_constraints(self.constraints, space)[0])

    @cached_property
    def goal(self) -> Goal:
        return Goal.from_user(
            self.space,
            self.objective,
            self.maximize,
            self.constraints,
            self.noisy,
            self.steps,
            self.min_steps,
            self.residuals,
        )

    @property
    def watched(self) -> tuple[Path, ...]:
        return tuple(map(loading.resolve, self.watch))

    @property
    def earlier_data(self) -> str | None:
        return self.data

    @cached_property
    def variant(self) -> str:
        return ", ".join(filter(None, [self._setup, f"timeout {self.timeout} s" if self.timeout else ""]))

    @property
    def _setup(self) -> str:
        space, goal = self.space, self.goal
        is_stated = space.by_name or bool(space.further_starts) or goal != Goal(maximize=self.maximize)
        more = [space.described(), goal.described()] * is_stated
        if space.scale and space.x0 is None and not more:
            return "maximized" if self.maximize else ""
        start = np.clip(space.lower / 2 + space.upper / 2, space.lower, space.upper) if space.bounded else 0
        numbers = [repr(np.array(each).tolist()) for each in (space.lower, space.upper, space.x0 or start)]
        return "setup " + digest([numbers, space.x0 is not None, space.names, self.maximize, *more])[:6]

    def check(self) -> None:
        if self.optimum is not None and self.goal.further_targets:
            raise UsageError(
                "Several objectives have a front and no best value, so leave out problem.optimum."
            )
        Region.of(self.space, self.goal.on_variables)
