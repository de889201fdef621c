"""What a user's function and a user's command have in common."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lowbudget.core.component import Problem
from lowbudget.core.space import Space
from lowbudget.core.spec import digest


@dataclass(frozen=True, kw_only=True)
class UserProblem(Problem):
    """The variables and the sign, as the user states them."""

    bounds: Any = None
    dim: int | None = None
    x0: Any = None
    maximize: bool = False
    watch: tuple[str, ...] = ()
    """More files on which the values depend. Runs are not reused once one has changed."""

    expensive = True

    @cached_property
    def space(self) -> Space:
        return Space.from_user(self.bounds, self.dim, self.x0)

    @cached_property
    def variant(self) -> str:
        space = self.space
        if not space.bounded and not space.start_given:
            return "maximized" if self.maximize else ""
        numbers = [repr(array.tolist()) for array in (space.lower, space.upper, space.start)]
        return "setup " + digest([numbers, space.start_given, space.names, self.maximize])[:6]

    @property
    def maximizes(self) -> bool:
        return self.maximize
