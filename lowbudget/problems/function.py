"""A user's Python function as a problem."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from lowbudget.components.contracts import Instance
from lowbudget.components.environment import filled
from lowbudget.core.errors import UsageError
from lowbudget.core.space import Array, Space
from lowbudget.core.wording import listed
from lowbudget.problems.user import UserProblem
from lowbudget.usercode import loading
from lowbudget.usercode.generators import Generators

_KEY = "problem.target"


@dataclass(frozen=True, kw_only=True)
class Function(UserProblem):
    """`target` names a function of one NumPy vector or, with `variables`, of a keyword for each."""

    target: str

    @property
    def label(self) -> str:
        return f"function({self.shown('target')})"

    @property
    def sources(self) -> tuple[Path, ...]:
        return (*loading.sources(_KEY, self.target), *self.watched)

    @property
    def python_function(self) -> Callable[..., Any]:
        return loading.load(_KEY, self.target)

    def check(self) -> None:
        super().check()
        require_callable(self.python_function, self.target, self.space)

    def open(self, seed: int) -> Instance:
        function = partial(_with_values, self.python_function) if self.typed else self.python_function
        generators = Generators(self.python_function, seed, self.noisy)
        is_only_timed = self.goal.needs_only_seconds(self.space.keys)

        def evaluate(x: Array, index: int) -> object:
            generators.reseed(index)  # Noise is then paired, and the same after a resume.
            return call(function, self.space, x, may_be_silent=is_only_timed)

        return Instance(evaluate)


def _with_values(function: Callable[..., Any], /, *vector: Array, **variables: Any) -> object:
    """A choice may refer to the environment."""
    return function(*vector, **filled(variables))


def call(
    function: Callable[..., Any], space: Space, x: Array, index: int = 0, may_be_silent: bool = False
) -> object:
    """A function whose time is all that counts need return nothing."""
    returned = function(**space.named(space.values(x))) if space.by_name else function(x)
    return {} if returned is None and may_be_silent else returned


def require_callable(function: Callable[..., Any], name: str, space: Space) -> None:
    try:
        if space.by_name:
            subject = f"{name} with a keyword for each variable ({listed(space.names)})"
            loading.require_signature(function, subject, **dict.fromkeys(space.names))
        else:
            loading.require_signature(function, f"{name} with one vector of all variables", None)
    except UsageError as error:
        advice = "With bounds, a function gets one vector. With variables, it gets a keyword for each."
        raise UsageError(f"{error} {advice}") from None
    parameters = loading.signature(function).parameters if space.needs else {}
    for key in (space.keys[index] for index in sorted(space.needs)):
        if key in parameters and parameters[key].default is parameters[key].empty:
            raise UsageError(
                f"{name} does not get '{key}' where that is off, so it needs a default, as in {key}=None."
            )
