"""Patches and silenced logs that hold while a library runs, and not while the user's function does."""

import logging
from collections.abc import Callable, Iterable
from typing import Any, Self, TypeVar

_ABSENT = object()
_Result = TypeVar("_Result")


class Replaced:
    """Attributes that have other values while it is entered. `around` lifts that while the problem runs.

    So two runs that take turns, as campaigns in one process do, never see each other's.
    """

    def __init__(self, replacements: Iterable[tuple[Any, str, object]]) -> None:
        self._others = list(replacements)

    def _swap(self) -> None:
        for index, (owner, name, value) in enumerate(self._others):
            self._others[index] = (owner, name, vars(owner).get(name, _ABSENT))
            delattr(owner, name) if value is _ABSENT else setattr(owner, name, value)

    def __enter__(self) -> Self:
        self._swap()
        return self

    def __exit__(self, *_error: object) -> None:
        self._swap()

    def around(self, function: Callable[..., _Result]) -> Callable[..., _Result]:
        def swapped(*arguments: Any) -> _Result:
            with self:
                return function(*arguments)

        return swapped

    within = around
    """For a call from the problem back into the library, during which the other values hold again."""


class Silence(Replaced):
    """Also drops the records of one logger and its children."""

    def __init__(self, logger: str, *replacements: tuple[Any, str, object]) -> None:
        found = logging.getLogger(logger)
        super().__init__(
            [(found, "handlers", [logging.NullHandler()]), (found, "propagate", False), *replacements]
        )
